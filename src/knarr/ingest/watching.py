"""The job that refreshes a watched source."""

from knarr.engine import Engine
from knarr.store.jobs import Claim


def refresh(engine: Engine, job: Claim) -> None:
    raise NotImplementedError
