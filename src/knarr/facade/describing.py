"""Summaries and descriptions that a model writes, and what they cost."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from knarr import checks
from knarr.errors import Invalid
from knarr.facade.base import Facade
from knarr.layers.freshness import Freshness
from knarr.tree import reading

if TYPE_CHECKING:
    from knarr.answers import Hits
    from knarr.models.ledger import Preview, Spend


class Describing(Facade):
    def freshness(self, uri: str) -> Freshness:
        """Who wrote an abstract and overview, from how many children, and how many changes they are behind."""
        with self._store.read(self._who) as tx:
            return reading.freshness_of(tx, self._uri(uri))

    def describe(self, under: str | None = None) -> int:
        """Have the models catch up on what was stored before they were set. Returns how many entries were checked."""
        from knarr.describing import planning

        return planning.catch_up(self._engine, self._who, self._under(under))

    def preview(
        self,
        source: str | os.PathLike[str],
        *,
        include: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] | None = None,
        ref: str | None = None,
        remote_caller: bool = False,
    ) -> "Preview":
        """Estimate the model calls and tokens that `add` would take. No model is called, and nothing is stored."""
        from knarr.describing import planning
        from knarr.ingest import options

        asked = replace(options.checked(include, exclude, ref, False, None), remote_caller=remote_caller)
        return planning.preview(self._engine, self._who, source, asked)

    def spend(self) -> "Spend":
        """What the account has used of its models, and what is left of the limit and of the work."""
        from knarr.describing import planning

        return planning.spend(self._engine, self._who)

    def find_by_image(self, image: bytes, under: str | None = None, limit: int = 10) -> "Hits":
        """Have the vision model describe an image, given as its bytes, and `find` that description."""
        from knarr.describing import media
        from knarr.search import finding
        from knarr.search.query import MAX_HITS, Query

        if not isinstance(image, bytes):
            raise Invalid(f"The image must be bytes, not {type(image).__name__}.")
        place, most = self._under(under), checks.number("limit", limit, 1, MAX_HITS)
        asked = Query(media.caption(self._engine, self._who, image).text, place, checks.moment("now", None))
        return finding.find(self._engine, self._who, asked, most, [2])
