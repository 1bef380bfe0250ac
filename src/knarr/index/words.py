"""The word index: BM25 by tantivy."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tantivy
from numpy.typing import NDArray
from tantivy import Occur, Query

from knarr.index import analysis
from knarr.index.scope import COLUMNS, Scope

WRITER_BYTES = 48_000_000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("row", indexed=True, fast=True)
    for column in COLUMNS:
        builder.add_integer_field(column, indexed=True)
    for field in ("body", "name"):
        builder.add_text_field(field, tokenizer_name="knarr", index_option="freq")
    return builder.build()


SCHEMA = _schema()


class Matches(NamedTuple):
    rows: NDArray[Any]
    scores: NDArray[Any]


class WordIndex:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._index = tantivy.Index(SCHEMA, str(folder))
        self._index.register_tokenizer("knarr", analysis.analyzer())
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

    def add(self, row: int, columns: Iterable[int], body: str, name: str) -> None:
        document = tantivy.Document()
        document.add_integer("row", row)
        for column, value in zip(COLUMNS, columns, strict=True):
            document.add_integer(column, value)
        document.add_text("body", analysis.expand(body))
        if name:
            document.add_text("name", analysis.expand(name))
        self._writer.add_document(document)

    def drop(self, rows: list[int]) -> None:
        if rows:
            self._writer.delete_documents_by_query(Query.term_set_query(SCHEMA, "row", rows))


class WordSearcher:
    def __init__(self, searcher: tantivy.Searcher) -> None:
        self._searcher = searcher
        self.size = searcher.num_docs

    def frequency(self, field: str, term: str) -> int:
        return self._searcher.doc_freq(field, term)

    def best(self, field: str, weights: Mapping[str, float], limit: int, scope: Scope = ()) -> Matches:
        """Queries are built from terms, never parsed, so that a caller's text cannot be syntax."""
        query = Query.boolean_query([(Occur.Should, _term(field, term, weight)) for term, weight in weights.items()])
        if scope:
            query = Query.boolean_query([(Occur.Must, query), *_filters(scope)])
        hits = self._searcher.search(query, limit, count=False).hits
        scores, addresses = zip(*hits, strict=True) if hits else ((), ())
        rows = self._searcher.fast_field_values("row", list(addresses))
        return Matches(np.array(rows, dtype=np.int64), np.array(scores, dtype=np.float32))


def _term(field: str, term: str, weight: float) -> Query:
    query = Query.term_query(SCHEMA, field, term, index_option="freq")
    return query if weight == 1 else Query.boost_query(query, weight)


def _filters(scope: Scope) -> Iterator[tuple[Occur, Query]]:
    for condition in scope:
        members = Query.const_score_query(Query.term_set_query(SCHEMA, condition.column, condition.values), 0.0)
        yield Occur.MustNot if condition.negated else Occur.Must, members
