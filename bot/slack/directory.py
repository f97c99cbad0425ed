"""Who a Slack user is and who reads a channel, remembered briefly."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextvars import Context
from typing import Any

from slack_sdk.web.async_client import AsyncWebClient

from bot.slack.api import call
from handlers.chat import Identity, Place

_FRESH_SECONDS = 60


class Directory:
    def __init__(self, client: AsyncWebClient) -> None:
        self._client = client
        self._known: dict[str, tuple[float, asyncio.Task[Any]]] = {}
        self.bot: Any = {}
        """What `auth.test` says of us."""

    async def identify(self, person: str, place: Place) -> Identity:
        user, channel = await asyncio.gather(self._user(person), self._channel(place))
        enterprise = user.get("enterprise_user", {}).get("enterprise_id") or user.get("enterprise_id")
        foreign = self.is_foreign(user.get("team_id"), enterprise) or place.address.get("stranger") == person
        return Identity(
            outsider=foreign or any(map(user.get, ("is_restricted", "is_ultra_restricted", "is_stranger"))),
            shared_place=bool(
                place.address.get("shared")
                or channel.get("is_ext_shared")
                or channel.get("is_pending_ext_shared")
            ),
            timezone=user.get("tz") or "",
        )

    def is_foreign(self, team: str | None, enterprise: str | None = None) -> bool:
        ours = {self.bot.get("team_id"), self.bot.get("enterprise_id")} - {None}
        return bool(team) and not ours & {team, enterprise}

    async def _user(self, person: str) -> Any:
        return (await self._cached(f"user:{person}", lambda: self._client.users_info(user=person))).get(
            "user", {}
        )

    async def _channel(self, place: Place) -> Any:
        if place.private:
            return {}
        found = await self._cached(
            place.channel, lambda: self._client.conversations_info(channel=place.channel)
        )
        return found.get("channel", {})

    async def _cached(self, key: str, request: Callable[[], Awaitable[Any]]) -> Any:
        """Questions that arrive together share one call."""
        now = time.monotonic()
        while self._known and next(iter(self._known.values()))[0] < now - _FRESH_SECONDS:
            del self._known[next(iter(self._known))]
        if key not in self._known:
            # Outside the first asker's context, whose hold is nothing to the others.
            self._known[key] = now, asyncio.create_task(call(request), context=Context())
        try:
            return await asyncio.shield(self._known[key][1])
        except Exception:
            self._known.pop(key, None)
            raise
