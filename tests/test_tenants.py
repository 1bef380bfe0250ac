"""Accounts, keys and roles, and what deleting a user or an account leaves behind."""

import sqlite3
from contextlib import closing

import pytest
from helpers import RESOURCES, uris

import knarr
from knarr.errors import Unauthenticated
from knarr.store import Identity
from knarr.tenants import keys

ACME = "admin/accounts/acme"


def rows(store):
    with closing(sqlite3.connect(store / "knarr.db")) as raw:
        assert raw.execute("PRAGMA foreign_key_check").fetchall() == []
        tables = [name for (name,) in raw.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        return {table: raw.execute(f"SELECT * FROM {table}").fetchall() for table in tables}


def index_builds(store):
    return {path.parent for path in store.glob("index/*/*/words")}


def test_a_key_is_stored_hashed_and_ends_at_once_for_every_open_store(open_store, store):
    operator, worker = open_store(embedder=None), open_store(embedder=None)._engine
    assert not keys.are_required(worker)
    old = operator.add_account("acme", "ada")
    assert keys.identify(worker, old) == Identity("acme", "ada", "admin")
    new = operator.rotate_key("ada", account="acme")
    operator.set_role("ada", "user", account="acme")
    assert keys.identify(worker, new) == Identity("acme", "ada", "user")
    assert new not in repr(rows(store))

    operator.remove_user("ada", account="acme")
    assert keys.are_required(worker)
    for key in (old, new, "", "\ud800"):
        with pytest.raises(Unauthenticated):
            keys.identify(worker, key)


def test_the_root_key_can_be_a_setting(open_store, monkeypatch):
    monkeypatch.setenv("KNARR_ROOT_KEY", "a long and random key")
    engine = open_store(embedder=None)._engine
    assert keys.are_required(engine) and keys.identify(engine, "a long and random key") == Identity("", "", "root")
    assert "random" not in repr(engine.settings)


def test_each_role_administers_only_what_is_its_own(words_db):
    words_db.add_account("acme", "ada")
    words_db.add_account("other", "eve")
    ada = knarr.Database(words_db._engine, Identity("acme", "ada", "admin"))
    ada.add_user("bob")
    bob = knarr.Database(words_db._engine, Identity("acme", "bob", "user"))
    assert bob.rotate_key("bob") and [each.name for each in ada.accounts()] == ["acme"]

    def administering(db, account):
        yield from [db.new_root_key, lambda: db.add_account("new", "x"), lambda: db.remove_account(account)]
        for name, *arguments in [
            *[("users",), ("add_user", "x"), ("set_role", "bob", "admin"), ("rotate_key", "ada")],
            *[("remove_user", "ada"), ("groups",), ("add_group", "g"), ("remove_group", "g")],
            *[("add_member", "g", "bob"), ("remove_member", "g", "bob")],
        ]:
            yield lambda n=name, a=arguments: getattr(db, n)(*a, account=account)

    for call in [bob.accounts, *administering(bob, "acme"), *administering(ada, "other"), *administering(ada, "none")]:
        with pytest.raises(knarr.Forbidden):
            call()
    for call in (lambda: ada.add_user("x", "root"), lambda: ada.set_role("ada", "root"), lambda: ada.add_user("*")):
        with pytest.raises(knarr.Invalid):
            call()


def fill(db):
    db.write("viking://~/resources/a.md", "An early draft about a puffin.")
    db.write("viking://~/resources/a.md", "The locker word is puffin.")
    db.write("viking://~/resources/same.md", "Herring.")
    db.tag("viking://~/resources/a.md", "word=puffin")
    db.link(RESOURCES, "viking://~/resources/a.md", "puffin")
    db.session("monday").add("user", "Never say the word puffin.")
    db.session("monday").commit()
    db.wait()
    assert db.find("puffin")


def test_deleting_a_user_leaves_only_what_they_shared(open_store, store, embedder):
    ada, bob = open_store(embedder=embedder, user="ada"), open_store(embedder=embedder, user="bob")
    ada.write(f"{RESOURCES}/shared.md", "Herring.")
    bob.wait()
    before = rows(store)
    fill(ada)
    [with_her_words] = index_builds(store)

    bob.remove_user("ada")
    after = rows(store)
    assert "puffin" not in repr(after) and "user/ada" not in repr(after) and not with_her_words.exists()
    assert (after["blobs"], after["vectors"]) == (before["blobs"], before["vectors"])
    assert uris(bob.find("herring")) == [f"{RESOURCES}/shared.md"] and bob.history(RESOURCES)
    assert f"{RESOURCES}/shared.md" in uris(ada.find("herring puffin")) and not ada.grep("puffin")


def test_deleting_an_account_leaves_nothing_of_it(open_store, store, embedder):
    operator, ada = open_store(embedder=embedder), open_store(embedder=embedder, account="acme", user="ada")
    ada.add_user("ada", "admin")
    ada.add_group("ops")
    ada.add_member("ops", "ada")
    ada.mkdir(f"{RESOURCES}/ops")
    ada.set_acl(f"{RESOURCES}/ops", {"group:ops": "read"}, restricted=True)
    fill(ada)

    operator.remove_account("acme")
    assert "acme" not in repr(rows(store)) and not index_builds(store)
    again = knarr.Database(ada._engine, Identity("acme", "ada"))
    assert not again.find("puffin")
    with pytest.raises(knarr.NotFound):
        operator.remove_account("never")


def test_accounts_users_and_groups_over_http(served, store):
    assert served.call("GET", "admin/accounts").status_code == 403
    root = served.db.new_root_key()
    new = {"account_id": "acme", "admin_user_id": "ada"}
    ada = served.result("POST", "admin/accounts", key=root, json=new)["user_key"]
    assert served.call("POST", "admin/accounts", key=root, json=new).json()["error"]["code"] == "ALREADY_EXISTS"
    assert served.call("POST", f"{ACME}/users", key=ada, json={"user_id": "x", "seed": "1"}).status_code == 501
    bob = served.result("POST", f"{ACME}/users", key=ada, json={"user_id": "bob"})["user_key"]
    listed = served.result("GET", f"{ACME}/users", key=ada, params={"limit": 1, "page": 2})
    assert listed == [{"user_id": "bob", "role": "user", "api_key": None}]
    assert served.result("GET", ACME, key=root)["user_count"] == 2

    folder = {"uri": f"{RESOURCES}/ops"}
    served.result("POST", "knarr/mkdir", key=bob, json=folder)
    served.result("POST", f"{ACME}/groups", key=ada, json={"group_id": "ops"})
    assert served.result("PUT", f"{ACME}/groups/ops/members/bob", key=ada)["members"] == ["bob"]
    acl = folder | {"acl_mode": "restricted", "entries": [{"principal": "group:ops", "level": "manage"}]}
    assert served.call("PUT", "acl", key=bob, json=acl).status_code == 403
    assert served.result("PUT", "acl", key=ada, json=acl) == served.result("GET", "acl", key=bob, params=folder) == acl

    served.result("POST", "resources/temp_upload", key=bob, files={"file": ("a.md", b"puffin")})
    assert served.call("DELETE", f"{ACME}/users/bob", key=ada).status_code == 202
    assert served.call("GET", "acl", key=bob, params=folder).status_code == 401
    assert not list(store.rglob("upload_*"))
    assert served.call("DELETE", ACME, key=ada).status_code == 403
    assert served.call("DELETE", ACME, key=root).status_code == 202


def test_the_command_line_administers_a_store(cli, words_db):
    cli.env["KNARR_EMBEDDER"] = "none"
    assert keys.identify(words_db._engine, cli("admin", "root-key").strip()).role == "root"
    cli("admin", "add-user", "bob")
    words_db.mkdir(f"{RESOURCES}/ops")
    assert "user:bob read" in cli("admin", "grant", f"{RESOURCES}/ops", "user:bob", "read")
    assert "--yes" in cli.refuses("admin", "remove-user", "bob")
    cli("admin", "remove-user", "bob", "--yes")
    assert words_db.users() == [] and words_db.acl(f"{RESOURCES}/ops").grants == {}
