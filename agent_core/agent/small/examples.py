"""Worked examples made from the schema and the metrics. A small model copies a pattern better than it obeys a rule."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from agent_core.errors import Refused
from agent_core.knowledge.catalog import Table
from agent_core.knowledge.view import KnowledgeView
from agent_core.metrics.layer import MetricLayer
from agent_core.metrics.query import MetricQuery
from agent_core.metrics.spelling import identifier
from agent_core.text import name_words

Pair = tuple[str, str]

_METRICS_SHOWN = 5


def schema_examples(tables: Sequence[Table], view: KnowledgeView) -> Iterator[Pair]:
    keys = {table.key for table in tables}
    joins = [join for join in view.joins if {join.many.key, join.one.key} <= keys and join.many != join.one]
    linking = {name for join in joins for name in (*join.columns, *join.references)}
    name = view.catalog.short_name

    def column(table: Table, text: str) -> str:
        return identifier(text, view.catalog.sources[table.source].dialect).sql()

    for table in tables[:1]:
        yield f"How many {_words(table.name)} are there?", f"SELECT COUNT(*) FROM {name(table)}"
    ranked = ((table, _label(table), amount) for table in tables for amount in _amounts(table, linking))
    for table, label, amount in [*ranked][:1]:
        yield (
            f"What is the {_words(label)} of the {_words(table.name)} with the lowest {_words(amount)}?",
            f"SELECT {column(table, label)} FROM {name(table)} ORDER BY {column(table, amount)} ASC LIMIT 1",
        )
    for join in [join for join in joins if len(join.columns) == 1][:1]:
        one, many, label = name(join.one), name(join.many), column(join.one, _label(join.one))
        key, pointer = column(join.one, join.references[0]), column(join.many, join.columns[0])
        yield (
            f"Which {_words(join.one.name)} have no {_words(join.many.name)}?",
            f"SELECT {label} FROM {one} WHERE {key} NOT IN (SELECT {pointer} FROM {many})",
        )
        yield (
            f"Which {_words(join.one.name)} has the most {_words(join.many.name)}?",
            f"SELECT a.{label} FROM {one} a JOIN {many} b ON a.{key} = b.{pointer} "
            f"GROUP BY a.{key}, a.{label} ORDER BY COUNT(*) DESC LIMIT 1",
        )


async def metric_examples(layer: MetricLayer, today: date) -> list[Pair]:
    """Each shows a definition. The first two also show how this dialect filters and groups by time."""
    year, pairs = today.year - 2, []
    for number, metric in enumerate(list(layer.metrics)[:_METRICS_SHOWN]):
        forms = [
            (f"{metric} by {name}", MetricQuery(metrics=[metric], by=[name])) for name in layer.dimensions
        ]
        forms = [*forms[number:], *forms[:number], (metric, MetricQuery(metrics=[metric]))]
        period = MetricQuery(metrics=[metric], start=date(year, 1, 1), end=date(year + 1, 1, 1))
        if number < 2:
            monthly = (f"{metric} by month in {year}", period.model_copy(update={"grain": "month"}))
            forms.insert(0, monthly if number else (f"{metric} in {year}", period))
        for asked, query in forms:
            try:
                pairs.append((asked, (await layer.sql(query)).replace(" NULLS LAST", "")))
                break
            except Refused:
                continue
    return pairs


def _words(name: str) -> str:
    return " ".join(name_words(name))


def _label(table: Table) -> str:
    names = [column.name for column in table.columns if not column.masked] or ["*"]
    return next((name for name in names if re.search("name|title", name, re.IGNORECASE)), names[0])


def _amounts(table: Table, linking: set[str]) -> list[str]:
    return [
        column.name
        for column in table.columns
        if column.is_number
        and not (column.masked or column.name in linking or _words(column.name).endswith("id"))
    ]
