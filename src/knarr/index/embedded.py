"""An account's index in a folder, kept level with the change log by whichever process needs it next."""

import os
import shutil
import threading
import time
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from knarr.errors import Unavailable
from knarr.index.files import ArrayFile, read_state, write_state
from knarr.index.rows import ROW, Stored, entry_of, term_codes
from knarr.index.scope import label
from knarr.index.vectors import VectorIndex
from knarr.index.view import View
from knarr.index.words import WordIndex, WordWriter
from knarr.store import Identity, Store, Transaction
from knarr.store.courtesy import Courtesy

# Raise this when the files or the analysis of words change, and every index is built again.
LAYOUT = 3
READ_BATCH = 50
MOST_LAG_SECONDS = 5
# Dropped rows stay in the files until they are both this many and the majority.
MOST_DROPPED = 20_000


@dataclass(frozen=True, slots=True)
class _State:
    layout: int = LAYOUT
    generation: str = field(default_factory=lambda: os.urandom(6).hex())
    change: int = 0
    changed_at: float | None = None  # tells this log from that of a store that was restored over it
    passage: int = 0
    rows: int = 0
    terms: int = 0
    dropped: int = 0


class _Generation:
    """One build of the index. A rebuild starts another, so that searches in other processes are not disturbed."""

    def __init__(self, folder: Path, model: int) -> None:
        self.name = folder.name
        self.words = WordIndex(folder / "words")
        self.rows = ArrayFile(folder / "rows", ROW)
        self.terms = ArrayFile(folder / "terms", np.uint32)  # each row's terms, in order
        self.vectors = VectorIndex(folder, model)


