"""Drills down the tree for one query, most promising directory first.

The flat search's hits are in from the start. A directory that is entered adds its own best passages and lends them a
share of its score, so the tree can bring a passage up and can never hide one.
"""

import heapq
from collections.abc import Iterator

import numpy as np

from knarr.answers import Descent, PlannedQuery, Visit
from knarr.index.scope import Scope
from knarr.parse.sections import path_to
from knarr.search import directories, ranking
from knarr.search.query import Query
from knarr.search.ranking import Ranking
from knarr.search.searcher import Searcher
from knarr.store import nodes
from knarr.store.nodes import Node
from knarr.tree import sections
from knarr.uri import Uri, with_lines

STABLE_ROUNDS = 3
DIRECTORIES_PER_ROUND = 3
MOST_ROUNDS = 12
DOCUMENTS_ENTERED = 3


def descend(
    searcher: Searcher, query: PlannedQuery, scope: Scope, asked: Query, limit: int, parent_share: float
) -> tuple[Ranking, Descent]:
    ranked = ranking.rank(searcher.evidence(query.text, scope, limit))
    frontier = _Frontier(searcher, ranked, asked, parent_share)
    visits: list[Visit] = []
    entered: dict[int, float] = {}
    stopped, stable = f"it reached the limit of {MOST_ROUNDS} rounds", 0

    for round in range(1, MOST_ROUNDS + 1):
        batch = frontier.enter(DIRECTORIES_PER_ROUND)
        if not batch:
            stopped = "no directory was left to enter"
            break
        visits += [Visit(node.uri, round, score) for node, score in batch]
        # Memories are filed by type, so their folders say nothing of a subject.
        entered |= {node.id: score for node, score in batch if node.address.kind != "memory"}

        before = _leaders(ranked, limit)
        evidence = searcher.evidence(query.text, scope, limit, list(entered))
        lent = np.array([entered.get(folder, 0.0) for folder in evidence.rows["folder"].tolist()])
        ranked = ranking.rank(evidence, {"directory": parent_share * lent})
        stable = stable + 1 if _leaders(ranked, limit) == before else 0
        if stable == STABLE_ROUNDS:
            stopped = f"the best results were stable for {STABLE_ROUNDS} rounds"
            break
    visits += _into_sections(searcher, ranked, round=max((visit.round for visit in visits), default=0) + 1)
    return ranked, Descent(query, tuple(visits), stopped)


def _into_sections(searcher: Searcher, ranked: Ranking, round: int) -> Iterator[Visit]:
    """The way goes on inside the best long documents, down to the section that holds the passage."""
    for found in searcher.read(ranked, ranked.best_of_each(DOCUMENTS_ENTERED)):
        if found.form == "prose" and not found.is_whole and (node := nodes.by_id(searcher.tx, found.node)):
            divided = sections.of(searcher.tx, node)
            for section in path_to(found.first_line, divided) if len(divided) > 1 else ():
                yield Visit(with_lines(node.uri, (section.first_line, section.last_line)), round, found.score)


def _leaders(ranked: Ranking, limit: int) -> list[int]:
    ids: list[int] = ranked.evidence.rows["id"][ranked.best_of_each(limit)].tolist()
    return ids


class _Frontier:
    """The directories that could be entered next. Those that hold the flat search's hits are known from the start."""

    def __init__(self, searcher: Searcher, flat: Ranking, asked: Query, parent_share: float) -> None:
        self._tx, self._question, self._share = searcher.tx, flat.evidence.question, parent_share
        self._under, self._peer = asked.under, asked.peer
        self._promise = directories.promise(searcher, flat, asked.under)
        self._scores: dict[Uri, float] = {}
        self._entered: set[Uri] = set()
        self._queue = [(-score, uri.parts) for uri, score in self._promise.items()] + [(-np.inf, asked.under.parts)]
        heapq.heapify(self._queue)

    def enter(self, count: int) -> list[tuple[Node, float]]:
        batch: list[tuple[Node, float]] = []
        while self._queue and len(batch) < count:
            uri = Uri(heapq.heappop(self._queue)[1])
            # A session is ranked as a whole already, by the signals for messages.
            if uri in self._entered or uri.session or not (node := nodes.find(self._tx, uri)) or not node.is_dir:
                continue
            self._entered.add(uri)
            batch.append((node, self._score(uri)))
            if uri.in_home != ("sessions",):
                self._queue_children(node, self._score(uri))
        return batch

    def _queue_children(self, parent: Node, parent_score: float) -> None:
        for _, address, abstract in self._tx.rows("recall.child_directories", id=parent.id):
            uri = Uri.stored(address)
            if self._peer and uri.peer not in ("", self._peer):
                continue
            score = self._with_parent(directories.summary_match(self._question, uri.name, abstract), parent_score)
            if score > 0:
                heapq.heappush(self._queue, (-score - self._promise.get(uri, 0), uri.parts))

    def _score(self, uri: Uri) -> float:
        if uri not in self._scores:
            node = nodes.get(self._tx, uri)
            own = directories.summary_match(
                self._question, uri.name, node.abstract, nodes.overview(self._tx, node) or ""
            )
            self._scores[uri] = own if uri == self._under else self._with_parent(own, self._score(uri.parent))
        return self._scores[uri]

    def _with_parent(self, own: float, parent: float) -> float:
        return (1 - self._share) * own + self._share * parent
