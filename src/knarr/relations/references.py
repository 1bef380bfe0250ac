"""The links and imports by which one file refers to another."""

from knarr.parse import Document
from knarr.store import Transaction
from knarr.store.nodes import Node
from knarr.uri import Uri


def in_document(uri: Uri, document: Document) -> tuple[str, ...]:
    return ()


def record(tx: Transaction, node: Node, references: tuple[str, ...]) -> None:
    return None
