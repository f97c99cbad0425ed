"""Files in Teams. An image goes inline. Any other needs a personal chat, and the person's consent."""

import json
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable, Collection
from pathlib import PurePath
from typing import Any, Literal

from botbuilder.core import MessageFactory
from botbuilder.schema import Attachment
from botbuilder.schema.teams import FileConsentCard, FileInfoCard

from agent_core import HOUR, Refused, Store
from bot.chat.teams.activity import TeamsModel
from bot.chat.teams.connector import Connector
from handlers.contract import File, message_id

_TTL_SECONDS = 24 * HOUR

AccessCheck = Callable[[str, Collection[str], str], Awaitable[None]]
"""Takes an answer's id, a file's rules and a person. Raises unless the person may see the file."""


class _Upload(TeamsModel):
    name: str
    upload_url: str
    content_url: str
    unique_id: str
    file_type: str


class _Context(TeamsModel):
    file: str


class Consent(TeamsModel):
    """The value of a `fileConsent/invoke`."""

    action: Literal["accept", "decline"]
    context: _Context
    upload_info: _Upload | None = None


def is_image(file: File) -> bool:
    return PurePath(file.name).suffix == ".png"


def inline_image(file: File) -> dict[str, Any]:
    url = f"data:image/png;base64,{b64encode(file.content).decode()}"
    return _activity(content_type="image/png", name=file.name, content_url=url)


class Consents:
    """Runs Teams' file consent flow. The file waits in the store, as the reply may reach another replica."""

    def __init__(self, store: Store, connector: Connector) -> None:
        self._store = store
        self._connector = connector

    async def ask(self, person: str, file: File) -> dict[str, Any]:
        """Stores the file, and returns the activity that asks the person to accept it."""
        context = {"file": message_id(file.id, file.name)}
        content = b64encode(file.content).decode()
        stored = {"content": content, "answer": file.id, "rules": json.dumps(list(file.rules))}
        await self._store.put(_key(person, context["file"]), stored, _TTL_SECONDS)
        card = FileConsentCard(
            description="Save it to your OneDrive.",
            size_in_bytes=len(file.content),
            accept_context=context,
            decline_context=context,
        )
        kind = "application/vnd.microsoft.teams.card.file.consent"
        return _activity(content_type=kind, name=file.name, content=card.serialize())

    async def complete(self, person: str, consent: Consent, check: AccessCheck) -> dict[str, Any] | None:
        """Uploads the file if `check` passes, and returns the activity that shows it. None if declined."""
        key, upload = _key(person, consent.context.file), consent.upload_info
        if consent.action == "decline" or not upload:
            await self._store.remove(key)
            return None
        stored = await self._store.read(key)
        if "rules" not in stored:  # it has expired, or was stored without what the check needs
            raise Refused("I no longer have that file. Please ask again.")
        await check(stored["answer"], json.loads(stored["rules"]), person)
        await self._connector.upload(upload.upload_url, b64decode(stored["content"]))
        await self._store.remove(key)
        return _activity(
            content_type="application/vnd.microsoft.teams.card.file.info",
            name=upload.name,
            content_url=upload.content_url,
            content=FileInfoCard(unique_id=upload.unique_id, file_type=upload.file_type).serialize(),
        )


def _key(person: str, file: str) -> str:
    return f"file:{person}:{file}"


def _activity(**attachment: Any) -> dict[str, Any]:
    return dict(MessageFactory.attachment(Attachment(**attachment)).serialize())
