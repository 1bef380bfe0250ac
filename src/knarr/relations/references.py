"""The links and imports by which one file refers to another: what a write has to do about them.

A prepared file carries them as plain text, each as its style, its path and its caption on lines of their own.
"""

from collections.abc import Iterable

from knarr.parse import Document
from knarr.relations import captions, mentions, paths
from knarr.relations.scanning import Reference, scan
from knarr.store import Transaction
from knarr.store.nodes import Node
from knarr.uri import Uri

MOST_PER_FILE = 10_000


def in_document(uri: Uri, document: Document) -> tuple[str, ...]:
    style = paths.style_of(uri.name)
    found: dict[tuple[str, str], Reference] = {}
    for reference in scan(style, document) if style else ():
        found.setdefault((reference.style, reference.path), reference)
        if len(found) == MOST_PER_FILE:
            break
    return _packed(found.values())


def stored(tx: Transaction, node: Node) -> tuple[str, ...]:
    return _packed(Reference(each.style, each.path, each.caption) for each in mentions.made_by(tx, [node.id]))


def record(tx: Transaction, node: Node, references: tuple[str, ...]) -> None:
    mentions.replace(tx, node, [Reference(*each.split("\n", 2)) for each in references])
    if node.created_at == tx.now:
        mentions.announce(tx, node)
    if paths.is_image(node.name):
        captions.renew(tx, [node.id])


def _packed(references: Iterable[Reference]) -> tuple[str, ...]:
    return tuple("\n".join(reference) for reference in references)
