"""Directories: the ones that every store has, making more, and knowing where callers may write."""

from knarr.errors import Conflict, Invalid
from knarr.store import Identity, Store, Transaction, access, jobs, nodes
from knarr.store.nodes import Body, Node
from knarr.uri import HOME_FOLDERS, ROOT, SCOPES, Uri, check_name, home

# What the fixed directories are for. They say nothing of their content, part of which may be private.
_SHARED_PURPOSES = {
    (): "The root: shared resources and skills, and each user's own home.",
    ("resources",): "Documents, repositories and pages shared in the account.",
    ("agent",): "What the account's agents share.",
    ("agent", "skills"): "Skills shared in the account, each a folder with a SKILL.md.",
    ("user",): "Users' homes. Yours is also spelled viking://~.",
}
_HOME_PURPOSES = {
    (): "Your own memories, sessions, resources and skills.",
    ("memories",): "What is known about you: profile, preferences, entities and events.",
    ("resources",): "Your private documents.",
    ("skills",): "Your private skills, each a folder with a SKILL.md.",
    ("peers",): "What you have learnt about each project or party.",
    ("sessions",): "Your conversations, with their archives and working memory.",
}


def purpose(uri: Uri) -> str | None:
    """The abstract of a fixed directory, or None for any other address."""
    return _HOME_PURPOSES.get(uri.in_home) if uri.owner else _SHARED_PURPOSES.get(uri.parts)


def provision(store: Store, who: Identity) -> None:
    """Make the fixed directories on the first visit of an account or a user."""
    with store.read(who) as tx:
        if nodes.find(tx, home(who.user)):
            return
    with store.change(who, "provision", home(who.user)) as tx:
        for uri in [*map(Uri, _SHARED_PURPOSES), *(home(who.user) / name for name in HOME_FOLDERS)]:
            ensure(tx, uri)


def check_writable(who: Identity, uri: Uri) -> None:
    access.check(who, uri)
    if uri.parts and uri.parts[0] not in SCOPES:
        raise Invalid(f"{uri} is outside the tree. Use viking://resources, viking://agent or viking://~.")
    for name in uri.parts:
        check_name("A name in the address", name)
    nodes.check_extent(len(uri.parts), len(str(uri)))
    if uri.session:
        raise Invalid(f"{uri} is part of a session, which changes only by adding messages and committing.")


def check_movable(who: Identity, uri: Uri) -> None:
    access.check(who, uri)
    if purpose(uri):
        raise Invalid(f"{uri} is a fixed part of the tree. Move or remove what is in it instead.")


def ensure(tx: Transaction, uri: Uri, source: int | None = None) -> Node:
    """The directory at `uri`, made with its parents if it is missing."""
    if node := nodes.find(tx, uri):
        if not node.is_dir:
            raise Conflict(f"{uri} is a file, so nothing can go inside it.")
        return node
    nodes.check_extent(len(uri.parts), len(str(uri)))
    body = Body(nodes.DIRECTORY, abstract=purpose(uri) or "", source=source)
    if uri == ROOT:
        return nodes.create(tx, uri, 0, body)
    parent = ensure(tx, uri.parent, source)
    node = nodes.create(tx, uri, parent.id, body)
    if not purpose(uri):
        mark_stale(tx, node, changes=0)
        mark_stale(tx, parent)
    return node


def mark_stale(tx: Transaction, directory: Node, changes: int = 1) -> None:
    """Queue a new summary. Inside a session there is none to make: its working memory serves."""
    if not directory.address.session:
        priority = jobs.SUMMARISE - directory.depth
        jobs.queue(tx, "summarise", directory.id, directory.owner, priority=priority, cost=changes)


def mkdir(store: Store, who: Identity, uri: Uri) -> None:
    check_writable(who, uri)
    with store.change(who, "mkdir", uri) as tx:
        ensure(tx, uri)
