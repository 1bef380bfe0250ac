"""Divides a document into sections of a size worth reading: ranges of its lines, cut at its headings."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from knarr.parse.document import Document
from knarr.tokens import count_tokens

SMALLEST, LARGEST = 512, 1024  # tokens
# Where there are no headings, or none left, a section may start wherever a passage does.
_PASSAGE_DEPTH = 99
_MOST_TITLES = 6
_OPENING_WORDS = 10


class Section(NamedTuple):
    title: str
    depth: int  # from 1; a section's subsections follow it
    first_line: int
    last_line: int
    tokens: int
    lead: str


def sections(document: Document) -> list[Section]:
    """Depth first. Those of depth 1 cover the document, and each one's subsections cover it."""
    if not document.passages:
        return []
    divider = _Divider(document)
    end = len(divider.starts) - 1
    return list(divider.below(0, end, depth=1)) or [divider.section(0, end, depth=1)]


class _Divider:
    """Works on places, which number the lines at which a section could start."""

    def __init__(self, document: Document) -> None:
        self._title = document.title
        self._headings = {heading.first_line: heading for heading in reversed(document.outline)}
        self._lines = document.text.removesuffix("\n").split("\n")
        candidates = {1, *self._headings, *(passage.first_line for passage in document.passages[1:])}
        self.starts = [*sorted(line for line in candidates if line <= len(self._lines)), len(self._lines) + 1]
        self._depths = [self._headings[s].depth if s in self._headings else _PASSAGE_DEPTH for s in self.starts]
        sizes = (count_tokens("\n".join(self._lines[start - 1 : end - 1])) for start, end in pairwise(self.starts))
        self._tokens_before = [0, *accumulate(sizes)]

    def below(self, start: int, end: int, depth: int) -> Iterator[Section]:
        for first, last in pairwise(self._cuts(start, end)):
            yield self.section(first, last, depth)
            yield from self.below(first, last, depth + 1)

    def section(self, start: int, end: int, depth: int) -> Section:
        outermost = min(self._depths[start:end])
        named = [
            self._headings[self.starts[place]]
            for place in range(start, end)
            if self._depths[place] < _PASSAGE_DEPTH and (place == start or self._depths[place] == outermost)
        ]
        titles = [heading.title for heading in named]
        if len(titles) > _MOST_TITLES:
            titles[_MOST_TITLES - 1 : -1] = ["…"]
        title = "; ".join(titles) or (start == 0 and self._title) or self._opening(start, end)
        lead = named[0].lead if len(named) == 1 else ""
        return Section(title, depth, self.starts[start], self.starts[end] - 1, self._tokens(start, end), lead)

    def _cuts(self, start: int, end: int) -> list[int]:
        """At the outermost headings that leave parts of a fair size. None, if the range needs no dividing."""
        if self._tokens(start, end) <= LARGEST or end - start < 2:
            return []
        for depth in sorted(set(self._depths[start + 1 : end])):
            cuts = [start]
            for place in range(start + 1, end):
                is_fair = min(self._tokens(cuts[-1], place), self._tokens(place, end)) >= SMALLEST
                if is_fair and self._depths[place] <= depth:
                    cuts.append(place)
            if len(cuts) > 1:
                return [*cuts, end]
        middle = (self._tokens_before[start] + self._tokens_before[end]) / 2
        return [start, bisect_left(self._tokens_before, middle, start + 1, end - 1), end]

    def _tokens(self, start: int, end: int) -> int:
        return self._tokens_before[end] - self._tokens_before[start]

    def _opening(self, start: int, end: int) -> str:
        lines = self._lines[self.starts[start] - 1 : self.starts[end] - 1]
        words = next((line[:200].replace("|", " ").split() for line in lines if line.strip("|-: \t")), [])
        return " ".join(words[:_OPENING_WORDS])[:80] + "…"


def path_to(line: int, divided: list[Section]) -> list[Section]:
    """The sections that hold a line, from the outermost in."""
    before = divided[: bisect_right(divided, line, key=lambda section: section.first_line)]
    return [section for section in before if line <= section.last_line]
