"""Reading a node at its three depths, and its state and history."""

from datetime import UTC, datetime

from knarr import checks
from knarr.errors import Invalid, NotFound
from knarr.layers import freshness, sampling
from knarr.results import Revision, Stat
from knarr.store import Transaction, access, blobs, messages, nodes
from knarr.store.nodes import Node
from knarr.tree import directories, transcripts
from knarr.uri import Uri, split_lines

# The hidden files of a directory. The first two stand at their levels, L0 and L1.
LAYER_FILES = (".abstract.md", ".overview.md", ".relations.json")
LAYER = "layer"

Lines = tuple[int, int]


def locate(tx: Transaction, uri: Uri) -> tuple[Node, Lines | None]:
    """The node that an address means. A real name wins over a range of lines or a directory's hidden files."""
    if node := nodes.find(tx, uri):
        return node, None
    file, lines = split_lines(uri)
    if file.name in LAYER_FILES and not nodes.find(tx, file):
        directory = nodes.get(tx, file.parent)
        if directory.is_dir:
            return layer_file(tx, directory, file.name), lines
    return nodes.get(tx, file), lines


def layer_file(tx: Transaction, directory: Node, name: str) -> Node:
    """A directory's L0, L1 or links as a file. It has no row, and borrows its directory's id."""
    node = directory._replace(uri=str(directory.address / name), form=LAYER, depth=directory.depth + 1)
    return node._replace(size=len(text_of(tx, node).encode()))


def read(tx: Transaction, uri: Uri, lines: Lines | None = None, version: int | None = None) -> str:
    if version is not None:
        return _slice(uri, _text_at(tx, uri, version), lines)
    node, addressed_lines = locate(tx, uri)
    lines = lines or addressed_lines
    if node.is_dir and (session := messages.session(tx, node.id)):
        # A session reads as all its messages, so that a message has one address before and after a commit.
        first, last = _checked(uri, lines, session.messages) if lines else (1, session.messages)
        return transcripts.render(messages.between(tx, node.id, first, last))
    return _slice(uri, text_of(tx, node), lines)


def download(tx: Transaction, uri: Uri) -> bytes:
    node, _ = locate(tx, uri)
    return blobs.get(tx, node.content) if node.content else text_of(tx, node).encode()


def text_of(tx: Transaction, node: Node) -> str:
    if node.text:
        return blobs.get(tx, node.text).decode()
    if node.form == nodes.TRANSCRIPT:
        return transcripts.render(transcripts.messages_in(tx, node))
    if node.form == LAYER:
        return _layer_text(tx, nodes.get(tx, node.address.parent), node.name)
    if node.is_dir:
        raise Invalid(f"{node.uri} is a directory. Use ls or overview to see what is in it.")
    return f"[{node.abstract} It has no text; download gives its bytes.]"


def abstract(tx: Transaction, uri: Uri) -> str:
    node, _ = locate(tx, uri)
    return node.abstract or (sampling.summarise(tx, node).abstract if node.is_dir else "")


def overview(tx: Transaction, uri: Uri) -> str:
    node, _ = locate(tx, uri)
    if stored := nodes.overview(tx, node):
        return stored
    # A directory whose turn has not come yet is summarised on the spot.
    return sampling.summarise(tx, node, directories.purpose(uri)).overview if node.is_dir else node.abstract


def freshness_of(tx: Transaction, uri: Uri) -> freshness.Freshness:
    node, _ = locate(tx, uri)
    if node.form == LAYER:
        node = nodes.get(tx, node.address.parent)
    return freshness.of(tx, node, directories.purpose(node.address))


def stat(tx: Transaction, uri: Uri) -> Stat:
    node, _ = locate(tx, uri)
    waiting = tx.column("jobs.kinds_on_node", node=node.parent if node.form == nodes.TRANSCRIPT else node.id)
    if node.is_dir:
        waiting += tx.column("jobs.kinds_below", **nodes.span(node.address))
    return Stat(
        uri=node.uri,
        name=node.name,
        is_dir=node.is_dir,
        size=node.size,
        abstract=node.abstract,
        updated_at=utc(node.updated_at),
        kind=node.address.kind,
        version=node.version,
        created_at=utc(node.created_at),
        saved=True,
        summarised=not {"summarise", "consolidate"} & set(waiting),
        embedded="embed" not in waiting,
    )


def history(tx: Transaction, uri: Uri) -> list[Revision]:
    access.check(tx.who, uri)
    rows = tx.rows("nodes.history", uri=str(uri))
    if not rows:
        raise NotFound(f"There has never been anything at {uri}.")
    return [
        Revision(at_uri, version, action, actor, utc(at), size, bool(removed))
        for at_uri, version, action, actor, at, size, removed in rows
    ]


def utc(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def _layer_text(tx: Transaction, directory: Node, name: str) -> str:
    if name == ".relations.json":
        from knarr.relations import links

        return links.as_json(tx, directory)
    text = (abstract if name == ".abstract.md" else overview)(tx, directory.address)
    return freshness.front_matter(freshness_of(tx, directory.address)) + text


def _text_at(tx: Transaction, uri: Uri, version: int) -> str:
    access.check(tx.who, uri)
    text = tx.value("nodes.text_at_version", uri=str(uri), version=checks.number("version", version, 1))
    if text is None:
        raise NotFound(f"{uri} has no text at version {version}. Its history lists the versions.")
    return blobs.get(tx, text).decode()


def _slice(uri: Uri, text: str, lines: Lines | None) -> str:
    if lines is None:
        return text
    first, last = _checked(uri, lines, text.count("\n") + (not text.endswith("\n")))
    pieces = text.split("\n", last)
    return "\n".join(pieces[first - 1 : last]) + ("\n" if len(pieces) > last else "")


def _checked(uri: Uri, lines: Lines, total: int) -> Lines:
    if not isinstance(lines, tuple | list) or len(lines) != 2:
        raise Invalid(f"lines must be a pair such as (10, 40), not {lines!r}.")
    first = checks.number("The first line", lines[0], 1)
    last = checks.number("The last line", lines[1], first)
    if first > total:
        raise Invalid(f"{uri} ends at line {total:,}, before line {first:,}.")
    return first, min(last, total)
