"""A Bedrock agent that follows a script. Its action group is a Lambda, or returns control."""

import json
import re
from pathlib import Path
from uuid import uuid4

import jsonschema
import yaml
from aws_lambda_powertools.utilities.data_classes import BedrockAgentEvent
from aws_lambda_powertools.utilities.parser.models import BedrockAgentEventModel

from tests.doubles.bedrock import error
from tests.doubles.event_stream import EventStream
from tests.doubles.loopback import LoopbackServer

AGENT, ALIAS = "AGENT12345", "ALIAS12345"
OPENAPI = yaml.safe_load((Path(__file__).parents[2] / "deploy/aws/execute-sql.openapi.yaml").read_text())
((_PATH, _METHODS),) = OPENAPI["paths"].items()
_TAKES = _METHODS["post"]["requestBody"]["content"]["application/json"]["schema"]["properties"]
_GIVES = _METHODS["post"]["responses"]["200"]["content"]["application/json"]["schema"]
_CALL = {"actionGroup": "sql", "apiPath": _PATH, "httpMethod": "POST"}


def lambda_event(attributes, **arguments):
    """As Bedrock sends it, by the word of AWS's own parsers."""
    properties = [
        {"name": name, "type": _TAKES.get(name, {}).get("type", "string"), "value": value}
        for name, value in arguments.items()
    ]
    event = _CALL | {
        "messageVersion": "1.0",
        "agent": {"name": "genbi", "id": AGENT, "alias": ALIAS, "version": "1"},
        "inputText": "a question",
        "sessionId": "session",
        "parameters": [],
        "requestBody": {"content": {"application/json": {"properties": properties}}},
        "sessionAttributes": attributes,
        "promptSessionAttributes": {},
    }
    BedrockAgentEventModel.model_validate(event)
    assert BedrockAgentEvent(event).session_attributes == attributes
    return event


def checked_body(result, media_type):
    """The body of a reply that Bedrock would take."""
    assert {name: result[name] for name in _CALL} == _CALL
    assert result["httpStatusCode"] == 200
    assert len(json.dumps(result)) < 24_000
    body = json.loads(result["responseBody"][media_type]["body"])
    jsonschema.validate(body, _GIVES | {"additionalProperties": False})
    return body


class ClassicAgent(LoopbackServer):
    """A move is a method's name and its arguments, such as `("query", "SELECT 1")`."""

    def __init__(self):
        super().__init__()
        self.function = None
        """The Lambda. With none, the agent returns control."""
        self.documents = []
        """The Knowledge Base: each document's attributes and text."""
        self.moves, self.requests, self.replies, self.retrieved, self.violations = [], [], [], [], []
        self._awaited = {}
        self.app.router.add_post("/agents/{agent}/agentAliases/{alias}/sessions/{session}/text", self._invoke)

    def script(self, *moves):
        self.moves[:] = moves

    @property
    def sessions(self):
        """The session of each request that brought text."""
        return [request["sessionId"] for request in self.requests if "inputText" in request]

    async def _invoke(self, request):
        if (request.match_info["agent"], request.match_info["alias"]) != (AGENT, ALIAS):
            return error(404, "ResourceNotFoundException")
        self.requests.append(body := await request.json() | {"sessionId": request.match_info["session"]})
        stream = EventStream(request, "bedrock-agent-runtime", "ResponseStream")
        try:
            self._admit(body)
            ended = False
            while not ended:
                name, *arguments = self.moves.pop(0)
                ended = await getattr(self, f"_{name}")(stream, body, *arguments)
        except ConnectionError:
            pass  # genbi hung up
        except Exception as problem:
            self.violations.append(repr(problem))
        return stream.response

    def _admit(self, body):
        state = body["sessionState"]
        assert re.fullmatch(r"[0-9a-zA-Z._:-]{2,100}", body["sessionId"])
        assert body["enableTrace"] and "memoryId" not in body
        assert state.get("invocationId") == self._awaited.pop(body["sessionId"], None)
        assert ("inputText" in body) != ("returnControlInvocationResults" in state)
        for result in state.get("returnControlInvocationResults", ()):
            self.replies.append(checked_body(result["apiResult"], "TEXT"))

    async def _think(self, stream, body, text):
        await _trace(stream, rationale={"text": text})

    async def _query(self, stream, body, sql, final="true"):
        await _model_call(stream)
        event = lambda_event(body["sessionState"]["sessionAttributes"], sqlCommand=sql, final=final)
        call = {"apiPath": _PATH, "executionType": "LAMBDA" if self.function else "RETURN_CONTROL"}
        await _trace(stream, invocationInput={"actionGroupInvocationInput": call})
        if not self.function:
            self._awaited[body["sessionId"]] = name = str(uuid4())
            inputs = [{"apiInvocationInput": _CALL | {"requestBody": event["requestBody"]}}]
            await stream.send("returnControl", {"invocationId": name, "invocationInputs": inputs})
            return True
        self.replies.append(checked_body((await self.function(event))["response"], "application/json"))
        output = {"text": json.dumps(self.replies[-1])}
        await _trace(stream, observation={"type": "ACTION_GROUP", "actionGroupInvocationOutput": output})
        return False

    async def _retrieve(self, stream, body, words):
        await _trace(stream, invocationInput={"knowledgeBaseLookupInput": {"text": words}})
        wanted = [
            search["filter"]["equals"]
            for base in body["sessionState"].get("knowledgeBaseConfigurations", ())
            for search in base["retrievalConfiguration"].values()
        ]
        found = [
            text
            for attributes, text in self.documents
            if all(attributes.get(each["key"]) == each["value"] for each in wanted)
        ]
        self.retrieved += found
        output = {"retrievedReferences": [{"content": {"text": text}} for text in found]}
        await _trace(stream, observation={"type": "KNOWLEDGE_BASE", "knowledgeBaseLookupOutput": output})

    async def _say(self, stream, body, text, kind="FINISH"):
        await _model_call(stream)
        await _trace(stream, observation={"type": kind, "finalResponse": {"text": text}})
        for part in (text.encode()[:1], text.encode()[1:]):  # a character may span two chunks
            await stream.send("chunk", {"bytes": part})
        return True

    async def _block(self, stream, body, text):
        await stream.send("trace", {"trace": {"guardrailTrace": {"action": "INTERVENED"}}})
        await stream.send("chunk", {"bytes": text.encode()})
        return True

    async def _fail(self, stream, body, how):
        await _model_call(stream)
        if how != "end":
            await (stream.drop() if how == "drop" else stream.fail(how))
        return True


async def _model_call(stream):
    await _trace(stream, modelInvocationInput={"type": "ORCHESTRATION"})
    await _trace(
        stream, modelInvocationOutput={"metadata": {"usage": {"inputTokens": 900, "outputTokens": 30}}}
    )


async def _trace(stream, **part):
    await stream.send("trace", {"agentId": AGENT, "trace": {"orchestrationTrace": part}})
