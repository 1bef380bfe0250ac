"""How well a directory matches a question: by its own summaries, and by the best of what is in it."""

from functools import lru_cache

from knarr.answers import Hit
from knarr.index import analysis
from knarr.search.evidence import TINY
from knarr.search.question import Question
from knarr.search.ranking import Ranking
from knarr.search.searcher import Searcher
from knarr.store import nodes
from knarr.tree import reading
from knarr.uri import Uri

# An overview names every child, so a word in it says less about the whole than one in the abstract.
OVERVIEW_SHARE = 0.5
FADING_PER_LEVEL = 0.8
SUMMARY_SHARE = 0.25

_vocabulary = lru_cache(maxsize=4096)(analysis.vocabulary)


def summary_match(question: Question, name: str, abstract: str, overview: str = "") -> float:
    """From 0 to 1."""
    in_abstract, in_overview = _vocabulary(f"{name} {abstract}"), _vocabulary(overview)
    shares = [1 if word in in_abstract else OVERVIEW_SHARE * (word in in_overview) for word in question.words]
    return float(question.rarity @ shares / (question.rarity.sum() + TINY))


def promise(searcher: Searcher, ranked: Ranking, under: Uri) -> dict[Uri, float]:
    """For each directory from `under` down, the score of the best passage below it, fading with the distance."""
    folders = searcher.folders_of(ranked.evidence.rows)
    best: dict[Uri, float] = {}
    for folder, score in zip(ranked.evidence.rows["folder"].tolist(), ranked.scores.tolist(), strict=True):
        uri = Uri.stored(folders[folder]) if folder in folders else None
        while uri is not None and under.contains(uri) and score > best.get(uri, -1):
            best[uri] = score
            uri, score = uri.parent, score * FADING_PER_LEVEL
    return best


def best(searcher: Searcher, ranked: Ranking, under: Uri, level: int, limit: int) -> list[Hit]:
    """Directories as hits, each by the address of its abstract (level 0) or overview (level 1)."""
    hits = []
    promising = sorted(promise(searcher, ranked, under).items(), key=lambda each: -each[1])
    for uri, score in [each for each in promising if each[0].parts not in ((), ("user",))][: 3 * limit]:
        node = nodes.get(searcher.tx, uri)
        abstract, overview = reading.abstract(searcher.tx, uri), reading.overview(searcher.tx, uri)
        match = summary_match(ranked.evidence.question, node.name, abstract, overview)
        text = overview if level else abstract
        hits.append(
            Hit(
                uri=str(uri / reading.LAYER_FILES[level]),
                kind=uri.kind,
                level=level,
                score=score * (1 - SUMMARY_SHARE + SUMMARY_SHARE * match),
                abstract=abstract,
                text=text,
                lines=_lines_of(text, within=reading.read(searcher.tx, uri / reading.LAYER_FILES[level])),
            )
        )
    return hits


def _lines_of(text: str, within: str) -> tuple[int, int]:
    """Read as a file, a summary ends it, after its front matter."""
    last = within.rstrip("\n").count("\n") + 1
    return max(last - text.rstrip("\n").count("\n"), 1), last
