"""The few messages that are instructions to the bot rather than questions."""

from dataclasses import dataclass
from typing import Literal

from agent_core.analyst import Analyst
from agent_core.store.threads import Threads
from handlers.chat import Message

Command = Literal["help", "reset", "stop", "thanks"]

_WORDS: dict[Command, set[str]] = {
    "help": {"", "help", "hi", "hello", "hey", "what can you do", "what can i ask", "帮助", "你好"},
    "reset": {"reset", "start over", "new chat", "重置"},
    "stop": {"stop", "cancel", "停止"},
    "thanks": {"thanks", "thank you", "thx", "ty", "ok", "okay", "great", "nice", "cool", "perfect", "谢谢"},
}
_HOW = (
    "Follow up in the thread, as in “now only last year” or “as a pie”. Say “stop” to stop a question, and "
    "“reset” to start afresh. 👍 and 👎 tell the data team what to check."
)


def command_in(text: str) -> Command | None:
    words = " ".join(text.lower().strip(" \n.!?/。！？").split())
    return next((command for command, phrases in _WORDS.items() if words in phrases), None)


@dataclass
class Commands:
    analyst: Analyst
    threads: Threads

    async def run(self, message: Message, roles: tuple[str, ...]) -> str | None:
        """The reply, if the message is a command."""
        match command_in(message.text):
            case "help":
                return f"{await self.analyst.introduction(roles)}\n\n{_HOW}"
            case "reset":
                await self.threads.forget(message.place.key)
                return "I've forgotten the earlier questions here."
            case "stop":
                return "Nothing of yours is running here now."
            case "thanks":
                return "Any time."
        return None
