"""Computes and formats an evaluation's aggregate figures."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean, median
from typing import get_args

from agent_core.common.text import pluralize
from agent_core.evaluation.report import (
    CaseOutcome,
    CaseResult,
    Change,
    Comparison,
    EvaluationReport,
    Share,
    Summary,
)
from agent_core.types.answer import Usage

_Z_95 = 1.96


def summarise(results: Sequence[CaseResult], repeat: int) -> Summary:
    """Returns the aggregate figures. Cases whose gold doesn't run aren't scored."""
    scored = [each for each in results if each.outcome != "broken"]
    outcomes = Counter(each.outcome for each in results)
    threads = _grouped(scored, lambda each: (each.thread, each.run))
    runs = _grouped(scored, lambda each: each.id)
    seconds = sorted(each.seconds for each in results)

    def accuracy(cases: Iterable[CaseResult]) -> Share:
        return share([each.outcome == "right" for each in cases], repeat)

    return Summary(
        accuracy=accuracy(scored),
        strict_match=share([each.strict_match for each in scored if each.expect == "answer"], repeat),
        outcomes={outcome: outcomes[outcome] for outcome in get_args(CaseOutcome)},
        decided_by=Counter(each.verdict.decided_by for each in results if each.verdict),
        by_tag={
            tag: accuracy(each for each in scored if tag in each.tags)
            for tag in sorted({tag for each in scored for tag in each.tags})
        },
        whole_threads=share([all(each.outcome == "right" for each in turns) for turns in threads], repeat)
        if any(len(turns) > 1 for turns in threads)
        else None,
        changed=share([len({each.fingerprint for each in case}) > 1 for case in runs])
        if repeat > 1
        else None,
        median_seconds=median(seconds),
        p95_seconds=seconds[math.ceil(0.95 * len(seconds)) - 1],
        usage=total(each.usage for each in results),
        judge_usage=total(each.verdict.usage for each in results if each.verdict),
    )


def share(hits: Sequence[bool], repeat: int = 1) -> Share:
    """Returns the share of hits, with its 95% Wilson interval.

    Repeats don't narrow the interval, as they are no evidence about other questions.
    """
    if not hits:
        return Share(count=0, total=0, value=0, low=0, high=1)
    value, weight = fmean(hits), _Z_95**2 * repeat / len(hits)
    centre = (value + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * value * (1 - value) + weight**2 / 4) / (1 + weight)
    return Share(
        count=sum(hits),
        total=len(hits),
        value=value,
        low=max(0, centre - margin),
        high=min(1, centre + margin),
    )


def total(usages: Iterable[Usage]) -> Usage:
    whole = Usage()
    for usage in usages:
        whole.add(usage)
    return whole


def compare_with(baseline: EvaluationReport, results: Sequence[CaseResult]) -> Comparison:
    """Returns the cases that scored better or worse than in the baseline."""
    before, after = (
        {
            (runs[0].id, runs[0].question): runs
            for runs in _grouped((each for each in cases if each.outcome != "broken"), lambda each: each.id)
        }
        for cases in (baseline.cases, results)
    )
    changes = [
        Change(
            id=id,
            question=question,
            before=fmean(each.outcome == "right" for each in before[id, question]),
            after=fmean(each.outcome == "right" for each in runs),
            reason=min(runs, key=lambda each: each.outcome == "right").reason,
        )
        for (id, question), runs in after.items()
        if (id, question) in before
    ]
    return Comparison(
        started=baseline.started,
        shared_cases=len(changes),
        better=[change for change in changes if change.after > change.before],
        worse=[change for change in changes if change.after < change.before],
    )


def figures(summary: Summary) -> list[tuple[str, str]]:
    """Returns each figure's name and formatted value, for the terminal and the HTML page."""
    lines = {
        "Accuracy": summary.accuracy,
        "Strict execution match": summary.strict_match.total and summary.strict_match,
        "Wrong answers": f"{summary.outcomes['wrong']:,}",
        "Refusals": f"{summary.outcomes['refused']:,}",
        "Failures": f"{summary.outcomes['failed']:,}",
        "Unsure": f"{summary.outcomes['unsure']:,}",
        "Not scored, as the gold fails": summary.outcomes["broken"],
        "Whole threads right": summary.whole_threads,
        "Answers that changed": summary.changed,
        **{f"Accuracy, {tag}": value for tag, value in summary.by_tag.items()},
        "Decided by": ", ".join(f"{stage} {count:,}" for stage, count in summary.decided_by.items()),
        "Latency": summary.p95_seconds
        and f"median {summary.median_seconds:.2f} s, 95th percentile {summary.p95_seconds:.2f} s",
        "Model": describe_usage(summary.usage),
        "Judge": describe_usage(summary.judge_usage),
    }
    return [(name, str(value)) for name, value in lines.items() if value]


def describe_usage(usage: Usage) -> str:
    """Formats model calls, tokens and cost. Returns an empty string if there were no calls."""
    if not usage.model_calls:
        return ""
    cost = "price unknown" if usage.dollars is None else f"${usage.dollars:,.4f}"
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    return f"{pluralize(usage.model_calls, 'call')}, {tokens}, {cost}"


def _grouped(results: Iterable[CaseResult], key: Callable[[CaseResult], Hashable]) -> list[list[CaseResult]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return list(groups.values())
