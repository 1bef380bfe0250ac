"""Lines that match a regular expression."""

from collections.abc import Iterator
from itertools import islice

from knarr import checks
from knarr.results import Listing, Match
from knarr.store import Transaction, nodes
from knarr.store.nodes import Node
from knarr.tree import reading
from knarr.tree.patterns import Expression
from knarr.uri import Uri


def grep(tx: Transaction, pattern: str, under: Uri, ignore_case: bool, limit: int | None) -> Listing[Match]:
    expression = Expression(checks.text("The pattern", pattern, longest=4096, blank=True), ignore_case=ignore_case)
    start, lines = reading.locate(tx, under)
    matches = _matches(tx, expression, nodes.below(tx, start) if start.is_dir else [start])
    if lines:
        matches = (match for match in matches if lines[0] <= match.line <= lines[1])
    found = tuple(islice(matches, None if limit is None else checks.number("limit", limit, 1)))
    return Listing(found, has_more=next(matches, None) is not None)


def _matches(tx: Transaction, expression: Expression, candidates: list[Node]) -> Iterator[Match]:
    for node in candidates:
        if node.text or node.form in (nodes.TRANSCRIPT, reading.LAYER):
            for number, line in expression.matching_lines(reading.text_of(tx, node)):
                yield Match(node.uri, number, line)
