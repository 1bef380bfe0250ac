"""Which failed requests are worth sending again, and when."""

import math
import random
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

ATTEMPTS = 3
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 20.0


def is_passing(status: int, reason: str) -> bool:
    # Waiting does not help when llama.cpp was started without a route (501) or cannot read images (500).
    if status == 501 or (status == 500 and "input is not supported" in reason):
        return False
    return status in (408, 409, 429) or status >= 500


def backoff(attempt: int) -> float:
    """The wait after attempt 1, 2, …, with jitter so that workers do not all come back together."""
    return FIRST_WAIT_SECONDS * 2.0 ** (attempt - 1) * random.uniform(0.75, 1.25)


def wait_asked_for(headers: Mapping[str, str]) -> float:
    """How many seconds the server wants to be left alone, or 0 if it does not say."""
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            seconds = float(headers.get(header, "")) * unit
        except ValueError:
            continue
        if 0 < seconds < math.inf:
            return seconds
    try:
        date = parsedate_tz(headers.get("retry-after", ""))
        return max(mktime_tz(date) - time.time(), 0.0) if date else 0.0
    except (ValueError, OverflowError):
        return 0.0
