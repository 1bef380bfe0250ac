"""What every part of the facade has: the open store, and who is using it."""

from collections.abc import Callable

from knarr.engine import Engine
from knarr.store import Identity
from knarr.uri import ROOT, Uri

Progress = Callable[[int, int], None]


class Facade:
    def __init__(self, engine: Engine, who: Identity) -> None:
        self._engine, self._store, self._who = engine, engine.store, who

    def _uri(self, text: str) -> Uri:
        return Uri.parse(text, self._who.user)

    def _under(self, text: str | None) -> Uri:
        return ROOT if text is None else self._uri(text)