class EmbeddedIndex:
    def __init__(self, store: Store, account: str, model: int) -> None:
        self._store, self._who, self._model = store, Identity(account, ""), model
        name = f"{label(account):016x}"
        self._folder = store.driver.folder / "index" / name
        self._file_lock = store.driver.lock(f"index-{name}")
        self._lock = threading.Lock()
        self._generation: _Generation | None = None
        self._view: View | None = None

    def view(self) -> View:
        """The index as of now: it holds every change that was acknowledged before this call."""
        with self._level(self._who) as (_, view):
            return view

    @contextmanager
    def reading(self, who: Identity) -> Iterator[tuple[Transaction, View]]:
        """The store and its index at one moment, so that what is found can be read even while it is rewritten."""
        with self._store.courtesy.caller_waiting(), self._store.read(who) as tx:
            if (view := self._view) and self._will_do(view, tx):
                yield tx, view
                return
        with self._level(who) as (tx, view), self._store.courtesy.caller_waiting():
            yield tx, view

    def erase(self) -> None:
        with self._lock, self._file_lock:
            self._generation = self._view = None
            shutil.rmtree(self._folder, ignore_errors=True)

    def _will_do(self, view: View, tx: Transaction) -> bool:
        """A search need not wait for the batches of an import that is still running."""
        change, vector = tx.row("index.heads", model=self._model)
        if change == view.heads[0]:
            return bool(vector == view.heads[1])
        is_recent = time.monotonic() - view.made_at < MOST_LAG_SECONDS
        return is_recent and not tx.row("log.any_that_searches_must_see", after=view.heads[0])

    @contextmanager
    def _level(self, who: Identity) -> Iterator[tuple[Transaction, View]]:
        with ExitStack() as stack:
            # The transaction begins under the locks, or another process could have moved the index beyond it.
            with self._lock, self._file_lock:
                tx = stack.enter_context(self._store.read(who))
                view = self._view = self._level_with(tx)
            yield tx, view

    def _level_with(self, tx: Transaction) -> View:
        heads = tx.row("index.heads", model=self._model)
        if self._view and self._view.heads == heads:
            return self._view
        try:
            try:
                return self._follow(tx, self._usable_state(tx), heads)
            except (ValueError, TypeError, FileNotFoundError):
                # Files are damaged or gone. They hold nothing that the store does not.
                return self._follow(tx, _State(), heads)
        except (ValueError, OSError) as error:
            raise Unavailable(f"Cannot update the index in {self._folder}: {error}") from error

    def _usable_state(self, tx: Transaction) -> _State:
        state = _State(**read_state(self._folder / "state.json"))
        same_log = tx.value("log.time_of", change=state.change) == state.changed_at
        same_log = same_log and not tx.row("log.any_erasure", after=state.change)
        worn = state.dropped > max(MOST_DROPPED, state.rows // 2)
        whole = (self._folder / state.generation / "words" / "meta.json").exists()
        return state if state.layout == LAYOUT and same_log and whole and not worn else _State()

    def _follow(self, tx: Transaction, state: _State, heads: tuple[int, int]) -> View:
        change, newest_vector = heads
        if self._generation is None or self._generation.name != state.generation:
            self._generation = _Generation(self._folder / state.generation, self._model)
        generation = self._generation

        if state.change != change:
            is_new = state.change == 0
            state = replace(
                _apply(tx, generation, state, self._store.courtesy), change=change, changed_at=tx.row("log.head")[1]
            )
            write_state(self._folder / "state.json", asdict(state))
            if is_new:
                self._remove_generations_but(state.generation)

        rows = generation.rows.first(state.rows)
        vectors = generation.vectors.follow(tx, rows["digest"], newest_vector) if self._model else None
        view = View(heads, rows, generation.terms.first(state.terms), generation.words.searcher(), vectors)
        if not view.words.size == np.count_nonzero(rows["alive"]) == state.rows - state.dropped:
            raise ValueError("the word index does not match its rows")
        return view

    def _remove_generations_but(self, keep: str) -> None:
        for folder in self._folder.iterdir():
            if folder.is_dir() and folder.name != keep:
                shutil.rmtree(folder, ignore_errors=True)


def _apply(tx: Transaction, generation: _Generation, state: _State, courtesy: Courtesy) -> _State:
    """Drop and add passages as the log says. Doing it twice, after a crash, gives the same result."""
    rows = generation.rows.first(state.rows)
    dropped_ids = np.array(tx.column("index.dropped_after", after=state.change) if state.rows else [], dtype=np.int64)
    dropped = np.flatnonzero(np.isin(rows["id"], dropped_ids)) if len(dropped_ids) else dropped_ids
    batch = tx.rows("index.passages_after", after=state.passage, limit=READ_BATCH)
    if not batch and not len(dropped):
        return state

    with generation.words.writing(state.rows) as words:
        words.drop(dropped.tolist())
        rows["alive"][dropped] = False
        while batch:
            courtesy.give_way()
            state = _append(generation, words, state, list(map(Stored._make, batch)))
            batch = tx.rows("index.passages_after", after=state.passage, limit=READ_BATCH)
    generation.rows.flush()
    generation.terms.flush()
    return replace(state, dropped=state.dropped + len(dropped))


def _append(generation: _Generation, words: WordWriter, state: _State, batch: list[Stored]) -> _State:
    added, codes = [], array("I")
    for number, passage in enumerate(batch, state.rows):
        entry = entry_of(passage, first_term=state.terms + len(codes))
        words.add(number, entry.filters, entry.terms, passage.at if passage.message else None)
        codes.extend(term_codes(entry.terms))
        added.append(entry.row)
    generation.terms.first(state.terms + len(codes), grow=True)[state.terms :] = codes
    rows = generation.rows.first(state.rows + len(added), grow=True)
    rows[state.rows :] = added

    ids = rows["id"]
    for number, passage in enumerate(batch, state.rows):
        if passage.follows is not None:
            before = bisect_left(ids, passage.follows)
            rows["before"][number], rows["after"][before] = before, number
    return replace(state, rows=len(rows), terms=state.terms + len(codes), passage=batch[-1].id)
