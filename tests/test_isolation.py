"""One user's private data is absent from everything that another user, or another account, can call."""

import pytest
from helpers import RESOURCES, ScriptedEmbedder, make_folder, uris

import knarr
from knarr.layers import sampling

HOME = "viking://user/ada"
SECRET = f"{HOME}/memories/locker.md"
SHARED = f"{RESOURCES}/team"
WATCHED = f"{HOME}/resources/watched"
SKILL = {"name": "locker", "description": "Open the locker.", "content": "Say the word."}


def attempts(db, folder):
    """Calls of every public method, aimed at Ada's data and at the directories above it."""
    places = ["viking://", "viking://user", HOME, SECRET, f"{HOME}/sessions/monday", WATCHED, RESOURCES]
    places.append(f"{RESOURCES}/.relations.json")
    looking = ["read", "download", "abstract", "overview", "stat", "history", "ls", "tree"]
    looking += ["sections", "freshness", "describe", "relations", "tags"]
    looking += ["pause_watch", "resume_watch", "trigger_watch", "remove_watch"]
    looking += ["memory", "memory_history", "memory_diff", "undo_memory", "forget"]
    listing = ["status", "jobs", "retry", "wait", "watches", "spend", "skills", "sessions"]
    listing += ["memories", "memory_policy", "memory_types"]
    by_name = ["skill", "find_skills", "update_skill", "remove_skill"]
    looking += ["acl", "set_acl"]
    listing += ["accounts", "users", "groups", "new_root_key"]
    by_user = ["add_user", "rotate_key", "remove_user", "add_group", "remove_group", "remove_account"]
    by_pair = ["add_account", "set_role", "add_member", "remove_member"]
    searching = ["grep", "find", "search", "context"]
    return {
        **{name: [lambda n=name, p=place: getattr(db, n)(p) for place in places] for name in looking},
        **{name: [lambda n=name, p=place: getattr(db, n)("locker", under=p) for place in places] for name in searching},
        **{name: [lambda n=name: getattr(db, n)()] for name in listing},
        **{name: [lambda n=name: getattr(db, n)("locker")] for name in by_name},
        **{name: [lambda n=name: getattr(db, n)("ada")] for name in by_user},
        **{name: [lambda n=name: getattr(db, n)("ada", "user")] for name in by_pair},
        "grant": [lambda: db.grant(HOME, "user:*", "read"), lambda: db.grant(RESOURCES, "user:*", "manage")],
        "revoke": [lambda: db.revoke(HOME, "user:*")],
        "add_skill": [lambda: db.add_skill(folder)],
        "validate_skill": [lambda: db.validate_skill(data=SKILL)],
        "watch": [lambda: db.watch(folder, WATCHED)],
        "preview": [lambda: db.preview(folder)],
        "find_by_image": [lambda p=place: db.find_by_image(b"", p) for place in places],
        "link": [lambda: db.link(RESOURCES, SECRET), lambda: db.link(SECRET, RESOURCES)],
        "unlink": [lambda: db.unlink(RESOURCES, SECRET), lambda: db.unlink(SECRET, RESOURCES)],
        "tag": [lambda: db.tag(SECRET, "word=x")],
        "task": [lambda: db.task("monday")],
        "feedback": [lambda: db.feedback(SECRET, "helpful")],
        "set_memory_policy": [lambda: db.set_memory_policy({"types": ["lockers"]})],
        "add_memory_type": [lambda: db.add_memory_type({})],
        "glob": [lambda p=place: db.glob("**", p) for place in places],
        "session": [lambda: db.session("monday", create=False).messages()],
        "remember": [lambda: db.remember(" ")],
        "add": [lambda: db.add(folder, HOME, replace=True)],
        "write": [lambda: db.write(SECRET, "x", "append"), lambda: db.write(SECRET, "x", "create")],
        "mkdir": [lambda: db.mkdir(SECRET)],
        "mv": [lambda: db.mv(SECRET, f"{RESOURCES}/taken")],
        "cp": [lambda: db.cp(SECRET, f"{RESOURCES}/taken")],
        "rm": [lambda: db.rm(SECRET), lambda: db.rm("viking://user", recursive=True)],
    }


