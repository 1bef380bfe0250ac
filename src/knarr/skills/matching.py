"""Finds the skills for a task."""

from knarr.engine import Engine
from knarr.search import ranking
from knarr.search.query import Query
from knarr.search.scoping import scope_of
from knarr.search.searcher import opened
from knarr.skills import library, manifest
from knarr.skills.results import SkillHit
from knarr.store import Identity, nodes
from knarr.uri import Uri

# One skill's files can fill many places.
FILES_PER_SKILL = 8


def find(engine: Engine, who: Identity, query: Query, limit: int) -> list[SkillHit]:
    shelves = library.shelves(who, None)
    with opened(engine, who, query.now) as searcher:
        tx = searcher.tx
        ranked = ranking.rank(searcher.evidence(query.text, scope_of(tx, query), limit * FILES_PER_SKILL))
        hits: dict[Uri, SkillHit] = {}
        for found in searcher.read(ranked, ranked.best_of_each(limit * FILES_PER_SKILL)):
            file = Uri.stored(found.uri)
            for root in (Uri(file.parts[: len(shelf.parts) + 1]) for shelf in shelves if shelf.contains(file)):
                if root not in hits and len(hits) < limit and nodes.find(tx, root / manifest.FILE_NAME):
                    hits[root] = SkillHit(library.read(tx, nodes.get(tx, root)), found.score, found.uri, found.text)
    return [hit for hit in hits.values() if hit.score >= query.min_score]
