"""Settings: one TOML file, overridden by `KNARR_*` variables."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from knarr.errors import Invalid

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
MOST_WORKERS = 256
_LARGEST = {"workers": MOST_WORKERS, "embedder_dimensions": 65_536, "monthly_tokens": 10**12}
_ZERO_IS_NEVER = ("commit_messages", "commit_tokens", "commit_idle_seconds")
_LONGEST_TIMEOUT = 86_400
_MAY_HOLD_CREDENTIALS = ("_key", "_url", "_extra_body")


class Settings(NamedTuple):
    store: str
    account: str = "default"
    user: str = "default"
    embedder: str = DEFAULT_EMBEDDER
    workers: int = min(os.cpu_count() or 1, 8)
    embedder_url: str = ""
    embedder_key: str = ""
    embedder_dimensions: int | None = None
    llm_url: str = ""
    llm_model: str = ""
    llm_key: str = ""
    llm_extra_body: dict[str, Any] | None = None
    llm_timeout: float = 120.0
    vision_model: str = ""
    vision_url: str = ""
    vision_key: str = ""
    transcription_model: str = ""
    transcription_url: str = ""
    transcription_key: str = ""
    monthly_tokens: int = 2_000_000
    reranker: str = ""
    reranker_url: str = ""
    reranker_key: str = ""
    private_addresses: str = "refuse"
    commit_messages: int = 200
    commit_tokens: int = 30_000
    commit_idle_seconds: int = 900
    root_key: str = ""

    def __repr__(self) -> str:
        shown = (f"{name}={_shown(name, value)}" for name, value in self._asdict().items())
        return f"Settings({', '.join(shown)})"


def load() -> Settings:
    named = os.environ.get("KNARR_CONFIG")
    path = Path(named).expanduser() if named else platformdirs.user_config_path("knarr") / "config.toml"
    values: dict[str, Any] = {"store": str(platformdirs.user_data_path("knarr") / "store")}
    if named or path.exists():
        values |= {name: _checked(name, value, f"{name} in {path}") for name, value in _read(path).items()}
    for name in Settings._fields:
        variable = f"KNARR_{name.upper()}"
        if value := os.environ.get(variable):
            values[name] = _checked(name, value, variable)
    return Settings(**values)


def _read(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise Invalid(f"Cannot read the settings in {path}: {error}") from None


def _checked(name: str, value: object, origin: str) -> object:
    if name not in Settings._fields:
        raise Invalid(f"{origin} is not a setting. The settings are {', '.join(Settings._fields)}.")
    if largest := _LARGEST.get(name):
        if not re.fullmatch(r"[1-9][0-9]{0,12}", str(value)) or int(str(value)) > largest:
            raise Invalid(f"The setting {origin} must be a whole number from 1 to {largest}, not {value!r}.")
        return int(str(value))
    if name in _ZERO_IS_NEVER:
        if not re.fullmatch(r"[0-9]{1,12}", str(value)):
            raise Invalid(f"The setting {origin} must be a whole number, or 0 for never, not {value!r}.")
        return int(str(value))
    if name == "llm_timeout":
        return _seconds(value, origin)
    if name == "llm_extra_body":
        return _table(value, origin)
    if not isinstance(value, str):
        raise Invalid(f"The setting {origin} must be text in quotes, not {_shown(name, value)}.")
    return value


def _seconds(value: object, origin: str) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(str(value))) <= _LONGEST_TIMEOUT:
            return seconds
    raise Invalid(f"The setting {origin} must be above 0 and at most {_LONGEST_TIMEOUT} seconds, not {value!r}.")


def _table(value: object, origin: str) -> dict[str, Any]:
    import json

    with suppress(ValueError):
        table = json.loads(value) if isinstance(value, str) else value
        if isinstance(table, dict):
            return table
    raise Invalid(f"The setting {origin} must be a table, or a JSON object in a variable.")


def _shown(name: str, value: object) -> str:
    return "***" if value and name.endswith(_MAY_HOLD_CREDENTIALS) else repr(value)
