"""Sends messages, files and dialogs to Slack."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from slack_sdk.web.async_client import AsyncWebClient

from bot.chat.slack import blocks
from bot.chat.slack.api import SlackRefusal, call
from bot.chat.slack.directory import Directory
from handlers.contract import Card, File, Identity, Place

NAME = "slack"
_BLOCKS_REFUSED = {"invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "block_mismatch"}


def is_direct_message(channel: str) -> bool:
    """Whether the id is a direct message's. Mentions and clicks carry no `channel_type`."""
    return channel.startswith("D")


class SlackSurface:
    """The `Surface` for Slack."""

    def __init__(self, client: AsyncWebClient) -> None:
        self._client = client
        self.directory = Directory(client)

    async def identify(self, person: str, place: Place) -> Identity:
        return await self.directory.identify(person, place)

    async def is_shared(self, place: Place) -> bool:
        return await self.directory.is_shared(place)

    async def post(self, place: Place, card: Card, *, again: bool = False) -> str:
        def is_ours(message: Any) -> bool:
            return any(block.get("block_id") == blocks.marker(card.id) for block in message.get("blocks", ()))

        def send(**content: Any) -> Awaitable[Any]:
            where: dict[str, Any] = {"channel": place.channel, "thread_ts": place.thread or None}
            return call(
                lambda: self._client.chat_postMessage(
                    **where, **content, unfurl_links=False, unfurl_media=False
                ),
                lambda: self._find_bot_message(place, is_ours),
            )

        posted = (again and await self._find_bot_message(place, is_ours)) or await _with_fallback(send, card)
        return str(posted["ts"])

    async def edit(self, place: Place, reply: str, card: Card) -> None:
        def send(**content: Any) -> Awaitable[Any]:
            return call(lambda: self._client.chat_update(channel=place.channel, ts=reply, **content))

        await _with_fallback(send, card)

    async def delete(self, place: Place, reply: str) -> None:
        await call(lambda: self._client.chat_delete(channel=place.channel, ts=reply))

    async def share(self, place: Place, file: File, *, again: bool = False) -> None:
        def is_ours(message: Any) -> bool:
            return any(each.get("name") == file.name for each in message.get("files", ()))

        if not (again and await self._find_bot_message(place, is_ours)):
            await call(
                lambda: self._client.files_upload_v2(
                    channel=place.channel,
                    thread_ts=place.thread or None,
                    file=file.content,
                    filename=file.name,
                    title=file.title,
                ),
                lambda: self._find_bot_message(place, is_ours),
            )

    async def private_place(self, person: str, met_in: Place) -> Place:
        opened = await call(lambda: self._client.conversations_open(users=person))
        return Place(surface=NAME, channel=opened["channel"]["id"], private=True)

    async def channel_place(self, channel: str) -> Place | None:
        return Place(surface=NAME, channel=channel) if re.fullmatch(r"[CG][A-Z0-9]+", channel) else None

    async def whisper(self, person: str, place: Place, card: Card) -> None:
        where: dict[str, Any] = {"channel": place.channel, "thread_ts": place.thread or None}
        await call(lambda: self._client.chat_postEphemeral(user=person, **where, **blocks.message(card)))

    async def open_modal(self, trigger: str, view: dict[str, Any]) -> str:
        """Opens a modal and returns its id."""
        opened = await call(lambda: self._client.views_open(trigger_id=trigger, view=view))
        return str(opened["view"]["id"])

    async def update_modal(self, id: str, view: dict[str, Any]) -> None:
        await call(lambda: self._client.views_update(view_id=id, view=view))

    async def _find_bot_message(self, place: Place, wanted: Callable[[Any], bool]) -> Any:
        """Returns the thread's first bot message that `wanted` accepts, or None.

        Without the history scopes nothing is found, so a crash may repeat a message.
        """
        with suppress(SlackRefusal):
            if place.thread:
                thread = await call(
                    lambda: self._client.conversations_replies(
                        channel=place.channel, ts=place.thread, limit=1000
                    )
                )
                return next(
                    (each for each in thread.get("messages", ()) if each.get("bot_id") and wanted(each)), None
                )
        return None


async def _with_fallback(send: Callable[..., Awaitable[Any]], card: Card) -> Any:
    """Sends the card, and again with its table as text if Slack rejects the blocks.

    Some of Slack's limits are undocumented, so they can't be checked beforehand.
    """
    try:
        return await send(**blocks.message(card))
    except SlackRefusal as refusal:
        if refusal.code not in _BLOCKS_REFUSED:
            raise
        return await send(**blocks.message(card, with_table=False))
