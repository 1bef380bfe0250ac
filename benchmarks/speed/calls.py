"""Single calls on an open store of 10,000 passages, with its background work running as usual."""

from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager

import knarr
from benchmarks.speed import corpus
from benchmarks.speed.report import Row, milliseconds

CALLS = 500
WRITES_THEN_FINDS = 100
WARM_UP = 10


def write() -> list[Row]:
    with _warm_store(2 * CALLS) as (db, texts):
        notes = [milliseconds(db.write, _note(number), text) for number, text in enumerate(texts[:CALLS])]
        chat = db.session("benchmark")
        messages = [milliseconds(chat.add, "user", text) for text in texts[CALLS:]]
    return [Row("`write`, durable", notes, "ms", 1.5), Row("`add` of a message, durable", messages, "ms", 1.5)]


def write_then_find() -> list[Row]:
    def write_and_find(db: knarr.Database, number: int, text: str) -> None:
        note = f"Ticket QX{number:04}: {text}"
        db.write(_note(number), note)
        if _note(number) not in [hit.uri for hit in db.find(note)]:
            raise SystemExit(f"A note was not found after it was written: {note}")

    with _warm_store(WRITES_THEN_FINDS) as (db, texts):
        times = [milliseconds(write_and_find, db, number, text) for number, text in enumerate(texts)]
    return [Row("a write, then a `find` that returns it", times, "ms", 60)]


def find() -> list[Row]:
    return [Row("`find` over 10,000 passages", _answer_times(lambda db, query: db.find(query)), "ms", 3)]


def context() -> list[Row]:
    return [Row("`context` on the same", _answer_times(lambda db, query: db.context(query).entries), "ms", 5)]


def _answer_times(ask: Callable[[knarr.Database, str], Sized]) -> list[float]:
    """An empty answer is less work, so it does not count, and more than a few of them stop the run."""
    sizes: list[int] = []
    with _warm_store(CALLS) as (db, queries):
        times = [milliseconds(lambda query: sizes.append(len(ask(db, query))), query) for query in queries]
    answered = [time for time, size in zip(times, sizes, strict=True) if size]
    if len(answered) < 0.9 * CALLS:
        raise SystemExit(f"Only {len(answered)} of {CALLS} queries returned anything.")
    return answered


@contextmanager
def _warm_store(count: int) -> Iterator[tuple[knarr.Database, list[str]]]:
    """The store with its model and code loaded, and `count` sentences that it has not been asked."""
    sentences = corpus.sentences(WARM_UP + count)
    with corpus.large_store() as store, knarr.open(store) as db:
        corpus.wait_until_embedded(db, corpus.STORE_PASSAGES)
        for query in sentences[:WARM_UP]:
            db.find(query)
            db.context(query)
        yield db, sentences[WARM_UP:]


def _note(number: int) -> str:
    return f"viking://resources/notes/{number}.md"
