"""Commands for conversations."""

from datetime import datetime
from typing import TYPE_CHECKING

import click

from knarr.cli import wording
from knarr.cli.app import command, knarr, then_waits
from knarr.database import Database

if TYPE_CHECKING:
    from knarr.conversations import Commit, Message, SessionContext, SessionInfo, Task


@knarr.group()
def session() -> None:
    """Record, show and commit conversations.

    Example: knarr session add monday user "Don't mock the database here."
    """


@command(wording.message, group=session)
@click.argument("name")
@click.argument("role")
@click.argument("text")
@click.option("--speaker", help="Who said it.")
@click.option("--at", type=datetime.fromisoformat, metavar="TIME", help="When, such as 2027-01-05T09:30+01:00.")
@click.option("--id", help="The same id twice is stored once.")
@click.option("--peer", help="The project or party that the conversation is about.")
@then_waits
def add(
    db: Database, name: str, role: str, text: str, speaker: str | None, at: datetime | None, id: str | None,
    peer: str | None,
) -> "Message":  # fmt: skip
    """Add a message from a ROLE: user, assistant, system or tool.

    Example: knarr session add monday user "Don't mock the database here."
    """
    return db.session(name, peer=peer).add(role, text, speaker=speaker, at=at, id=id)


@command(wording.commit, group=session)
@click.argument("name")
@click.option("--keep", default=0, help="Leave this many of the latest messages out of the archive.")
@click.option("--keep-turns", default=0, help="Leave this many of the latest turns.")
@click.option("--keep-tokens", default=0, help="Leave at most this many tokens.")
@then_waits
def commit(db: Database, name: str, keep: int, keep_turns: int, keep_tokens: int) -> "Commit":
    """Archive the new messages, and learn from them.

    Example: knarr session commit monday
    """
    return db.session(name, create=False).commit(keep=keep, keep_turns=keep_turns, keep_tokens=keep_tokens)


@command(wording.messages, group=session)
@click.argument("name")
def show(db: Database, name: str) -> "list[Message]":
    """Show all the messages.

    Example: knarr session show monday
    """
    return db.session(name, create=False).messages()


@command(wording.sessions, name="list", group=session)
def list_sessions(db: Database) -> "list[SessionInfo]":
    """List the conversations, the latest first.

    Example: knarr session list
    """
    return db.sessions()


@command(wording.session_context, group=session)
@click.argument("name")
@click.option("--max-tokens", default=8000, show_default=True, help="The budget.")
def context(db: Database, name: str, max_tokens: int) -> "SessionContext":
    """Show the working memory and the most recent messages.

    Example: knarr session context monday --max-tokens 2000
    """
    return db.session(name, create=False).context(max_tokens)


@command(wording.task, group=session)
@click.argument("id")
def task(db: Database, id: str) -> "Task":
    """Show how the work that follows a commit stands.

    Example: knarr session task 0b6f6c1e-5a0e-4c57-9d0b-3f1c2a7e8d44
    """
    return db.task(id)
