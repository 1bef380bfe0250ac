"""What the grants on shared folders come to, for one identity.

All that is in a restricted folder has an owner of its own, which only the folder's readers have among theirs. So
queries, indexes, jobs and summaries keep it apart just as they do a user's home.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from knarr.errors import Forbidden
from knarr.store.access import Identity
from knarr.uri import ROOT, Uri

if TYPE_CHECKING:
    from knarr.store.transaction import Transaction

NONE, READ, WRITE, MANAGE = range(4)
LEVELS = {"read": READ, "write": WRITE, "manage": MANAGE}
_VERBS = {READ: "read", WRITE: "change", MANAGE: "manage"}
_MOST_REMEMBERED = 1024


class Standing(NamedTuple):
    """Of an address: the caller's level there, and the nearest restricted folder at or above it."""

    level: int
    owner: str = ""
    restricted: Uri = ROOT


@dataclass(slots=True)
class Clearance:
    elsewhere: Standing
    stamp: str | None = None
    folders: dict[tuple[str, ...], Standing] = field(default_factory=dict)  # those with grants, seen or not
    readable: list[str] = field(default_factory=list)  # the owners of the restricted ones that the caller sees

    def at(self, uri: Uri) -> Standing:
        for depth in range(len(uri.parts) if self.folders else 0, 0, -1):
            if standing := self.folders.get(uri.parts[:depth]):
                return standing
        return self.elsewhere

    def owner_of(self, uri: Uri) -> str:
        return uri.owner or self.at(uri).owner

    def check(self, uri: Uri, level: int) -> None:
        """Decided by the address alone, so that the answer does not reveal what a restricted folder holds."""
        if self.at(uri).level < level:
            raise Forbidden(f"You may not {_VERBS[level]} {uri}. Ask an admin, or its folder's manager, for a grant.")

    def check_removable(self, uri: Uri) -> None:
        """Grants go where their folder goes, so only its managers move or remove it."""
        self.check(uri, WRITE)
        if any(standing.level < MANAGE and uri.contains(Uri(parts)) for parts, standing in self.folders.items()):
            raise Forbidden(f"{uri} is or holds a folder with grants, which only its managers can move or remove.")

    def check_may_leave(self, old: Uri, new: Uri) -> None:
        around = self.at(old.parent).restricted
        if not around.contains(new) and self.at(old).level < MANAGE:
            raise Forbidden(f"{around} is restricted, and only its managers can take {old.name} out of it.")


_OF_USER, _OF_ADMIN = Clearance(Standing(WRITE)), Clearance(Standing(MANAGE))
# Stamps are random, so those of different stores cannot meet.
_remembered: dict[tuple[str, Identity], Clearance] = {}


def owner_for(folder: int) -> str:
    return f"/{folder}"


def is_folder(owner: str) -> bool:
    return owner.startswith("/")


def load(tx: "Transaction") -> Clearance:
    """One indexed read, unless access has changed since this process last met the caller."""
    stamp = tx.value("tenants.stamp") if tx.who.account else None
    if stamp is None:
        return _OF_USER if tx.who.role == "user" else _OF_ADMIN
    if (known := _remembered.get((stamp, tx.who))) is None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        known = _remembered[stamp, tx.who] = _work_out(tx, stamp)
    return known


def _work_out(tx: "Transaction", stamp: str) -> Clearance:
    # A job knows its user but not their role.
    is_admin = tx.who.role != "user" or tx.value("tenants.role", name=tx.who.user) == "admin"
    rows = tx.rows("tenants.folders_with_acls")
    found = Clearance(Standing(MANAGE if is_admin else WRITE), stamp)
    granted = _granted(tx, rows)
    for node, address, is_restricted in rows:
        if address is None or (uri := Uri.stored(address)).owner:
            # It was removed or moved into a home, and the history that it left is for admins.
            found.readable += [owner_for(node)] if is_admin else []
            continue
        above = found.at(uri)
        own = MANAGE if is_admin else granted.get(node, NONE) if above.level else NONE
        if is_restricted:
            found.folders[uri.parts] = Standing(own, owner_for(node), uri)
            found.readable += [owner_for(node)] if own else []
        else:
            found.folders[uri.parts] = above._replace(level=max(own, above.level))
    return found


def _granted(tx: "Transaction", rows: list[tuple[int, str | None, bool]]) -> dict[int, int]:
    """The caller's own level by folder. A restricted folder's jobs run as its owner, in it and on the way to it."""
    if is_folder(tx.who.user):
        place = next((address for node, address, _ in rows if owner_for(node) == tx.who.user), None)
        return {node: WRITE for node, address, _ in rows if f"{place}/".startswith(f"{address}/")}
    granted: dict[int, int] = {}
    for node, level in tx.rows("tenants.own_grants") if tx.who.user else ():
        granted[node] = max(LEVELS[level], granted.get(node, NONE))
    return granted
