"""The text of a context. Stored text can neither leave the wrapper nor pose as another entry."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from knarr.search.currency import mark
from knarr.search.found import Found
from knarr.uri import with_lines

if TYPE_CHECKING:
    from knarr.context.pieces import Piece

OPENING, CLOSING = "<knarr-context>", "</knarr-context>"

# Spaces, and characters that show as nothing.
_BLANKS = r" \t\x00-\x08\xa0\xad\u1680\u2000-\u200f\u202a-\u202f\u205f-\u206f\u3000\ufeff"
_WRAPPER = re.compile(rf"<(?=[\s/{_BLANKS}]*+knarr)", re.IGNORECASE)
# What a header or a message starts with, after anything that a reader may take for the end of a line.
_LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_STRUCTURE = re.compile(rf"([{_LINE_BREAKS}][{_BLANKS}]*+)(?=\[(?i:viking)://|L\d+ [^\n:]{{1,255}}: )")
_ON_ONE_LINE = {ord(character): repr(character)[1:-1] for character in _LINE_BREAKS}
_LABELS = {"progress": "where the work stopped", "skill": "skill", "memory": "memory"}


def render(pieces: Sequence["Piece"]) -> str:
    """In the order given, except that a session's messages stand together, in the order that they were said."""
    groups: dict[int, list[Piece]] = {}
    for piece in pieces:
        groups.setdefault(piece.found.node if piece.found.message else -piece.found.id, []).append(piece)
    return wrap("".join(text for group in groups.values() for text in _texts(group)))


def wrap(body: str) -> str:
    return f"{OPENING}{body}{CLOSING}" if body else ""


def own_text(found: Found, detail: str, text: str, lines: tuple[int, int] | None) -> str:
    """All that a piece adds to the context, apart from the header that a day's messages share."""
    if found.message:
        return f"L{found.message} {inline(found.speaker or found.role or '')}: {mark(found)}{inert(text)}\n"
    notes = [_LABELS.get(found.form) or _LABELS.get(found.kind, "")]
    if found.kind == "memory":
        notes += [found.speaker or "", found.day]
    if detail in ("abstract", "overview"):
        notes.append(detail)
    elif found.form == "code" and lines:
        notes.append(found.heading)
    header = f"[{with_lines(found.uri, lines)}] {', '.join(filter(None, notes))}".rstrip()
    return f"\n{inline(header)}{inert(chr(10) + text)}\n"


def shared_header(found: Found) -> str:
    return f"\n[{inline(found.uri)}] {found.day}\n"


def inert(text: str) -> str:
    if "<" in text:
        text = _WRAPPER.sub("&lt;", text)
    return _STRUCTURE.sub(r"\1\\", text)


def inline(text: str) -> str:
    return _WRAPPER.sub("&lt;", text if text.isprintable() else text.translate(_ON_ONE_LINE))


def _texts(group: list["Piece"]) -> Iterable[str]:
    headed_day = None
    for piece in sorted(group, key=lambda piece: (piece.found.day, piece.found.message)):
        found, depth = piece.found, piece.depth
        if found.message and found.day != headed_day:
            headed_day = found.day
            yield shared_header(found)
        yield own_text(found, depth.detail, depth.text, depth.lines)
