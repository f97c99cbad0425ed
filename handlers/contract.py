"""The types that the handlers and a chat platform exchange. Every text here is literal, never markup."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Annotated, Any, Literal, Protocol

from pydantic import BaseModel, Discriminator, Field, Tag, TypeAdapter

from agent_core import GenbiError, Record, Unavailable

_AnswerAction = Literal[
    "stop", "up", "down", "comment", "steps", "sql", "csv", "next", "private", "full_scan"
]
Action = Literal[_AnswerAction, "inspect", "verify", "reject"]
DIALOG_ACTIONS: frozenset[Action] = frozenset({"down", "steps", "sql", "inspect"})
"""The clicks that open a `Dialog`, unless they are refused."""


class Undeliverable(GenbiError):
    """The platform has refused permanently, as when the bot has left the channel."""


class SignInRejected(Unavailable):
    """The platform rejects the bot's credentials. It counts as an outage, so questions wait for new ones."""


class Place(BaseModel):
    """A thread, channel or chat on one platform."""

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


class BaseJob(Record):
    """Something for a worker to do. The jobs of one place are done in order."""

    id: str
    """From `message_id`, so that a repeated event has the same one."""
    place: Place
    person: str
    at: float = Field(default_factory=time.time)


class Message(BaseJob):
    """What a person wrote to the bot. Its answer has the same id."""

    kind: Literal["message"] = "message"
    text: str
    timezone: str = ""
    """The asker's time zone, if the event gives it."""
    full_scan: bool = False
    is_overheard: bool = False
    """It didn't mention the bot, so it may be chatter that needs no reply."""


class Correction(BaseJob):
    """A question to answer again in its thread, with a reviewer's SQL."""

    format: int = 2
    upgrades = {1: lambda data: data | {"sql": data["correction"]}}

    kind: Literal["correction"] = "correction"
    text: str
    sql: str
    preface: str
    full_scan: bool = False


class ReviewUpdate(BaseJob):
    """A review whose card in the review channel must be posted or edited."""

    kind: Literal["review_update"] = "review_update"
    review_id: str
    outcome: str = ""
    """Set once the review is closed."""


def _job_kind(job: Any) -> str:
    fields = job if isinstance(job, dict) else getattr(job, "__dict__", {})
    # Format 1 had no `kind`, and told a correction by its SQL.
    return str(fields.get("kind") or ("correction" if fields.get("correction") else "message"))


Job = Annotated[
    Annotated[Message, Tag("message")]
    | Annotated[Correction, Tag("correction")]
    | Annotated[ReviewUpdate, Tag("review_update")],
    Discriminator(_job_kind),
]
_JOB: TypeAdapter[Job] = TypeAdapter(Job)

ANY_SURFACE = "any"
"""The surface of a job that any running bot may take."""


def load_job(text: str) -> Job:
    return _JOB.validate_json(text)


def message_id(*parts: str) -> str:
    """Returns a stable id derived from the parts, so that a repeated event gets the same one."""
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
    """A table of formatted cells."""

    headings: list[str]
    rows: list[list[str]]
    numeric: list[bool]


@dataclass(frozen=True)
class Button:
    """A button on a card or a dialog."""

    action: Action
    label: str
    item: int = 0
    """The position of the part or the next question that it stands for."""
    target: str = ""
    """The id of the answer that it acts on, where that isn't its card's."""


@dataclass(frozen=True)
class Card:
    """One message, already small enough for every platform."""

    id: str
    """The id of the answer or review that its buttons act on."""
    text: str
    grid: Grid | None = None
    notes: Sequence[str] = ()
    sql: str = ""
    buttons: Sequence[Button] = ()
    suggestions: Sequence[Button] = ()
    """Buttons that each ask a question, in a row of their own."""


@dataclass(frozen=True)
class File:
    """An attachment to an answer: a chart, a CSV or its SQL."""

    id: str
    """The id of the answer that it belongs to."""
    name: str
    title: str
    content: bytes
    rules: Sequence[str] = ()
    """`Policy.marks` of the audience that it was made for."""


@dataclass(frozen=True)
class Input:
    """A text field in a dialog."""

    name: str
    label: str
    value: str = ""


@dataclass(frozen=True)
class Dialog:
    """A form or panel shown only to the person who clicked. Submitting it is a click on `submit`."""

    id: str
    title: str
    cards: Sequence[Card] = ()
    inputs: Sequence[Input] = ()
    submit: Button | None = None


@dataclass(frozen=True)
class Click:
    """A press of a button, or the submission of a dialog."""

    action: Action
    id: str
    person: str
    place: Place
    inputs: Mapping[str, str] = field(default_factory=dict)
    item: int = 0
    """As in `Button`."""


class Surface(Protocol):
    """A chat platform, as the handlers use it.

    It waits out rate limits itself, and raises `Unavailable` for an outage and `Undeliverable` for a refusal.

    `again` means that an earlier try may have got through: a surface that can look for it does so first.
    """

    async def identify(self, person: str, place: Place) -> Identity: ...

    async def is_shared(self, place: Place) -> bool:
        """Whether other organisations read there. True if the platform doesn't tell."""

    async def post(self, place: Place, card: Card, *, again: bool = False) -> str:
        """Returns the reply's id."""

    async def edit(self, place: Place, reply: str, card: Card) -> None:
        """Raises `Undeliverable` if the edit is refused. It never posts a new message."""

    async def delete(self, place: Place, reply: str) -> None: ...

    async def share(self, place: Place, file: File, *, again: bool = False) -> None: ...

    async def private_place(self, person: str, met_in: Place) -> Place:
        """Returns a chat that only this person reads."""

    async def channel_place(self, channel: str) -> Place | None:
        """Returns the channel's place, or None if it isn't on this platform."""
