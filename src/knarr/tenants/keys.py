"""Keys, which are shown once and stored hashed."""

import hashlib
import hmac
import os

from knarr.engine import Engine
from knarr.errors import Unauthenticated
from knarr.store import Identity, Transaction
from knarr.store.access import NOBODY

ROOT = Identity("", "", "root")
_KEYED = "keys required"


def are_required(engine: Engine) -> bool:
    """From the first key on, so that deleting the last user does not open a running server to everyone."""
    if engine.settings.root_key:
        return True
    with engine.store.read(NOBODY) as tx:
        return bool(tx.value("log.fact", name=_KEYED))


def identify(engine: Engine, key: str) -> Identity:
    """The root key has no account and no user."""
    key_hash = _hash(key)
    if engine.settings.root_key and hmac.compare_digest(key_hash, _hash(engine.settings.root_key)):
        return ROOT
    with engine.store.read(NOBODY) as tx:
        holder = tx.row("tenants.holder_of_key", key_hash=key_hash)
    if holder is None:
        raise Unauthenticated("That key is not known. It may have been replaced; ask an admin for a new one.")
    return Identity(*holder)


def issue(tx: Transaction, name: str, role: str) -> str:
    """A new key for a user of the transaction's account, in place of any that they had."""
    key = f"knarr_{os.urandom(32).hex()}"
    tx.run("tenants.put_user", name=name, role=role, key_hash=_hash(key))
    tx.run("log.set_fact", name=_KEYED, value="yes")
    return key


def _hash(key: str) -> str:
    return hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()
