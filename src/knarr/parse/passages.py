"""Cut text into passages that the embedding model reads whole.

Text is first split until every piece fits, and neighbours are then joined across the weakest seams first. Seams of
one kind are ordered by a hash of the words after them, not by position, so an edit moves no boundary far from it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

from knarr.parse.document import Passage
from knarr.tokens import count_word_pieces

# The model reads 256 word pieces. The rest is left for the file's name and for error in the estimate.
_MAX_PIECES = 220
_MAX_CHARACTERS = 2000
_WORTH_WEIGHING = 1100  # longer text seldom fits, and is joined up again if it does
_MAX_HEADING_PIECES = 40
_MAX_COLUMNS_PIECES = 60
_SMALL_PIECES = 50  # a section or definition under this size joins a neighbour
_MIN_CHARACTERS = 48  # keeps a heading with the text under it

# The places to split, strongest first. Each match ends where the next piece starts.
_SEAMS = (
    re.compile(r"\n\n(?=\S)"),
    re.compile(r"\n[ \t]*\n"),
    re.compile(r"\n(?=[-*+] |\d{1,3}\. )"),
    re.compile(r"\n"),
    re.compile(r"[.!?] |[。！？]"),
    re.compile(r".{0,24}[\s,;，、]|.{8}", re.DOTALL),
)
_BLANK_LINES = re.compile(r"\s*\n")


class Part(NamedTuple):
    """The start of a section or a definition, which runs until the next part."""

    start: int
    path: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    columns: str = ""  # in a table, the header that each of its passages repeats


@dataclass(slots=True)
class _Piece:
    start: int
    end: int
    size: float
    room: float
    seam: int  # how strongly it is parted from the piece before; above 0 when it starts a part
    heading: str
    defines: tuple[str, ...] = ()


def plain_line_ends(text: str) -> str:
    """Remove carriage returns without changing any line's number."""
    return text.replace("\r\n", "\n").replace("\r", " ") if "\r" in text else text


def cut(text: str, parts: Sequence[Part] = ()) -> tuple[Passage, ...]:
    """Cover every line of `text` that is not blank. `parts` are in order of position."""
    if not parts and fits(text):
        return _passages(text, [_Piece(0, len(text), 0, 0, 0, "")])

    pieces: list[_Piece] = []
    ends = [part.start for part in parts] + [len(text)]
    for part, end in zip([Part(0), *parts], ends, strict=True):
        if part.start == end:
            continue
        heading, heading_size = _heading(part.path)
        if part.columns:
            heading = " > ".join(filter(None, (heading, _first_columns(part.columns))))
            heading_size = count_word_pieces(heading)
        whole = _Piece(part.start, end, 0, _MAX_PIECES - heading_size, max(1, 8 - len(part.path)), heading)
        first = len(pieces)
        pieces.extend(_split(text, whole, 0))
        pieces[first].defines = part.defines
    return _passages(text, _join(text, pieces))


def stays_whole(text: str) -> bool:
    """Whether a block fits in one passage under any heading."""
    return len(text) <= _WORTH_WEIGHING and count_word_pieces(text) <= _MAX_PIECES - _MAX_HEADING_PIECES


def fits(text: str) -> bool:
    if len(text) <= _MAX_PIECES and text.isascii():
        return True
    return len(text) <= _MAX_CHARACTERS and count_word_pieces(text) <= _MAX_PIECES


def _heading(path: tuple[str, ...]) -> tuple[str, float]:
    """Join the titles, dropping the outer ones when they would crowd out the text."""
    heading = " > ".join(path)
    size = count_word_pieces(heading)
    while size > _MAX_HEADING_PIECES:
        heading = heading.partition(" > ")[2] or heading[: len(heading) * 2 // 3]
        size = count_word_pieces(heading)
    return heading, size


def _first_columns(columns: str) -> str:
    columns = columns[:_WORTH_WEIGHING]
    while count_word_pieces(columns) > _MAX_COLUMNS_PIECES:
        columns = columns[: len(columns) * 9 // 10]
    return columns


def _split(text: str, piece: _Piece, first_level: int) -> Iterator[_Piece]:
    is_short = piece.end - piece.start <= _WORTH_WEIGHING
    piece.size = count_word_pieces(text[piece.start : piece.end]) if is_short else piece.room + 1
    if piece.size > piece.room:
        for level in range(first_level, len(_SEAMS)):
            starts = _starts(text, piece, _SEAMS[level])
            if len(starts) == 1:
                continue
            seam = piece.seam
            for start, end in zip(starts, [*starts[1:], piece.end], strict=True):
                yield from _split(text, _Piece(start, end, 0, piece.room, seam, piece.heading), level + 1)
                seam = -level
            return
    yield piece


def _starts(text: str, piece: _Piece, seam: re.Pattern[str]) -> list[int]:
    starts = [piece.start]
    while (match := seam.search(text, starts[-1] + _MIN_CHARACTERS, piece.end)) and match.end() < piece.end:
        starts.append(match.end())
    return starts


def _join(text: str, pieces: list[_Piece]) -> list[_Piece]:
    """Grow runs of neighbours. The first piece of a run stands for all of it."""

    def strength(index: int) -> tuple[int, int]:
        piece = pieces[index]
        return piece.seam, crc32(text[piece.start : piece.start + 32].encode(errors="replace"))

    first_of = list(range(len(pieces)))  # kept true for the last piece of each run
    last_of = first_of.copy()  # and for the first
    absorbed = set()
    for index in sorted(range(1, len(pieces)), key=strength):
        first, last = first_of[index - 1], last_of[index]
        left, right = pieces[first], pieces[index]
        if left.size + right.size > left.room or right.end - left.start > _MAX_CHARACTERS:
            continue
        if right.seam > 0 and min(left.size, right.size) > _SMALL_PIECES:
            continue
        left.end = right.end
        left.size += right.size
        left.defines += right.defines
        first_of[last], last_of[first] = first, last
        absorbed.add(index)
    return [piece for index, piece in enumerate(pieces) if index not in absorbed]


def _passages(text: str, pieces: list[_Piece]) -> tuple[Passage, ...]:
    passages = []
    line, counted = 1, 0
    for piece in pieces:
        blank = _BLANK_LINES.match(text, piece.start, piece.end)
        start = blank.end() if blank else piece.start
        if words := text[start : piece.end].rstrip():
            line += text.count("\n", counted, start)
            counted = start
            passages.append(Passage(words, line, line + words.count("\n"), piece.heading, piece.defines))
    return tuple(passages)
