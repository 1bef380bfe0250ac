"""Every name that `knarr` exports."""

from knarr.database import Database
from knarr.errors import Conflict, Error, Forbidden, Invalid, JobsFailed, NotFound, Timeout, Unavailable
from knarr.models.embedder import Embedder
from knarr.opening import open
from knarr.results import (
    Added,
    Commit,
    Context,
    ContextEntry,
    ContextStats,
    Entry,
    Hit,
    Hits,
    Job,
    Listing,
    Match,
    Message,
    Revision,
    Skipped,
    Stat,
    Status,
    Written,
)
from knarr.session import Session

__all__ = [
    "Added",
    "Commit",
    "Conflict",
    "Context",
    "ContextEntry",
    "ContextStats",
    "Database",
    "Embedder",
    "Entry",
    "Error",
    "Forbidden",
    "Hit",
    "Hits",
    "Invalid",
    "Job",
    "JobsFailed",
    "Listing",
    "Match",
    "Message",
    "NotFound",
    "Revision",
    "Session",
    "Skipped",
    "Stat",
    "Status",
    "Timeout",
    "Unavailable",
    "Written",
    "open",
]
