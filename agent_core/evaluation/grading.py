"""Marks one answer against its case."""

from dataclasses import dataclass, replace
from hashlib import sha256

from agent_core.common.errors import QueryFailed, Refused
from agent_core.evaluation.compare import Comparer
from agent_core.evaluation.report import CaseOutcome, CaseResult
from agent_core.evaluation.rows import strictly_equal
from agent_core.evaluation.suites.case import Case
from agent_core.evaluation.summary import total
from agent_core.evaluation.verdict import Excerpt, Pair, Verdict, VerdictKind
from agent_core.types.answer import Answer
from agent_core.types.result import Result

_OUTCOMES: dict[VerdictKind, CaseOutcome] = {"same": "right", "unsure": "unsure", "different": "wrong"}
_DUE = {"decline": "declined", "clarify": "clarify"}


@dataclass(frozen=True)
class _Gold:
    sql: str
    result: Result
    is_sorted: bool


async def grade(case: Case, earlier: tuple[Case, ...], answer: Answer, comparer: Comparer) -> CaseResult:
    """`earlier` holds the thread's turns before this one, which may be what asked for a filter or an order."""
    question = "\n".join(each.question for each in (*earlier, case))
    pair = Pair(question, "", answer.sql or "", case.ordered, case.roles, candidate_result=answer.result)
    golds, problem = await _run_golds(case, pair, comparer)
    closest, verdict = next(iter(golds), None), None
    outcome: CaseOutcome
    if case.expect == "answer" and not golds:
        outcome, reason = "broken", f"The gold doesn't run: {problem}"
    elif answer.status == "answered" and golds:
        closest, verdict = await _closest(pair, golds, comparer)
        outcome, reason = _OUTCOMES[verdict.verdict], verdict.reason
    elif answer.status == "answered":
        outcome, reason = "wrong", f"It answered, where it should {case.expect}."
    elif answer.status == "failed":
        outcome, reason = "failed", answer.text
    else:
        outcome, reason = "right" if answer.status == _DUE.get(case.expect) else "refused", answer.text
    got = answer.result
    return CaseResult(
        id=case.id,
        thread=(*earlier, case)[0].id,
        question=case.question,
        expect=case.expect,
        tags=list(case.tags),
        outcome=outcome,
        reason=reason,
        **answer.model_dump(include={"status", "text", "sql", "trust", "seconds", "usage"}),
        result=Excerpt.of(got) if got else None,
        fingerprint=_fingerprint(answer),
        gold=closest.sql if closest else next(iter(case.gold), None),
        gold_result=Excerpt.of(closest.result) if closest else None,
        verdict=verdict,
        strict_match=bool(
            got and any(strictly_equal(each.result, got, ordered=each.is_sorted) for each in golds)
        ),
    )


async def _run_golds(case: Case, pair: Pair, comparer: Comparer) -> tuple[list[_Gold], str]:
    """Those that run, and the error of one that doesn't."""
    golds, problem = [], ""
    for sql in case.gold:
        try:
            is_sorted = bool((await comparer.read(sql, case.roles)).written().args.get("order"))
            golds.append(_Gold(sql, await comparer.run(sql, pair), is_sorted))
        except (Refused, QueryFailed) as error:
            problem = str(error)
    return golds, problem


async def _closest(pair: Pair, golds: list[_Gold], comparer: Comparer) -> tuple[_Gold, Verdict]:
    tried = []
    for gold in golds:
        tried.append((gold, await comparer.compare(replace(pair, gold=gold.sql, gold_result=gold.result))))
        if tried[-1][1].verdict == "same":
            break
    gold, verdict = min(tried, key=lambda each: list(_OUTCOMES).index(each[1].verdict))
    return gold, verdict.model_copy(update={"usage": total(each.usage for _, each in tried)})


def _fingerprint(answer: Answer) -> str:
    """Blind to the wording, to the names and order of columns, to the order of rows and to float noise."""
    rows = answer.result.rows if answer.result else []
    cells = sorted(
        sorted(f"{value:.11g}" if isinstance(value, float) else str(value) for value in row) for row in rows
    )
    return sha256(repr((answer.status, cells)).encode()).hexdigest()[:16]
