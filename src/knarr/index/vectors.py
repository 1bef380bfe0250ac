"""The vector index: one int8 vector for each row, in a memory-mapped file, compared by a SIMD scan."""

from pathlib import Path
from typing import Any, NamedTuple

import numkong
import numpy as np
from numpy.typing import NDArray

from knarr.errors import Invalid
from knarr.index.files import ArrayFile, read_state, write_state
from knarr.store import Transaction

FETCH_BATCH = 4096
CHECKED_ROWS = 16


class Vectors(NamedTuple):
    values: NDArray[Any]
    scales: NDArray[Any]  # 1 / length, or 0 for a row that has no vector yet

    def cosines(self, query: NDArray[Any], rows: NDArray[Any] | slice) -> NDArray[Any]:
        """NaN where there is no vector."""
        if len(query) != self.values.shape[1]:
            raise Invalid(
                f"The embedder gave {len(query)} dimensions, and {self.values.shape[1]} before. "
                "Another model needs another name."
            )
        scales = self.scales[rows]
        dots = np.asarray(numkong.cdist(self.values[rows], query[None], metric="dot", out_dtype="float32"))[:, 0]
        cosines: NDArray[Any] = dots * scales * _scales(query[None])[0]
        cosines[scales == 0] = np.nan
        return cosines

    def centre(self, rows: NDArray[Any]) -> NDArray[Any]:
        """The mean of the rows' unit vectors."""
        centre: NDArray[Any] = np.einsum("i,ij->j", self.scales[rows], self.values[rows]) / max(len(rows), 1)
        return centre


class VectorIndex:
    """Each model has files of its own, so vectors of two models never meet."""

    def __init__(self, folder: Path, model: int) -> None:
        self._stem = folder / f"vectors-{model:016x}"
        self._model = model
        self._scales = ArrayFile(self._stem.with_suffix(".scales"), np.float32)
        self._values: ArrayFile | None = None

    def follow(self, tx: Transaction, digests: NDArray[Any], newest: int) -> Vectors | None:
        """Copy in the vectors of new rows, and those that have arrived for older ones. None until there are any."""
        before = read_state(self._stem.with_suffix(".json"))
        state = {"rows": 0, "newest": 0, "size": 0, "filled": 0} | before
        if self._values is None and state["size"]:
            self._check_files(state)
        scales = self._scales.first(len(digests), grow=True)
        if (state["rows"], state["newest"]) != (len(digests), newest):
            scales[state["rows"] :] = 0
            waiting = np.flatnonzero(scales[: state["rows"]] == 0)
            if len(waiting):
                arrived = tx.column("index.digests_after", model=self._model, after=state["newest"])
                waiting = waiting[np.isin(digests[waiting], arrived)]
            wanted = np.concatenate([waiting, np.arange(state["rows"], len(digests))])
            for start in range(0, len(wanted), FETCH_BATCH):
                state["size"] = self._fill(tx, wanted[start : start + FETCH_BATCH], digests) or state["size"]
            if state["size"]:
                self._values_file(state["size"]).first(len(digests), grow=True)
            state |= {"rows": len(digests), "newest": newest, "filled": int(np.count_nonzero(scales))}
            write_state(self._stem.with_suffix(".json"), state)
        if not state["size"]:
            return None
        return Vectors(self._values_file(state["size"]).first(len(digests)), scales)

    def _check_files(self, state: dict[str, int]) -> None:
        """Lost vectors would only make the answers worse, and nobody would know why."""
        scales, values = self._scales.first(state["rows"]), self._values_file(state["size"]).first(state["rows"])
        filled = np.flatnonzero(scales)
        sample = filled[:: len(filled) // CHECKED_ROWS + 1]
        if len(filled) < state["filled"] or not np.allclose(_scales(values[sample]), scales[sample]):
            raise ValueError("the vector files do not match their state")

    def _fill(self, tx: Transaction, rows: NDArray[Any], digests: NDArray[Any]) -> int:
        """Returns the size of the vectors that it found, or 0."""
        wanted = digests[rows].tolist()
        stored = dict(tx.rows("index.vectors", model=self._model, digests=wanted))
        found = [(row, stored[digest]) for row, digest in zip(rows.tolist(), wanted, strict=True) if digest in stored]
        if not found:
            return 0
        places = [row for row, _ in found]
        vectors = np.frombuffer(b"".join(vector for _, vector in found), np.int8).reshape(len(found), -1)
        values = self._values_file(vectors.shape[1])
        values.first(len(digests), grow=True)[places] = vectors
        values.flush()
        self._scales.first(len(digests))[places] = _scales(vectors)
        self._scales.flush()
        return int(vectors.shape[1])

    def _values_file(self, size: int) -> ArrayFile:
        self._values = self._values or ArrayFile(self._stem.with_suffix(".int8"), (np.int8, size))
        return self._values


def _scales(vectors: NDArray[Any]) -> NDArray[Any]:
    as_floats = vectors.astype(np.float32)
    scales: NDArray[Any] = 1 / np.maximum(np.sqrt(np.einsum("ij,ij->i", as_floats, as_floats)), 1)
    return scales
