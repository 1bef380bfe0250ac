"""The facade, which every interface calls. Its methods are in `facade/`."""

import atexit
from typing import Self

from knarr.engine import Engine
from knarr.facade.administering import Administering
from knarr.facade.browsing import Browsing
from knarr.facade.changing import Changing
from knarr.facade.conversing import Conversing
from knarr.facade.describing import Describing
from knarr.facade.reading import Reading
from knarr.facade.relating import Relating
from knarr.facade.remembering import Remembering
from knarr.facade.searching import Searching
from knarr.facade.skills import Skills
from knarr.facade.sources import Sources
from knarr.facade.upkeep import Upkeep
from knarr.store import Identity
from knarr.tree import directories


class Database(
    Sources,
    Changing,
    Reading,
    Browsing,
    Searching,
    Conversing,
    Remembering,
    Relating,
    Skills,
    Describing,
    Upkeep,
    Administering,
):
    """A store as one user sees it. Get one from `knarr.open`; threads can share it."""

    def __init__(self, engine: Engine, who: Identity, *, owns_engine: bool = False) -> None:
        """A server makes one for each caller, all on its one engine."""
        super().__init__(engine, who)
        directories.provision(self._store, who)
        self._owns_engine = self._is_operator = owns_engine
        if owns_engine:
            atexit.register(self.close)

    def close(self) -> None:
        """Stop the background work. What is left of it carries on when the store is next open."""
        if self._owns_engine:
            atexit.unregister(self.close)
            self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
