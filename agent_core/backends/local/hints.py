"""Hints that follow the question in the prompt: its periods, its stored values and the joins between its tables."""

from collections import Counter

from agent_core.agent.run import AgentRun
from agent_core.backends.local.join_paths import find_join_path
from agent_core.knowledge.schema_text import sql_literal
from agent_core.knowledge.view import Join, SchemaContext, ValueMatch
from agent_core.language.periods import find_periods
from agent_core.language.tokens import normalize
from agent_core.language.words import keywords, stems
from agent_core.types.catalog import Table

_MAX_VALUES = 4


def build_hints(question: str, run: AgentRun, context: SchemaContext) -> list[str]:
    # A short word such as “on” is often some row's title too.
    values = [match for match in context.values if len(match.written) > 2 or match.written.isupper()]
    tables = _mentioned_tables(question, context, values)
    has_dates = any(column.is_time for table in context.tables for column in table.columns)
    periods = _period_hints(question, run) if has_dates else []
    return [*periods, *_value_hints(values, tables), *_join_hints(tables, run.context.view.joins)]


def _mentioned_tables(question: str, context: SchemaContext, values: list[ValueMatch]) -> list[Table]:
    """Return the tables that the question names, and those that alone hold one of its values."""
    words = set(keywords(question))
    named = [table for table in context.tables if set(stems(table.name)) <= words]
    match_counts = Counter(match.written for match in values)
    holders = [match.table for match in values if match_counts[match.written] == 1]
    return list({table.key: table for table in (*named, *holders)}.values())


def _period_hints(question: str, run: AgentRun) -> list[str]:
    """Give each period's bounds. A bare month or quarter belongs to the year that the thread last named."""
    today, text = run.context.question.today, normalize(question)
    earlier = [
        each.period for turn in run.context.turns for each in find_periods(normalize(turn.question), today)
    ]
    year = earlier[-1].start.year if earlier and earlier[-1].start else None
    hints = []
    for mention in find_periods(text, today, year, run.context.view.calendar):
        if not mention.certain:
            continue
        bounds = {">=": mention.period.start, "<": mention.period.end}
        tests = [f"{operator} '{day}'" for operator, day in bounds.items() if day]
        hints.append(f"{text[mention.at]} is {' AND '.join(tests)}")
    return hints


def _value_hints(values: list[ValueMatch], tables: list[Table]) -> list[str]:
    """Name one column for each value, preferring `tables`. Given two columns, the model filters on both."""
    ranked = sorted(values, key=lambda match: match.table not in tables)
    best = list({match.written: match for match in reversed(ranked)}.values())[-_MAX_VALUES:]
    return [f"{sql_literal(match.value)} is in {match.table.name}.{match.column}" for match in best]


def _join_hints(tables: list[Table], joins: list[Join]) -> list[str]:
    """Spell out the joins where the tables connect only through a table that the question doesn't name."""
    path = find_join_path(tables, joins) if tables else None
    if not path or len(path) < len(tables):
        return []
    conditions = [
        f"{join.many.name}.{join.columns[0]} = {join.one.name}.{join.references[0]}" for _, join in path
    ]
    return [f"join on {', '.join(conditions)}"]
