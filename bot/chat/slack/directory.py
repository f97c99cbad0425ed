"""Who a Slack user is and who reads a channel, remembered briefly."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from contextvars import Context
from typing import Any

from slack_sdk.web.async_client import AsyncWebClient

from agent_core.common.errors import GenbiError
from bot.chat.slack.api import call
from handlers.contract import Identity, Place

_FRESH_SECONDS = 60
_NAME_SECONDS = 1.5  # an event must be acknowledged within 3
_MOST_NAMES = 20


class Directory:
    def __init__(self, client: AsyncWebClient) -> None:
        self._client = client
        self._known: dict[str, tuple[float, asyncio.Task[Any]]] = {}
        self.bot: Any = {}
        """What `auth.test` says of us."""

    async def identify(self, person: str, place: Place) -> Identity:
        user, shared = await asyncio.gather(self._user(person), self.is_shared(place))
        enterprise = user.get("enterprise_user", {}).get("enterprise_id") or user.get("enterprise_id")
        foreign = self.is_foreign(user.get("team_id"), enterprise) or place.address.get("stranger") == person
        return Identity(
            outsider=foreign or any(map(user.get, ("is_restricted", "is_ultra_restricted", "is_stranger"))),
            shared_place=shared,
            timezone=user.get("tz") or "",
        )

    async def is_shared(self, place: Place) -> bool:
        channel = {} if place.private else await self._channel(place.channel)
        return bool(
            place.address.get("shared")
            or channel.get("is_ext_shared")
            or channel.get("is_pending_ext_shared")
        )

    async def names(self, references: Collection[str]) -> dict[str, str]:
        """Looks up references such as `@U123` and `#C123`, leaving out those that Slack doesn't name in time."""
        found: dict[str, str] = {}

        async def look_up(reference: str) -> None:
            with suppress(GenbiError, TimeoutError):
                async with asyncio.timeout(_NAME_SECONDS):
                    if name := await self._name(reference):
                        found[reference] = name

        await asyncio.gather(*map(look_up, sorted(references)[:_MOST_NAMES]))
        return found

    def is_foreign(self, team: str | None, enterprise: str | None = None) -> bool:
        ours = {self.bot.get("team_id"), self.bot.get("enterprise_id")} - {None}
        return bool(team) and not ours & {team, enterprise}

    async def _name(self, reference: str) -> str:
        if reference.startswith("#"):
            channel = await self._channel(reference[1:])
            return f"#{channel['name']}" if channel.get("name") else ""
        user = await self._user(reference[1:])
        return str(
            user.get("real_name") or user.get("profile", {}).get("real_name") or user.get("name") or ""
        )

    async def _user(self, person: str) -> Any:
        return (await self._cached(f"user:{person}", lambda: self._client.users_info(user=person))).get(
            "user", {}
        )

    async def _channel(self, id: str) -> Any:
        found = await self._cached(f"channel:{id}", lambda: self._client.conversations_info(channel=id))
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
