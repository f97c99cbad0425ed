"""Checks whatever a model says to the asker, and turns it into a reply."""

from agent_core.agent.quotable import evidence_for
from agent_core.agent.run import AgentRun, ProposedResult, QueryRecord, Reply
from agent_core.checks.sentence import check_reply
from agent_core.common.text import CJK
from agent_core.types.answer import Status, Step

_STAND_INS: dict[Status, tuple[str, str]] = {
    "failed": (
        "I couldn't back an answer with a query, so I won't give a number. Try other words.",
        "我无法用查询结果证实答案，因此不提供数字。请换个说法再问。",
    ),
    "clarify": (
        "Can you say more about what to count, and for which period?",
        "请说明要统计什么，以及哪个时间段？",
    ),
    "declined": ("I can't answer that from this data.", "现有数据无法回答这个问题。"),
}
"""What is said, in English and in Chinese, in place of a model's words when there are no rows to describe."""


def challenge(run: AgentRun, text: str, status: Status = "answered") -> str | None:
    """Returns what to send back, once, when the text says something that the results don't bear out."""
    if "sentence" in run.state.challenged or not (objection := _check(run, text, status)[0]):
        return None
    run.state.challenged.add("sentence")
    run.state.steps.append(Step(kind="check", text=objection))
    return (
        f"Sent back: {objection} Write it again, with only the numbers, labels and periods that a query gave."
    )


def conclude(run: AgentRun, text: str) -> Reply:
    """Returns the reply that a model's closing text amounts to."""
    state = run.state
    objection, quoted = _check(run, text, "answered")
    if objection:
        _note_replacement(run, objection)
        return Reply("answered") if state.proposals else _stand_in(run, "failed")
    has_moved_on = bool(quoted) or text.endswith(("?", "？"))
    if has_moved_on and not any(_is_shown(each, state.proposals) for each in quoted):
        state.proposals = [each for each in state.proposals if not each.is_sent_back]
    if state.proposals:
        _warn_of_steps(state.proposals, quoted)
    else:
        state.proposals = [ProposedResult(each.executed, warnings=_warnings(each)) for each in quoted]
    if state.proposals:
        return Reply("answered", text)
    if not text:
        return Reply("failed", "The model gave no answer. Ask again, perhaps in other words.")
    return Reply("clarify" if text.endswith(("?", "？")) else "declined", text)


def vetted(run: AgentRun, reply: Reply) -> Reply:
    """Returns a question back or a refusal as it is, or in code's words if the model's don't hold."""
    if objection := _check(run, reply.text, reply.status)[0]:
        _note_replacement(run, objection)
        return _stand_in(run, reply.status)
    return reply


def _check(run: AgentRun, text: str, status: Status) -> tuple[str, list[QueryRecord]]:
    """Returns the objection to the text, if any, and the queries that it quotes."""
    records = _quotable_queries(run, status)
    verdict = check_reply(text, evidence_for(run, records))
    quoted = [each for each in records if any(each.executed.result is one.result for one in verdict.quoted)]
    return verdict.objection, quoted


def _quotable_queries(run: AgentRun, status: Status) -> list[QueryRecord]:
    """Returns the answer's own queries, and then the steps, latest first.

    Only an answer has notes, so no other reply may quote a query that needs a warning.
    """
    records = run.state.queries[::-1]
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


def _warnings(record: QueryRecord) -> list[str]:
    return [issue.warning for issue in record.issues if issue.warning]


def _warn_of_steps(proposals: list[ProposedResult], quoted: list[QueryRecord]) -> None:
    """Gives the answer the warnings of each step that it quotes and doesn't show."""
    for record in quoted:
        if not _is_shown(record, proposals):
            proposals[0].warnings += [
                f"The text also quotes an earlier query. {each}" for each in _warnings(record)
            ]


def _note_replacement(run: AgentRun, objection: str) -> None:
    run.state.steps.append(Step(kind="check", text=f"Replaced the model's sentence: {objection}"))


def _stand_in(run: AgentRun, status: Status) -> Reply:
    english, chinese = _STAND_INS[status]
    return Reply(status, chinese if CJK.search(run.context.question.text) else english)
