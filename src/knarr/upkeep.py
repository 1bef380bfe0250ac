"""Watching the background work: waiting for it, listing it, retrying it, and the store's status."""

import logging
import time
from collections.abc import Callable

from knarr import checks
from knarr.engine import Engine
from knarr.errors import Invalid, JobsFailed, NotFound, Timeout
from knarr.results import Job, Status
from knarr.store import Identity
from knarr.store.jobs import MODEL_KINDS

log = logging.getLogger("knarr")

STATES = ("pending", "running", "failed")
# Work in this process wakes a waiter at once. This is for work in another.
POLL_SECONDS = 0.05
PROGRESS_SECONDS = 0.2


def wait(engine: Engine, who: Identity, timeout: float | None, progress: Callable[[int, int], None] | None) -> None:
    """Wait for the jobs that follow from the changes so far. Later changes cannot keep a caller waiting."""
    if timeout is not None and not (isinstance(timeout, int | float) and timeout >= 0):
        raise Invalid(f"timeout must be a number of seconds, not {timeout!r}.")
    engine.commit_idle_sessions()
    with engine.store.read(who) as tx:
        change, began = tx.row("log.head")[0], tx.now
    total, reported_at = 0, 0.0
    while True:
        if progress and time.time() > reported_at + PROGRESS_SECONDS:
            with engine.store.read(who) as tx:
                left = sum(tx.row("jobs.unfinished", kinds=engine.runnable(), change=change))
            total, reported_at = max(total, left), tx.now
            if left:
                progress(total - left, total)  # outside every lock, because the caller's code may be slow
        engine.workers.hurry(change)
        with engine.workers.progressed:
            kinds = engine.runnable()
            with engine.store.read(who) as tx:
                if not tx.row("jobs.any_unfinished", kinds=kinds, change=change):
                    break
            if timeout is not None and time.time() - began >= timeout:
                raise Timeout(
                    f"Background work is not done after {timeout:g} s. It goes on; see status, or wait again."
                )
            engine.workers.progressed.wait(POLL_SECONDS)

    engine.index(who.account).view()
    if engine.model and (reason := engine.why_no_embedding()):
        log.warning(reason)
    for note in _why_models_wait(engine, who) if engine.describers else ():
        log.warning(note)
    _raise_failures(engine, who, change, began)


def _why_models_wait(engine: Engine, who: Identity) -> list[str]:
    notes = []
    with engine.store.read(who) as tx:
        for kind in (*MODEL_KINDS, "consolidate"):
            left, held = tx.row("jobs.left_for_models", kinds=[kind])
            if kind == "consolidate":  # it needs no model, so only the limit can stop it
                left = held
            describer = engine.chat if kind == "consolidate" else engine.describers.get(kind)
            if describer is None:
                reason = "no model is set for them"
            elif held:
                limit = engine.settings.monthly_tokens
                reason = f"the limit of {limit:,} tokens a month is reached. Raise monthly_tokens to go on"
            else:
                reason = describer.endpoint.outage
            if left and reason:
                notes.append(f"{left:,} left to {kind}, waiting because {reason}.")
    return notes


def _raise_failures(engine: Engine, who: Identity, change: int, began: float) -> None:
    """A failure stops each wait that was under way or, if there was none, the next one. It stays listed."""
    with engine.store.read(who) as tx:
        failed = [Job(*row) for row in tx.rows("jobs.unreported", change=change, since=began)]
    if not failed:
        return
    with engine.store.update(who) as tx:
        tx.run("jobs.mark_reported", ids=[job.id for job in failed])
    first, others = failed[0], f" (and {len(failed) - 1} more)" if len(failed) > 1 else ""
    raise JobsFailed(
        f"The job to {first.kind} {first.uri} failed{others}: {(first.error or '').rstrip('.')}. "
        "The content is safe. List failures with `jobs`, and run them again with `retry`.",
        failed,
    )


def jobs(engine: Engine, who: Identity, state: str | None) -> list[Job]:
    states = STATES if state is None else [checks.choice("state", state, STATES)]
    with engine.store.read(who) as tx:
        return [Job(*row) for row in tx.rows("jobs.list", states=states)]


def retry(engine: Engine, who: Identity, job: int | None) -> int:
    with engine.store.update(who) as tx:
        revived = tx.rows("jobs.retry", id=None if job is None else checks.number("job", job, 1))
    if job is not None and not revived:
        raise NotFound(f"There is no failed job {job}. List them with `jobs`.")
    engine.workers.hurry()
    return len(revived)


def status(engine: Engine, who: Identity) -> Status:
    from knarr.memory import feedback

    with engine.store.read(who) as tx:
        files, directories = tx.row("nodes.counts")
        sessions, messages = tx.row("sessions.counts")
        passages = tx.value("passages.count")
        by_state = dict(tx.rows("jobs.count_by_state"))
        waiting = dict(tx.rows("jobs.count_nodes_by_kind"))
        noise = feedback.noise(tx)

    notes = [engine.why_no_embedding(), *_why_models_wait(engine, who)]
    if engine.replaced_model and waiting.get("embed"):
        notes.append(engine.model_change_note)
    saved = files + directories
    return Status(
        store=str(engine.store.driver.folder),
        format=engine.store.driver.format,
        counts={
            "files": files,
            "directories": directories,
            "sessions": sessions,
            "messages": messages,
            "passages": passages,
        },
        stages={
            "saved": saved,
            "summarised": saved - waiting.get("summarise", 0) - waiting.get("consolidate", 0),
            "embedded": saved - waiting.get("embed", 0),
        },
        jobs={state: by_state.get(state, 0) for state in STATES},
        model=engine.model.name if engine.model else None,
        notes=tuple(filter(None, notes)),
        noise=noise,
    )
