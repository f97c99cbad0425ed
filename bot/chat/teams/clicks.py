"""Translates Teams' button clicks and form submissions into `Click`s."""

import asyncio
from typing import Any

from pydantic import BaseModel, ConfigDict, NonNegativeInt

from agent_core import GenbiError, clip
from bot.chat.teams import adaptive
from bot.chat.teams.activity import Activity
from handlers.contract import Action, Button, Card, Click, Dialog, Input, Surface
from handlers.service import ChatService

_RESPONSE_TIMEOUT_SECONDS = 4  # Teams waits for about 5
_MAX_TEXT_CHARACTERS = 2_000
_SLOW = "This is taking a while. I'll tell you the outcome in our private chat."
_TOO_LATE = "That took too long to open. Please click it again."


class _Form(BaseModel):
    title: str
    submit: str
    labels: dict[str, str]


class _Data(BaseModel):
    """An action's data, to which Teams adds each input under its id."""

    model_config = ConfigDict(extra="allow")

    action: Action
    id: str
    item: NonNegativeInt = 0
    form: _Form | None = None


class _Request(BaseModel):
    data: _Data


async def on_click(activity: Activity, chat_service: ChatService, surface: Surface) -> dict[str, Any]:
    """Handles a click and returns the dialog to show. A slow outcome is sent later, in a personal chat."""
    data = _Request.model_validate(activity.value).data
    typed = data.model_extra or {}
    inputs = {name: str(typed.get(name) or "") for name in (data.form.labels if data.form else ())}
    click = Click(data.action, data.id, activity.person, activity.place, inputs, data.item)
    work = asyncio.create_task(chat_service.actions.click(click))
    done, _ = await asyncio.wait([work], timeout=_RESPONSE_TIMEOUT_SECONDS)
    if not done:
        chat_service.background.start(_send_outcome_privately(work, click, surface))
        return adaptive.dialog(_notice(click, _SLOW))
    try:
        outcome = work.result()
    except GenbiError as error:
        outcome = _form_with_error(data.form, click, str(error)) if data.form else str(error)
    return adaptive.dialog(outcome if isinstance(outcome, Dialog) else _notice(click, outcome))


async def _send_outcome_privately(work: asyncio.Task[str | Dialog], click: Click, surface: Surface) -> None:
    try:
        outcome = await work
    except GenbiError as error:
        outcome = str(error)
    card = _card(click, _TOO_LATE if isinstance(outcome, Dialog) else outcome)
    await surface.post(await surface.private_place(click.person, click.place), card)


def _form_with_error(form: _Form, click: Click, problem: str) -> Dialog:
    """Returns the form with the error and the submitted values, so that nothing typed is lost."""
    inputs = [Input(name, label, click.inputs[name]) for name, label in form.labels.items()]
    return Dialog(click.id, form.title, [_card(click, problem)], inputs, Button(click.action, form.submit))


def _notice(click: Click, text: str) -> Dialog:
    return Dialog(click.id, "genbi", [_card(click, text)])


def _card(click: Click, text: str) -> Card:
    return Card(click.id, clip(text, _MAX_TEXT_CHARACTERS))
