"""When a session commits by itself."""

import json
from collections.abc import Mapping
from dataclasses import asdict

from knarr import checks
from knarr.conversations import AutoCommit
from knarr.errors import Invalid
from knarr.settings import Settings
from knarr.store.messages import SessionRow


def of_settings(settings: Settings) -> AutoCommit:
    return AutoCommit(settings.commit_messages, settings.commit_tokens, settings.commit_idle_seconds)


def of_session(session: SessionRow, settings: Settings) -> AutoCommit:
    return AutoCommit(**json.loads(session.auto_commit)) if session.auto_commit else of_settings(settings)


def checked(given: AutoCommit | Mapping[str, float] | bool, settings: Settings) -> AutoCommit:
    """What a mapping leaves out comes from the settings."""
    if isinstance(given, bool):
        return of_settings(settings) if given else AutoCommit(0, 0, 0)
    fields = asdict(given) if isinstance(given, AutoCommit) else given
    if not isinstance(fields, Mapping):
        raise Invalid(f"auto_commit is a mapping, an AutoCommit or False, not {type(given).__name__}.")
    for name, value in fields.items():
        checks.choice("A field of auto_commit", name, AutoCommit.__slots__)
        if name != "idle_seconds":
            checks.number(name, value, 0)
        elif not isinstance(value, int | float) or not 0 <= value < 2**53:
            raise Invalid(f"idle_seconds must be a number of seconds, not {value!r}.")
    return AutoCommit(**{**asdict(of_settings(settings)), **fields})


def is_due(session: SessionRow, rule: AutoCommit) -> bool:
    """The kept tail does not count towards the number of messages, or each new one would make an archive."""
    beyond_tail = session.messages - session.archived - rule.keep
    return beyond_tail > 0 and (0 < rule.messages <= beyond_tail or 0 < rule.tokens <= session.pending_tokens)
