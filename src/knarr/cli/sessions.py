"""Commands for conversations."""

from datetime import datetime

import click

from knarr.cli import wording
from knarr.cli.app import command, knarr, then_waits
from knarr.database import Database
from knarr.results import Commit, Message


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
) -> Message:  # fmt: skip
    """Add a message from a ROLE: user, assistant, system or tool.

    Example: knarr session add monday user "Don't mock the database here."
    """
    return db.session(name, peer=peer).add(role, text, speaker=speaker, at=at, id=id)


@command(wording.commit, group=session)
@click.argument("name")
@then_waits
def commit(db: Database, name: str) -> Commit:
    """Archive the new messages, and learn from them.

    Example: knarr session commit monday
    """
    return db.session(name, create=False).commit()


@command(wording.messages, group=session)
@click.argument("name")
def show(db: Database, name: str) -> list[Message]:
    """Show all the messages.

    Example: knarr session show monday
    """
    return db.session(name, create=False).messages()
