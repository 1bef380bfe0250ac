"""What a caller asks, checked once for `find`, `search` and `context`."""

from dataclasses import dataclass, field
from datetime import datetime

from knarr import checks
from knarr.relations.filters import Filter
from knarr.uri import Uri, check_name

MAX_CHARACTERS = 100_000
MAX_HITS = 10_000
# The score from which a passage belongs in a prompt.
RELEVANT = 0.35


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    under: Uri
    now: datetime
    peer: str | None = None
    session: str | None = None
    only: Filter = field(default_factory=Filter)
    min_score: float = 0.0

    @property
    def kinds(self) -> tuple[str, ...]:
        return self.only.kinds

    @classmethod
    def checked(
        cls,
        text: str,
        under: Uri,
        *,
        now: datetime | None,
        peer: str | None,
        session: str | None = None,
        only: Filter | None = None,
        min_score: float = 0.0,
    ) -> "Query":
        return cls(
            text=checks.text("The query", text, longest=MAX_CHARACTERS),
            under=under,
            now=checks.moment("now", now),
            peer=None if peer is None else check_name("The peer", peer),
            session=None if session is None else check_name("The session id", session),
            only=only or Filter(),
            min_score=checks.share("min_score", min_score),
        )
