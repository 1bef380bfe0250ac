"""A directory's summary, from the abstracts of its children."""

import zlib

from knarr.layers.extractive import Child, Summary, summarise_directory
from knarr.store import Transaction, nodes
from knarr.store.nodes import Node

MOST_CHILDREN = 200
_INTRODUCTIONS = ("readme", "index.", "__init__.", "skill.md")


def summarise(tx: Transaction, directory: Node) -> Summary:
    # A child with another owner is private, and must not show through its parent.
    children = [child for child in nodes.children(tx, directory) if child.owner == directory.owner]
    sample = sorted(sorted(children, key=_sampling_order)[:MOST_CHILDREN], key=lambda c: (not c.is_dir, c.uri))
    described = [Child(child.name, child.is_dir, child.size, child.abstract) for child in sample]
    return summarise_directory(directory.name or "viking://", described, len(children))


def _sampling_order(child: Node) -> tuple[bool, bool, int]:
    """By a hash of the name, so that one more child changes the sample by one at most."""
    introduces = child.name.lower().startswith(_INTRODUCTIONS)
    return not introduces, not child.is_dir, zlib.crc32(child.name.encode())
