"""Restricted folders: who reads and changes them, and that nothing of them shows elsewhere."""

import random
from contextlib import suppress

import pytest
from helpers import RESOURCES, make_folder, uris

import knarr
from knarr.layers import sampling
from knarr.store import Identity

TEAM = f"{RESOURCES}/work/team"
VAULT = f"{TEAM}/vault"
SECRET = f"{VAULT}/deep/puffin.md"


@pytest.fixture
def people(words_db):
    """Ada is an admin. Bob and Cy are users."""
    roles = {"ada": "admin", "bob": "user", "cy": "user"}
    for name, role in roles.items():
        words_db.add_user(name, role)
    made = [knarr.Database(words_db._engine, Identity("default", *each)) for each in roles.items()]
    made[0].write(SECRET, "The locker word is puffin. ![a puffin](../../logo.png)")
    made[0].write(f"{TEAM}/logo.png", b"\x89PNG\0")
    made[0].wait()
    return made


def seen_by(db):
    entries = db.tree("viking://")
    seen = [entries, db.jobs(), [hit.text for hit in db.find("puffin")], uris(db.search("puffin")), db.grep("puffin")]
    for uri in ["viking://", *uris(entries)]:
        seen += [db.abstract(uri), db.overview(uri), db.relations(uri), db.tags(uri)]
    return repr(seen)


def test_a_restriction_hides_all_of_a_folder_at_once(people):
    ada, bob, cy = people
    ada.write(f"{VAULT}/gone.md", "A puffin that was removed.")
    ada.rm(f"{VAULT}/gone.md")
    ada.link(TEAM, SECRET, "puffin")
    ada.wait()
    assert "vault" in cy.overview(TEAM) and f"{TEAM}/logo.png" in uris(cy.find("puffin"))
    ada._engine.workers.stop()  # no job may be needed for it

    ada.set_acl(VAULT, {"user:bob": "read"}, restricted=True)
    assert "puffin" not in seen_by(cy) and "vault" not in seen_by(cy)
    assert cy.status().counts["files"] == 1
    for uri in (SECRET, f"{VAULT}/gone.md", f"{VAULT}/never.md"):
        for call in (cy.read, cy.stat, lambda uri: cy.write(uri, "x"), lambda uri: cy.find("x", under=uri)):
            with pytest.raises(knarr.Forbidden):
                call(uri)
        for call in (cy.history, lambda uri: cy.read(uri, version=1)):
            with pytest.raises(knarr.NotFound):
                call(uri)
    assert uris(bob.find("locker")) == uris(ada.find("locker")) == [SECRET] and bob.history(f"{VAULT}/gone.md")


def test_lifting_a_restriction_brings_all_back_and_embeds_nothing(scripted_db, embedder):
    scripted_db.write(SECRET, "The locker word is puffin.")
    scripted_db.wait()
    before, embedded = scripted_db.overview(TEAM), len(embedder.texts)
    scripted_db.set_acl(VAULT, restricted=True)
    scripted_db.wait()
    scripted_db.set_acl(VAULT, restricted=False)
    scripted_db.wait()
    assert (scripted_db.overview(TEAM), len(embedder.texts)) == (before, embedded)
    assert uris(scripted_db.find("puffin")) == uris(scripted_db.history(SECRET)) == [SECRET]


def test_a_summary_that_was_being_written_does_not_outlive_a_restriction(people, monkeypatch):
    ada, _, cy = people
    summarise, set_summary, written = sampling.summarise, knarr.store.nodes.set_summary, []

    def restrict_meanwhile(tx, directory, *more):
        layers = summarise(tx, directory, *more)
        if directory.uri == TEAM and "vault" in layers.overview:
            ada.set_acl(VAULT, restricted=True)
        return layers

    def note(tx, node, abstract, overview, *more):
        written.append(overview)
        set_summary(tx, node, abstract, overview, *more)

    monkeypatch.setattr(sampling, "summarise", restrict_meanwhile)
    monkeypatch.setattr(knarr.store.nodes, "set_summary", note)
    ada.write(f"{TEAM}/new.md", "Herring.")
    ada.wait()
    ada.wait()  # for the restriction, which came after the first wait began
    assert "new.md" in cy.overview(TEAM) and not any("vault" in each for each in written)


