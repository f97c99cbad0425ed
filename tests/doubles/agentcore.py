"""AgentCore: a harness whose model follows a script, and the front door of a runtime."""

import json
import re
from collections import defaultdict
from contextlib import suppress

import aiohttp
from aiohttp import web

from tests.doubles.bedrock import error
from tests.doubles.event_stream import EventStream
from tests.doubles.loopback import LoopbackServer

HARNESS = "arn:aws:bedrock-agentcore:us-east-1:123456789012:harness/genbi-abcde12345"
RUNTIME = "arn:aws:bedrock-agentcore:us-east-1:123456789012:runtime/genbi-abcde12345"
_SESSION = "X-Amzn-Bedrock-AgentCore-Runtime-Session-Id"


class AgentCore(LoopbackServer):
    """A reply is a list of Converse blocks, which may end in a stop reason, an error's name, `drop` or `end`."""

    def __init__(self):
        super().__init__()
        self.replies, self.requests, self.sessions, self.violations = [], [], [], []
        self.container = None
        """The runtime's address."""
        self.drops_at = None
        """Text at which the connection to the runtime breaks."""
        self._history, self._unanswered = defaultdict(list), {}
        self.app.router.add_post("/harnesses/invoke", self._harness)
        self.app.router.add_post("/runtimes/{arn}/invocations", self._runtime)

    def script(self, *replies):
        self.replies[:] = replies

    async def _runtime(self, request):
        if request.match_info["arn"] != RUNTIME:
            return error(404, "ResourceNotFoundException")
        headers = {_SESSION: self._session(request), "Content-Type": request.content_type}
        async with (
            aiohttp.ClientSession() as client,
            client.post(f"{self.container}/invocations", data=await request.read(), headers=headers) as reply,
        ):
            if reply.status != 200:
                return error(424, "RuntimeClientError")
            response = web.StreamResponse(headers={"Content-Type": reply.content_type})
            await response.prepare(request)
            with suppress(ConnectionError):
                async for data in reply.content.iter_any():
                    if self.drops_at and self.drops_at in data:
                        await response.write(data.partition(self.drops_at)[0])
                        request.transport.close()
                    await response.write(data)
            return response

    async def _harness(self, request):
        if request.query["harnessArn"] != HARNESS:
            return error(404, "ResourceNotFoundException")
        self.requests.append(body := await request.json())
        session = self._session(request)
        self._history[session] += body["messages"]
        if problem := next(self._problems(session, body), None):
            self.violations.append(problem)
            return error(400, "ValidationException", problem)
        reply = self.replies.pop(0)
        blocks = [block for block in reply if isinstance(block, dict)]
        calls = any("toolUse" in block for block in blocks)
        if calls:  # kept only once it comes back with its result
            self._unanswered[session] = [block for block in blocks if block.get("text", "x").strip()]
        else:
            self._history[session].append({"role": "assistant", "content": blocks})
        ending = reply[-1] if isinstance(reply[-1], str) else "tool_use" if calls else "end_turn"
        stream = EventStream(request, "bedrock-agentcore", "InvokeHarnessStreamOutput")
        with suppress(ConnectionError):
            await _stream_message(stream, blocks, ending)
        return stream.response

    def _session(self, request):
        self.sessions.append(session := request.headers[_SESSION])
        if not re.fullmatch(r"[a-zA-Z0-9][\w-]{32,99}", session):
            self.violations.append("Bad session id")
        return session

    def _problems(self, session, body):
        roles = [message["role"] for message in self._history[session]]
        if roles != (["user", "assistant"] * len(roles))[: len(roles) | 1]:
            yield "Roles must alternate, from user to user"
        if sorted(body.get("allowedTools", ["*"])) != sorted(f"@{tool['name']}" for tool in body["tools"]):
            yield "The shell and the file tools are on, or an inline tool is off"
        if body["maxIterations"] < 1 or not self.replies:
            yield "No call was left"
        if asked := self._unanswered.pop(session, None):
            used = [block["toolUse"]["toolUseId"] for block in asked if "toolUse" in block]
            if body["messages"][0]["content"] != asked:
                yield "The call must be sent back as it was"
            elif used != [block["toolResult"]["toolUseId"] for block in body["messages"][1]["content"]]:
                yield "Every toolUse needs its toolResult"


async def _stream_message(stream, blocks, ending):
    await stream.send("messageStart", {"role": "assistant"})
    for index, block in enumerate(blocks):
        at = {"contentBlockIndex": index}
        if call := block.get("toolUse"):
            start = {"toolUse": {"toolUseId": call["toolUseId"], "name": call["name"]}}
            await stream.send("contentBlockStart", at | {"start": start})
        for delta in _deltas(block):
            await stream.send("contentBlockDelta", at | {"delta": delta})
        await stream.send("contentBlockStop", at)
    if ending == "drop":
        await stream.drop()
    elif ending.endswith(("Exception", "Error")):
        await stream.fail(ending)
    elif ending != "end":
        await stream.send("messageStop", {"stopReason": ending})
        usage = {"inputTokens": 300, "cacheReadInputTokens": 600, "outputTokens": 30, "totalTokens": 930}
        await stream.send("metadata", {"usage": usage, "metrics": {"latencyMs": 1}})


def _deltas(block):
    if "toolUse" in block:
        return [{"toolUse": {"input": piece}} for piece in _pieces(json.dumps(block["toolUse"]["input"]))]
    if "text" in block:
        return [{"text": piece} for piece in _pieces(block["text"])]
    reasoning = block["reasoningContent"]["reasoningText"]
    return [{"reasoningContent": {name: piece}} for name in reasoning for piece in _pieces(reasoning[name])]


def _pieces(text):
    return [text[start : start + 9] for start in range(0, len(text), 9)]
