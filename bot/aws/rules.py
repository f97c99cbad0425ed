"""Keeps a part that is deployed on its own from working under other access rules than the bot's."""

from agent_core.errors import ConfigError
from bot.app import App


async def check_same_rules(app: App, roles: tuple[str, ...], marks: list[str], part: str) -> None:
    known = app.settings.access.roles if app.settings.access else {}
    if not known.keys() >= set(roles) or (await app.gate.policy(roles)).marks != marks:
        raise ConfigError(
            f"The {part}'s access rules differ from the bot's. Deploy both with the same settings file."
        )
