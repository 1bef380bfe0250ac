"""A conversation, as callers hold it."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any

from knarr import checks
from knarr.conversations import AutoCommit, Commit, Message, SessionContext, SessionInfo, Task
from knarr.engine import Engine
from knarr.errors import Invalid
from knarr.sessions import auto_commit, conversation, parts, standing
from knarr.sessions.retention import Keep
from knarr.store import Identity

if TYPE_CHECKING:
    from knarr.memory.policy import Policy

MOST_IN_BATCH = 10_000
_FIELDS = ("role", "text", "parts", "speaker", "at", "id")


class Session:
    """Get one from `Database.session`. It holds no state, so any number of them can write to one conversation."""

    def __init__(self, engine: Engine, who: Identity, id: str, peer: str) -> None:
        self._engine, self._store, self._who = engine, engine.store, who
        self._address = conversation.address(who, id)
        self.id = id
        self.peer = peer or None
        self.uri = str(self._address)

    def add(
        self,
        role: str,
        text: parts.Content,
        *,
        speaker: str | None = None,
        at: datetime | None = None,
        id: str | None = None,
    ) -> Message:
        """Store a text or a list of parts, which can be found at once. The same `id` twice is stored once."""
        return self._add([parts.draft(self._address, role, text, speaker, at, id)])[0]

    def add_many(self, messages: Iterable[Mapping[str, Any]]) -> list[Message]:
        """Store all or none. Each has a `role`, a `text` or `parts`, and perhaps a `speaker`, `at` and `id`."""
        given = [messages] if isinstance(messages, Mapping) else checks.one_or_many(messages)
        checks.number("The number of messages", len(given), 0, MOST_IN_BATCH)
        return self._add([self._draft(number, each) for number, each in enumerate(given, 1)])

    def commit(self, *, keep: int = 0, keep_turns: int = 0, keep_tokens: int = 0) -> Commit:
        """Archive all but a tail of the messages so far. Working memory and memories follow in the background."""
        tail = Keep(
            checks.number("keep", keep, 0),
            checks.number("keep_turns", keep_turns, 0),
            checks.number("keep_tokens", keep_tokens, 0),
        )
        return conversation.commit(self._store, self._who, self.id, tail)

    def messages(self) -> list[Message]:
        """Every message, archived or not, in order."""
        with self._store.read(self._who) as tx:
            return conversation.history(tx, self.id)

    def context(self, max_tokens: int = 8000) -> SessionContext:
        """What to resume from: the working memory, then the most recent messages that fit."""
        from knarr.search.situation import with_outdated_marked

        with self._store.read(self._who) as tx:
            return standing.context(tx, self.id, with_outdated_marked(tx, self._address), max_tokens)

    def info(self) -> SessionInfo:
        """Its counts, and how far it is archived and consolidated."""
        with self._store.read(self._who) as tx:
            return standing.sessions(tx, conversation.get(tx, self.id)[0].id)[0]

    def tasks(self) -> list[Task]:
        """One for each commit, oldest first."""
        with self._store.read(self._who) as tx:
            return standing.tasks(tx, conversation.get(tx, self.id)[0].id)

    @property
    def policy(self) -> "Policy | None":
        """Its own memory policy, or None if it follows the store's."""
        with self._store.read(self._who) as tx:
            return conversation.policy_of(conversation.get(tx, self.id)[1])

    @property
    def auto_commit(self) -> AutoCommit:
        """When it commits by itself."""
        with self._store.read(self._who) as tx:
            return auto_commit.of_session(conversation.get(tx, self.id)[1], self._engine.settings)

    def __repr__(self) -> str:
        return f"<knarr.Session {self.uri}>"

    def _add(self, drafts: list[parts.Draft]) -> list[Message]:
        return conversation.add(self._store, self._who, self.id, drafts, self._engine.settings)

    def _draft(self, number: int, given: object) -> parts.Draft:
        if not isinstance(given, Mapping) or set(given) - set(_FIELDS):
            raise Invalid(f"Message {number} of the batch must be a mapping with fields among {', '.join(_FIELDS)}.")
        role, text, its_parts, speaker, at, id = (given.get(name) for name in _FIELDS)
        try:
            if text and its_parts:
                raise Invalid("It has both text and parts. Make the text one of the parts.")
            return parts.draft(self._address, role, its_parts or text, speaker, at, id)  # type: ignore[arg-type]
        except Invalid as error:
            raise Invalid(f"Nothing was stored, because of message {number} of the batch. {error}") from None
