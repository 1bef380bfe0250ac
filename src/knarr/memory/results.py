"""The values that the methods for memories return."""

from dataclasses import dataclass
from datetime import datetime

from knarr.memory.candidates import Rejected


@dataclass(frozen=True, slots=True)
class Memory:
    """One statement. Those of a profile share a `uri`, and one that was written by hand has no `key`."""

    uri: str
    type: str
    key: str | None
    text: str
    said: datetime
    peer: str | None = None
    speaker: str | None = None
    evidence: tuple[str, ...] = ()
    superseded: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class MemoryVersion:
    version: int
    action: str
    at: datetime
    text: str | None  # None where it was removed


@dataclass(frozen=True, slots=True)
class MemoryChange:
    action: str  # created, merged, superseded or skipped
    uri: str
    type: str
    key: str
    before: str | None
    after: str
    reason: str
    evidence: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class MemoryDiff:
    """What one commit did to the memories: an archive's `memory_diff.json`."""

    archive: str
    extractor: str  # "rules", or a model's name
    change: int  # its entry in the store's history
    changes: tuple[MemoryChange, ...]
    rejected: tuple[Rejected, ...]
