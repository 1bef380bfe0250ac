"""Commands that change the tree."""

import sys
from typing import Literal

import click

from knarr.cli import wording
from knarr.cli.app import command, then_waits
from knarr.database import Database
from knarr.results import Written

overwrite_option = click.option("--overwrite", is_flag=True, help="Replace a file that is in the way.")
recursive_option = click.option("-r", "--recursive", is_flag=True, help="Take a directory with all that is in it.")


@command(wording.written)
@click.argument("uri")
@click.argument("text", required=False)
@click.option("--mode", type=click.Choice(["replace", "append", "create"]), default="replace", show_default=True)
@click.option("--if-version", type=int, help="Write only if the file still has this version.")
@then_waits
def write(
    db: Database, uri: str, text: str | None, mode: Literal["replace", "append", "create"], if_version: int | None
) -> Written:
    """Write TEXT, or standard input, to a file.

    Example: knarr write viking://resources/notes/plan.md "Ship on Thursday."
    """
    content = sys.stdin.buffer.read() if text in (None, "-") else text
    if content == b"":
        raise click.UsageError('There is no TEXT, and standard input is empty. To empty a file, write "".')
    return db.write(uri, content, mode, if_version=if_version)


@command(wording.written)
@click.argument("text")
@click.option("--peer", help="The project or party that it is about.")
@then_waits
def remember(db: Database, text: str, peer: str | None) -> Written:
    """Save a memory.

    Example: knarr remember "Deploys go out on Thursdays."
    """
    return db.remember(text, peer=peer)


@command(wording.nothing)
@click.argument("uri")
@then_waits
def mkdir(db: Database, uri: str) -> None:
    """Make a directory and its parents.

    Example: knarr mkdir viking://resources/notes
    """
    db.mkdir(uri)


@command(wording.nothing)
@click.argument("old")
@click.argument("new")
@overwrite_option
@then_waits
def mv(db: Database, old: str, new: str, overwrite: bool) -> None:
    """Move or rename a file or a directory.

    Example: knarr mv viking://resources/dock viking://resources/pier
    """
    db.mv(old, new, overwrite=overwrite)


@command(wording.nothing)
@click.argument("old")
@click.argument("new")
@recursive_option
@overwrite_option
@then_waits
def cp(db: Database, old: str, new: str, recursive: bool, overwrite: bool) -> None:
    """Copy a file or a directory.

    Example: knarr cp viking://resources/notes viking://~/resources/notes --recursive
    """
    db.cp(old, new, recursive=recursive, overwrite=overwrite)


@command(wording.nothing)
@click.argument("uri")
@recursive_option
@then_waits
def rm(db: Database, uri: str, recursive: bool) -> None:
    """Remove a file or a directory; its history stays.

    Example: knarr rm viking://resources/pier --recursive
    """
    db.rm(uri, recursive=recursive)
