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
    Trace,
    Visit,
)
from knarr.database import Database
from knarr.errors import Conflict, Error, Forbidden, Invalid, JobsFailed, NotFound, Timeout, Unavailable
from knarr.models.embedder import Embedder
from knarr.opening import open
from knarr.results import Added, Commit, Entry, Job, Listing, Match, Message, Revision, Skipped, Stat, Status, Written
from knarr.session import Session

__all__ = [
    "Added",
    "Commit",
    "Conflict",
    "Context",
    "ContextEntry",
    "ContextStats",
    "Database",
    "Descent",
    "Embedder",
    "Entry",
    "Error",
    "Explanation",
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
    "PlannedQuery",
    "Revision",
    "Session",
    "Skipped",
    "Stat",
    "Status",
    "Timeout",
    "Trace",
    "Unavailable",
    "Visit",
    "Written",
    "open",
]
