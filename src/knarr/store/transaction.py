"""One transaction, run as one identity."""

import os
import time
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from knarr.store import clearance
from knarr.store.access import Identity
from knarr.uri import Uri


class Connection(Protocol):
    """What a database driver provides: it runs the named statements of `queries`."""

    def execute(self, name: str, values: Mapping[str, Any]) -> list[Any]: ...

    def execute_many(self, name: str, rows: Iterable[Mapping[str, Any]]) -> None: ...

    def erase(self, where: Mapping[str, str]) -> None: ...


class Transaction:
    """Runs named statements with `:account`, `:user` and `:now` filled in."""

    def __init__(
        self, connection: Connection, who: Identity, action: str = "", uri: Uri | None = None, cause: int | None = None
    ) -> None:
        self.who = who
        self.now = time.time()
        self._connection = connection
        self._standing: dict[str, Any] = {"account": who.account, "user": who.user, "now": self.now}
        self._action, self._uri, self._cause = action, uri, cause
        self._change: int | None = None
        self._load_clearance()

    @property
    def owners(self) -> tuple[str, ...]:
        """The owners whose rows are visible: `VISIBLE`, for an index."""
        return ("", self.who.user, *self.clearance.readable)

    @property
    def change(self) -> int:
        """This transaction's entry in the change log, made on first use: a write that changes nothing has none."""
        return self.log()

    def log(self) -> int:
        if self._change is None:
            assert self._uri is not None, "content may change only in Store.change()"
            owner = self.clearance.owner_of(self._uri)
            self._change = self.value("log.append", action=self._action, uri=str(self._uri), owner=owner)
        return self._change

    @property
    def cause(self) -> int:
        """The change that jobs queued here follow from. A job hands its own on, so that `wait` covers the chain."""
        return self.change if self._cause is None else self._cause

    def acting_as(self, who: Identity) -> "Transaction":
        """The same transaction as someone else, for upkeep that spans accounts."""
        return Transaction(self._connection, who, cause=self._cause)

    def note_new_access(self) -> None:
        """Call it after a change of roles, groups or grants, or of the address of a folder that has grants."""
        self.run("tenants.change_stamp", stamp=os.urandom(16).hex())
        self._load_clearance()

    def erase(self, **where: str) -> None:
        """Delete the account's rows with these values, from every table that has such columns."""
        self._connection.erase({"account": self.who.account, **where})

    def rows(self, name: str, /, **values: Any) -> list[Any]:
        return self._connection.execute(name, self._standing | values)

    def row(self, name: str, /, **values: Any) -> Any:
        rows = self.rows(name, **values)
        return rows[0] if rows else None

    def value(self, name: str, /, **values: Any) -> Any:
        rows = self.rows(name, **values)
        return rows[0][0] if rows else None

    def column(self, name: str, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.rows(name, **values)]

    def run(self, name: str, /, **values: Any) -> None:
        self.rows(name, **values)

    def run_many(self, name: str, rows: Iterable[Mapping[str, Any]]) -> None:
        self._connection.execute_many(name, ({**self._standing, **row} for row in rows))

    def _load_clearance(self) -> None:
        self.clearance = clearance.load(self)
        self._standing.pop("visible_owners", None)
        if self.clearance.readable:
            self._standing["visible_owners"] = self.owners
