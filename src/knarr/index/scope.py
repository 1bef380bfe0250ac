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


@dataclass(frozen=True, slots=True)
class Said:
    """A message was said within these times, in seconds since 1970. The passages of files all pass."""

    since: float
    until: float

    @property
    def column(self) -> list[str]:
        return ["message", "at"]

    def holds_for(self, columns: NDArray[Any]) -> NDArray[Any]:
        holds: NDArray[Any] = (columns["message"] == 0) | (self.since <= columns["at"]) & (columns["at"] <= self.until)
        return holds


Scope = tuple[Condition | Said, ...]

COLUMNS = ("owner", "peer", "kind", "form", "folder", "node")


@lru_cache(maxsize=4096)
def label(name: str) -> int:
    """The number that stands for an owner, peer, kind, form or speaker in an index."""
    return digest(name)


def one_of(column: str, *names: str) -> Condition:
    return Condition(column, tuple(map(label, names)))
