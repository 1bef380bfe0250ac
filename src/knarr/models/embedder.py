"""What an embedding model must provide, and how knarr uses one."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from knarr.errors import Invalid, Unavailable
from knarr.store.passages import digest

if TYPE_CHECKING:
    from numpy.typing import NDArray

OUTAGE_SECONDS = 60


class Embedder(Protocol):
    """Pass any object like this as `knarr.open(embedder=...)`. It is called from several threads."""

    @property
    def name(self) -> str:
        """Identifies the model: vectors are kept apart by name."""

    def embed(self, texts: Sequence[str]) -> Any:
        """One vector for each text. Raise `knarr.Unavailable` to make the work wait rather than fail."""


class Model:
    """An embedder whose vectors are checked and quantised, and which is left alone for a while when it is down."""

    def __init__(self, embedder: Embedder) -> None:
        if not isinstance(getattr(embedder, "name", None), str) or not hasattr(embedder, "embed"):
            raise Invalid("An embedder needs a `name` and a method `embed(texts)`.")
        self.name = embedder.name
        self.key = digest(embedder.name)
        self.english_only: bool = getattr(embedder, "english_only", False)
        self._embedder = embedder
        self._outage = ""
        self._retry_at = 0.0

    @property
    def outage(self) -> str:
        """Why the model cannot be used just now, or ""."""
        return self._outage if time.monotonic() < self._retry_at else ""

    def embed_query(self, query: str) -> "NDArray[Any]":
        """An embedder may have an `embed_query` of its own, to be quick for a caller who is waiting."""
        vector: NDArray[Any] = self._checked(getattr(self._embedder, "embed_query", self._embedder.embed), [query])[0]
        return vector

    def embed(self, texts: Sequence[str]) -> "NDArray[Any]":
        return self._checked(self._embedder.embed, texts)

    def _checked(self, embed: Callable[[Sequence[str]], Any], texts: Sequence[str]) -> "NDArray[Any]":
        import numpy as np

        if self.outage:
            raise Unavailable(self.outage)
        try:
            vectors = np.asarray(embed(texts), dtype=np.float32)
        except Unavailable as error:
            self._outage, self._retry_at = str(error), time.monotonic() + OUTAGE_SECONDS
            raise
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise Invalid(f"The embedder {self.name} did not give one finite vector for each text.")
        # Each vector uses the whole int8 range. Its length is lost, and a cosine does not need it.
        largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
        quantised: NDArray[Any] = np.rint(vectors * (127 / largest)).astype(np.int8)
        return quantised
