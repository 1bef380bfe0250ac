"""Conversations."""

import os
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING

from knarr.facade.base import Facade

if TYPE_CHECKING:
    from knarr.conversations import AutoCommit, SessionInfo, Task
    from knarr.memory.policy import Policy
    from knarr.session import Session


class Conversing(Facade):
    def session(
        self,
        id: str | None = None,
        *,
        peer: str | None = None,
        create: bool = True,
        policy: "Policy | Mapping[str, object] | None" = None,
        auto_commit: "AutoCommit | Mapping[str, float] | bool | None" = None,
    ) -> "Session":
        """Open or create a conversation. `peer` names the project or party that it is about.

        `policy` says what it remembers, and `auto_commit` when it commits by itself. Both are stored with it.
        """
        from knarr.session import Session
        from knarr.sessions import auto_commit as rules
        from knarr.sessions import conversation

        id = f"{datetime.now():%Y%m%d-%H%M%S}-{os.urandom(8).hex()}" if id is None else id
        rule = None if auto_commit is None else rules.checked(auto_commit, self._engine.settings)
        its_peer = conversation.open_session(self._store, self._who, id, peer, create, policy, rule)
        return Session(self._engine, self._who, id, its_peer)

    def sessions(self) -> "list[SessionInfo]":
        """Your conversations, the most recently active first."""
        from knarr.sessions import standing

        with self._store.read(self._who) as tx:
            return standing.sessions(tx)

    def task(self, id: str) -> "Task":
        """How the work that follows a commit stands: pending, running, done with a result, or failed with a cause."""
        from knarr.sessions import standing

        with self._store.read(self._who) as tx:
            return standing.task(tx, id)
