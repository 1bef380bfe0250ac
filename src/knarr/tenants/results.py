"""What the administration of a store returns."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Role = Literal["admin", "user"]
Level = Literal["read", "write", "manage"]


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    created_at: datetime
    users: int


@dataclass(frozen=True, slots=True)
class User:
    name: str
    role: Role


@dataclass(frozen=True, slots=True)
class Group:
    name: str
    members: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Acl:
    """A folder's own grants, by principal. Unless it is restricted, they add to what the folders above allow."""

    uri: str
    restricted: bool
    grants: dict[str, Level]
