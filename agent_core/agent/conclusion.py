"""Checks whatever a model says to the asker, and turns it into a reply."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from agent_core.agent.quotable import evidence_for
from agent_core.agent.run import AgentRun, Reply
from agent_core.agent.state import PartSlot, ProposedResult, QueryRecord
from agent_core.checks.sentence import check_reply
from agent_core.present.messages import Messages
from agent_core.sql.gate import Executed
from agent_core.types.answer import Status, Step


async def conclude(run: AgentRun, text: str) -> Reply | str:
    """Returns the reply that a model's closing text amounts to, or, once, the reason for sending it back."""
    state = run.state
    objection, quoted = await _check(run, text, _quotable_queries(run, "answered"))
    if objection:
        return _send_back(run, objection) or (
            Reply("answered") if state.proposals else _stand_in(run, "failed")
        )
    is_question = text.endswith(("?", "？"))
    has_moved_on = (quoted or is_question) and not any(_is_shown(each, state.proposals) for each in quoted)
    if has_moved_on and all(slot.is_open for slot in state.slots):
        state.slots = []
    if state.proposals:
        state.slots = [slot for slot in state.slots if not _is_superseded(slot, state.proposals, quoted)]
        _warn_of_steps(state.proposals, quoted, run.context.say)
    else:
        state.proposals = [ProposedResult(each.executed, warnings=_warnings(each)) for each in quoted]
    if state.proposals:
        return Reply("answered", text)
    if not text:
        return Reply("failed", "The model gave no answer. Ask again, perhaps in other words.")
    return Reply("clarify" if is_question else "declined", text)


async def vet(run: AgentRun, reply: Reply, cited: Sequence[str] = ()) -> Reply | str:
    """Checks a reply that shows no rows. One that fails is sent back once, and then replaced by code's words.

    An answer from the knowledge may quote the passages in `cited`, and no query.
    """
    is_answer = reply.status == "answered"
    records = [] if is_answer else _quotable_queries(run, reply.status)
    if objection := (await _check(run, reply.text, records, cited))[0]:
        return reject(run, objection, "failed" if is_answer else reply.status)
    # A choice asserts nothing, so it is read as the offer that it stands for.
    sound = [each for each in reply.choices if not (await _check(run, f"Or {each}?", records))[0]]
    return replace(reply, choices=tuple(sound))


def reject(run: AgentRun, objection: str, status: Status) -> Reply | str:
    """Returns the objection for the model or, once it has had its chance, code's words for this status."""
    return _send_back(run, objection) or _stand_in(run, status)


async def blocked(run: AgentRun, text: str) -> Reply:
    """Returns the refusal for a question that a guardrail stopped, in its words if they hold."""
    if objection := (await _check(run, text, _quotable_queries(run, "declined")))[0]:
        _note_replacement(run, objection)
        return _stand_in(run, "declined")
    return Reply("declined", text)


async def objection_to_caption(run: AgentRun, text: str, executed: Executed | None = None) -> str:
    """Returns why a part's title or reading can't be shown beside its result. Empty if it can."""
    records = [each for each in run.state.queries if each.executed is executed]
    return (await _check(run, text, records))[0]


async def _check(
    run: AgentRun, text: str, records: list[QueryRecord], cited: Sequence[str] = ()
) -> tuple[str, list[QueryRecord]]:
    """Returns the objection to the text, if any, and those of the queries that it quotes."""
    if not text:
        return "", []
    verdict = await asyncio.to_thread(check_reply, text, evidence_for(run, records, cited))
    quoted = [each for each in records if any(each.executed.result is one.result for one in verdict.quoted)]
    return verdict.objection, quoted


def _send_back(run: AgentRun, objection: str) -> str:
    """Returns what to tell the model. Empty if it has had its one chance, and its words are to be replaced."""
    if "sentence" in run.state.challenged:
        _note_replacement(run, objection)
        return ""
    run.state.challenged.add("sentence")
    run.state.steps.append(Step(kind="check", text=objection))
    return (
        f"Sent back: {objection} Write it again, with only the numbers, labels and periods that a query or the "
        "team's text gave."
    )


def _quotable_queries(run: AgentRun, status: Status) -> list[QueryRecord]:
    """Returns the answer's own queries, and then the steps, latest first.

    Only an answer has notes, so no other reply may quote a query that needs a warning.
    """
    records = [each for each in reversed(run.state.queries) if each.executed.query.tables]
    if status != "answered":
        return [each for each in records if not _warnings(each)]
    shown = [each for each in records if _is_shown(each, run.state.proposals)]
    steps = [each for each in records if not _is_shown(each, run.state.proposals)]
    return shown + [each for each in steps if not (shown and _is_miscounted(each))]


def _is_miscounted(record: QueryRecord) -> bool:
    """Whether its figures are wrong whatever is said of them. Once it has been corrected, it is no evidence."""
    return any(issue.kind in ("fan_out", "division", "not_in") for issue in record.issues)


def _is_shown(record: QueryRecord, proposals: list[ProposedResult]) -> bool:
    return any(record.executed is each.executed for each in proposals)


def _is_superseded(slot: PartSlot, proposals: list[ProposedResult], quoted: list[QueryRecord]) -> bool:
    """Whether the model saw this part, then asked for the same columns again, and quotes only the later result."""
    old = slot.proposal
    if not old or any(each.executed is old.executed for each in quoted):
        return False
    return any(
        new.model_call > old.model_call
        and new.executed.result.columns == old.executed.result.columns
        and any(each.executed is new.executed for each in quoted)
        for new in proposals
    )


def _warnings(record: QueryRecord) -> list[str]:
    return [issue.warning for issue in record.issues if issue.warning]


def _warn_of_steps(proposals: list[ProposedResult], quoted: list[QueryRecord], say: Messages) -> None:
    """Gives the answer the warnings of each step that it quotes and doesn't show."""
    for record in quoted:
        if not _is_shown(record, proposals):
            proposals[0].warnings += [say("reply.quotes_a_step", warning=each) for each in _warnings(record)]


def _note_replacement(run: AgentRun, objection: str) -> None:
    run.state.steps.append(Step(kind="check", text=f"Replaced the model's sentence: {objection}"))


def _stand_in(run: AgentRun, status: Status) -> Reply:
    """Returns what is said in place of a model's words when there are no rows to describe."""
    return Reply(status, run.context.say(f"reply.{status}"))
