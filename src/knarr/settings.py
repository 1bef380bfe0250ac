"""Settings: one TOML file, overridden by `KNARR_*` variables."""

import os
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
import platformdirs

from knarr.errors import Invalid

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    store: str = msgspec.field(default_factory=lambda: str(platformdirs.user_data_path("knarr") / "store"))
    account: str = "default"
    user: str = "default"
    embedder: str = DEFAULT_EMBEDDER
    workers: Annotated[int, msgspec.Meta(ge=1, le=256)] = min(os.cpu_count() or 1, 8)


def load() -> Settings:
    named = os.environ.get("KNARR_CONFIG")
    path = Path(named).expanduser() if named else platformdirs.user_config_path("knarr") / "config.toml"
    try:
        values = tomllib.loads(path.read_text("utf-8-sig")) if named or path.exists() else {}
    except (OSError, ValueError) as error:
        raise Invalid(f"Cannot read the settings in {path}: {error}") from None
    for name in Settings.__struct_fields__:
        if value := os.environ.get(f"KNARR_{name.upper()}"):
            values[name] = value
    try:
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise Invalid(f"A setting in {path} or a KNARR_* variable is wrong: {error}") from None
