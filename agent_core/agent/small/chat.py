"""A small model's prompt. What is stable comes first, because each token that isn't cached costs 20 ms."""

import re
from collections.abc import Iterator

from agent_core.agent.briefing import examples_for, recent
from agent_core.agent.inquiry import Inquiry
from agent_core.agent.models.local import Chat
from agent_core.agent.prompts import prompt
from agent_core.agent.small.examples import metric_examples, schema_examples
from agent_core.knowledge.catalog import Table
from agent_core.knowledge.schema_text import literal
from agent_core.knowledge.view import Context, KnowledgeView, ValueMatch
from agent_core.metrics.spelling import identifier
from agent_core.shortcut.periods import Period, find_periods
from agent_core.shortcut.tokens import plain

_HISTORY_TOKENS = 500
_VALUES_SHOWN = 4


async def chat_for(inquiry: Inquiry, context: Context) -> Chat:
    view, question = inquiry.view, inquiry.question
    dialect = ", ".join(dict.fromkeys(source.dialect for source in view.catalog.sources.values()))
    schema = "\n".join(_create(table, view) for table in context.tables) if view.fits else context.specific
    chat = [
        (
            "system",
            "\n\n".join(filter(None, [prompt("small", dialect=dialect), schema, view.guidance.stable])),
        )
    ]
    pairs = [
        *schema_examples(context.tables, view),
        *await metric_examples(inquiry.expertise.metrics, question.today),
    ]
    pairs += [(each.question, each.sql) for each in await examples_for(inquiry)]
    pairs += [(turn.question, turn.sql) for turn in recent(inquiry.turns, _HISTORY_TOKENS) if turn.sql]
    for asked, sql in pairs:
        chat += [("user", asked), ("assistant", f"{' '.join(sql.split())};")]
    last = inquiry.turns[-1] if inquiry.turns else None
    text = f"{last.question} {question.text}" if last and last.status == "clarify" else question.text
    hints = "; ".join(_hints(text, inquiry, context))
    return [*chat, ("user", f"{text}\n({hints})" if hints else text)]


def _create(table: Table, view: KnowledgeView) -> str:
    dialect = view.catalog.sources[table.source].dialect
    targets = {
        join.columns[0].lower(): f" REFERENCES {join.one.name}({join.references[0]})"
        for join in view.joins
        if join.many.key == table.key and len(join.columns) == 1
    }
    columns = [
        identifier(column.name, dialect).sql() + (targets.get(column.name.lower()) or _kind(column.type))
        for column in table.columns
        if not column.masked
    ]
    return f"CREATE TABLE {view.catalog.short_name(table)} ({', '.join(columns)});"


def _kind(type: str) -> str:
    return " DATE" if re.search("date|time", type, re.IGNORECASE) else ""


def periods_in(text: str, inquiry: Inquiry) -> list[tuple[str, Period]]:
    """A bare month or quarter is of the year that the thread last named."""
    today, words = inquiry.question.today, plain(text)
    named = [
        each.period.start for turn in inquiry.turns for each in find_periods(plain(turn.question), today)
    ]
    year = named[-1].year if named and named[-1] else None
    return [(words[each.at], each.period) for each in find_periods(words, today, year)]


def values_in(context: Context) -> list[ValueMatch]:
    """Without the short words that happen to be a title too."""
    return [match for match in context.values if len(match.written) > 2 or match.written.isupper()]


def _hints(text: str, inquiry: Inquiry, context: Context) -> Iterator[str]:
    dated = any(_kind(column.type) for table in context.tables for column in table.columns)
    for words, period in periods_in(text, inquiry) if dated else ():
        bounds = zip((">=", "<"), (period.start, period.end), strict=True)
        yield f"{words} is {' AND '.join(f'{sign} {literal(str(day))}' for sign, day in bounds if day)}"
    # Told of two columns, it filters on both.
    for match in list({match.written: match for match in reversed(values_in(context))}.values())[
        -_VALUES_SHOWN:
    ]:
        yield f"{literal(match.value)} is in {match.table.name}.{match.column}"
