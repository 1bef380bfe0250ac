"""What a caller asks, checked once for `find`, `search` and `context`."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from knarr import checks
from knarr.results import Kind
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
    kinds: tuple[str, ...] = ()
    min_score: float = 0.0

    @classmethod
    def checked(
        cls,
        text: str,
        under: Uri,
        *,
        now: datetime | None,
        peer: str | None,
        session: str | None = None,
        kind: str | Iterable[str] | None = None,
        min_score: float = 0.0,
    ) -> "Query":
        return cls(
            text=checks.text("The query", text, longest=MAX_CHARACTERS),
            under=under,
            now=checks.moment("now", now),
            peer=None if peer is None else check_name("The peer", peer),
            session=None if session is None else check_name("The session id", session),
            kinds=tuple(checks.choice("kind", each, get_args(Kind)) for each in checks.one_or_many(kind)),
            min_score=checks.share("min_score", min_score),
        )
