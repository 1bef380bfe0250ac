"""Every name that `knarr` exports."""

from knarr.answers import (
    Context,
    ContextEntry,
    ContextStats,
    Descent,
    Explanation,
    Hit,
    Hits,
    PlannedQuery,
    Section,
    Trace,
    Visit,
)
from knarr.conversations import (
    AutoCommit,
    Commit,
    ContextPart,
    ImagePart,
    Message,
    SessionContext,
    SessionInfo,
    Task,
    TaskResult,
    TextPart,
    ToolPart,
)
from knarr.database import Database
from knarr.errors import Conflict, Error, Forbidden, Invalid, JobsFailed, NotFound, Timeout, Unavailable
from knarr.layers.freshness import Freshness
from knarr.memory.policy import Policy
from knarr.memory.results import Memory, MemoryChange, MemoryDiff, MemoryVersion
from knarr.memory.types import MemoryType
from knarr.models.embedder import Embedder
from knarr.models.ledger import Cost, Preview, Spend
from knarr.opening import open
from knarr.relations.links import Relation
from knarr.results import Added, Entry, Job, Listing, Match, Revision, Skipped, Stat, Status, Watch, Written
from knarr.session import Session
from knarr.skills.results import Finding, Skill, SkillHit, SkillsAdded, Validation

__all__ = [
    "Added",
    "AutoCommit",
    "Commit",
    "Conflict",
    "Context",
    "ContextEntry",
    "ContextPart",
    "ContextStats",
    "Cost",
    "Database",
    "Descent",
    "Embedder",
    "Entry",
    "Error",
    "Explanation",
    "Finding",
    "Forbidden",
    "Freshness",
    "Hit",
    "Hits",
    "ImagePart",
    "Invalid",
    "Job",
    "JobsFailed",
    "Listing",
    "Match",
    "Memory",
    "MemoryChange",
    "MemoryDiff",
    "MemoryType",
    "MemoryVersion",
    "Message",
    "NotFound",
    "PlannedQuery",
    "Policy",
    "Preview",
    "Relation",
    "Revision",
    "Section",
    "Session",
    "SessionContext",
    "SessionInfo",
    "Skill",
    "SkillHit",
    "SkillsAdded",
    "Skipped",
    "Spend",
    "Stat",
    "Status",
    "Task",
    "TaskResult",
    "TextPart",
    "Timeout",
    "ToolPart",
    "Trace",
    "Unavailable",
    "Validation",
    "Visit",
    "Watch",
    "Written",
    "open",
]
