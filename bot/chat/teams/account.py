"""The bot's registration with Microsoft, as the environment gives it."""

import os
from dataclasses import dataclass, field
from uuid import UUID

from agent_core import ConfigError


@dataclass(frozen=True)
class Account:
    """The bot's Microsoft app id, tenant and secret."""

    app_id: str
    tenant: str
    password: str = field(repr=False)


def read_account() -> Account | None:
    """Returns the account from the `MICROSOFT_APP_*` variables, or None if no app id is set."""
    app_id, tenant, password = (
        os.environ.get(f"MICROSOFT_APP_{name}", "").strip() for name in ("ID", "TENANT_ID", "PASSWORD")
    )
    if not app_id:
        return None
    if not (tenant and password):
        raise ConfigError(
            "Teams needs MICROSOFT_APP_TENANT_ID and MICROSOFT_APP_PASSWORD with MICROSOFT_APP_ID."
        )
    return Account(guid(app_id, "MICROSOFT_APP_ID"), guid(tenant, "MICROSOFT_APP_TENANT_ID"), password)


def guid(text: str, name: str) -> str:
    """Returns the GUID in the canonical form that Microsoft's tokens use. Raises `ConfigError` if invalid."""
    try:
        return str(UUID(text))
    except ValueError:
        raise ConfigError(f"{name} must be a GUID, as on the bot's Configuration page in Azure.") from None
