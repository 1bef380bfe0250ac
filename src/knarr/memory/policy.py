"""What a store or a session remembers, and the types that its users have added."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from knarr import checks
from knarr.errors import Invalid
from knarr.memory.types import BUILT_IN, MemoryType
from knarr.store import Transaction

# In a peer's session: "both" files what is general with the user and the rest with the peer. "self" keeps only the
# first, and "peer" files everything with the peer.
SCOPES = ("both", "self", "peer")
MOST_OWN_TYPES = 20


@dataclass(frozen=True, slots=True)
class Policy:
    types: tuple[str, ...] | None = None  # None is every type, and () turns extraction off
    working_memory: bool = True
    scope: str = "both"

    @classmethod
    def checked(cls, policy: "Policy | Mapping[str, object]") -> "Policy":
        given = asdict(policy) if isinstance(policy, Policy) else policy
        if not isinstance(given, Mapping):
            raise Invalid(f"A policy is a Policy or a mapping, not {type(policy).__name__}.")
        for name in given:
            checks.choice("A field of a policy", name, cls.__slots__)
        working_memory = given.get("working_memory", True)
        if not isinstance(working_memory, bool):
            raise Invalid(f"working_memory must be true or false, not {working_memory!r}.")
        names = [checks.text("A memory type", name, longest=40) for name in checks.one_or_many(given.get("types"))]
        types = None if given.get("types") is None else tuple(dict.fromkeys(names))
        return cls(types, working_memory, checks.choice("scope", given.get("scope", "both"), SCOPES))

    def as_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Policy":
        return cls.checked(json.loads(text))

    def allows(self, type: str) -> bool:
        return self.types is None or type in self.types

    def filed_with(self, peer: str, *, is_general: bool) -> str | None:
        """The peer that a memory from this peer's session belongs to: "" for the user, or None if it is not kept."""
        if not peer or (is_general and self.scope != "peer"):
            return ""
        return None if self.scope == "self" else peer


def of_store(tx: Transaction) -> Policy:
    """The policy of this user's sessions that have none of their own."""
    stored = tx.value("memory.setting", name="policy")
    return Policy.from_json(stored) if stored else Policy()


def set_for_store(tx: Transaction, policy: Policy) -> None:
    check_types(tx, policy)
    tx.run("memory.set_setting", name="policy", value=policy.as_json())


def check_types(tx: Transaction, policy: Policy) -> None:
    """A misspelt type would lose memories in silence."""
    known = types_of(tx)
    for name in policy.types or ():
        checks.choice("A memory type", name, known)


def types_of(tx: Transaction) -> dict[str, MemoryType]:
    return {type.name: type for type in (*BUILT_IN, *_own_types(tx))}


def add_type(tx: Transaction, type: MemoryType) -> None:
    if any(type.name == each.name for each in BUILT_IN):
        raise Invalid(f"{type.name!r} is a built-in type. Choose another name.")
    own = [each for each in _own_types(tx) if each.name != type.name] + [type]
    checks.number("The number of your own types", len(own), 0, MOST_OWN_TYPES)
    tx.run("memory.set_setting", name="types", value=json.dumps(list(map(asdict, own))))


def _own_types(tx: Transaction) -> list[MemoryType]:
    declared = json.loads(tx.value("memory.setting", name="types") or "[]")
    return [MemoryType(**each | {"fields": tuple(each["fields"])}) for each in declared]
