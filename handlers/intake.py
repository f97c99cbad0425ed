"""Accepts a message, quickly and durably, so that the platform can be acknowledged."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from agent_core.errors import StateUnavailable
from agent_core.store.base import DAY, Store
from handlers.background import Background
from handlers.chat import Card, Message, Surface, message_id
from handlers.commands import command_in
from handlers.inbox.base import Inbox
from handlers.stops import Stops

_MOST_HELD = 1_000
_FULL = "I have too many questions waiting to take this one. Please ask again in a few minutes."
_DELAYED = "I can't reach my memory just now. I'll answer this as soon as it's back."


@dataclass
class Intake:
    inbox: Inbox
    store: Store
    stops: Stops
    surfaces: Mapping[str, Surface]
    background: Background
    wake: Callable[[], None]
    _held: dict[str, Message] = field(default_factory=dict)

    async def accept(self, message: Message) -> None:
        """Raises `StateUnavailable` if the message isn't safely stored, so that the platform sends it again."""
        try:
            while self._held:  # those came first
                await self._store_oldest_held()
            await self._store(message)
        except StateUnavailable:
            self._hold(message)
            raise

    async def overhear(self, message: Message, *, to_someone_else: bool = False) -> None:
        """A reply in a thread that doesn't mention the bot. It counts only until the talk turns to others."""
        key = f"listening:{message.place.key}"
        asker = await self.store.get(key, "to")
        if asker and (asker != message.person or to_someone_else):
            await self.store.remove(key)
        elif asker and command_in(message.text) not in ("thanks", "help"):
            await self.accept(message)

    async def _store(self, message: Message) -> None:
        listening = self.store.put(f"listening:{message.place.key}", {"to": message.person}, DAY)
        receipt, _ = await asyncio.gather(self.inbox.put(message), listening)
        if receipt == "full":
            self._say(message, _FULL)
        if receipt != "repeated" and command_in(message.text) == "stop":
            await self.stops.request(message)
        self.wake()

    def _hold(self, message: Message) -> None:
        """The platform's next try may be minutes away, so keep trying meanwhile."""
        if message.id in self._held or len(self._held) >= _MOST_HELD:
            return
        if not self._held:
            self.background.start(self._retry_held())
        self._held[message.id] = message
        self._say(message, _DELAYED)

    async def _retry_held(self) -> None:
        while self._held:
            await asyncio.sleep(1)
            with suppress(StateUnavailable):
                while self._held:
                    await self._store_oldest_held()

    async def _store_oldest_held(self) -> None:
        message = next(iter(self._held.values()))
        await self._store(message)
        self._held.pop(message.id, None)

    def _say(self, message: Message, text: str) -> None:
        card = Card(message_id(message.id, "notice"), text)
        self.background.start(self.surfaces[message.place.surface].post(message.place, card))
