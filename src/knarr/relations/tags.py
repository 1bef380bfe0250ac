"""Tags, spelled `key=value`. A node has one value for a key: its own, or that of the nearest directory above it."""

from collections.abc import Mapping

from knarr import checks
from knarr.errors import Invalid
from knarr.store import Transaction
from knarr.store.clearance import WRITE
from knarr.store.nodes import Node
from knarr.uri import Uri

MODES = ("replace", "append", "clear")
MAX_TAG = 512
MOST_TAGS = 256


def checked(tags: object, *, bare_keys: bool = False) -> dict[str, str]:
    parsed: dict[str, str] = {}
    given = [f"{key}={value}" for key, value in tags.items()] if isinstance(tags, Mapping) else tags
    for tag in checks.one_or_many(given):
        key, _, value = (part.strip() for part in checks.text("A tag", tag, longest=MAX_TAG).partition("="))
        if not key or not (value or bare_keys) or "\0" in tag:
            raise Invalid(f"A tag is spelled key=value, such as team=billing, and {tag!r} is not.")
        if parsed.setdefault(key, value) != value:
            raise Invalid(f"The key {key!r} is given with two values, and a node can have only one.")
    return parsed


def change(tx: Transaction, node: Node, tags: object, mode: str) -> None:
    given = checked(tags, bare_keys=checks.choice("mode", mode, MODES) == "clear")
    own = {key: value for _, key, value in tx.rows("relations.tags_on", ids=[node.id])}
    if mode == "clear":
        kept = {key: value for key, value in own.items() if given and given.get(key) not in ("", value)}
    else:
        kept = own | given if mode == "append" else given
    if kept != own:
        tx.clearance.check(node.address, WRITE)
    if len(kept) > MOST_TAGS:
        raise Invalid(f"{node.uri} would have {len(kept):,} tags, and the limit is {MOST_TAGS}.")
    tx.run("relations.drop_tags", node=node.id, keys=own.keys() - kept.keys())
    for key, value in kept.items():
        tx.run("relations.set_tag", node=node.id, owner=node.owner, key=key, value=value)


def of(tx: Transaction, node: Node, inherited: bool) -> list[str]:
    parts = node.address.parts
    uris = [str(Uri(parts[:depth])) for depth in range(len(parts) + 1)] if inherited else [node.uri]
    nearest = dict(tx.rows("relations.tags_at", uris=uris))
    return [f"{key}={value}" for key, value in sorted(nearest.items())]


def copy(tx: Transaction, copies: Mapping[int, Node]) -> None:
    for original, key, value in tx.rows("relations.tags_on", ids=list(copies)):
        tx.run("relations.set_tag", node=copies[original].id, owner=copies[original].owner, key=key, value=value)
