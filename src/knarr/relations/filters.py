"""Narrowing a listing or a search by kind, tags and time."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import get_args

from knarr import checks
from knarr.errors import Invalid
from knarr.relations import tags as tagging
from knarr.results import Kind
from knarr.store import Transaction, nodes
from knarr.store.nodes import Node
from knarr.uri import SCHEME, Uri

Kinds = Kind | Iterable[Kind] | None
Tags = str | Iterable[str] | Mapping[str, str] | None
When = datetime | date | str | None

EARLIEST, LATEST = -1e12, 1e12  # in seconds since 1970, beyond every datetime
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_AGO = re.compile(r"(\d{1,9}) ?([smhdw])")


@dataclass(frozen=True, slots=True)
class Filter:
    kinds: tuple[str, ...] = ()
    tags: tuple[tuple[str, str], ...] = ()
    since: float = EARLIEST
    until: float = LATEST

    @classmethod
    def checked(cls, kind: Kinds, tags: Tags, since: When, until: When, now: datetime | None = None) -> "Filter":
        first = EARLIEST if since is None else _timestamp("since", since, time.min, now)
        last = LATEST if until is None else _timestamp("until", until, time.max, now)
        if first > last:
            raise Invalid(f"since ({since}) is later than until ({until}), so nothing could match.")
        kinds = tuple(checks.choice("kind", each, get_args(Kind)) for each in checks.one_or_many(kind))
        return cls(kinds, tuple(tagging.checked(tags).items()), first, last)

    @property
    def is_timed(self) -> bool:
        return (self.since, self.until) != (EARLIEST, LATEST)

    def apply(self, tx: Transaction, found: list[Node]) -> list[Node]:
        if self.kinds:
            found = [node for node in found if node.address.kind in self.kinds]
        if self.is_timed:
            found = [node for node in found if self.since <= node.updated_at <= self.until]
        if self.tags:
            tagged = Tagged(tx, dict(self.tags))
            found = [node for node in found if tagged.includes(node.uri)]
        return found


class Tagged:
    """The nodes that have all of some tags, by themselves or from a directory above."""

    def __init__(self, tx: Transaction, wanted: Mapping[str, str]) -> None:
        self._tx = tx
        self._agrees: dict[str, dict[str, bool]] = {key: {} for key in wanted}  # by key, then by address
        self._directories: dict[str, int] = {}
        self._files: dict[str, tuple[int, int]] = {}
        for key, value, id, parent, uri, is_dir in tx.rows("relations.tags_with_keys", keys=list(wanted)):
            self._agrees[key][uri] = value == wanted[key]
            if is_dir:
                self._directories[uri] = id
            else:
                self._files[uri] = id, parent

    def includes(self, uri: str) -> bool:
        return all(_nearest(agrees, uri) for agrees in self._agrees.values())

    def folders_and_exceptions(self) -> tuple[set[int], set[int]]:
        """The directories that hold such files, and the other files in them. It spares listing a large tree."""
        whole = set()
        for uri, id in self._directories.items():
            if self.includes(uri) and id not in whole:
                below = self._tx.rows("relations.directories_below", **nodes.span(Uri.stored(uri)))
                whole |= {id, *(inner for inner, address in below if self.includes(address))}
        partly = {parent for uri, (_, parent) in self._files.items() if self.includes(uri)} - whole
        doubtful = self._tx.rows("relations.files_in", ids=partly) + [(id, uri) for uri, (id, _) in self._files.items()]
        return whole | partly, {id for id, uri in doubtful if not self.includes(uri)}


def _nearest(agrees: Mapping[str, bool], uri: str) -> bool:
    while uri not in agrees and len(uri) > len(SCHEME):
        uri = uri.rpartition("/")[0]
    return agrees.get(uri, agrees.get(SCHEME, False))


def _timestamp(name: str, value: object, time_of_day: time, now: datetime | None) -> float:
    """`time_of_day` completes a bare date, so that both ends of a range include their whole day."""
    if isinstance(value, str):
        text = value.strip()
        if ago := _AGO.fullmatch(text):
            return checks.moment("now", now).timestamp() - int(ago[1]) * _SECONDS[ago[2]]
        try:
            value = (date if len(text) <= len("2026-03-01") else datetime).fromisoformat(text)
        except ValueError:
            raise Invalid(f"{name} must be a time such as 2026-03-01 or an age such as 2h, not {text!r}.") from None
    if isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, time_of_day)
    return checks.moment(name, value).timestamp()
