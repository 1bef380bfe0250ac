"""The values that questions return. They are apart from `results` so that browsing need not load them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from knarr.results import Kind, Listing


@dataclass(frozen=True, slots=True)
class Hit:
    uri: str
    kind: Kind
    level: int
    score: float
    abstract: str
    text: str
    lines: tuple[int, int]
    session_id: str | None = None
    message_id: str | None = None
    speaker: str | None = None
    at: datetime | None = None
    superseded: bool = False  # a later statement has replaced something that this message or working memory says


@dataclass(frozen=True, slots=True)
class Section:
    """A range of a file's lines. `uri` reads it, and can be searched with `under=`."""

    uri: str
    title: str
    depth: int
    lines: tuple[int, int]
    tokens: int


@dataclass(frozen=True, slots=True)
class PlannedQuery:
    text: str
    kind: Kind | None = None  # None looks at every kind
    priority: int = 1  # 1 is the highest, 5 the lowest
    reason: str = "as asked"


@dataclass(frozen=True, slots=True)
class Visit:
    """A directory or section that a search entered, in which round, and how well it and its parent matched."""

    uri: str
    round: int
    score: float


@dataclass(frozen=True, slots=True)
class Descent:
    """One planned query's way down the tree."""

    query: PlannedQuery
    visits: tuple[Visit, ...]
    stopped: str


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why a hit is where it is: the query that found it, and what each signal added."""

    uri: str
    query: str
    shares: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Trace:
    planner: Literal["rules", "llm"]
    plan: tuple[PlannedQuery, ...]
    descents: tuple[Descent, ...]
    hits: tuple[Explanation, ...]
    reranker: str | None  # its name, if it set the order
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Hits(Listing[Hit]):
    """Hits, best first. `notes` says what had to be done without, and a `search` has its `trace`."""

    notes: tuple[str, ...] = ()
    trace: Trace | None = None


@dataclass(frozen=True, slots=True)
class ContextEntry:
    """For a message, `uri` is its session's and `lines` is its number there, which no commit changes.

    A memory that is shown in place of the message that it restates has that message's ids.
    """

    uri: str
    kind: Kind
    category: str
    detail: str
    score: float
    text: str
    lines: tuple[int, int] | None
    tokens: int
    session_id: str | None = None
    message_id: str | None = None
    superseded: bool = False


@dataclass(frozen=True, slots=True)
class ContextStats:
    max_tokens: int
    used_tokens: int
    candidates: int
    returned: int
    left_out: Mapping[str, int]  # by reason: irrelevant, excluded, recent, duplicate, quota or budget
    tokens_by_category: Mapping[str, int]
    queries: tuple[str, ...]
    rewrite: Literal["off", "extract", "llm"]
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Context:
    rendered: str
    entries: tuple[ContextEntry, ...]
    digest: str
    stats: ContextStats
