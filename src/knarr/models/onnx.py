"""Sentence embeddings from an ONNX model on the CPU."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from knarr.errors import Unavailable
from knarr.models import hub

if TYPE_CHECKING:
    from numpy.typing import NDArray

WINDOW = 256
_MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class Network:
    """A tokenizer and its transformer, ready to run."""

    def __init__(self, model: str) -> None:
        from concurrent.futures import ThreadPoolExecutor

        weights, vocabulary = hub.file_of(model, *_MODEL_FILES), hub.file_of(model, "tokenizer.json")
        try:
            # Both load in native code that lets other threads run, so a second core shortens a cold start.
            with ThreadPoolExecutor(1) as beside:
                tokenizer = beside.submit(_load_tokenizer, vocabulary)
                self._session = _load_session(weights)
            self.tokenizer = tokenizer.result()
        except Exception as error:
            raise Unavailable(f"the files in {vocabulary.parent} cannot be loaded ({error})") from error
        self._inputs = [each.name for each in self._session.get_inputs()]

    def run(self, ids: Sequence[int], type_ids: Sequence[int] | None = None) -> "NDArray[Any]":
        """Texts go through one at a time. That is as fast as a batch, and int8 results vary with their batch."""
        import numpy as np

        row = np.array([ids], dtype=np.int64)
        types = np.zeros_like(row) if type_ids is None else np.array([type_ids], dtype=np.int64)
        offered = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": types}
        output: NDArray[Any] = self._session.run(None, {name: offered[name] for name in self._inputs})[0][0]
        return output


def _load_tokenizer(vocabulary: Path) -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(vocabulary)).compile()


def _load_session(weights: Path) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # the runtime reports to its maker unless told not to
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # One thread for each text: workers side by side are faster than threads that share a text.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


_networks: dict[str, Network] = {}
_loading = threading.Lock()


def network(model: str) -> Network:
    """Loaded on first use, and shared by every store in the process."""
    with _loading:
        if model not in _networks:
            _networks[model] = Network(model)
        return _networks[model]


class OnnxEmbedder:
    def __init__(self, model: str) -> None:
        self.name = hub.pinned(model)
        self.english_only = "all-MiniLM-L" in model

    def embed(self, texts: Sequence[str]) -> list["NDArray[Any]"]:
        loaded = network(self.name)
        return [_mean_of_tokens(loaded, text) for text in texts]


def _mean_of_tokens(loaded: Network, text: str) -> "NDArray[Any]":
    """A text that is longer than the model reads goes through in equal windows, so that none of it is lost."""
    start, *ids, end = loaded.tokenizer.encode(text, padding=None, truncation=None).ids
    windows = -(-len(ids) // (WINDOW - 2)) or 1
    size = -(-len(ids) // windows) or 1
    sums = [loaded.run([start, *ids[at : at + size], end]).sum(axis=0) for at in range(0, len(ids) or 1, size)]
    return sum(sums[1:], start=sums[0]) / (len(ids) + 2 * windows)  # type: ignore[no-any-return]
