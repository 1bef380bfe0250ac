"""Making links, and listing a node's relations: those links, and the ones that files make by their text."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from knarr import checks
from knarr.errors import Invalid, NotFound
from knarr.store import Transaction, nodes
from knarr.store.nodes import Node
from knarr.uri import Uri

MAX_REASON = 2000
_REASON_BY_STYLE = {"link": "links to", "image": "shows"}


@dataclass(frozen=True, slots=True)
class Relation:
    """`uri` and `abstract` are of the other end. An `automatic` relation comes from a link or an import in a file."""

    uri: str
    direction: Literal["out", "in"]
    reason: str
    automatic: bool
    abstract: str


def link(tx: Transaction, source: Uri, targets: Sequence[Uri], reason: str) -> None:
    checks.text("The reason", reason, longest=MAX_REASON, blank=True)
    if not targets:
        raise Invalid(f"Name at least one address to link {source} to.")
    if source in targets:
        raise Invalid(f"{source} cannot be linked to itself.")
    start = nodes.get_to_change(tx, source)
    for target in targets:
        tx.run("relations.link", source=start.id, target=nodes.get(tx, target).id, owner=start.owner, reason=reason)


def unlink(tx: Transaction, source: Uri, target: Uri) -> None:
    start = nodes.get_to_change(tx, source)
    if tx.row("relations.unlink", source=start.id, target=nodes.get(tx, target).id):
        return
    if any(each.uri == str(target) for each in relations(tx, start, "out")):
        raise Invalid(f"The text of {source} refers to {target}. Edit the file to end that relation.")
    raise NotFound(f"There is no link from {source} to {target}. Use relations to see what there is.")


def relations(tx: Transaction, node: Node, direction: str = "both") -> list[Relation]:
    checks.choice("direction", direction, ("both", "out", "in"))
    return [
        Relation(uri, way, _REASON_BY_STYLE.get(style, "imports") if style else reason, bool(style), abstract)
        for uri, way, style, reason, abstract in tx.rows("relations.of_node", id=node.id)
        if direction in ("both", way)
    ]


def as_json(tx: Transaction, directory: Node) -> str:
    """The text of `.relations.json`: the relations of a directory, and of the files directly in it."""
    files = sorted((child for child in nodes.children(tx, directory) if not child.is_dir), key=lambda file: file.uri)
    listed = [
        {"of": node.uri} | {name: value for name, value in asdict(relation).items() if name != "abstract"}
        for node in (directory, *files)
        for relation in relations(tx, node)
    ]
    return json.dumps(listed, ensure_ascii=False, indent=2) + "\n"


def copy(tx: Transaction, copies: Mapping[int, Node]) -> None:
    """A link between two originals joins their copies, and one that leads elsewhere still does."""
    for source, target, reason in tx.rows("relations.links_from", ids=list(copies)):
        start, end = copies[source], copies[target].id if target in copies else target
        tx.run("relations.link", source=start.id, target=end, owner=start.owner, reason=reason)
