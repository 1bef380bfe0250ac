"""Reading what happened to memories, and reversing it, all through the store's one history."""

import msgspec

from knarr.errors import Conflict, Invalid, NotFound
from knarr.memory import memories
from knarr.memory.reconciling import message_digest
from knarr.memory.results import MemoryDiff, MemoryVersion
from knarr.sessions.standing import MEMORY_DIFF
from knarr.store import Identity, Store, Transaction, access, blobs, messages, nodes
from knarr.tree import files, moving, reading
from knarr.tree.front_matter import without_header
from knarr.tree.memory_files import MemoryFile, cited
from knarr.uri import Uri

_EDITS = (*files.MODES, "mv", "cp")


def history(tx: Transaction, uri: Uri) -> list[MemoryVersion]:
    versions = []
    if (node := nodes.find(tx, uri)) and node.is_dir:
        raise Invalid(f"{uri} is a directory. List the memories to see their addresses.")
    for each in reading.history(tx, memories.check_address(uri)):
        text = None if each.removed else without_header(reading.read(tx, uri, version=each.version)).strip()
        versions.append(MemoryVersion(each.version, each.action, each.at, text))
    return versions


def diff(tx: Transaction, uri: Uri) -> MemoryDiff:
    """Of an archive or, given a session, of its last archive that has one."""
    if not uri.session:
        raise Invalid(f"{uri} is neither a session nor one of its archives.")
    node = nodes.get(tx, uri)
    found = [each for each in (node, *nodes.below(tx, node)) if each.name == MEMORY_DIFF]
    if not found:
        raise NotFound(f"No memories have been extracted in {uri} yet. Commit it, and wait for the work to end.")
    return msgspec.json.decode(reading.text_of(tx, max(found, key=lambda each: each.id)), type=MemoryDiff)


def undo(store: Store, who: Identity, uri: Uri) -> list[str]:
    """All of it or none. Returns the memories that were put back or removed."""
    access.check(who, uri)
    with store.change(who, "undo", uri) as tx:
        if not uri.session:
            _reverse(tx, memories.check_address(uri), None)
            return [str(uri)]
        done = diff(tx, uri)
        touched = dict.fromkeys(each.uri for each in done.changes)
        return [each for each in touched if _reverse(tx, Uri.stored(each), done.change)]


def forget(store: Store, who: Identity, uri: Uri, key: str | None) -> None:
    access.check(who, uri)
    with store.change(who, "forget", memories.check_address(uri)) as tx:
        node = nodes.get(tx, uri)
        file = MemoryFile.parse(reading.text_of(tx, node))
        if key is not None and key not in list(file.facts):
            raise NotFound(f"{uri} has no memory with the key {key!r}. Show it to see its keys.")
        for fact in file.facts.values() if key is None else [file.facts[key]]:
            for address in (*fact.evidence, *fact.superseded):
                _never_again(tx, *cited(address))
        if key is not None and file.is_shared:
            file.drop(key)
            if file.body:
                files.put(tx, uri, files.prepare(uri, file.render()))
                return
        moving.remove(tx, node)


def _reverse(tx: Transaction, uri: Uri, change: int | None) -> bool:
    """Undo that change to a file or, with none, the last that was not an edit by hand."""
    revisions = tx.rows("memory.revisions", uri=str(uri))
    wanted = [each for each in revisions if each[0] == change or (change is None and each[1] not in _EDITS)]
    if not wanted and change is None:
        raise NotFound(f"knarr has made no change to {uri} that could be undone.")
    if not wanted:
        return False
    _, _, after, removed, before = wanted[0]
    node = nodes.find(tx, uri)
    if (node.content or "" if node else None) != (None if removed else after):
        raise Conflict(f"{uri} has changed since, so nothing was undone. Its history shows how.")
    if before:
        files.put(tx, uri, files.prepare(uri, blobs.get(tx, before)))
    elif node:
        moving.remove(tx, node)
    return True


def _never_again(tx: Transaction, session_uri: Uri, number: int) -> None:
    if session_uri.owner == tx.who.user and (session := nodes.find(tx, session_uri)):
        for message in messages.between(tx, session.id, number, number):
            tx.run("memory.forget", digest=message_digest(message))
