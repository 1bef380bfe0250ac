"""knarr: a context database for AI agents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from knarr.public import *  # noqa: F403

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a command that needs one small module does not import them all.
    is_exported = name in ("__all__", "open", "open_async") or name[:1].isupper()
    public = import_module("knarr.public") if is_exported else None
    if public is None or not hasattr(public, name):
        raise AttributeError(f"module 'knarr' has no attribute {name!r}")
    return getattr(public, name)


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
