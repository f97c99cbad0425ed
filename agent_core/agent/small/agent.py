from agent_core.agent.briefing import look_up
from agent_core.agent.inquiry import Finding, Inquiry, Reply
from agent_core.agent.models.local import LocalModel
from agent_core.agent.small.chat import chat_for
from agent_core.answer import Progress, Step
from agent_core.errors import QueryFailed, Refused

_SHAPE = r"(SELECT|UPDATE|DELETE|INSERT|DROP|ALTER) [^;`\n]*;"


class SmallAgent:
    def __init__(self, model: LocalModel) -> None:
        self._model = model

    async def prepare(self) -> None:
        await self._model.load()

    async def solve(self, inquiry: Inquiry) -> Reply:
        chat = await chat_for(inquiry, await look_up(inquiry))
        inquiry.listener(Progress("Writing a query"))
        draft = await self._model.complete(chat, inquiry.usage, shape=_SHAPE)
        inquiry.steps.append(Step(kind="reasoning", text=f"{draft.doubt:.2f} {draft.text}"))
        try:
            inquiry.finding = Finding(await inquiry.execute(draft.text))
        except (Refused, QueryFailed):
            return Reply("declined", "no")
        return Reply("answered")
