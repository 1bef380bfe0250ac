"""A conversation, as callers hold it."""

from datetime import datetime

from knarr.results import Commit, Message
from knarr.sessions import conversation
from knarr.store import Identity, Store


class Session:
    """Get one from `Database.session`. It holds no state, so any number of them can write to one conversation."""

    def __init__(self, store: Store, who: Identity, id: str, peer: str | None, create: bool) -> None:
        self._store, self._who = store, who
        self.peer = conversation.open_session(store, who, id, peer, create) or None
        self.id = id
        self.uri = str(conversation.address(who, id))

    def add(
        self, role: str, text: str, *, speaker: str | None = None, at: datetime | None = None, id: str | None = None
    ) -> Message:
        """Store a message, which can be found at once. The same `id` twice is stored once."""
        return conversation.add(self._store, self._who, self.id, conversation.new_message(role, text, speaker, at, id))

    def commit(self) -> Commit:
        """Archive the messages so far. Their working memory and standing instructions follow in the background."""
        return conversation.commit(self._store, self._who, self.id)

    def messages(self) -> list[Message]:
        """Every message, archived or not, in order."""
        with self._store.read(self._who) as tx:
            return conversation.history(tx, self.id)

    def __repr__(self) -> str:
        return f"<knarr.Session {self.uri}>"
