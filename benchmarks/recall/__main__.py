"""Measure recall on the public sets, and print Markdown tables."""

import argparse
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import knarr
from benchmarks.recall import measures, sets, silence, stores, variants
from knarr.settings import DEFAULT_EMBEDDER

MEASURES = {
    "locomo": ("recall@10", measures.recall_at_10, 10),
    "longmemeval": ("all@5", measures.all_at_5, 50),
}
NDCG = ("nDCG@10", measures.ndcg_at_10, 10)
UNRELATED_CORPORA = 5


class Tally:
    """Values by row and column, with the half of the set that each came from."""

    def __init__(self) -> None:
        self._values: dict[str, dict[str, list[tuple[float, bool]]]] = defaultdict(lambda: defaultdict(list))

    def add(self, row: str, column: str, value: float, held_out: bool = False) -> None:
        self._values[row][column].append((value, held_out))

    def table(self, cell: Callable[[list[tuple[float, bool]]], str]) -> str:
        columns = list(dict.fromkeys(column for row in self._values.values() for column in row))
        lines = [["", *columns], ["---"] * (len(columns) + 1)]
        lines += [[name, *(cell(row[c]) if c in row else "" for c in columns)] for name, row in self._values.items()]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def mean(values: list[tuple[float, bool]]) -> str:
    return f"{statistics.fmean(value for value, _ in values):.3f}"


def with_halves(values: list[tuple[float, bool]]) -> str:
    halves = [[each for each in values if each[1] == held_out] for held_out in (False, True)]
    return f"{mean(values)} ({' / '.join(mean(half) for half in halves if half)})"


def median(values: list[tuple[float, bool]]) -> str:
    return f"{statistics.median(value for value, _ in values):,.1f}"


class Run:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.embedder = stores.CachedEmbedder(options.embedder, options.cache)
        self.quality, self.variants, self.cost = Tally(), Tally(), Tally()

    def measure(self, name: str) -> None:
        for number, corpus in enumerate(sets.load(name, self.options.data, self.options.cache)):
            with knarr.open(stores.built(corpus, self.embedder, self.options.cache), embedder=self.embedder) as db:
                self.embedder.embed([question.text for question in corpus.questions])
                self._with_defaults(db, name, corpus)
                self._with_variants(db, name, corpus)
                if number < UNRELATED_CORPORA:
                    self._unrelated(db, name)

    def measure_small_stores(self) -> None:
        for db, notes in silence.small_stores(self.embedder):
            for note, question, held_out in notes:
                self.quality.add(
                    "five memories, evidence in context", "context", note in db.context(question).rendered, held_out
                )
            self._unrelated(db, "five memories")

    def _with_defaults(self, db: knarr.Database, name: str, corpus: sets.Corpus) -> None:
        title, measure, limit = MEASURES.get(name, NDCG)
        for question in corpus.questions:
            for verb in self.options.verbs:
                if verb != "context":
                    hits = self._timed(db, name, verb, question, limit=limit)
                    self.quality.add(f"{name}, {title}", verb, measure(question, hits), question.held_out)
                    if question.kind == "knowledge-update":
                        newer = measures.newer_first(question, hits)
                        self.quality.add(f"{name}, newer evidence first", verb, newer, question.held_out)
                    continue
                context = self._timed(db, name, verb, question)
                self.cost.add(name, "tokens in a context", context.stats.used_tokens)
                if corpus.messages:
                    value = measures.evidence_in_context(question, context.rendered, corpus.messages)
                else:
                    value = float(any(entry.uri in question.relevant for entry in context.entries))
                self.quality.add(f"{name}, evidence in context", verb, value, question.held_out)

    def _with_variants(self, db: knarr.Database, name: str, corpus: sets.Corpus) -> None:
        _, measure, limit = MEASURES.get(name, NDCG)
        chosen = {} if self.options.quick else {"knarr": set(), **variants.BASELINES}
        for variant, left_out in (chosen | (variants.ABLATIONS if self.options.ablate else {})).items():
            with variants.without(left_out):
                for question in corpus.questions:
                    hits = db.find(question.text, limit=limit, now=question.at)
                    self.variants.add(variant, name, measure(question, hits))

    def _unrelated(self, db: knarr.Database, name: str) -> None:
        for text, held_out in silence.unrelated():
            is_empty = not db.context(text).entries
            for row in (f"{name}, empty for unrelated questions", "all stores, empty for unrelated questions"):
                self.quality.add(row, "context", is_empty, held_out)

    def _timed(self, db: knarr.Database, name: str, verb: str, question: sets.Question, **options: Any) -> Any:
        began = time.perf_counter()
        result = getattr(db, verb)(question.text, now=question.at, **options)
        self.cost.add(name, f"{verb}, ms", (time.perf_counter() - began) * 1000)
        return result


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SET", help=f"any of {', '.join(sets.NAMES)} (default: all)")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the folder of the sets")
    parser.add_argument("--cache", type=Path, default=Path(".cache/recall"), help="for stores and embeddings")
    parser.add_argument("--embedder", default=DEFAULT_EMBEDDER, help="an ONNX model, by hub name or folder")
    parser.add_argument("--verbs", type=lambda text: text.split(","), default=["find", "search", "context"])
    parser.add_argument("--ablate", action="store_true", help="also run without each signal in turn")
    parser.add_argument("--quick", action="store_true", help="leave out the baselines")
    options = parser.parse_args()
    if unknown := set(options.names) - set(sets.NAMES):
        parser.error(f"there is no set {unknown.pop()!r}; choose from {', '.join(sets.NAMES)}")
    if not options.data.is_dir():
        parser.error(f"there is no folder {options.data}; docs/benchmarks.md says what goes in it")

    run = Run(options)
    for name in options.names or sets.NAMES:
        print(f"Measuring {name}…", file=sys.stderr)
        run.measure(name)
    run.measure_small_stores()
    print(f"Quality: whole set (tuning half / held-out half)\n\n{run.quality.table(with_halves)}\n")
    if options.ablate or not options.quick:
        print(f"find, with signals taken out\n\n{run.variants.table(mean)}\n")
    print(f"Medians, with the query's embedding cached\n\n{run.cost.table(median)}")


main()
