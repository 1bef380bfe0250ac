"""The two kinds of file that an embedded index keeps beside tantivy's own."""

import json
import mmap
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class ArrayFile:
    """A growing array in a memory-mapped file, which every process on the store shares."""

    def __init__(self, path: Path, dtype: DTypeLike) -> None:
        self._path, self._dtype = path, np.dtype(dtype)
        self._map: mmap.mmap | None = None

    def first(self, count: int, *, grow: bool = False) -> NDArray[Any]:
        """The first `count` items. With `grow`, those that do not exist yet are made as zeros."""
        needed = count * self._dtype.itemsize
        if needed and (self._map is None or len(self._map) < needed):
            with self._path.open("a+b") as file:
                if grow and os.fstat(file.fileno()).st_size < needed:
                    # Written out, because a full disk must fail here and not as a fault in the mapping.
                    spare = needed // 16 + 64 * self._dtype.itemsize
                    for missing in range(needed + spare - file.tell(), 0, -(2**24)):
                        file.write(bytes(min(missing, 2**24)))
                    file.flush()
                self._map = mmap.mmap(file.fileno(), 0)
        return np.frombuffer(self._map or bytearray(), self._dtype, count)

    def flush(self) -> None:
        if self._map is not None:
            self._map.flush()


def read_state(path: Path) -> dict[str, Any]:
    """How far an index has come. One that cannot say has to start again."""
    try:
        state: dict[str, Any] = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return state


def write_state(path: Path, state: dict[str, Any]) -> None:
    """Written last and whole, so that a crash only makes the next update repeat this one."""
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(state))
    draft.replace(path)
