"""Ties each link or import to the file that it means, whichever of the two comes first.

A tie is by id, so it outlasts a move of either end. It changes when another file arrives at the path that it names.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from knarr.relations import captions, paths
from knarr.relations.scanning import Reference
from knarr.store import Transaction
from knarr.store.nodes import Node
from knarr.uri import Uri


class Mention(NamedTuple):
    source: int
    uri: str  # of the source
    style: str
    path: str
    caption: str
    target: int | None


def made_by(tx: Transaction, ids: Sequence[int]) -> list[Mention]:
    return list(map(Mention._make, tx.rows("relations.mentions_from", ids=ids)))


def replace(tx: Transaction, file: Node, references: Sequence[Reference]) -> None:
    """Make these the file's mentions. Those that it had already keep their ties."""
    stored = {(each.style, each.path): each for each in made_by(tx, [file.id])}
    new, reworded = [], []
    for style, path, caption in references:
        known = stored.pop((style, path), None)
        if known is None:
            new.append(Mention(file.id, file.uri, style, path, caption, None))
        elif known.caption != caption:
            reworded.append(known._replace(caption=caption))
    for gone in stored.values():
        tx.run("relations.drop_mention", **gone._asdict())
    _save(tx, [*_resolved(tx, new), *reworded], were=[*stored.values(), *reworded])


def announce(tx: Transaction, file: Node) -> None:
    """Offer a file that is new at its address to the mentions that may mean it."""
    rows = tx.rows("relations.mentions_wanting", keys=paths.exact_keys(file.uri))
    for first, beyond in paths.key_ranges(file.address):
        rows += tx.rows("relations.mentions_wanting_between", first=first, beyond=beyond)
    _tie_again(tx, map(Mention._make, rows))


def follow_move(tx: Transaction, moved: Sequence[Node]) -> None:
    """`moved` is a file, or a directory and all that is below it."""
    own = made_by(tx, [node.id for node in moved])
    _save(tx, own)  # their keys and their owner follow the address
    if len(moved) == 1:
        _tie_again(tx, (each for each in own if each.target is None))
        announce(tx, moved[0])
        return
    # Inside a directory nothing has moved apart, so only the paths that cross its edge can gain a file.
    _tie_again(tx, (each for each in own if each.target is None and each.path.startswith("../")))
    ids = {node.id for node in moved}
    keys = [key for node in moved for key in paths.exact_keys(node.uri)]
    waiting = map(Mention._make, tx.rows("relations.mentions_wanting", keys=keys))
    _tie_again(tx, (each for each in waiting if each.source not in ids))


def copy(tx: Transaction, copies: Mapping[int, Node]) -> None:
    """Where a copy's path leads nowhere, it means what its original meant."""
    untied = {(m.source, m.style, m.path): m for m in made_by(tx, [n.id for n in copies.values()]) if not m.target}
    inherited = []
    for original in made_by(tx, list(copies)):
        if original.target and (same := untied.get((copies[original.source].id, original.style, original.path))):
            target = copies[original.target].id if original.target in copies else original.target
            inherited.append(same._replace(target=target))
    _save(tx, inherited)


def _tie_again(tx: Transaction, mentions: Iterable[Mention]) -> None:
    before = set(mentions)
    changed = [each for each in _resolved(tx, before) if each not in before]
    _save(tx, changed, were=before if changed else ())


def _resolved(tx: Transaction, mentions: Iterable[Mention]) -> Iterator[Mention]:
    by_file = defaultdict(list)
    for mention in mentions:
        by_file[mention.uri].append(mention)
    for uri, own in by_file.items():
        file = Uri.stored(uri)
        choices = [paths.candidates(file, each.style, each.path) for each in own]
        others = {candidate for candidates in choices for candidate in candidates} - {uri}
        ids = dict(tx.rows("relations.files_at", uris=others, owner=tx.clearance.owner_of(file)))
        for mention, candidates in zip(own, choices, strict=True):
            yield mention._replace(target=next((ids[each] for each in candidates if each in ids), mention.target))


def _save(tx: Transaction, mentions: Sequence[Mention], were: Iterable[Mention] = ()) -> None:
    """Store mentions, and renew the captions of the images that they show or, as they `were`, showed."""
    if mentions:
        tx.run_many("relations.put_mention", [_row(tx, each) for each in mentions])
    captions.renew(tx, {each.target for each in (*mentions, *were) if each.target and each.style == "image"})


def _row(tx: Transaction, mention: Mention) -> dict[str, object]:
    file = Uri.stored(mention.uri)
    return mention._asdict() | {"owner": tx.clearance.owner_of(file), "wanted": paths.wanted_key(file, mention.path)}
