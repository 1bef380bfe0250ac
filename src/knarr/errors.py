"""Everything knarr raises on purpose. Each message names the cause and, where there is one, the next step."""

from collections.abc import Sequence

from knarr.results import Job


class Error(Exception):
    """The base of knarr's errors."""


class Invalid(Error):
    """The request cannot be right, whatever the store holds."""


class NotFound(Error):
    """Nothing has that address or name."""


class Conflict(Error):
    """The request clashes with what the store holds now."""


class Forbidden(Error):
    """The caller may not do this."""


class Unavailable(Error):
    """The store, a model or a source cannot be used at the moment."""


class Timeout(Error):
    """The time allowed ran out."""


class JobsFailed(Error):
    """Background work failed. The content that it was for is safe."""

    def __init__(self, message: str, jobs: Sequence[Job] = ()) -> None:
        super().__init__(message)
        self.jobs = tuple(jobs)
