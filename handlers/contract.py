"""What the handlers and a chat platform say to each other. Every text here is literal, never markup."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, Literal, Protocol

from pydantic import BaseModel, Field

from agent_core.common.errors import GenbiError, Unavailable
from agent_core.common.record import Record

Action = Literal[
    "stop", "up", "down", "comment", "steps", "csv", "private", "full_scan", "inspect", "verify", "reject"
]
DIALOG_ACTIONS: frozenset[Action] = frozenset({"down", "steps", "inspect"})
"""The clicks that open a `Dialog`, unless they are refused."""


class Undeliverable(GenbiError):
    """The platform refuses for good, as when the bot has left the channel."""


class SignInRejected(Unavailable):
    """An outage to the worker, so that questions wait while a token or a secret is replaced."""


class Place(BaseModel):
    surface: str
    channel: str
    """As `access.channels` names it."""
    thread: str = ""
    private: bool = False
    """Only the asker reads here."""
    threaded: bool = True
    """False for a chat that is one endless conversation, whose memory then expires soon."""
    address: dict[str, Any] = {}
    """Whatever else the surface needs to post here."""

    @property
    def key(self) -> str:
        return f"{self.surface}:{self.channel}:{self.thread}"


class Message(Record):
    id: str
    """From `message_id`, so that a repeated event has the same one. Its answer has it too."""
    place: Place
    person: str
    text: str
    at: float = Field(default_factory=time.time)
    timezone: str = ""
    """The asker's, where the event tells it."""
    full_scan: bool = False
    correction: str = ""
    """A reviewer's SQL, to answer `text` with."""
    preface: str = ""


def message_id(*parts: str) -> str:
    return sha256("\n".join(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Identity:
    """What the platform knows of a person and the place they are in."""

    outsider: bool = False
    """A guest, or from another organisation."""
    shared_place: bool = False
    """Other organisations read here."""
    timezone: str = ""


@dataclass(frozen=True)
class Grid:
    headings: list[str]
    rows: list[list[str]]
    numeric: list[bool]


@dataclass(frozen=True)
class Button:
    action: Action
    label: str


@dataclass(frozen=True)
class Card:
    """One message, already small enough for every platform."""

    id: str
    """What its buttons act on."""
    text: str
    grid: Grid | None = None
    notes: Sequence[str] = ()
    sql: str = ""
    buttons: Sequence[Button] = ()


@dataclass(frozen=True)
class File:
    id: str
    """Of the answer that it belongs to."""
    name: str
    title: str
    content: bytes
    rules: Sequence[str] = ()
    """`Policy.marks` of the audience that it was made for."""


@dataclass(frozen=True)
class Input:
    name: str
    label: str
    value: str = ""


@dataclass(frozen=True)
class Dialog:
    """Shown only to the person who clicked. Submitting it is a click on `submit`, with its inputs."""

    id: str
    title: str
    cards: Sequence[Card] = ()
    inputs: Sequence[Input] = ()
    submit: Button | None = None


@dataclass(frozen=True)
class Click:
    action: Action
    id: str
    person: str
    place: Place
    inputs: Mapping[str, str] = field(default_factory=dict)


class Surface(Protocol):
    """Waits out rate limits itself. Raises `Unavailable` for an outage, and `Undeliverable`.

    `again` means that an earlier try may have got through: a surface that can look for it does so first.
    """

    async def identify(self, person: str, place: Place) -> Identity: ...

    async def is_shared(self, place: Place) -> bool:
        """Whether other organisations read there. True if the platform doesn't tell."""

    async def post(self, place: Place, card: Card, *, again: bool = False) -> str:
        """Returns the reply's id."""

    async def edit(self, place: Place, reply: str, card: Card) -> None:
        """Raises `Undeliverable` if the edit is refused. It never posts a new message."""

    async def share(self, place: Place, file: File, *, again: bool = False) -> None: ...

    async def private_place(self, person: str, met_in: Place) -> Place:
        """Where only this person reads."""

    async def channel_place(self, channel: str) -> Place | None:
        """None if the channel isn't one of this platform's."""
