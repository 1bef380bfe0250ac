"""The values that knarr returns. All are immutable, and all convert to JSON field by field."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Generic, Literal, TypeVar, overload

if TYPE_CHECKING:
    from knarr.conversations import *  # noqa: F403

Kind = Literal["resource", "memory", "skill"]
Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Listing(Sequence[Item], Generic[Item]):
    """A sequence that says whether a limit cut it short."""

    items: tuple[Item, ...]
    has_more: bool = False

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | Sequence[Item]:
        return self.items[index]

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Listing | list | tuple) and self.items == tuple(other)


@dataclass(frozen=True, slots=True)
class Entry:
    uri: str
    name: str
    is_dir: bool
    size: int
    abstract: str
    updated_at: datetime


@dataclass(frozen=True, slots=True)
class Stat(Entry):
    """An entry with its version and stages. For a directory, the stages cover everything below it."""

    kind: Kind
    version: int
    created_at: datetime
    saved: bool
    summarised: bool
    embedded: bool


@dataclass(frozen=True, slots=True)
class Written:
    uri: str
    version: int
    size: int


@dataclass(frozen=True, slots=True)
class Revision:
    """One step in the history of a file or directory."""

    uri: str
    version: int
    action: str
    actor: str
    at: datetime
    size: int
    removed: bool


@dataclass(frozen=True, slots=True)
class Match:
    uri: str
    line: int
    text: str


@dataclass(frozen=True, slots=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Added:
    """What an `add` did, in files."""

    uri: str
    new: int
    changed: int
    unchanged: int
    removed: int
    removed_uris: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    unread: tuple[Skipped, ...] = ()  # kept and found by name, but without their text


@dataclass(frozen=True, slots=True)
class Watch:
    """A source that is added again at intervals."""

    id: int
    uri: str
    source: str
    every: float  # seconds
    paused: bool
    created_at: datetime
    refreshed_at: datetime  # the last time that it succeeded
    next_at: datetime | None
    problem: str | None  # why the last refresh kept old content


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    kind: str
    uri: str
    state: Literal["pending", "running", "failed"]
    attempts: int
    error: str | None


@dataclass(frozen=True, slots=True)
class Status:
    store: str
    format: int
    counts: Mapping[str, int]  # files, directories, sessions, messages and passages
    stages: Mapping[str, int]  # files and directories that are saved, summarised and embedded
    jobs: Mapping[str, int]  # pending, running and failed
    model: str | None
    notes: tuple[str, ...]
    noise: float | None = None  # the share of your feedback that says "irrelevant"; None if you gave none
