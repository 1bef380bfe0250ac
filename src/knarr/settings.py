"""Settings: one TOML file, overridden by `KNARR_*` variables."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from knarr.errors import Invalid

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
MOST_WORKERS = 256


class Settings(NamedTuple):
    store: str
    account: str = "default"
    user: str = "default"
    embedder: str = DEFAULT_EMBEDDER
    workers: int = min(os.cpu_count() or 1, 8)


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


def _checked(name: str, value: object, origin: str) -> str | int:
    if name not in Settings._fields:
        raise Invalid(f"{origin} is not a setting. The settings are {', '.join(Settings._fields)}.")
    if name == "workers":
        if str(value) not in map(str, range(1, MOST_WORKERS + 1)):
            raise Invalid(f"The setting {origin} must be a whole number from 1 to {MOST_WORKERS}, not {value!r}.")
        return int(str(value))
    if not isinstance(value, str):
        raise Invalid(f"The setting {origin} must be text in quotes, not {value!r}.")
    return value
