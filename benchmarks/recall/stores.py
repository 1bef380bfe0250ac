"""A store for each corpus, kept between runs, and a cache of embeddings that makes building one again cheap."""

import hashlib
import shutil
import sqlite3
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

import knarr
from benchmarks.recall.sets import Corpus
from knarr.models.onnx import OnnxEmbedder

# A change to any of these may change what a store holds.
_SHAPING = ("parse", "memory", "sessions", "layers", "store/migrations", "store/passages.py", "tree/files.py")


class CachedEmbedder:
    def __init__(self, model: str, folder: Path) -> None:
        self._embedder = OnnxEmbedder(model)
        self.name = self._embedder.name
        self.english_only = self._embedder.english_only
        folder.mkdir(parents=True, exist_ok=True)
        self._cache = sqlite3.connect(folder / "embeddings.db", timeout=60, check_same_thread=False)
        self._cache.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
        )
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str]) -> list[np.ndarray]:
        return [self._vector(text) for text in texts]

    def _vector(self, text: str) -> np.ndarray:
        key = hashlib.sha256(f"{self.name}\0{text}".encode()).digest()
        with self._lock:
            row = self._cache.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()
        if row:
            return np.frombuffer(row[0], np.float32)
        vector = np.asarray(self._embedder.embed([text])[0], np.float32)
        with self._lock, self._cache:
            self._cache.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", [key, vector.tobytes()])
        return vector


def built(corpus: Corpus, embedder: CachedEmbedder, folder: Path) -> Path:
    """The corpus's store, made anew if the code that shapes a store has changed."""
    store = folder / "stores" / corpus.name
    mark, shape = store / "built", f"{embedder.name} {_shape()}"
    if not mark.exists() or mark.read_text() != shape:
        shutil.rmtree(store, ignore_errors=True)
        with knarr.open(store, embedder=embedder) as db:
            corpus.fill(db)
            db.wait()
        mark.write_text(shape)
    return store


@cache
def _shape() -> str:
    source = Path(knarr.__file__).parent
    paths = [path for part in _SHAPING for path in (source / part, *sorted((source / part).glob("*.*")))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths if path.is_file())).hexdigest()
