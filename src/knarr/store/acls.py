"""The rows of a folder's grants."""

import os
from collections.abc import Mapping
from typing import Any

from knarr.store.transaction import Transaction


def get(tx: Transaction, node: int) -> tuple[bool, dict[str, Any]]:
    """Whether it is restricted, and its levels by principal."""
    return bool(tx.value("tenants.is_restricted", node=node)), dict(tx.rows("tenants.grants_on", node=node))


def put(tx: Transaction, node: int, restricted: bool, grants: Mapping[str, str]) -> None:
    tx.run("tenants.drop_acl", node=node)
    if restricted or grants:
        tx.run("tenants.add_acl", node=node, restricted=restricted)
        rows = ({"node": node, "principal": principal, "level": level} for principal, level in grants.items())
        tx.run_many("tenants.add_grant", rows)
    tx.run("tenants.start_stamps", stamp=os.urandom(16).hex())
    tx.note_new_access()
