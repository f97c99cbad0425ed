"""Turns Slack's button clicks and form submissions into the handlers' own."""

import asyncio
import json
import re
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp

from agent_core.errors import GenbiError
from agent_core.text import clip
from bot.slack import blocks
from bot.slack.surface import NAME, SlackSurface
from handlers.chat import Card, Click, Dialog, Place
from handlers.desk import Desk

_OURS = re.compile("^genbi_")
_FORM_PATIENCE_SECONDS = 2  # Slack waits for 3


def listen_to_clicks(bolt: AsyncApp, desk: Desk, surface: SlackSurface) -> None:
    async def respond(click: Click, work: asyncio.Future[str | Dialog], trigger: str) -> None:
        try:
            outcome = await work
        except GenbiError as error:
            outcome = str(error)
        if isinstance(outcome, Dialog):
            metadata = json.dumps({"id": outcome.id, "place": click.place.model_dump()})
            await surface.open_modal(trigger, blocks.modal(outcome, metadata))
        else:
            await surface.whisper(click.person, click.place, Card(click.id, clip(outcome, 2_000)))

    async def on_button(ack: AsyncAck, action: dict[str, Any], body: dict[str, Any]) -> None:
        thread = body.get("message", {}).get("thread_ts") or body.get("container", {}).get("thread_ts") or ""
        place = Place(surface=NAME, channel=body["channel"]["id"], thread=thread)
        click = Click(action["action_id"].removeprefix("genbi_"), action["value"], body["user"]["id"], place)
        work = asyncio.ensure_future(desk.buttons.click(click))
        desk.background.start(respond(click, work, body.get("trigger_id", "")))
        await ack()

    async def on_form(ack: AsyncAck, view: dict[str, Any], body: dict[str, Any]) -> None:
        about = json.loads(view["private_metadata"])
        inputs = {name: block[name]["value"] or "" for name, block in view["state"]["values"].items()}
        action = view["callback_id"].removeprefix("genbi_")
        click = Click(action, about["id"], body["user"]["id"], Place(**about["place"]), inputs)
        work = asyncio.ensure_future(desk.buttons.click(click))
        await asyncio.wait([work], timeout=_FORM_PATIENCE_SECONDS)
        if work.done() and isinstance(error := work.exception(), GenbiError):
            # The form stays open, so that nothing typed is lost.
            await ack(response_action="errors", errors={[*inputs][-1]: clip(str(error), 1_000)})
        else:
            desk.background.start(respond(click, work, ""))
            await ack()

    bolt.action(_OURS)(on_button)
    bolt.view(_OURS)(on_form)