def outcomes(db, folder):
    def outcome(call):
        try:
            return repr(call())
        except knarr.Error as error:
            return repr(error)

    calls = attempts(db, folder)
    public = [name for name in dir(db) if not name.startswith("_") and name != "close"]
    assert set(public) <= set(calls), "add each new method to attempts()"
    return {name: [outcome(call) for call in calls[name]] for name in public}


@pytest.mark.parametrize("stranger", [{"user": "bob"}, {"account": "other", "user": "bob"}])
def test_no_answer_changes_when_another_user_stores_something_private(open_store, tmp_path, monkeypatch, stranger):
    monkeypatch.setattr("knarr.store.jobs.RETRY_PAUSES", ())
    folder, broken = make_folder(tmp_path / "folder", {"a.md": "a"}), ScriptedEmbedder()
    broken.script = lambda texts: [1 / 0 for text in texts if "puffin" in text]
    bob = open_store(embedder=broken, **stranger)
    bob = knarr.Database(bob._engine, bob._who)  # as a server's caller, since an operator may delete Ada
    before = outcomes(bob, folder)

    ada = open_store(embedder=broken, user="ada")
    ada.write(SECRET, "The locker word is puffin.")
    ada.tag(SECRET, "word=puffin")
    ada.link(RESOURCES, SECRET, "puffin")
    ada.link(SECRET, RESOURCES, "puffin")
    ada.watch(folder, WATCHED)
    ada.add_skill(data=SKILL)
    ada.session("monday").add("user", "Never say the locker word, puffin.")
    commit = ada.session("monday").commit()
    with pytest.raises(knarr.JobsFailed):
        ada.wait()

    assert outcomes(bob, folder) == before
    with pytest.raises(knarr.NotFound):
        bob.task(commit.task_id)
    assert SECRET in uris(ada.find("puffin")) and ada.jobs("failed")


def test_the_same_name_in_another_account_is_another_user(open_store):
    open_store(embedder=None, user="ada").write(SECRET, "puffin")
    namesake = open_store(embedder=None, account="other", user="ada")
    assert [*namesake.find("puffin"), *namesake.grep("puffin")] == []
    for call in (namesake.read, namesake.history, lambda uri: namesake.read(uri, version=1)):
        with pytest.raises(knarr.NotFound):
            call(SECRET)


def test_sharing_and_taking_back_apply_at_once(open_store):
    ada, bob = open_store(embedder=None, user="ada"), open_store(embedder=None, user="bob")
    private, shared = f"{HOME}/resources/team/deep/a.md", f"{SHARED}/deep/a.md"
    ada.write(private, "A draft about puffins.")
    ada.write(private, "Herring.")
    ada.mv(f"{HOME}/resources/team", SHARED)
    assert uris(bob.find("herring")) == uris(bob.history(shared)) == [shared]
    with pytest.raises(knarr.NotFound):
        bob.read(shared, version=1)

    ada.mv(SHARED, f"{HOME}/resources/team")
    ada.wait()
    assert [*bob.find("herring"), *bob.grep("Herring")] == [] and "team" not in bob.overview(RESOURCES)
    assert uris(ada.find("herring")) == [private] and ada.stat(f"{HOME}/resources/team/deep").abstract


def test_a_copy_of_all_homes_holds_only_ones_own(open_store):
    open_store(embedder=None, user="ada").write(SECRET, "puffin")
    bob = open_store(embedder=None, user="bob")
    bob.cp("viking://user", SHARED, recursive=True)
    assert uris(bob.ls(SHARED)) == [f"{SHARED}/bob"]


def test_a_directory_that_becomes_private_while_it_is_summarised_still_gets_its_summary(words_db, monkeypatch):
    summarise, private = sampling.summarise, "viking://user/default/resources/team"

    def move_meanwhile(tx, directory, *more):
        if directory.uri == f"{SHARED}/deep":
            words_db.mv(SHARED, private)
        return summarise(tx, directory, *more)

    monkeypatch.setattr(sampling, "summarise", move_meanwhile)
    words_db.write(f"{SHARED}/deep/a.md", "Herring.")
    words_db.wait()
    words_db.wait()  # for the move, which came after the first wait began
    assert words_db.stat(f"{private}/deep").abstract
