"""The values that knarr returns. All are immutable, and all convert to JSON field by field."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, Literal, TypeVar, overload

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
class TextPart:
    text: str
    type: Literal["text"] = "text"


@dataclass(frozen=True, slots=True)
class ContextPart:
    """Something that was recalled into the prompt. It is kept, but never searched or learnt from."""

    uri: str = ""
    abstract: str = ""
    kind: str = ""
    type: Literal["context"] = "context"


@dataclass(frozen=True, slots=True)
class ToolPart:
    """A call, its result, or both. A result in a later message carries the call's `id`."""

    name: str = ""
    input: Any = None
    output: str | None = None  # a stub, if the whole is at `output_uri`
    id: str = ""
    status: str = ""
    output_uri: str | None = None
    type: Literal["tool"] = "tool"


@dataclass(frozen=True, slots=True)
class ImagePart:
    url: str  # never fetched; a data: URL is stored as a file, whose address takes its place
    type: Literal["image"] = "image"


Part = TextPart | ContextPart | ToolPart | ImagePart
PART_TYPES: Mapping[str, type[Part]] = {"text": TextPart, "context": ContextPart, "tool": ToolPart, "image": ImagePart}


@dataclass(frozen=True, slots=True)
class Message:
    id: str
    role: str
    text: str
    at: datetime
    speaker: str | None = None
    number: int = 0  # its place in the session, from 1
    parts: tuple[Part, ...] = ()  # empty for plain text; otherwise `text` is its text parts, joined


@dataclass(frozen=True, slots=True)
class Commit:
    """Both addresses are None when there was nothing to archive."""

    task_id: str | None
    archive_uri: str | None
    archived: int
    kept: int = 0


@dataclass(frozen=True, slots=True)
class AutoCommit:
    """A session commits by itself at this many pending messages or tokens, or after this long. 0 is never."""

    messages: int
    tokens: int
    idle_seconds: float
    keep: int = 0  # the messages that stay, unless it was idle


@dataclass(frozen=True, slots=True)
class SessionInfo:
    id: str
    uri: str
    peer: str | None
    abstract: str
    created_at: datetime
    updated_at: datetime
    messages: int
    archived: int  # messages up to this number are in archives
    consolidated: int  # and up to this one, all their archives are done
    pending_tokens: int
    commits: int


@dataclass(frozen=True, slots=True)
class SessionContext:
    working_memory: str
    messages: tuple[Message, ...]
    tokens: int
    left_out: int  # messages that the working memory does not cover, and that did not fit


@dataclass(frozen=True, slots=True)
class TaskResult:
    archived: int
    working_memory_uri: str | None
    memory_diff_uri: str | None


@dataclass(frozen=True, slots=True)
class Task:
    """The work that follows a commit."""

    id: str
    session_id: str
    archive_uri: str
    state: Literal["pending", "running", "done", "failed"]
    created_at: datetime
    job: int | None  # for `retry`, until it is done
    cause: str | None  # why the last attempt failed
    result: TaskResult | None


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
