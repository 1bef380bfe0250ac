"""Everything knarr raises on purpose. Each message names the cause and, where there is one, the next step."""

from collections.abc import Sequence

from knarr.results import Job


class Error(Exception):
    """The base of knarr's errors. `details` holds facts for programs, such as the address that was not found."""

    def __init__(self, message: str = "", **details: object) -> None:
        super().__init__(message)
        self.details = details


class Invalid(Error):
    """The request cannot be right, whatever the store holds."""


class InvalidUri(Invalid):
    """The text is no address in the tree."""


class Unsupported(Invalid):
    """The request is understood, and knarr does not offer it."""


class NotFound(Error):
    """Nothing has that address or name."""


class Conflict(Error):
    """The request clashes with what the store holds now."""


class Exists(Conflict):
    """Something has that name already."""


class Forbidden(Error):
    """The caller may not do this."""


class Unauthenticated(Forbidden):
    """The key is missing or unknown."""


class Exhausted(Error):
    """The request is past a limit of size or rate."""


class Unavailable(Error):
    """The store, a model or a source cannot be used at the moment."""


class Timeout(Error):
    """The time allowed ran out."""


class JobsFailed(Error):
    """Background work failed. The content that it was for is safe."""

    def __init__(self, message: str, jobs: Sequence[Job] = ()) -> None:
        super().__init__(message)
        self.jobs = tuple(jobs)
