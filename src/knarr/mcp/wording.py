"""Results as an agent reads them: with addresses, within a size, and saying so where they are cut."""

import json
from collections.abc import Iterable, Sequence

from knarr.answers import Hit
from knarr.cli.wording import one_line
from knarr.results import Entry, Listing, Skipped
from knarr.uri import with_lines

# Hosts cut a result at about 25,000 tokens. Bytes bound tokens in every script, which characters do not.
MAX_BYTES = 40_000
ROOM = MAX_BYTES - 1000  # the rest is for notes
EXCERPT = 400  # characters
NO_MATCHES = "No matches."


def size(text: str) -> int:
    return len(text.encode())


def clipped(text: str, room: int = MAX_BYTES, note: str = "\n[Cut: the rest does not fit in a result.]") -> str:
    data = text.encode(errors="backslashreplace")
    return data.decode() if len(data) <= room else data[: max(room - size(note), 0)].decode(errors="ignore") + note


def fitting(pieces: Iterable[str], room: int = ROOM) -> list[str]:
    """The first pieces, as many as fit whole."""
    kept = []
    for piece in pieces:
        room -= size(piece) + 1
        if room < 0:
            break
        kept.append(piece)
    return kept


def page(items: Sequence[str], has_more: bool, advice: str, offset: int = 0) -> str:
    """`advice` says how to get the rest, and may use `{next}` for the offset where it starts."""
    shown = fitting(items)
    if has_more or len(shown) < len(items):
        shown.append(f"[Cut after {len(shown):,}. {advice.format(next=offset + len(shown))}]")
    return "\n".join(shown)


def address(uri: str, lines: tuple[int, int] | None = None) -> str:
    """Exact, so that it can be passed back. One that could start a line of its own is a JSON string."""
    whole = with_lines(uri, lines)
    return whole if whole.isprintable() else json.dumps(whole)


def entries(found: Listing[Entry], offset: int, *, abstracts: bool) -> str:
    lines = [
        f"[{'dir' if entry.is_dir else 'file'}] {address(entry.uri)}"
        + (f"\n  {one_line(entry.abstract)}" if abstracts and entry.abstract else "")
        for entry in found
    ]
    return page(lines, found.has_more, "Continue with offset={next}.", offset)


def hit(found: Hit, body: str) -> str:
    place = address(found.uri, found.lines if found.level == 2 else None)
    if found.message_id:
        facts = [found.speaker, found.at and f"{found.at:%Y-%m-%d}", found.superseded and "since superseded"]
        body = f"({one_line(', '.join(fact for fact in facts if fact))}) {body}"
    return "\n  ".join([f"- [{found.kind} {found.score:.0%}] {place}", *body.splitlines()])


def with_notes(text: str, notes: Iterable[str]) -> str:
    return "\n".join([text, *(f"[Note: {one_line(note)}]" for note in notes)])


def skipped(outcome: str, files: Iterable[Skipped]) -> list[str]:
    return [one_line(f"{outcome} {file.path}: {file.reason}") for file in files]


def report(lines: Sequence[str]) -> str:
    """What a change did. It is kept short, since the agent did not ask to read anything."""
    shown = fitting(lines, ROOM // 5)
    more = len(lines) - len(shown)
    return "\n".join([*shown, f"[Cut: {more:,} more lines.]"] if more else shown)
