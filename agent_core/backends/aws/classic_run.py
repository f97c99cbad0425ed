"""Turns a Bedrock agent's trace into steps, and its queries into proposed results."""

import logging
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from agent_core.agent.budget import check_budget
from agent_core.agent.parts import is_complete, propose
from agent_core.agent.run import AgentRun
from agent_core.agent.state import PartSlot, ProposedResult
from agent_core.backends.aws.action import PATH, ActionResult, Attributes, execute_sql, properties_of
from agent_core.backends.aws.mailbox import ResultMailbox
from agent_core.common.errors import ConfigError, Unavailable
from agent_core.common.text import before_any_quotation
from agent_core.settings.root import Settings, deployment_digest
from agent_core.sql.gate import Executed
from agent_core.store.base import Store
from agent_core.types.answer import Progress, Step, Usage

log = logging.getLogger(__name__)


@dataclass
class InvocationEnd:
    """How one invocation ended."""

    words: bytes = b""
    calls: dict[str, Any] = field(default_factory=dict)
    """Set where it returned control."""
    asks: bool = False
    blocked: bool = False


class ClassicTrace:
    """Applies a Bedrock agent's streamed events to the run of one question."""

    def __init__(self, run: AgentRun, store: Store, settings: Settings) -> None:
        question, mailbox_id = run.context.question, uuid4().hex
        self.attributes = Attributes(
            **vars(question.caller),
            full_scan=question.full_scan,
            ticket=mailbox_id,
            rules=run.context.view.policy.marks,
            warehouses=deployment_digest(settings),
        )
        self._run = run
        self._limits = settings.limits
        self._mailbox = ResultMailbox(store, mailbox_id)
        self._lambda_calls = 0
        self._advice = ""

    async def follow(self, event: dict[str, Any], end: InvocationEnd) -> None:
        match event:
            case {"chunk": {"bytes": words}}:
                end.words += words
            case {"returnControl": calls}:
                end.calls = calls
            case {"trace": {"trace": {"guardrailTrace": {"action": "INTERVENED"}}}}:
                end.blocked = True
            case {"trace": {"trace": {"failureTrace": failure}}}:
                log.warning(
                    "The Bedrock agent failed: %s", before_any_quotation(failure.get("failureReason"))
                )
            case {"trace": {"trace": phases}}:
                for part in phases.values():
                    self._record_trace(part)
                    await self._observe(part.get("observation", {}), end)

    async def carry_out(self, calls: dict[str, Any]) -> dict[str, Any]:
        """Runs the calls in a return of control, and returns the session state with their results."""
        run, results = self._run, []
        for each in calls["invocationInputs"]:
            if not (call := each.get("apiInvocationInput")):
                raise ConfigError(
                    "The Bedrock agent has an action that isn't genbi's. Remove it from the agent."
                )
            run.context.listener(Progress("Running a query"))
            outcome = await execute_sql(
                run.context.gate,
                run.context.question.caller,
                run.context.question.full_scan,
                call["apiPath"],
                properties_of(call),
            )
            verdict = await self._record_outcome(outcome)
            self._advice = ""  # the agent hears it with the rows
            echoed = {name: call[name] for name in ("actionGroup", "apiPath", "httpMethod")}
            body = {"TEXT": {"body": outcome.body(verdict)}}
            results.append({"apiResult": echoed | {"httpStatusCode": 200, "responseBody": body}})
        return {"invocationId": calls["invocationId"], "returnControlInvocationResults": results}

    def take_advice(self) -> str:
        """Returns and clears the reason why a check sent the latest query back.

        The Lambda runs no checks, so the agent hasn't been told yet.
        """
        advice, self._advice = self._advice, ""
        return advice

    def _record_trace(self, part: dict[str, Any]) -> None:
        run = self._run
        match part:
            case {"modelInvocationInput": _}:
                check_budget(run, self._limits)
            case {"modelInvocationOutput": output}:
                used = output.get("metadata", {}).get("usage", {})
                tokens_in, tokens_out = used.get("inputTokens", 0), used.get("outputTokens", 0)
                run.state.usage.add(Usage(model_calls=1, input_tokens=tokens_in, output_tokens=tokens_out))
            case {"rationale": {"text": thought}}:
                run.state.steps.append(Step(kind="reasoning", text=thought))
            case {"invocationInput": {"knowledgeBaseLookupInput": {"text": words}}}:
                run.context.listener(Progress("Looking for tables"))
                run.state.steps.append(Step(kind="lookup", text=f"Searched the Knowledge Base for “{words}”"))
            case {"invocationInput": {"actionGroupInvocationInput": {"executionType": "LAMBDA"} as call}}:
                run.context.listener(Progress("Running a query"))
                self._lambda_calls += call.get("apiPath") == PATH

    async def _observe(self, observation: dict[str, Any], end: InvocationEnd) -> None:
        match observation:
            case {"type": "ASK_USER"}:
                end.asks = True
            case {"knowledgeBaseLookupOutput": {"retrievedReferences": [_, *_]}} if self.attributes.rules:
                self._run.state.proposals = []
                raise ConfigError(
                    "The Bedrock agent read a Knowledge Base, which access rules can't cover. "
                    "Detach it from the agent, or name it under `sync.knowledge_base`."
                )
            case {"actionGroupInvocationOutput": _} if self._lambda_calls:
                self._lambda_calls -= 1
                if not (outcome := await self._mailbox.collect()):
                    raise ConfigError(
                        "The agent's Lambda left no result. Give it the same `state` as the bot."
                    )
                await self._record_outcome(outcome)

    async def _record_outcome(self, outcome: ActionResult) -> str:
        """Records and checks a query. Returns what the checks have to tell the agent."""
        run, result = self._run, outcome.result
        if outcome.final:
            run.state.slots, self._advice = [PartSlot()], ""
        if outcome.status == "unavailable":
            raise Unavailable(outcome.reason)
        if not result:
            run.record_failure(outcome.sql, outcome.as_error())
            return ""
        executed = Executed(await run.context.gate.check(outcome.sql, run.context.question.roles), result)
        run.record_result(executed)
        if not outcome.final:
            return await run.check_step(executed)
        verdict = await propose(run, run.state.slots[0], ProposedResult(executed))
        if is_complete(run):
            run.context.preview(run)
        else:
            self._advice = verdict
        return verdict
