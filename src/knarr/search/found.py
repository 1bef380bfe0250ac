"""Ranked passages read back from the store, which has the last word on what exists and who may see it."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from knarr.answers import Hit
from knarr.results import Kind
from knarr.store import Transaction, messages
from knarr.tree import transcripts

LONGEST_ABSTRACT = 256
# Feedback moves a score by less than this share, and by half of it after so many reports.
MOST_NUDGE = 0.2
HALFWAY_REPORTS = 2


class Found(NamedTuple):
    score: float
    id: int
    node: int
    uri: str  # of the file or, for a message, of its session
    abstract: str
    kind: Kind
    form: str
    heading: str
    text: str
    first_line: int
    last_line: int
    at: float
    message: int
    message_id: str | None
    role: str | None
    speaker: str | None
    utc_offset: int | None
    archive: int | None
    first_in_transcript: int | None
    size: int  # of the whole file or message
    is_whole: bool
    memory_type: str | None = None  # set for a fact that knarr keeps the books of
    is_edited: bool = False
    superseded_by: int | None = None  # the passage of the fact that holds now
    approval: float = 0  # helpful reports less irrelevant ones
    stands_for: "Found | None" = None  # the message that a memory is shown in place of

    @property
    def day(self) -> str:
        return _day(int((self.at + (self.utc_offset or 0)) // 86400))

    @property
    def time(self) -> datetime:
        return messages.local_time(self.at, self.utc_offset or 0)

    def as_hit(self) -> Hit:
        if not self.message:
            lines = (self.first_line, self.last_line)
            hit = (self.uri, self.kind, 2, self.score, self.abstract, self.text, lines)
            return Hit(*hit, speaker=self.speaker, at=self.time, superseded=bool(self.superseded_by))
        folder = f"{self.uri}/{transcripts.archive_name(self.archive)}" if self.archive else self.uri
        line = self.message - (self.first_in_transcript or 1) + 1
        return Hit(
            uri=f"{folder}/{transcripts.FILE_NAME}",
            kind=self.kind,
            level=2,
            score=self.score,
            abstract=" ".join(self.text[:LONGEST_ABSTRACT].split()),
            text=self.text,
            lines=(line, line),
            session_id=self.uri.rpartition("/")[2],
            message_id=self.message_id,
            speaker=self.speaker,
            at=self.time,
            superseded=bool(self.superseded_by),
        )


def read(tx: Transaction, ids: Sequence[int], scores: Sequence[float]) -> list[Found]:
    """In the order given, without those that are gone."""
    rows = {row[0]: row for row in tx.rows("index.hits", ids=ids)}
    found = (Found(score, *rows[id]) for id, score in zip(ids, scores, strict=True) if id in rows)
    return [_nudged(each) if each.approval else each for each in found]


def _nudged(found: Found) -> Found:
    nudge = MOST_NUDGE * found.approval / (abs(found.approval) + HALFWAY_REPORTS)
    return found._replace(score=min(found.score * (1 + nudge), 1.0))


@lru_cache(maxsize=1024)
def _day(since_1970: int) -> str:
    return (date(1970, 1, 1) + timedelta(days=since_1970)).isoformat()
