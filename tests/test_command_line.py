"""The `knarr` command, as a person or a script meets it."""

import shlex

import click
import pytest
from helpers import RESOURCES, make_folder, uris

from knarr.cli.app import knarr as program

NOTE = f"{RESOURCES}/notes/plan.md"


def commands(group=program, path=()):
    for name in group.list_commands(None):
        command = group.commands[name]
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


@pytest.fixture(autouse=True)
def _no_model(cli):
    cli.env["KNARR_EMBEDDER"] = "none"


def test_every_command_has_an_example_of_itself():
    for path, command in commands():
        examples = command.help.partition("Example")[2]
        assert shlex.join(("knarr", *path)) in examples, path


def test_commands_that_change_the_store_answer_in_json(cli, tmp_path):
    assert cli.json("add", make_folder(tmp_path / "boats", {"a.md": "a"}))["new"] == 1
    assert cli.json("write", NOTE, "Ship on Thursday.")["version"] == 1
    assert cli.json("remember", "Deploys go out on Thursdays.")["uri"].startswith("viking://user/default/memories/")
    assert cli.json("session", "add", "monday", "user", "Hello.")["number"] == 1
    assert cli.json("session", "commit", "monday")["archived"] == 1
    assert cli.json("cp", NOTE, f"{NOTE}.old") is None


def test_commands_that_look_answer_in_json(cli, words_db):
    words_db.write(NOTE, "Ship on Thursday.")
    folder = f"{RESOURCES}/notes"
    for listing in (["ls", folder], ["tree", folder], ["glob", "**/*.md"], ["grep", "Ship"], ["history", NOTE]):
        assert uris(cli.json(*listing)) == [NOTE]
    assert cli.json("read", NOTE) == "Ship on Thursday."
    assert cli.json("stat", NOTE)["size"] == 17
    assert cli.json("status")["counts"]["files"] == 1
    assert NOTE in cli.json("context", "ship on thursday")["rendered"]


def test_bytes_pass_through_pipes_unchanged(cli):
    content = bytes(range(256))
    cli.start("write", NOTE).communicate(content)
    assert cli.start("download", NOTE).communicate() == (content, b"")


@pytest.mark.parametrize(
    "arguments",
    [
        ["sail"],
        ["read"],
        ["ls", "--limit", "0"],
        ["ls", "resources"],
        ["ls", "viking://user/ada"],
        ["ls", "--store", __file__],
        ["read", f"{RESOURCES}/two\nlines"],
        ["write", NOTE, "\udcff"],
        ["add", "no/such/folder"],
        ["find", ""],
        ["session", "add", "monday", "captain", "Hello."],
        ["session", "add", "monday", "user", "Hello.", "--at", "noon"],
    ],
    ids=lambda arguments: ascii(arguments[:2]),
)
def test_a_mistake_is_one_line_and_no_traceback(cli, arguments):
    assert cli.refuses(*arguments).startswith("knarr: ")


def test_a_reader_that_goes_away_causes_no_noise(cli, words_db):
    words_db.write(NOTE, "A line of the log.\n" * 10_000)
    with cli.start("read", NOTE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
