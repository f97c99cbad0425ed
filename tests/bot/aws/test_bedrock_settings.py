from datetime import date

import pytest
from aiohttp import web
from pydantic_ai.messages import ModelRequest

from agent_core.backends import open_model
from agent_core.common.errors import Unavailable
from agent_core.types.answer import Usage
from agent_core.types.question import Question
from tests.doubles.bedrock import error, look_at, say, think

PROFILE = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abcdef123456"
GUARDRAIL = {"guardrail": {"id": "abc123", "version": 2}}


async def ask(app):
    return await app.analyst.answer(Question("how many?", date(2025, 6, 1)))


async def test_each_call_carries_the_guardrail_and_goes_to_the_profile(make_app, bedrock):
    bedrock.script(think("Count.") + look_at("SELECT COUNT(*) FROM orders"), say("There are 8."))
    assert (await ask(make_app(bedrock=GUARDRAIL | {"inference_profile": PROFILE}))).text == "There are 8."
    assert [(request["modelId"], request["guardrailConfig"]) for request in bedrock.requests] == [
        (PROFILE, {"guardrailIdentifier": "abc123", "guardrailVersion": "2"})
    ] * 2
    assert "reasoningContent" in bedrock.requests[1]["messages"][1]["content"][0]


@pytest.mark.parametrize(
    ("model", "max_tokens", "effort"),
    [
        ("global.anthropic.claude-sonnet-5-5", 16_000, {"effort": "medium"}),
        ("us.anthropic.claude-sonnet-4-6", 16_000, {"effort": "medium"}),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", 16_000, None),
        ("openai.gpt-oss-120b-1:0", 16_000, None),
        ("us.meta.llama3-3-70b-instruct-v1:0", 4096, None),
    ],
)
async def test_each_model_gets_the_tokens_and_effort_that_it_takes(
    make_app, bedrock, model, max_tokens, effort
):
    bedrock.script(say("Of what?"))
    assert (await ask(make_app(model=f"bedrock:{model}"))).status == "clarify"
    (request,) = bedrock.requests
    assert request["inferenceConfig"]["maxTokens"] == max_tokens
    assert request.get("additionalModelRequestFields", {}).get("output_config") == effort


async def test_a_call_that_outlasts_the_question_isnt_sent_again(make_app, bedrock):
    bedrock.always, bedrock.delay = say("Late."), 2
    settings = make_app(limits={"question_seconds": 0.1}).settings
    with pytest.raises(Unavailable):
        await open_model(settings.model, settings).request([ModelRequest.user_text_prompt("Hello")], Usage())
    assert len(bedrock.requests) == 1


async def test_another_model_doesnt_go_to_the_profile(make_app, bedrock):
    bedrock.script(say("same"))
    settings = make_app(bedrock={"inference_profile": PROFILE}).settings
    judge = open_model("bedrock:global.anthropic.claude-opus-5-5", settings)
    await judge.request([ModelRequest.user_text_prompt("Are they the same?")], Usage())
    assert bedrock.requests[0]["modelId"] == "global.anthropic.claude-opus-5-5"


async def test_a_blocked_question_gets_the_guardrails_own_words(make_app, bedrock):
    blocked = {
        "output": {"message": {"role": "assistant", "content": say("That topic is off limits.")}},
        "stopReason": "guardrail_intervened",
        "usage": {"inputTokens": 0, "outputTokens": 0, "totalTokens": 0},
        "metrics": {"latencyMs": 1},
    }
    bedrock.script(web.json_response(blocked))
    answer = await ask(make_app(bedrock=GUARDRAIL))
    assert (answer.status, answer.text) == ("declined", "That topic is off limits.")


@pytest.mark.parametrize(
    ("settings", "reply", "says"),
    [
        ({"model": f"bedrock:{PROFILE}"}, None, "put the ARN in `bedrock.inference_profile`"),
        ({"bedrock": GUARDRAIL}, "may not perform bedrock:ApplyGuardrail", "Check `bedrock.guardrail`"),
        ({"bedrock": {"inference_profile": PROFILE}}, "may not", "can't use `bedrock.inference_profile`"),
    ],
)
async def test_the_setting_at_fault_is_named(make_app, bedrock, settings, reply, says):
    bedrock.script(error(403, "AccessDeniedException", reply))
    assert says in (await ask(make_app(**settings))).text
