"""What a summary was made from, and how far it is behind."""

import json
from dataclasses import asdict, dataclass

from knarr.layers import sampling
from knarr.store import Transaction, nodes
from knarr.store.nodes import Node, Provenance

RULES = "rules"


@dataclass(frozen=True, slots=True)
class Freshness:
    children: int  # when the summary was made
    sampled: int
    pending_changes: int  # at or below the directory, that the summary does not reflect yet
    written_by: str  # "rules", or a model's name


def of(tx: Transaction, node: Node, purpose: str | None) -> Freshness:
    row = tx.row("layers.provenance", id=node.id)
    if not node.is_dir:
        return Freshness(0, 0, 0, (row and row[0]) or RULES)
    # A directory with no stored summary is summarised on the spot, and a session has its working memory.
    made = Provenance._make(row) if row else sampling.summarise(tx, node, purpose).provenance
    children = len(nodes.children(tx, node)) if made.children is None else made.children
    pending = tx.value("layers.unreflected", id=node.id, owner=node.owner, **nodes.span(node.address))
    return Freshness(children, made.sampled or 0, pending, made.writer or RULES)


def front_matter(freshness: Freshness) -> str:
    """Its values are written as JSON, which is YAML too, and keeps any model's name on one line."""
    fields = "".join(f"{name}: {json.dumps(value)}\n" for name, value in asdict(freshness).items())
    return f"---\n{fields}---\n"
