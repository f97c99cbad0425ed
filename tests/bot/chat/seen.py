"""What a person sees in a chat, whatever the platform."""

from dataclasses import dataclass, field
from typing import Any

from tests.servers.process import wait_until


@dataclass
class Seen:
    text: str
    table: list = field(default_factory=list)
    sql: str = ""
    notes: str = ""
    buttons: dict = field(default_factory=dict)
    suggestions: dict = field(default_factory=dict)
    inputs: dict = field(default_factory=dict)
    ever_shown: str = ""
    """Every version of the message, as it was sent."""
    raw: Any = None


@dataclass
class Thread:
    chat: Any
    channel: str
    id: str | None
    skipped: int = 0
    """How many messages came before the question, in a chat with no threads."""

    @property
    def replies(self):
        return self.chat.replies(self.channel, self.id)[self.skipped :]

    @property
    def files(self):
        return self.chat.files(self.channel, self.id)

    def answer(self, number=1, seconds=60):
        """The nth reply, once it is final."""
        return self.reply(lambda seen: "Stop" not in seen.buttons, number, seconds)

    def reply(self, ready, number=1, seconds=60):
        return wait_until(lambda: next(filter(ready, self.replies[number - 1 : number]), None), seconds)

    def file(self, extension):
        return wait_until(lambda: [content for name, content in self.files if name.endswith(extension)])[0]
