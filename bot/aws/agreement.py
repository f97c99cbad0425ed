"""Keeps a part that is deployed on its own from reading other data, or under other rules, than the bot."""

from agent_core.common.errors import ConfigError
from agent_core.settings.root import warehouses_digest
from bot.wiring.app import App

_REMEDY = "Deploy both with the same settings."


async def check_agreement(
    app: App, part: str, warehouses: str, roles: tuple[str, ...], marks: list[str]
) -> None:
    if warehouses != warehouses_digest(app.settings):
        raise ConfigError(f"The {part}'s `db` differs from the bot's. {_REMEDY}")
    known = app.settings.access.roles if app.settings.access else {}
    if not known.keys() >= set(roles) or (await app.gate.policy(roles)).marks != marks:
        raise ConfigError(f"The {part}'s access rules differ from the bot's. {_REMEDY}")