def test_levels_and_groups_apply_at_once(people, tmp_path):
    ada, bob, _ = people
    ada.add_group("ops")
    ada.add_member("ops", "bob")
    ada.set_acl(VAULT, {"group:ops": "read"}, restricted=True)
    folder = make_folder(tmp_path / "more", {"a.md": "Herring."})
    changes = [
        lambda: bob.write(SECRET, "Changed."),
        lambda: bob.tag(SECRET, "a=b"),
        lambda: bob.link(SECRET, TEAM),
        lambda: bob.mkdir(f"{VAULT}/new"),
        lambda: bob.watch(folder, f"{VAULT}/more"),
        lambda: bob.trigger_watch(f"{VAULT}/more"),
        lambda: bob.mv(SECRET, f"{VAULT}/moved.md"),
        lambda: bob.rm(f"{VAULT}/deep", recursive=True),
    ]
    managing = [lambda: bob.acl(VAULT), lambda: bob.grant(VAULT, "user:cy", "read"), lambda: bob.mv(TEAM, f"{TEAM}2")]
    for level, refused, allowed in [
        ("read", changes + managing, []),
        ("write", managing, changes),
        ("manage", [], managing),
    ]:
        ada.grant(VAULT, "group:ops", level)
        for call in refused:
            with pytest.raises(knarr.Forbidden):
                call()
        for call in allowed:
            call()
            bob.wait()

    assert bob.find("herring") and bob.stat(f"{TEAM}2/vault/more").abstract
    ada.remove_member("ops", "bob")
    assert not bob.find("herring") and not bob.watches()


def test_moves_and_copies_keep_a_folder_restricted(people):
    ada, bob, cy = people
    ada.set_acl(VAULT, {"user:bob": "write"}, restricted=True)
    for call in (bob.mv, bob.cp):
        with pytest.raises(knarr.Forbidden):
            call(SECRET, f"{RESOURCES}/out.md")
    for call in (lambda: cy.rm(TEAM, recursive=True), lambda: bob.cp(TEAM, f"{RESOURCES}/b", recursive=True)):
        with pytest.raises(knarr.Forbidden):
            call()
    cy.cp(TEAM, f"{RESOURCES}/c", recursive=True)
    ada.cp(TEAM, f"{RESOURCES}/a", recursive=True)
    ada.mv(TEAM, f"{RESOURCES}/moved")
    bob.write(f"{RESOURCES}/open/draft.md", "A puffin, in the open.")
    bob.wait()
    bob.mv(f"{RESOURCES}/open/draft.md", f"{RESOURCES}/moved/vault/draft.md")
    assert "puffin" not in seen_by(cy)
    with pytest.raises(knarr.NotFound):
        cy.read(f"{RESOURCES}/open/draft.md", version=1)
    assert len(bob.grep("puffin")) == 3

    ada.rm(f"{RESOURCES}/moved", recursive=True)
    cy.write(f"{RESOURCES}/moved/vault/draft.md", "Mine.")
    assert len(cy.history(f"{RESOURCES}/moved/vault/draft.md")) == 1


def test_bad_grants_are_refused(people):
    ada = people[0]
    for error, arguments in [
        (knarr.Invalid, (VAULT, "bob", "read")),
        (knarr.Invalid, (VAULT, "user:bob", "own")),
        (knarr.Invalid, (SECRET, "user:bob", "read")),
        (knarr.Invalid, ("viking://~/resources", "user:bob", "read")),
        (knarr.NotFound, (VAULT, "user:nobody", "read")),
        (knarr.NotFound, (VAULT, "group:none", "read")),
    ]:
        with pytest.raises(error):
            ada.grant(*arguments)
    with pytest.raises(knarr.Invalid):
        ada.set_acl(RESOURCES, restricted=True)


@pytest.mark.parametrize("seed", range(3))
def test_a_user_sees_exactly_the_files_whose_restricted_folders_all_admit_them(people, seed):
    ada, bob, _ = people
    ada.rm(f"{RESOURCES}/work", recursive=True)
    chance = random.Random(seed)

    def somewhere():
        return "/".join([RESOURCES, *chance.choices("ab", k=chance.randint(1, 3))])

    def admits(folder):
        acl = ada.acl(folder)
        return not acl.restricted or "user:bob" in acl.grants

    for step in range(50):
        with suppress(knarr.NotFound, knarr.Conflict, knarr.Invalid):
            chance.choice(
                [
                    lambda step=step: ada.write(f"{somewhere()}/{step}.md", "Herring."),
                    lambda: ada.set_acl(
                        somewhere(), chance.choice([{}, {"user:bob": "read"}]), restricted=chance.random() < 0.7
                    ),
                    lambda: ada.mv(somewhere(), somewhere()),
                    lambda: ada.cp(somewhere(), somewhere(), recursive=True),
                ]
            )()
        everything = ada.tree(RESOURCES)
        closed = tuple(f"{each.uri}/" for each in everything if each.is_dir and not admits(each.uri))
        expected = sorted(each.uri for each in everything if not each.is_dir and not each.uri.startswith(closed))
        assert sorted(uris(bob.grep("Herring"))) == expected
    ada.wait()
    assert sorted(uris(bob.find("herring", limit=100))) == expected
