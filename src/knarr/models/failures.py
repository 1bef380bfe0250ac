"""The ways in which a model that is up can still fail. One that is down raises `knarr.Unavailable`."""

from knarr.errors import Error, Invalid, Unavailable

# These statuses blame the key or the URL, and not the request.
ABOUT_THE_SETUP = (401, 402, 403, 404, 405, 501)


class Refused(Invalid):
    """The server will not take this request, however often it is sent."""

    def __init__(self, message: str, status: int = 0, reason: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason  # in the server's words, without credentials


class TooLarge(Refused):
    """The input is more than the model or the server reads at once."""


class UnusableReply(Error):
    """The model answered, but not with what was asked for."""


class LimitReached(Unavailable):
    """The call has to wait for the next month, which begins at `until`, or for a higher limit."""

    def __init__(self, limit: int, until: float) -> None:
        super().__init__(f"The limit of {limit:,} model tokens a month is reached. Raise the setting monthly_tokens.")
        self.until = until
