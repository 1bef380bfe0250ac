"""What summarising gives, and the limits that it keeps to."""

from typing import NamedTuple

MAX_ABSTRACT = 256
MAX_OVERVIEW = 4000


class Summary(NamedTuple):
    abstract: str  # L0, on one line
    overview: str  # L1


class Child(NamedTuple):
    """An entry of a directory, as its summary sees it."""

    name: str
    is_dir: bool
    size: int
    abstract: str


def as_sentence(words: str) -> str:
    words = words.rstrip(": ")
    return f"{words}." if words and not words.rstrip(")\"'").endswith(tuple(".!?…。")) else words


def listing(opening: str, names: list[str], limit: int = MAX_ABSTRACT) -> str:
    """Follow `opening` with as many whole names as fit in `limit`, or give "" if none does."""
    whole = f"{opening} {', '.join(names)}."
    if names and len(whole) <= limit:
        return whole
    cut = whole.rfind(", ", len(opening), max(limit - 1, 0))
    return f"{whole[:cut]}, …" if cut > 0 else ""
