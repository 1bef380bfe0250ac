"""Bytes, stored once under their hash."""

import hashlib
import sys
from typing import NamedTuple

from knarr.store.transaction import Transaction

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class Blob(NamedTuple):
    hash: str
    data: bytes


def hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def pack(content: bytes) -> Blob:
    """The slow half of storing, which needs no transaction."""
    return Blob(hash_of(content), zstd.compress(content))


def put(tx: Transaction, blob: Blob) -> None:
    tx.run("blobs.put", hash=blob.hash, data=blob.data)


def get(tx: Transaction, hash: str) -> bytes:
    return zstd.decompress(tx.value("blobs.get", hash=hash))
