"""Asking questions."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from knarr import checks
from knarr.facade.base import Facade
from knarr.relations.filters import Filter, Kinds, Tags, When
from knarr.search.query import MAX_HITS, RELEVANT, Query

if TYPE_CHECKING:
    from knarr.answers import Context, Hits


class Searching(Facade):
    def find(
        self,
        query: str,
        under: str | None = None,
        limit: int = 10,
        now: datetime | None = None,
        *,
        peer: str | None = None,
        kind: Kinds = None,
        tags: Tags = None,
        since: When = None,
        until: When = None,
        level: int | Iterable[int] = 2,
        min_score: float = 0.0,
    ) -> "Hits":
        """The best files and messages for a question in plain words, each with its best passage.

        `now` anchors "last week". Levels 0 and 1 give directories, by their abstracts and their overviews.
        A hit has all the `tags` (`key=value`). `since` and `until` take a time, a date or an age such as "2h".
        """
        from knarr.search import finding

        only = Filter.checked(kind, tags, since, until, now)
        asked = Query.checked(query, self._under(under), now=now, peer=peer, only=only, min_score=min_score)
        levels = [checks.number("level", each, 0, 2) for each in checks.one_or_many(level)]
        return finding.find(self._engine, self._who, asked, checks.number("limit", limit, 1, MAX_HITS), levels)

    def search(
        self,
        query: str,
        under: str | None = None,
        limit: int = 10,
        now: datetime | None = None,
        *,
        session: str | None = None,
        peer: str | None = None,
        kind: Kinds = None,
        tags: Tags = None,
        since: When = None,
        until: When = None,
        min_score: float = 0.0,
        parent_share: float = 0.3,
        rerank: bool = True,
    ) -> "Hits":
        """Like `find`, but it works out from the session what is meant, drills down the tree, and gives a `trace`.

        `parent_share` is how much of a directory's score goes to its children. `rerank` uses the reranker, if set.
        """
        from knarr.search import searching

        place, only = self._under(under), Filter.checked(kind, tags, since, until, now)
        asked = Query.checked(query, place, now=now, peer=peer, session=session, only=only, min_score=min_score)
        checks.number("limit", limit, 1, MAX_HITS)
        return searching.search(
            self._engine, self._who, asked, limit, checks.share("parent_share", parent_share), rerank
        )

    def context(
        self,
        query: str,
        max_tokens: int = 1600,
        *,
        session: str | None = None,
        peer: str | None = None,
        now: datetime | None = None,
        under: str | None = None,
        kind: Kinds = None,
        tags: Tags = None,
        since: When = None,
        until: When = None,
        min_score: float = RELEVANT,
        purpose: Literal["chat", "coding"] | None = None,
        quotas: Mapping[str, int] | None = None,
        detail: str | Mapping[str, str] = "auto",
        exclude_uris: Iterable[str] = (),
        dedup_turns: int = 0,
        rewrite: bool | int = False,
    ) -> "Context":
        """What a prompt about `query` needs, with its addresses, in at most `max_tokens`. It may be nothing.

        `dedup_turns` leaves out what the session's last calls got. `rewrite` adds a `digest` of so many bullets.
        """
        from knarr.context import gathering
        from knarr.context.options import Options

        place, only = self._under(under), Filter.checked(kind, tags, since, until, now)
        asked = Query.checked(query, place, now=now, peer=peer, session=session, only=only, min_score=min_score)
        options = Options.checked(
            max_tokens,
            purpose=purpose,
            quotas=quotas,
            detail=detail,
            excluded=map(self._uri, checks.one_or_many(exclude_uris)),
            dedup_turns=dedup_turns,
            rewrite=rewrite,
        )
        return gathering.gather(self._engine, self._who, asked, options)
