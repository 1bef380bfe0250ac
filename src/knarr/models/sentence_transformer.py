"""Embeddings from the sentence-transformers library, for models that have no ONNX files."""

import threading
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from knarr.errors import Invalid, Unavailable

PREFIX = "sentence-transformers:"


class SentenceTransformerEmbedder:
    def __init__(self, model: str) -> None:
        if find_spec("sentence_transformers") is None:
            raise Invalid(f"The embedder {PREFIX}{model} needs an extra: install knarr[sentence-transformers].")
        self.name = PREFIX + model
        self._model = model
        self._loaded: Any = None
        self._lock = threading.Lock()  # torch spreads one call over every core, so calls take turns

    def embed(self, texts: Sequence[str]) -> Any:
        with self._lock:
            if self._loaded is None:
                try:
                    self._loaded = import_module("sentence_transformers").SentenceTransformer(self._model)
                except Exception as error:
                    raise Unavailable(f"{self._model} cannot be loaded ({type(error).__name__}: {error})") from error
            return self._loaded.encode(list(texts), show_progress_bar=False)
