"""Recover paragraphs, headings and tables from where words stand on a page. Distances are in heights of a line."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from knarr.parse import markdown

_CELL_GAP = 0.8
_PARAGRAPH_GAP = 0.5
_ROW_GAP = 2.5
_RAGGED_EDGE = 6
_HEADING_SIZE = 1.18
_MAX_HEADING = 100
_MIN_WRAPPED_LINE = 40

_BULLET = re.compile(r"^[•◦▪●■‣\uf0b7\uf0a7]\s*")
_LIST_MARKER = re.compile(r"[•◦▪●■‣\uf0b7\uf0a7*–-]|\(?\w{1,2}[.)]|\[\d+\]")
_BROKEN_WORD = re.compile(r"(\w{0,40})[\ufffe\x02](\w*)")  # pdfium's marks for a hyphen that ends a line
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


class Span(NamedTuple):
    """A word, or a run of words with no wide gap."""

    text: str
    left: float
    right: float
    bottom: float
    height: float


class _Line(NamedTuple):
    cells: list[Span]
    text: str
    top: float
    bottom: float
    height: float


def page_to_blocks(words: list[list[Span]]) -> list[str]:
    lines = [_line(line) for line in words]
    usual_height = median(word.height for line in words for word in line)
    blocks: list[str] = []
    prose_start = start = 0
    while start < len(lines):
        end = _table_end(lines, start)
        if table := _table(lines[start:end]):
            blocks += [*_prose(lines[prose_start:start], usual_height), table]
            prose_start = end
        start = end
    blocks += _prose(lines[prose_start:], usual_height)
    page = " ".join(blocks)
    return [_mended(block, page) for block in blocks]


def _line(words: list[Span]) -> _Line:
    height = median(word.height for word in words)
    runs = [[words[0]]]
    for word in words[1:]:
        follows_marker = runs[-1][-1] is words[0] and _LIST_MARKER.fullmatch(words[0].text)
        if word.left - runs[-1][-1].right > _CELL_GAP * height and not follows_marker:
            runs.append([])
        runs[-1].append(word)
    cells = [
        run[0]._replace(text=" ".join([word.text for word in run]), right=max([word.right for word in run]))
        for run in runs
    ]
    return _Line(cells, " ".join(cell.text for cell in cells), words[0].bottom + height, words[-1].bottom, height)


def _table_end(lines: list[_Line], start: int) -> int:
    """Where the rows that begin at `start` end. A line with one cell belongs if it keeps to a column."""
    header = lines[start].cells
    end = start + 1
    if len(header) < 2:
        return end
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if abs(lines[index - 1].bottom - line.top) > _ROW_GAP * line.height:
            break
        if len(line.cells) > 1:
            end = index + 1
        elif index - end > 1 or sum(_overlap(line.cells[0], cell) for cell in header) > 1:
            break
    return end


def _overlap(one: Span, other: Span) -> bool:
    return one.left < other.right and other.left < one.right


def _table(lines: list[_Line]) -> str:
    """Columns are the stretches between the gaps that all rows share. Give "" if the lines are no table."""
    lefts: list[float] = []
    right = float("-inf")
    for cell in sorted((cell for line in lines for cell in line.cells), key=lambda cell: cell.left):
        if cell.left > right:
            lefts.append(cell.left)
        right = max(right, cell.right)
    if min(len(lines), len(lefts)) < 2 or len(lines) * len(lefts) < 6:
        return ""
    rows = [[""] * len(lefts) for _ in lines]
    for row, line in zip(rows, lines, strict=True):
        for cell in line.cells:
            row[bisect_right(lefts, cell.left) - 1] += f" {cell.text}"
    return markdown.table(rows)


def _prose(lines: list[_Line], usual_height: float) -> Iterator[str]:
    paragraphs: list[list[_Line]] = []
    for line in lines:
        if not paragraphs or _starts_paragraph(paragraphs[-1][-1], line):
            paragraphs.append([])
        paragraphs[-1].append(line)
    for paragraph in paragraphs:
        pieces = [_BULLET.sub("- ", paragraph[0].text)]
        for above, line in pairwise(paragraph):
            pieces += [" " if _wraps(above, line) else "\n", _BULLET.sub("- ", line.text)]
        text = "".join(pieces)
        is_large = paragraph[0].height > _HEADING_SIZE * usual_height
        is_heading = is_large and len(text) <= _MAX_HEADING and any(map(str.isalpha, text))
        yield markdown.heading(3, text) if is_heading else markdown.literal(text)


def _starts_paragraph(above: _Line, line: _Line) -> bool:
    smaller, larger = sorted((above.height, line.height))
    return above.bottom - line.top > _PARAGRAPH_GAP * smaller or larger > _HEADING_SIZE * smaller


def _wraps(above: _Line, line: _Line) -> bool:
    """Whether the line above ended only because it was full."""
    is_full = above.cells[-1].right > line.cells[-1].right - _RAGGED_EDGE * line.height
    return is_full and len(above.text) >= _MIN_WRAPPED_LINE and not _LIST_MARKER.fullmatch(line.text.split()[0])


def _mended(block: str, page: str) -> str:
    """Rejoin words broken at a line's end. The hyphen stays if the page spells the word so elsewhere."""

    def whole(word: re.Match[str]) -> str:
        hyphenated = f"{word[1]}-{word[2]}"
        return hyphenated if hyphenated in page or not word[2].islower() else word[1] + word[2]

    if "\ufffe" in block or "\x02" in block:
        block = _BROKEN_WORD.sub(whole, block)
    # pdfium gives a character beyond the first plane as two halves.
    return block.translate(_LIGATURES).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
