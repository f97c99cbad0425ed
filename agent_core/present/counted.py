"""Says in words what a query counted: its tables, filters, dates and limit."""

from collections.abc import Iterable

from agent_core.present.messages import Messages
from agent_core.present.outline import Condition, Limit, Outline


def what_was_counted(outline: Outline, say: Messages) -> str:
    """Returns a sentence that names the query's tables, filters and limit."""
    if not outline.tables:
        return ""
    tables = say("comma").join(outline.tables)
    if not outline.is_read:
        return say("counted.tables", tables=tables)
    overall = say("semicolon").join(each.text for each in outline.conditions)
    clauses = [say("counted.where", conditions=overall)] if overall else []
    clauses += [say("counted.partly", conditions=each) for each in _partial_filters(outline, say)]
    clauses += [say(f"counted.{name}") for name in outline.narrowing]
    clauses = [*(clauses or [say("counted.unfiltered")]), *(_limit(each, say) for each in outline.limits)]
    return say("counted", tables=tables, clauses=say("semicolon").join(clauses))


def what_was_measured(outline: Outline, say: Messages) -> str:
    """Returns a sentence that names the query's aggregates, or "" if it has none."""
    return say("counted.measured", measures=say.join(outline.aggregates)) if outline.aggregates else ""


def what_was_done(outline: Outline, previous: Outline | None, say: Messages) -> str:
    """Explains the query to someone who can't read SQL, with what it kept of the thread's `previous` one."""
    if not outline.tables or not outline.is_read:
        return ""
    tables, measures = say.join(outline.tables), say.join(outline.aggregates)
    sentences = [say("step.measured" if measures else "step.listed", measures=measures, tables=tables)]
    if outline.groups:
        sentences.append(say("step.grouped", groups=say.join(outline.groups)))
    if outline.conditions:
        sentences.append(say("step.filtered", conditions=_in_prose(outline.conditions, say)))
    if partial := _partial_filters(outline, say):
        sentences.append(say("step.partly", conditions=say("semicolon").join(partial)))
    if limits := say("semicolon").join(_limit(each, say) for each in outline.limits):
        sentences.append(say("step.limited", limits=limits))
    earlier = {_identity(each) for each in previous.conditions} if previous else set()
    if carried := [each for each in outline.conditions if _identity(each) in earlier]:
        sentences.append(say("step.carried", conditions=_in_prose(carried, say)))
    return say.sentences(sentences)


def _identity(condition: Condition) -> object:
    """Returns what makes two conditions the same, though a join may have changed how a column is named."""
    if not condition.subject:
        return condition.text
    return condition.subject.split()[-1], condition.period, frozenset(condition.values)


def _in_prose(conditions: Iterable[Condition], say: Messages) -> str:
    return say.link("both", [each.in_prose(say) for each in conditions])


def _partial_filters(outline: Outline, say: Messages) -> list[str]:
    return list(
        dict.fromkeys(say.link("both", [each.text for each in part]) for part in outline.partial_conditions)
    )


def _limit(limit: Limit, say: Messages) -> str:
    if not limit.count:
        text = ""
    elif key := limit.sort_key:
        end = "top" if key.is_descending else "bottom" if key.kind in ("count", "amount") else "first"
        text = say(f"counted.{end}", count=limit.count, key=key.text)
    else:
        text = say("counted.some", count=limit.count)
    if limit.keeps_ties:
        return say("counted.with_ties", limit=text)
    return say("counted.skipping", limit=text, count=limit.skipped).strip() if limit.skipped else text
