"""Serves genbi's agent as AgentCore Runtime expects, through AWS's own SDK."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from typing import Any

import uvicorn
from bedrock_agentcore.runtime import BedrockAgentCoreApp
from pydantic import ValidationError
from starlette.responses import JSONResponse, Response, StreamingResponse

from agent_core import Agent, AgentRun, ConfigError, GenbiError, Preview, Progress, RunContext, is_managed
from agent_core.backends.aws import RunSnapshot, RuntimeEvent, RuntimeRequest
from bot.aws.agreement import check_agreement
from bot.wiring.app import App

log = logging.getLogger(__name__)

_HEARTBEAT_SECONDS = 1
"""The bot can disconnect, which cancels the question, only when an event arrives."""


def runtime_server(app: App, host: str, port: int) -> uvicorn.Server:
    """Returns the HTTP server that runs the agent for each `RuntimeRequest`."""
    if is_managed(app.settings.model) or not (agent := app.agent):
        raise ConfigError("The runtime needs a model of its own. Set GENBI_MODEL=bedrock:ID for it.")
    sdk = BedrockAgentCoreApp()

    # Given a response, the SDK streams it on the server's own loop, where `app` lives.
    @sdk.entrypoint
    def invoke(payload: Any) -> Response:
        try:
            request = RuntimeRequest.model_validate(payload)
        except ValidationError:
            return JSONResponse({"error": "This runtime takes requests only from genbi."}, 400)
        return StreamingResponse(_events(app, agent, request), media_type="text/event-stream")

    return uvicorn.Server(uvicorn.Config(sdk, host, port, log_config=None, access_log=False))


async def _events(app: App, agent: Agent, request: RuntimeRequest) -> AsyncIterator[str]:
    """Yields the server-sent events of one request, with heartbeats while the agent is busy."""
    events: asyncio.Queue[RuntimeEvent] = asyncio.Queue()
    task = asyncio.create_task(_run_agent(app, agent, request, events.put_nowait))
    try:
        while not (task.done() and events.empty()):
            try:
                event = await asyncio.wait_for(events.get(), _HEARTBEAT_SECONDS)
            except TimeoutError:
                event = RuntimeEvent()
            yield f"data: {event.dump()}\n\n"
    finally:
        task.cancel()


async def _run_agent(
    app: App, agent: Agent, request: RuntimeRequest, send: Callable[[RuntimeEvent], None]
) -> None:
    """Runs the agent, and sends its progress, its previews and finally its reply or failure."""
    question, run = request.question, None

    def listen(event: Progress | Preview) -> None:
        if isinstance(event, Progress):
            send(RuntimeEvent(progress=event.text))

    def preview(run: AgentRun) -> None:
        send(RuntimeEvent(work=RunSnapshot.of(run.state)))

    try:
        await check_agreement(app, "runtime", request.warehouses, question.roles, request.rules)
        trusted_queries = await app.analyst.trusted_queries(question.roles)
        run = AgentRun(RunContext(question, trusted_queries, request.turns, app.gate, listen, preview))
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
