"""Memories."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from knarr import checks
from knarr.facade.base import Facade
from knarr.results import Listing, Written
from knarr.store import nodes
from knarr.uri import with_lines

if TYPE_CHECKING:
    from knarr.answers import ContextEntry, Hit
    from knarr.memory.policy import Policy
    from knarr.memory.results import Memory, MemoryDiff, MemoryVersion
    from knarr.memory.types import MemoryType


class Remembering(Facade):
    def remember(self, text: str, *, peer: str | None = None, type: str | None = None) -> Written:
        """Save a memory in these words, about everything or about one peer. It supersedes what it contradicts."""
        from knarr.memory import memories

        return memories.remember(self._engine, self._who, text, peer, type)

    def memories(self, *, peer: str | None = None, type: str | None = None, limit: int = 1000) -> "Listing[Memory]":
        """What is remembered, latest first. With a peer: what is general, and what is about that peer."""
        from knarr.memory import memories

        with self._store.read(self._who) as tx:
            return memories.listed(tx, peer, type, limit)

    def memory(self, uri: str) -> "list[Memory]":
        """The statements in one memory file, with their dates and evidence."""
        from knarr.memory import memories

        with self._store.read(self._who) as tx:
            return list(memories.in_file(tx, nodes.get(tx, memories.check_address(self._uri(uri)))))

    def memory_history(self, uri: str) -> "list[MemoryVersion]":
        """What a memory has said, latest first."""
        from knarr.memory import control

        with self._store.read(self._who) as tx:
            return control.history(tx, self._uri(uri))

    def memory_diff(self, uri: str) -> "MemoryDiff":
        """What a commit did to the memories. Give its archive, or its session for the last commit."""
        from knarr.memory import control

        with self._store.read(self._who) as tx:
            return control.diff(tx, self._uri(uri))

    def undo_memory(self, uri: str) -> list[str]:
        """Reverse what a commit did, or knarr's last change to one memory. A later edit makes it refuse."""
        from knarr.memory import control

        return control.undo(self._store, self._who, self._uri(uri))

    def forget(self, uri: str, *, key: str | None = None) -> None:
        """Remove a memory, or one fact of a profile, and never extract it again from the same messages."""
        from knarr.memory import control

        control.forget(self._store, self._who, self._uri(uri), key)

    def feedback(
        self,
        items: "str | Hit | ContextEntry | Iterable[str | Hit | ContextEntry]",
        verdict: Literal["used", "helpful", "irrelevant"],
    ) -> None:
        """Report on what was recalled. It moves those items a little in your own later searches."""
        from knarr.answers import ContextEntry, Hit
        from knarr.memory import feedback

        with self._store.update(self._who) as tx:
            for item in checks.one_or_many(items):
                address = with_lines(item.uri, item.lines) if isinstance(item, Hit | ContextEntry) else item
                feedback.record(tx, self._uri(address), verdict)

    def memory_policy(self) -> "Policy":
        """What your sessions remember, unless they have a policy of their own."""
        from knarr.memory.policy import of_store

        with self._store.read(self._who) as tx:
            return of_store(tx)

    def set_memory_policy(self, policy: "Policy | Mapping[str, object]") -> None:
        """Choose `types`, `working_memory` and `scope` for your sessions."""
        from knarr.memory.policy import Policy, set_for_store

        with self._store.update(self._who) as tx:
            set_for_store(tx, Policy.checked(policy))

    def memory_types(self) -> "list[MemoryType]":
        """The built-in types of memory, and then your own."""
        from knarr.memory.policy import types_of

        with self._store.read(self._who) as tx:
            return list(types_of(tx).values())

    def add_memory_type(self, type: "MemoryType | Mapping[str, object]") -> None:
        """Declare a type of your own, or declare it anew. An LLM fills it, and so does `remember(type=)`."""
        from knarr.memory.policy import add_type
        from knarr.memory.types import MemoryType

        with self._store.update(self._who) as tx:
            add_type(tx, MemoryType.checked(type))
