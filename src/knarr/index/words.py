"""The word index: tantivy finds the passages with the best BM25."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import tantivy
from numpy.typing import NDArray
from tantivy import Occur, Query

from knarr.index.scope import COLUMNS, Said, Scope

WRITER_BYTES = 48_000_000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("row", indexed=True, fast=True)
    for column in COLUMNS:
        builder.add_integer_field(column, indexed=True)
    builder.add_float_field("said", indexed=True, fast=True)  # only messages have it
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")  # they come analysed
    return builder.build()


SCHEMA = _schema()


class WordIndex:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._index = tantivy.Index(SCHEMA, str(folder))
        self._index.config_reader("manual")

    @contextmanager
    def writing(self, first_new_row: int) -> Iterator["WordWriter"]:
        writer = self._index.writer(WRITER_BYTES, num_threads=1)
        try:
            # An update that was cut short may have left rows that its state never counted.
            uncounted = Query.range_query(SCHEMA, "row", tantivy.FieldType.Integer, first_new_row, 2**62)
            writer.delete_documents_by_query(uncounted)
            yield WordWriter(writer)
            writer.commit()
        finally:
            writer.wait_merging_threads()

    def searcher(self) -> "WordSearcher":
        self._index.reload()
        return WordSearcher(self._index.searcher())


class WordWriter:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer

    def add(self, row: int, columns: Iterable[int], terms: Iterable[str], said: float | None) -> None:
        document = tantivy.Document()
        document.add_integer("row", row)
        for column, value in zip(COLUMNS, columns, strict=True):
            document.add_integer(column, value)
        if said is not None:
            document.add_float("said", said)
        document.add_text("terms", " ".join(terms))
        self._writer.add_document(document)

    def drop(self, rows: list[int]) -> None:
        if rows:
            self._writer.delete_documents_by_query(Query.term_set_query(SCHEMA, "row", rows))


class WordSearcher:
    def __init__(self, searcher: tantivy.Searcher) -> None:
        self._searcher = searcher
        self.size = searcher.num_docs

    def frequency(self, term: str) -> int:
        """How many passages have the term. Dropped ones count until tantivy merges them away."""
        return min(self._searcher.doc_freq("terms", term), self.size)

    def best(self, terms: Iterable[str], limit: int, scope: Scope = ()) -> NDArray[Any]:
        """Rows, best first. The query is built from terms and never parsed, so a caller's text cannot be syntax."""
        clauses = [(Occur.Should, Query.term_query(SCHEMA, "terms", term, index_option="freq")) for term in terms]
        query = Query.boolean_query(clauses)
        if scope:
            query = Query.boolean_query([(Occur.Must, query), *_filters(scope)])
        addresses = [address for _, address in self._searcher.search(query, limit, count=False).hits]
        return np.array(self._searcher.fast_field_values("row", addresses), dtype=np.int64)


def _filters(scope: Scope) -> Iterator[tuple[Occur, Query]]:
    for condition in scope:
        if isinstance(condition, Said):
            for first, last in ((-math.inf, condition.since), (condition.until, math.inf)):
                yield (
                    Occur.MustNot,
                    Query.range_query(SCHEMA, "said", tantivy.FieldType.Float, first, last, False, False),
                )
        else:
            members = Query.const_score_query(Query.term_set_query(SCHEMA, condition.column, condition.values), 0.0)
            yield Occur.MustNot if condition.negated else Occur.Must, members
