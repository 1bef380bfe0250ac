"""Moving, copying and removing."""

from knarr.errors import Conflict, Invalid
from knarr.layers.extractive import Summary
from knarr.relations import captions, links, mentions, paths, references, tags
from knarr.store import Identity, Store, Transaction, acls, clearance, nodes, passages
from knarr.store.nodes import Node
from knarr.tree import directories, files, ownership, reading
from knarr.uri import Uri, home


def mv(store: Store, who: Identity, old: Uri, new: Uri, overwrite: bool) -> None:
    directories.check_movable(who, old)
    directories.check_writable(who, old)
    with store.change(who, "mv", new) as tx:
        node = nodes.get(tx, old)
        if new == old:
            return
        tx.clearance.check_removable(old)
        tx.clearance.check_may_leave(old, new)
        parent = _make_room(tx, node, new, overwrite)
        _mark_parent_stale(tx, node)
        ids = nodes.move(tx, node, new, parent.id)
        if (owner := tx.clearance.owner_of(new)) != node.owner or old.owner != new.owner:
            ownership.settle(tx, new)
            if owner and not old.owner:
                ownership.withdraw_summaries(tx, old.parent)
        nodes.record(tx, ids)

        moved = nodes.get(tx, new)
        if moved.is_dir:
            directories.mark_stale(tx, moved)
        subtree = [moved, *nodes.below(tx, moved)]
        if not moved.is_dir or _changes_standing(old, new):
            for each in subtree:
                if not each.is_dir:
                    _index_anew(tx, each, Uri(old.parts + each.address.parts[len(new.parts) :]))
        mentions.follow_move(tx, subtree)
        captions.renew(tx, [each.id for each in subtree if paths.is_image(each.name)])


def cp(store: Store, who: Identity, old: Uri, new: Uri, recursive: bool, overwrite: bool) -> None:
    with store.change(who, "cp", new) as tx:
        node = nodes.get(tx, old)
        if node.is_dir and not recursive:
            raise Invalid(f"{old} is a directory. Copy it with recursive=True (--recursive).")
        if not new.owner:
            tx.clearance.check_may_leave(old, new)
        _make_room(tx, node, new, overwrite)
        copies = {}
        for each in [node, *nodes.below(tx, node)]:
            target = Uri(new.parts + each.address.parts[len(old.parts) :])
            if each.is_dir:
                copies[each.id] = _copy_directory(tx, each, target)
            else:
                copies[each.id] = files.put(tx, target, _as_prepared(tx, each, each.address, target))
        links.copy(tx, copies)
        mentions.copy(tx, copies)
        tags.copy(tx, copies)


def rm(store: Store, who: Identity, uri: Uri, recursive: bool) -> None:
    directories.check_movable(who, uri)
    if uri.parent != home(who.user) / "sessions":  # a session can go, but only whole
        directories.check_writable(who, uri)
    with store.change(who, "rm", uri) as tx:
        node = nodes.get(tx, uri)
        if not recursive and tx.row("nodes.has_children", id=node.id):
            raise Invalid(f"{uri} is not empty. Remove it and all that is in it with recursive=True (--recursive).")
        remove(tx, node)


def remove(tx: Transaction, node: Node) -> None:
    tx.clearance.check_removable(node.address)
    ids = nodes.subtree_ids(tx, node)
    images = tx.column("relations.images_shown_by", ids=ids)
    nodes.remove(tx, ids)
    if node.is_dir and tx.clearance.folders:
        tx.note_new_access()
    captions.renew(tx, images)
    _mark_parent_stale(tx, node)


def _copy_directory(tx: Transaction, original: Node, target: Uri) -> Node:
    """A shared copy of a restricted folder is restricted in the same way."""
    copy = directories.ensure(tx, target)
    if original.owner != clearance.owner_for(original.id) or target.owner:
        return copy
    tx.clearance.check(original.address, clearance.MANAGE)
    acls.put(tx, copy.id, *acls.get(tx, original.id))
    ownership.settle(tx, target)
    return nodes.get(tx, target)


def _make_room(tx: Transaction, node: Node, new: Uri, overwrite: bool) -> Node:
    """Check that `node` can go to `new`, and return the directory that will hold it."""
    directories.check_writable(tx.who, new)
    if node.address.contains(new):
        raise Invalid(f"{node.uri} cannot go inside itself.")
    if in_the_way := nodes.find(tx, new):
        if in_the_way.is_dir:
            raise Conflict(f"{new} is a directory already. Give the whole new address, such as {new / node.name}.")
        if node.is_dir or not overwrite:
            raise Conflict(f"{new} exists already. Remove it first or, for a file, use overwrite=True (--overwrite).")
        remove(tx, in_the_way)
    parent = directories.ensure(tx, new.parent)
    directories.mark_stale(tx, parent)
    return parent


def _mark_parent_stale(tx: Transaction, node: Node) -> None:
    if parent := nodes.by_id(tx, node.parent):
        directories.mark_stale(tx, parent)


def _changes_standing(old: Uri, new: Uri) -> bool:
    """Whether anything below the directory may get another owner, peer or kind. Inside `peers`, names decide those."""
    near_peers = any(uri.in_home[:1] == ("peers",) and len(uri.in_home) <= 2 for uri in (old, new))
    return near_peers or (old.owner, old.peer, old.kind) != (new.owner, new.peer, new.kind)


def _index_anew(tx: Transaction, node: Node, was: Uri) -> None:
    file = _as_prepared(tx, node, was, node.address)
    if file.body.form == node.form and file.body.text == node.text:
        files.index(tx, node, file.cuts, Summary(file.body.abstract, file.overview))
        references.record(tx, node, file.references)
        if file.body.abstract != node.abstract:
            _mark_parent_stale(tx, node)
    else:
        files.put(tx, node.address, file)


def _as_prepared(tx: Transaction, node: Node, old: Uri, new: Uri) -> files.Prepared:
    """A stored file as it will be at `new`. It is parsed again only if its name or place may change the result."""
    if old.session:
        return files.prepare(new, reading.text_of(tx, node))
    if (old.name, old.kind) != (new.name, new.kind):
        return files.prepare(new, files.stored_content(tx, node))
    cuts, overview = passages.cuts_of(tx, node.id), nodes.overview(tx, node) or ""
    return files.Prepared(node.body, (), cuts, overview, references=references.stored(tx, node))
