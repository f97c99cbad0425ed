"""Serves genbi's agent as AgentCore Runtime expects, through AWS's own SDK."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from typing import Any

import uvicorn
from bedrock_agentcore.runtime import BedrockAgentCoreApp
from pydantic import ValidationError
from starlette.responses import JSONResponse, Response, StreamingResponse

from agent_core.agent.run import Agent, AgentRun, RunContext
from agent_core.backends.aws.runtime_wire import RunSnapshot, RuntimeEvent, RuntimeRequest
from agent_core.common.errors import ConfigError, GenbiError
from agent_core.settings.models import is_managed
from agent_core.types.answer import Preview, Progress
from bot.aws.agreement import check_agreement
from bot.wiring.app import App

log = logging.getLogger(__name__)

_HEARTBEAT_SECONDS = 1
"""The bot can hang up, which stops the work, only when an event arrives."""


def runtime_server(app: App, host: str, port: int) -> uvicorn.Server:
    if is_managed(app.settings.model) or not (agent := app.agent):
        raise ConfigError("The runtime needs a model of its own. Set GENBI_MODEL=bedrock:ID for it.")
    sdk = BedrockAgentCoreApp()

    # Given a response, the SDK streams it on the server's own loop, where `app` lives.
    @sdk.entrypoint
    def invoke(payload: Any) -> Response:
        try:
            assignment = RuntimeRequest.model_validate(payload)
        except ValidationError:
            return JSONResponse({"error": "This runtime takes requests only from genbi."}, 400)
        return StreamingResponse(_events(app, agent, assignment), media_type="text/event-stream")

    return uvicorn.Server(uvicorn.Config(sdk, host, port, log_config=None, access_log=False))


async def _events(app: App, agent: Agent, assignment: RuntimeRequest) -> AsyncIterator[str]:
    updates: asyncio.Queue[RuntimeEvent] = asyncio.Queue()
    working = asyncio.create_task(_work(app, agent, assignment, updates.put_nowait))
    try:
        while not (working.done() and updates.empty()):
            try:
                update = await asyncio.wait_for(updates.get(), _HEARTBEAT_SECONDS)
            except TimeoutError:
                update = RuntimeEvent()
            yield f"data: {update.dump()}\n\n"
    finally:
        working.cancel()


async def _work(
    app: App, agent: Agent, assignment: RuntimeRequest, send: Callable[[RuntimeEvent], None]
) -> None:
    question, run = assignment.question, None

    def listen(event: Progress | Preview) -> None:
        if isinstance(event, Progress):
            send(RuntimeEvent(progress=event.text))

    def preview(run: AgentRun) -> None:
        send(RuntimeEvent(work=RunSnapshot.of(run.state)))

    try:
        await check_agreement(app, "runtime", assignment.warehouses, question.roles, assignment.rules)
        trusted_queries = await app.analyst.trusted_queries(question.roles)
        run = AgentRun(RunContext(question, trusted_queries, assignment.turns, app.gate, listen, preview))
        await agent.prepare()
        async with asyncio.timeout(app.settings.limits.question_seconds):
            last = RuntimeEvent(reply=await agent.solve(run))
    except GenbiError as error:
        last = RuntimeEvent(failure=str(error))
    except TimeoutError:
        last = RuntimeEvent(failure="I ran out of time. Try a narrower question.")
    except Exception:
        log.exception("The question failed")
        last = RuntimeEvent(failure="The AgentCore runtime failed. Check its log in CloudWatch.")
    last.work = RunSnapshot.of(run.state) if run else None
    send(last)
