"""The durable queue. A job is queued in the transaction that makes it necessary, and deleted when it is done."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from knarr.store.access import Identity
from knarr.store.transaction import Transaction

# Priorities, first to last. Summaries count down from theirs by depth, so that they are built bottom-up.
CONSOLIDATE = 0
EMBED_MEMORIES = 100
SUMMARISE = 400
EMBED_RESOURCES = 500
READ_MEDIA = 600
DESCRIBE = 900

MODEL_KINDS = ("describe", "caption", "transcribe")

RETRY_PAUSES = (0.5, 2.0)
MOST_CRASHES = 10
# A batch is about a tenth of a second of work: long enough to repay its commits, short enough to close promptly.
BATCH_JOBS = 64
BATCH_COST = 6000


class Claim(NamedTuple):
    id: int
    account: str
    owner: str
    kind: str
    node: int
    part: int
    priority: int
    cost: int
    change: int
    attempts: int
    crashes: int

    @property
    def who(self) -> Identity:
        return Identity(self.account, self.owner)

    @property
    def is_suspect(self) -> bool:
        return bool(self.attempts or self.crashes)


def queue(tx: Transaction, kind: str, node: int, owner: str, *, priority: int, part: int = 0, cost: int = 0) -> None:
    tx.run("jobs.queue", kind=kind, node=node, owner=owner, part=part, priority=priority, cost=cost, change=tx.cause)


def next_batch(tx: Transaction, kinds: Collection[str], awaited: int | None = None) -> list[Claim]:
    """The most urgent jobs that can run together. One that has failed before runs alone, and so harms no other.

    The jobs of changes up to `awaited` come first, or a stream of more urgent ones could keep a caller waiting.
    """
    rows = tx.rows("jobs.due", kinds=kinds, limit=BATCH_JOBS, up_to=awaited)
    if not rows and awaited is not None:
        return next_batch(tx, kinds)
    due = list(map(Claim._make, rows))
    batch = due[:1]
    for job in due[1:]:
        first = batch[0]
        alike = (job.kind, job.priority, job.who) == (first.kind, first.priority, first.who)
        if not alike or first.is_suspect or job.is_suspect or sum(each.cost for each in batch) + job.cost > BATCH_COST:
            break
        batch.append(job)
    return batch


def claim(tx: Transaction, worker: str, kinds: Collection[str], awaited: int | None = None) -> list[Claim]:
    batch = next_batch(tx, kinds, awaited)
    tx.run("jobs.claim", worker=worker, ids=[job.id for job in batch])
    return batch


def finish(tx: Transaction, batch: Sequence[Claim]) -> None:
    ids = [job.id for job in batch]
    tx.run("jobs.finish", ids=ids)
    tx.run("jobs.release", ids=ids)


def fail(tx: Transaction, job: Claim, error: str, *, for_good: bool = False) -> None:
    """Try again after a pause or, when the pauses are used up, keep the job as failed."""
    tries_again = job.attempts < len(RETRY_PAUSES) and not for_good
    state, pause = ("pending", RETRY_PAUSES[job.attempts]) if tries_again else ("failed", 0)
    tx.run("jobs.fail", id=job.id, state=state, attempts=1, due_at=tx.now + pause, error=error)


def postpone(tx: Transaction, job: Claim, reason: str) -> None:
    """Put back a job that is not to blame."""
    tx.run("jobs.fail", id=job.id, state="pending", attempts=0, due_at=0, error=reason)


def hold(tx: Transaction, job: Claim, reason: str, until: float) -> None:
    """Put off a job, and the account's others of its kind, which would meet the same limit."""
    postpone(tx, job, reason)
    tx.acting_as(job.who).run("jobs.hold", kind=job.kind, error=reason, until=until)
