"""Checks that a separately deployed component reads the same data, under the same rules, as the bot."""

from agent_core import ConfigError, deployment_digest
from bot.wiring.app import App

_REMEDY = "Deploy both with the same settings."


async def check_agreement(
    app: App, component: str, warehouses: str, roles: tuple[str, ...], marks: list[str]
) -> None:
    """Raises `ConfigError` if this component's warehouses, time zone or access rules differ from the bot's."""
    if warehouses != deployment_digest(app.settings):
        raise ConfigError(f"The {component}'s `timezone` or `db` differs from the bot's. {_REMEDY}")
    known = app.settings.access.roles if app.settings.access else {}
    if not known.keys() >= set(roles) or (await app.gate.policy(roles)).marks != marks:
        raise ConfigError(f"The {component}'s access rules differ from the bot's. {_REMEDY}")
