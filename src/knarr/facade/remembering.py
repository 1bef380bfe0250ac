"""Memories."""

from typing import TYPE_CHECKING

from knarr.facade.base import Facade
from knarr.results import Written

if TYPE_CHECKING:
    pass


class Remembering(Facade):
    def remember(self, text: str, *, peer: str | None = None) -> Written:
        """Save a memory in these words, about everything or about one peer."""
        from knarr.memory import memories

        return memories.remember(self._store, self._who, text, peer)
