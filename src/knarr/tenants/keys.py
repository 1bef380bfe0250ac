"""Keys, which are shown once and stored hashed."""

from knarr.engine import Engine
from knarr.errors import Unauthenticated
from knarr.store import Identity


def are_required(engine: Engine) -> bool:
    return False


def identify(engine: Engine, key: str) -> Identity:
    """The root key has no account and no user."""
    raise Unauthenticated("That key is not known.")
