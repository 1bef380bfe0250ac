"""Memories as Markdown files: a statement under front matter that says what it is and where it came from."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import yaml

from knarr import checks
from knarr.memory.instructions import instructions_in
from knarr.memory.keys import key_of
from knarr.results import Written
from knarr.store import Identity, Store, Transaction, nodes
from knarr.tree import files, reading
from knarr.uri import Uri, check_name, home

MAX_MEMORY_CHARACTERS = 2**20


def remember(store: Store, who: Identity, text: str, peer: str | None) -> Written:
    text = checks.text("The memory", text, longest=MAX_MEMORY_CHARACTERS).strip()
    peer = "" if peer is None else check_name("The peer", peer)
    type = "preferences" if any(instructions_in(text[:1000])) else "entities"
    with store.change(who, "remember", folder(who, peer)) as tx:
        return save(tx, text, type=type, peer=peer, at=datetime.now(UTC), evidence=[])


def folder(who: Identity, peer: str) -> Uri:
    return home(who.user) / (f"peers/{peer}/memories" if peer else "memories")


def save(tx: Transaction, text: str, *, type: str, peer: str, at: datetime, evidence: Sequence[str]) -> Written:
    """The key decides identity, so saying a thing again adds to its evidence and makes no second memory."""
    key = key_of(text)
    uri = folder(tx.who, peer) / type / f"{key}.md"
    header: dict[str, Any] = {"type": type, "key": key, "said": at.isoformat(timespec="seconds"), "evidence": []}
    if existing := nodes.find(tx, uri):
        stored, statement = _split(reading.text_of(tx, existing))
        header |= stored
        # What the file says stays, because its owner may have edited it.
        is_there = key_of(statement) == key or f"\n{text}\n" in f"\n{statement}\n"
        text = statement if is_there or evidence else f"{statement}\n\n{text}"
    known = header["evidence"] if isinstance(header["evidence"], list) else []
    header["evidence"] = [*known, *(each for each in evidence if each not in known)]

    front_matter = yaml.safe_dump(header, sort_keys=False, allow_unicode=True, width=4096)
    node = files.put(tx, uri, files.prepare(uri, f"---\n{front_matter}---\n{text}\n"))
    return Written(node.uri, node.version, node.size)


def _split(markdown: str) -> tuple[dict[str, Any], str]:
    header = files.MEMORY_HEADER.match(markdown)
    try:
        fields = yaml.safe_load(header[0].removesuffix("---\n")) if header else None
    except yaml.YAMLError:
        fields = None
    if header and isinstance(fields, dict):
        return fields, markdown[header.end() :].strip()
    return {}, markdown.strip()
