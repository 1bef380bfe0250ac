"""Reads the tenant config: each tenant's currency, gateway timeout and retry limit."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

CONFIG_FILE = Path(__file__).with_name("tenants.toml")


@dataclass(frozen=True)
class TenantConfig:
    currency: str
    timeout_seconds: float
    max_attempts: int


def load_tenant_config(tenant: str) -> TenantConfig:
    """Read one tenant's settings, using the defaults for any that it does not override."""
    settings = tomllib.loads(CONFIG_FILE.read_text(encoding="utf-8"))
    return TenantConfig(**settings["defaults"] | settings["tenants"][tenant])
