"""Conversations."""

import os
from datetime import datetime
from typing import TYPE_CHECKING

from knarr.facade.base import Facade

if TYPE_CHECKING:
    from knarr.session import Session


class Conversing(Facade):
    def session(self, id: str | None = None, *, peer: str | None = None, create: bool = True) -> "Session":
        """Open or create a conversation. `peer` names the project or party that it is about."""
        from knarr.session import Session

        generated = f"{datetime.now():%Y%m%d-%H%M%S}-{os.urandom(8).hex()}"
        return Session(self._store, self._who, generated if id is None else id, peer, create)
