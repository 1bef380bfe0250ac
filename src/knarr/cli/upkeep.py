"""Commands about the store and its background work."""

from typing import Literal

import click

from knarr.cli import wording
from knarr.cli.app import command, then_waits, wait_for_jobs
from knarr.database import Database
from knarr.results import Job, Status


@command(wording.status)
def status(db: Database) -> Status:
    """Show what the store holds, its jobs and its model.

    Example: knarr status --json
    """
    return db.status()


@command(wording.nothing)
@click.option("--timeout", type=float, metavar="SECONDS", help="Give up after this long.")
def wait(db: Database, timeout: float | None) -> None:
    """Run the pending jobs, and end when they are done.

    Example: knarr wait --timeout 60
    """
    wait_for_jobs(db, timeout)


@command(wording.jobs)
@click.option("--state", type=click.Choice(["pending", "running", "failed"]), help="List only these.")
def jobs(db: Database, state: Literal["pending", "running", "failed"] | None) -> list[Job]:
    """List the jobs that are not done, with the cause of each failure.

    Example: knarr jobs --state failed
    """
    return db.jobs(state)


@command(wording.retried)
@click.argument("job", type=int, required=False)
@then_waits
def retry(db: Database, job: int | None) -> int:
    """Run a failed JOB again, or all of them.

    Example: knarr retry
    """
    return db.retry(job)
