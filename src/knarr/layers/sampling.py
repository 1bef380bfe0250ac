"""A directory's summary, from the abstracts of its children."""

import zlib

from knarr.layers.summary import Child, Summary
from knarr.store import Transaction, nodes
from knarr.store.nodes import Node

MOST_CHILDREN = 200
_INTRODUCTIONS = ("readme", "index.", "__init__.", "skill.md")


def summarise(tx: Transaction, directory: Node, purpose: str | None = None) -> Summary:
    # Listings import this module and seldom call it, so they do not pay for the parser.
    from knarr.layers.directory_summaries import summarise_directory

    # A child with another owner is private, and must not show through its parent.
    children = [child for child in nodes.children(tx, directory) if child.owner == directory.owner]
    sample = sorted(sorted(children, key=_sampling_order)[:MOST_CHILDREN], key=lambda c: (not c.is_dir, c.uri))
    described = [Child(child.name, child.is_dir, child.size, child.abstract) for child in sample]
    return summarise_directory(directory.name or "viking://", described, len(children), purpose)


def _sampling_order(child: Node) -> tuple[bool, bool, int]:
    """By a hash of the name, so that one more child changes the sample by one at most."""
    introduces = child.name.lower().startswith(_INTRODUCTIONS)
    return not introduces, not child.is_dir, zlib.crc32(child.name.encode())
