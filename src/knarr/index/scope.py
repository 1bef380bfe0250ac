"""Which passages a search may look at, in terms that every index can apply before it ranks."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knarr.store.passages import digest


@dataclass(frozen=True, slots=True)
class Condition:
    """A passage's `column` is one of `values` or, if `negated`, none of them."""

    column: str
    values: tuple[int, ...]
    negated: bool = False

    def holds_for(self, column: NDArray[Any]) -> NDArray[Any]:
        return np.isin(column, self.values, invert=self.negated)


Scope = tuple[Condition, ...]

COLUMNS = ("owner", "peer", "kind", "form", "folder", "node")


@lru_cache(maxsize=4096)
def label(name: str) -> int:
    """The number that stands for an owner, peer, kind, form or speaker in an index."""
    return digest(name)


def one_of(column: str, *names: str) -> Condition:
    return Condition(column, tuple(map(label, names)))
