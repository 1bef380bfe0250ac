"""Checks on callers' arguments, so that a mistake is named where it was made."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from typing import Any

from knarr.errors import Invalid


def text(name: str, value: object, *, longest: int | None = None, blank: bool = False) -> str:
    if not isinstance(value, str):
        raise Invalid(f"{name} must be text, not {type(value).__name__}.")
    if longest is not None and len(value) > longest:
        raise Invalid(f"{name} has {len(value):,} characters, and the limit is {longest:,}.")
    if not blank and (not value or value.isspace()):
        raise Invalid(f"{name} is empty.")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError as error:
            raise Invalid(f"{name} is not valid Unicode at character {error.start + 1}.") from None
    return value


def number(name: str, value: object, lowest: int, highest: int = 2**53) -> int:
    if not isinstance(value, int) or isinstance(value, bool) or not lowest <= value <= highest:
        allowed = f"of at least {lowest:,}" if highest == 2**53 else f"from {lowest:,} to {highest:,}"
        raise Invalid(f"{name} must be a whole number {allowed}, not {value!r}.")
    return value


def share(name: str, value: object) -> float:
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise Invalid(f"{name} must lie between 0 and 1, not {value!r}.")
    return value


def choice(name: str, value: object, allowed: Collection[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise Invalid(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
    return value


def moment(name: str, value: object) -> datetime:
    """The time given, or now. One without a zone is taken as UTC, so that a store reads alike on every machine."""
    if value is None:
        return datetime.now(UTC)
    if not isinstance(value, datetime):
        raise Invalid(f"{name} must be a datetime, not {type(value).__name__}.")
    if not 1000 <= value.year <= 9000:
        raise Invalid(f"{name} must lie between the years 1000 and 9000.")
    return value if value.tzinfo else value.replace(tzinfo=UTC)


def one_or_many(value: object) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]
