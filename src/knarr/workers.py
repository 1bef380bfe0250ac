"""The threads that run a store's jobs. Any number of processes can do so at once."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack

from knarr.errors import Error, Unavailable
from knarr.models.failures import LimitReached
from knarr.store import Store, jobs
from knarr.store.access import NOBODY
from knarr.store.jobs import Claim

log = logging.getLogger("knarr")

# Work starts when writes pause, or have gone on for a while, so that a burst is handled once.
QUIET_SECONDS = 0.05
MOST_DELAY_SECONDS = 0.5
# How soon a job is noticed that another process queued or abandoned, or whose pause is over.
POLL_SECONDS = 0.25
PARALLEL_KINDS = {"embed"}
# These wait on a network, and have threads of their own so that they hold up nothing else, nor each other.
SLOW_KINDS = {"refresh"}
MODEL_KINDS = set(jobs.MODEL_KINDS)
LONGEST_CAUSE = 2000

Handler = Callable[[Sequence[Claim]], None]


class Interrupted(Exception):
    """A job gave way to the store's closing, and is not to blame."""


class GaveUp(Error):
    """A job has failed, and trying again straight away would not help."""


class Workers:
    """The first thread takes the jobs in order. Others help with kinds whose order does not matter, or are slow."""

    def __init__(
        self,
        store: Store,
        handlers: Mapping[str, Handler],
        *,
        runnable: Callable[[], Collection[str]],
        when_idle: Callable[[], None],
        when_polling: Callable[[], None],
        count: int,
        apart: Collection[str] = (),
    ) -> None:
        """Each kind in `apart` is slow in this process, and gets a thread of its own."""
        self._when_polling = when_polling
        self._store, self._handlers, self._runnable, self._when_idle = store, handlers, runnable, when_idle
        self._signal = threading.Condition()
        self._stopping = False
        self._hurried = 0.0
        self._awaited: int | None = None
        self._written_at = time.monotonic()
        self._presence = ExitStack()
        self._name: str | None = None
        self.progressed = threading.Condition()
        quick = set(handlers) - SLOW_KINDS - MODEL_KINDS - set(apart)
        lanes = [quick, *[PARALLEL_KINDS] * (count - 1), SLOW_KINDS, *({kind} for kind in apart)]
        if MODEL_KINDS & set(handlers):
            lanes.append(MODEL_KINDS)
        self._threads = [
            threading.Thread(target=self._work, args=(lane, number == 0), name=f"knarr-{number}", daemon=True)
            for number, lane in enumerate(lanes)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def are_stopping(self) -> bool:
        """A long job can look at this, and raise `Interrupted` to be put back."""
        return self._stopping

    def note_write(self) -> None:
        self._written_at = time.monotonic()

    def hurry(self, awaited: int | None = None) -> None:
        """Someone is waiting, so start without the usual delay, and with the jobs of changes up to `awaited`."""
        with self._signal:
            self._hurried, self._awaited = time.monotonic(), awaited
            self._signal.notify_all()

    def stop(self) -> None:
        """Finish the batches in hand. The rest stays queued for whoever opens the store next."""
        with self._signal:
            self._stopping = True
            self._signal.notify_all()
        for thread in self._threads:
            thread.join()
        with self._signal:
            self._presence.close()

    def _work(self, lane: Collection[str], is_first: bool) -> None:
        pause, worked = 2 * QUIET_SECONDS, False
        while self._rest(pause):
            try:
                if self._run_next(lane):
                    # Helpers do not give way to writes between batches, or a steady writer would outrun them for good.
                    while not is_first and not self._stopping and self._run_next(lane):
                        pass
                    pause, worked = 0, True
                    continue
                if is_first and self._reclaim():
                    pause = 0
                    continue
                if worked:
                    self._when_idle()
                if lane is SLOW_KINDS:
                    self._when_polling()
            except Exception as error:
                log.warning("Background work has to wait: %s", error, exc_info=not isinstance(error, Error))
            pause, worked = POLL_SECONDS, False

    def _rest(self, seconds: float) -> bool:
        """Wait, and then for writes to pause. False when it is time to stop."""
        with self._signal:
            began = time.monotonic()
            while not self._stopping:
                if self._hurried > began - (0 if seconds else POLL_SECONDS):
                    break
                ready_at = max(began + seconds, min(self._written_at + QUIET_SECONDS, began + MOST_DELAY_SECONDS))
                if ready_at <= time.monotonic():
                    break
                self._signal.wait(ready_at - time.monotonic())
            return not self._stopping

    def _run_next(self, lane: Collection[str]) -> bool:
        kinds = [kind for kind in self._runnable() if kind in lane]
        with self._store.read(NOBODY) as tx:
            if not jobs.next_batch(tx, kinds):
                return False
        name = self._present_name()
        with self._store.update(NOBODY) as tx:
            is_awaited = self._hurried > time.monotonic() - POLL_SECONDS
            batch = jobs.claim(tx, name, kinds, self._awaited if is_awaited else None)
        if batch:
            self._settle(batch, self._attempt(batch))
            with self.progressed:
                self.progressed.notify_all()
        return True

    def _attempt(self, batch: Sequence[Claim]) -> BaseException | None:
        try:
            self._handlers[batch[0].kind](batch)
        except BaseException as error:  # a panic in a native library is no Exception, and must not strand the claim
            return error
        return None

    def _settle(self, batch: Sequence[Claim], error: BaseException | None) -> None:
        """Record the outcome. While this process lives nobody else can, so it keeps trying."""
        while True:
            try:
                return self._record(batch, error)
            except Unavailable as outage:
                log.warning("Background work has to wait: %s", outage)
                if not self._rest(10 * POLL_SECONDS):
                    return None

    def _record(self, batch: Sequence[Claim], error: BaseException | None) -> None:
        model_is_down = isinstance(error, Unavailable) and batch[0].kind not in self._runnable()
        with self._store.update(NOBODY) as tx:
            if error is None:
                jobs.finish(tx, batch)
                return
            for job in batch:
                if isinstance(error, LimitReached):
                    jobs.hold(tx, job, cause_of(error), error.until)
                elif model_is_down or isinstance(error, Interrupted):
                    jobs.postpone(tx, job, cause_of(error))
                else:
                    jobs.fail(tx, job, cause_of(error), for_good=isinstance(error, GaveUp))

    def _reclaim(self) -> bool:
        """Take back the claims of processes that have died."""
        with self._store.read(NOBODY) as tx:
            others = [worker for worker in tx.column("jobs.workers") if worker != self._name]
        dead = [worker for worker in others if not self._store.driver.is_present(worker)]
        for worker in dead:
            with self._store.update(NOBODY) as tx:
                tx.run("jobs.reclaim", worker=worker, most=jobs.MOST_CRASHES)
        return bool(dead)

    def _present_name(self) -> str:
        with self._signal:
            self._name = self._name or self._presence.enter_context(self._store.driver.presence())
            return self._name


def cause_of(error: BaseException) -> str:
    """In a form that can always be stored."""
    cause = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
    return cause[:LONGEST_CAUSE].encode(errors="backslashreplace").decode().replace("\0", "")
