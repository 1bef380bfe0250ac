"""Installing, checking, finding and removing skills."""

import shutil

import pytest
from helpers import make_folder
from scripted import Reply
from sites import commit, git, serving

import knarr
from knarr.tree import files

TOOL = {
    "name": "getTide_table",
    "description": "Look up the tides: high and low.",
    "inputSchema": {"type": "object", "properties": {"port": {"description": "Which harbour"}}, "required": ["port"]},
}


def text(name, description="Mend a torn sail.", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\nThread the needle.\n"


@pytest.fixture
def source(tmp_path):
    return make_folder(
        tmp_path / "skills",
        {
            "mend/SKILL.md": text("mend", more="allowed-tools: Read Bash(git add:*)\ntags: [deck]\n"),
            "mend/scripts/run.py": "print('awl')",
            "mend/template/SKILL.md": text("inner"),
            "mend/.env": "KEY=1",
            "more/cook/skill.md": text("cook", "Use when: making porridge").replace("\n", "\r\n").encode("utf-16"),
            "bad/SKILL.md": "No front matter.",
        },
    )


@pytest.mark.parametrize("packed", [False, True])
def test_a_source_installs_its_valid_skills_and_names_the_rest(words_db, source, packed):
    added = words_db.add_skill(shutil.make_archive(source, "zip", source) if packed else source)
    cook, mend = words_db.skills()
    assert set(added.skills) == {cook, mend} and {each.path for each in added.skipped} == {"bad", "mend/.env"}
    assert (cook.description, cook.files) == ("Use when: making porridge", ("SKILL.md",))
    assert mend.files == ("SKILL.md", "scripts/run.py", "template/SKILL.md")
    assert (mend.allowed_tools, mend.tags) == (("Read", "Bash(git add:*)"), ("deck",))
    words_db.wait()
    assert words_db.abstract(mend.uri) == words_db.abstract(f"{mend.uri}/SKILL.md") == "Mend a torn sail."
    assert words_db.overview(mend.uri).strip() == mend.instructions == "Thread the needle."
    assert [hit.skill.name for hit in words_db.find_skills("awl")] == ["mend"]


def test_a_tool_or_text_becomes_a_skill_and_data_is_never_a_path(words_db, source):
    [tool] = words_db.add_skill(TOOL).skills
    assert (tool.name, tool.description) == ("get-tide-table", TOOL["description"])
    assert "`port` (required): Which harbour" in tool.instructions
    assert words_db.add_skill(text("a")).skills[0].name == "a"
    assert words_db.add_skill(data={"name": "b", "description": "B", "content": "Do."}).skills[0].instructions == "Do."
    with pytest.raises(knarr.Invalid, match="must begin"):
        words_db.add_skill(data=str(source))
    with pytest.raises(knarr.Forbidden):
        words_db.add_skill(source / "mend/SKILL.md", remote_caller=True)


def test_updating_follows_the_source_and_nothing_is_overwritten_by_accident(words_db, source):
    words_db.add_skill(source, only="mend")
    with pytest.raises(knarr.Conflict, match="replace=True"):
        words_db.add_skill(text("mend", "Another."))
    shutil.rmtree(source / "mend/scripts")
    assert words_db.update_skill("mend").skills[0].files == ("SKILL.md", "template/SKILL.md")
    [updated] = words_db.update_skill("mend", data=text("mend", "Better.")).skills
    assert (updated.description, len(updated.files)) == ("Better.", 2)
    with pytest.raises(knarr.NotFound, match="It has: other"):
        words_db.update_skill("mend", data=text("other"))
    words_db.remove_skill("mend")
    assert words_db.skills() == words_db.find_skills("needle") == []


def test_a_skill_from_a_branch_is_updated_from_that_branch(words_db, tmp_path):
    repository = tmp_path / "repository"
    commit(repository, {"mend/SKILL.md": text("mend", "Stable.")})
    git(repository, "branch", "stable")
    commit(repository, {"mend/SKILL.md": text("mend", "Newest.")})
    words_db.add_skill(repository, ref="stable")
    assert words_db.update_skill("mend").skills[0].description == "Stable."
    assert words_db.update_skill("mend", ref="main").skills[0].description == "Newest."
    assert words_db.update_skill("mend").skills[0].description == "Newest."


def test_the_record_of_a_repository_keeps_no_password_and_is_still_a_repository(words_db, store, tmp_path):
    commit(tmp_path / "team", {"mend/SKILL.md": text("mend")})
    with serving() as site:
        site.repositories = tmp_path
        words_db.add_skill(f"git+http://kim:walrus9@127.0.0.1:{site.port}/team.git/raw")
        assert words_db.update_skill("mend").skills[0].name == "mend"
    assert not any(b"walrus9" in file.read_bytes() for file in store.glob("knarr.db*"))


def test_a_lone_definition_at_a_url_leaves_the_other_files(words_db, source):
    [before] = words_db.add_skill(source, only="mend").skills
    with serving() as site:
        site.pages["/SKILL.md"] = Reply(text("mend", "Better.").encode(), 200, {"Content-Type": "text/plain"})
        [after] = words_db.update_skill("mend", f"{site.url}/SKILL.md").skills
    assert (after.description, after.files) == ("Better.", before.files)


def test_a_failure_part_of_the_way_leaves_the_old_skill_whole(words_db, source, monkeypatch):
    before = words_db.add_skill(text("mend", "Old.")).skills
    put = files.put

    def put_until_full(tx, uri, file):
        if uri.name == "SKILL.md":
            raise OSError("no space left")
        return put(tx, uri, file)

    monkeypatch.setattr(files, "put", put_until_full)
    with pytest.raises(knarr.Unavailable):
        words_db.add_skill(source / "mend", replace=True)
    assert tuple(words_db.skills()) == before


def test_skills_are_private_unless_shared(open_store, source):
    ann, bob = (open_store(user=name, embedder=None) for name in ("ann", "bob"))
    ann.add_skill(source, only="cook")
    ann.add_skill(source, only="mend", shared=True)
    assert [each.name for each in bob.skills()] == [hit.skill.name for hit in bob.find_skills("needle")] == ["mend"]
    with pytest.raises(knarr.Invalid, match="no record"):
        bob.update_skill("mend")
    bob.add_skill(text("mend", "Mine."))
    assert (bob.skill("mend").description, bob.skill("mend", shared=True).shared) == ("Mine.", True)


@pytest.mark.parametrize(
    ("data", "errors", "warnings"),
    [
        (text("a"), [], []),
        (text("../a"), ["name-characters"], ["name-format"]),
        (text("a" * 65), ["name-length"], []),
        (text("a", ""), ["description-required"], []),
        (text("a", "[unclosed"), ["yaml"], []),
        (text("My Skill", "x" * 1025, "colour: red\n"), [], ["name-format", "description-length", "unknown-field"]),
    ],
)
def test_validation_names_the_rules(words_db, data, errors, warnings):
    [result] = words_db.validate_skill(data=data)
    assert ([each.rule for each in result.errors], [each.rule for each in result.warnings]) == (errors, warnings)
    assert result.valid == (not errors)
    assert words_db.validate_skill(data=data, strict=True)[0].valid == (not errors and not warnings)


def test_commands(cli, source):
    cli.env["KNARR_EMBEDDER"] = "none"
    checked = cli.run("skill", "validate", source)
    assert checked.returncode == 1 and "error front-matter" in checked.stdout
    assert "Left out bad" in cli("skill", "add", source)
    assert cli.json("skill", "find", "porridge")[0]["skill"]["name"] == "cook"
    cli("skill", "remove", "cook")
    assert cli("skill", "list") == "mend: Mend a torn sail.\n"
