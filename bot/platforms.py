"""The chat platforms that `serve` can join."""

from typing import Protocol

from aiohttp import web

from agent_core.settings import Settings
from handlers.chat import Surface
from handlers.desk import Desk


class Platform(Protocol):
    name: str

    @property
    def surface(self) -> Surface: ...

    async def check(self) -> str:
        """For `genbi doctor`: who the bot is. Raises a `GenbiError` with the remedy."""

    async def start(self, desk: Desk, server: web.Application) -> None:
        """Add its routes, or connect."""

    async def is_connected(self) -> bool: ...

    async def stop_listening(self) -> None:
        """Replies can still be sent."""

    async def close(self) -> None: ...


def open_platforms(settings: Settings) -> list[Platform]:
    """Those whose secrets are in the environment."""
    from bot.slack.platform import open_slack

    return [platform for platform in (open_slack(settings),) if platform]
