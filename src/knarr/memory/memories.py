"""Remembering on request, and reading what is remembered."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

from knarr import checks, secrets
from knarr.conversations import Message
from knarr.engine import Engine
from knarr.errors import Invalid
from knarr.memory import reconciling, rules
from knarr.memory.candidates import Candidate
from knarr.memory.instructions import instructions_in
from knarr.memory.keys import key_of
from knarr.memory.policy import types_of
from knarr.memory.results import Memory, MemoryChange
from knarr.memory.shelf import Shelf, folder
from knarr.results import Listing, Written
from knarr.store import Identity, Transaction, nodes
from knarr.store.nodes import Node
from knarr.tree import reading
from knarr.tree.memory_files import BULLET, MemoryFile, fingerprint
from knarr.uri import Uri, check_name, home

MAX_MEMORY_CHARACTERS = 2**20
_LONGEST_STATEMENT = 1000


def remember(engine: Engine, who: Identity, text: str, peer: str | None, type: str | None) -> Written:
    text = secrets.mask(checks.text("The memory", text, longest=MAX_MEMORY_CHARACTERS).strip())
    peer = "" if peer is None else check_name("The peer", peer)
    candidate = _understood(text)
    with engine.store.change(who, "remember", folder(who, peer)) as tx:
        if engine.chat:
            candidate = _with_known_key(tx, peer, candidate)
        shelf, types = Shelf(tx), types_of(tx)
        declared = types[checks.choice("type", candidate.type if type is None else type, types)]
        fact = reconciling.fact_of(candidate, datetime.now(UTC), ())
        change = reconciling.reconcile(shelf, peer, declared, candidate, fact)
        assert isinstance(change, MemoryChange), "only what comes from messages is ever rejected"
        shelf.close()
        node = nodes.get(tx, Uri.stored(change.uri))
    return Written(node.uri, node.version, node.size)


def listed(tx: Transaction, peer: str | None, type: str | None, limit: int) -> Listing[Memory]:
    """The files that changed last come first. With a peer, those about other peers are left out."""
    if type is not None:
        checks.choice("type", type, types_of(tx))
    if peer is None:
        peers = [each.name for each in nodes.children(tx, nodes.get(tx, home(tx.who.user) / "peers"))]
    else:
        peers = [check_name("The peer", peer)]
    folders = filter(None, (nodes.find(tx, folder(tx.who, each)) for each in ["", *peers]))
    files = sorted((node for each in folders for node in nodes.below(tx, each) if node.text), key=_newest_first)
    found = (memory for node in files for memory in in_file(tx, node) if type in (None, memory.type))
    first = tuple(islice(found, checks.number("limit", limit, 1) + 1))
    return Listing(first[:limit], has_more=len(first) > limit)


def check_address(uri: Uri) -> Uri:
    if uri.kind != "memory" or uri.session:
        raise Invalid(f"{uri} is not a memory. List the memories to see their addresses.")
    return uri


def in_file(tx: Transaction, node: Node) -> Iterator[Memory]:
    file, peer = MemoryFile.parse(reading.text_of(tx, node)), node.address.peer or None
    type = file.type or node.uri.partition("/memories/")[2].partition("/")[0].removesuffix(".md")
    as_written = {fact.written: fact for fact in file.facts.values()}
    for text in file.statements():
        if fact := as_written.get(fingerprint(text)):
            yield Memory(node.uri, type, fact.key, text, fact.said, peer, fact.speaker, fact.evidence, fact.superseded)
        else:
            yield Memory(node.uri, type, None, text, reading.utc(node.updated_at), peer)


def _understood(text: str) -> Candidate:
    """With the key that it would have in a conversation, if the rules account for all of it."""
    key = key_of(text)
    if len(text) <= _LONGEST_STATEMENT:
        for candidate in rules.candidates([Message("", "user", text, datetime.now(UTC))]):
            if not candidate.updates and key_of(candidate.text) == key:
                return replace(candidate, text=text, evidence=())
    return Candidate("preferences" if any(instructions_in(text[:_LONGEST_STATEMENT])) else "entities", key, text, ())


def _with_known_key(tx: Transaction, peer: str, candidate: Candidate) -> Candidate:
    """A model names keys in its own way, so the rules read its latest memories to find the one on the same matter."""
    for _, key, text in tx.rows("memory.latest", peer=peer, said=tx.now, limit=reconciling.WITHIN_REACH):
        if key == candidate.key or _understood(text.removeprefix(BULLET)).key == candidate.key:
            return replace(candidate, key=key)
    return candidate


def _newest_first(node: Node) -> tuple[float, str]:
    return -node.updated_at, node.uri
