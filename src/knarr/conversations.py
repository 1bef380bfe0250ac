"""The values that sessions take and return. They are apart from `results` so that browsing need not load them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal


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
