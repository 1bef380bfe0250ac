"""Deleting a user or an account, from the store and from the indexes."""

import shutil

from knarr.engine import Engine
from knarr.store import Identity
from knarr.tenants import roles
from knarr.uri import ROOT


def remove_user(engine: Engine, who: Identity, account: str | None, name: str) -> None:
    """What they wrote in shared folders stays, as the account's."""
    admin = roles.as_admin(who, account)
    with engine.store.change(admin, "erase", ROOT) as tx:
        roles.check_user(tx, name)
        hashes = tx.column("tenants.blobs_of_user_alone", name=name)
        tx.run("tenants.disown_shared_changes", name=name)
        tx.erase(owner=name)
        tx.run("tenants.drop_blobs", hashes=hashes)
        tx.run("tenants.drop_unused_vectors")
        tx.run("tenants.drop_unused_model_texts")
        tx.run("tenants.drop_grants_to", principal=f"user:{name}")
        tx.note_new_access()
        tx.log()  # an index that meets this entry starts again, so that none of their words stay in its files
    shutil.rmtree(engine.uploads_folder(admin.account, name), ignore_errors=True)
    engine.index(admin.account).view()


def remove_account(engine: Engine, who: Identity, account: str) -> None:
    roles.check_root(who)
    with engine.store.update(roles.as_admin(who, account)) as tx:
        roles.check_account(tx)
        tx.erase()
    shutil.rmtree(engine.uploads_folder(account), ignore_errors=True)
    engine.index(account).erase()
