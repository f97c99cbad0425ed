"""genbi's own agent, hosted on AgentCore Runtime: `agentcore:ARN`."""

import re
from collections.abc import Generator
from contextlib import aclosing
from functools import partial
from hashlib import sha256
from typing import Any

from pydantic import ValidationError

from agent_core.agent.run import AgentRun, Reply
from agent_core.backends.aws.runtime_wire import RuntimeEvent, RuntimeRequest
from agent_core.backends.aws.service import Service
from agent_core.common.errors import ConfigError, Unavailable
from agent_core.settings.root import Settings, deployment_digest
from agent_core.types.answer import Progress

_ARN = re.compile(r"arn:[\w-]+:bedrock-agentcore:(?P<region>[a-z0-9-]+):\d{12}:runtime/[\w-]+")
_DATA = b"data:"


class RuntimeAgent:
    """Sends a question to the AgentCore runtime, and applies its streamed events to the run."""

    def __init__(self, arn: str, settings: Settings) -> None:
        if not (match := _ARN.fullmatch(arn)):
            raise ConfigError("`model` must look like agentcore:arn:aws:bedrock-agentcore:…:runtime/ID.")
        self._arn = arn
        self._warehouses = deployment_digest(settings)
        self._service = Service(
            "bedrock-agentcore", "The AgentCore runtime", settings.limits, match["region"]
        )

    async def prepare(self) -> None:
        await self._service.connect()

    async def solve(self, run: AgentRun) -> Reply:
        question, policy = run.context.question, run.context.view.policy
        runtime_request = RuntimeRequest(
            question=question, turns=run.context.turns, rules=policy.marks, warehouses=self._warehouses
        )
        # A session is only a warm machine. It remembers no turn, as each request brings its own.
        audience = repr([question.thread or question.id, policy.roles, policy.marks])
        request = {
            "agentRuntimeArn": self._arn,
            "runtimeSessionId": sha256(audience.encode()).hexdigest(),
            "contentType": "application/json",
            "accept": "text/event-stream",
            "payload": runtime_request.dump().encode(),
        }
        async with aclosing(self._service.events(partial(_events, request))) as events:
            async for event in events:
                if event.work:
                    await event.work.copy_to(run)
                if event.failure:
                    raise Unavailable(event.failure)
                if event.reply:
                    return event.reply
                if event.progress:
                    run.context.listener(Progress(event.progress))
                elif event.work:
                    run.context.preview(run)
        raise self._service.cut_short()


def _events(request: dict[str, Any], client: Any) -> Generator[RuntimeEvent]:
    # Entering gives urllib3's response, whose lines come as they arrive; `iter_lines` waits for a full block.
    with client.invoke_agent_runtime(**request)["response"] as lines:
        for line in lines:
            if line.startswith(_DATA) and line.endswith(b"\n"):
                try:
                    yield RuntimeEvent.load(line.removeprefix(_DATA).decode())
                except ValidationError:
                    raise ConfigError(
                        "The AgentCore runtime's reply can't be read. Deploy the same genbi there as here."
                    ) from None
