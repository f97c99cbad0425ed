"""A small model's prompt. What is stable comes first, because each token that isn't cached costs 20 ms."""

import re
from collections.abc import Iterator
from datetime import date

from agent_core.agent.briefing import examples_for, recent
from agent_core.agent.inquiry import Inquiry
from agent_core.agent.models.local import Chat
from agent_core.agent.prompts import prompt
from agent_core.agent.small.examples import metric_examples, schema_examples
from agent_core.knowledge.catalog import Table
from agent_core.knowledge.schema_text import literal
from agent_core.knowledge.view import Context, KnowledgeView
from agent_core.metrics.spelling import identifier
from agent_core.shortcut.periods import find_periods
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
    hints = "; ".join(_hints(text, question.today, context))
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


def _hints(text: str, today: date, context: Context) -> Iterator[str]:
    words = plain(text)
    for mention in find_periods(words, today):
        if mention.relative:
            bounds = zip((">=", "<"), (mention.period.start, mention.period.end), strict=True)
            yield f"{words[mention.at]} is {' AND '.join(f'{sign} {literal(str(day))}' for sign, day in bounds if day)}"
    for match in context.values[:_VALUES_SHOWN]:
        yield f"{literal(match.value)} is in {match.table.name}.{match.column}"
