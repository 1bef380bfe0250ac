"""The background work."""

from typing import Literal

from knarr import upkeep
from knarr.facade.base import Facade, Progress
from knarr.results import Job, Status


class Upkeep(Facade):
    def wait(self, timeout: float | None = None, *, progress: Progress | None = None) -> None:
        """Return when the summaries, vectors and commits of all changes so far are done. Raises `JobsFailed`."""
        upkeep.wait(self._engine, self._who, timeout, progress)

    def jobs(self, state: Literal["pending", "running", "failed"] | None = None) -> list[Job]:
        """The jobs that are not done."""
        return upkeep.jobs(self._engine, self._who, state)

    def retry(self, job: int | None = None) -> int:
        """Queue one failed job again, or all of them. Returns how many."""
        return upkeep.retry(self._engine, self._who, job)

    def status(self) -> Status:
        return upkeep.status(self._engine, self._who)
