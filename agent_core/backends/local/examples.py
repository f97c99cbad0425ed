"""Worked examples made from the schema and the metrics. A small model copies a pattern better than it obeys a rule."""

import re
from collections.abc import Iterable, Iterator, Sequence

from agent_core.backends.local.request import Request
from agent_core.common.errors import Refused
from agent_core.common.text import name_words
from agent_core.dialects import get_dialect
from agent_core.knowledge.view import KnowledgeView
from agent_core.language.words import stems
from agent_core.metrics.layer import MetricLayer
from agent_core.metrics.query import DimensionTerm, MetricQuery, MetricTerm
from agent_core.types.catalog import Table

Pair = tuple[str, str]

_METRICS_SHOWN = 5


def schema_examples(tables: Sequence[Table], view: KnowledgeView) -> Iterator[Pair]:
    keys = {table.key for table in tables}
    joins = [join for join in view.joins if {join.many.key, join.one.key} <= keys and join.many != join.one]
    linking = {name for join in joins for name in (*join.columns, *join.references)}
    name = view.catalog.short_name

    def column(table: Table, text: str) -> str:
        return get_dialect(view.catalog.sources[table.source].dialect).identifier(text).sql()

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


async def metric_definitions(layer: MetricLayer) -> list[Pair]:
    pairs = [
        (name, await _compiled(layer, MetricQuery(metrics=[name])))
        for name in [*layer.metrics][:_METRICS_SHOWN]
    ]
    return [(name, sql) for name, sql in pairs if sql]


async def metric_example(request: Request) -> Pair | None:
    """As much of the question as a metric query can say."""
    layer = request.run.context.trusted_queries.metrics
    if not (metrics := _named(layer.metrics.values(), request)):
        return None
    metric, by, grain = metrics[0], _named(layer.dimensions.values(), request)[:1], request.grain
    words, period = next(iter(request.periods.items()), ("", None))
    query = MetricQuery(metrics=[metric], by=by, grain=grain, **vars(period) if period else {})
    asked = " by ".join(filter(None, [metric, *by, grain]))
    for text, each in ((f"{asked} {words}".strip(), query), (metric, MetricQuery(metrics=[metric]))):
        if sql := await _compiled(layer, each):
            return text, sql
    return None


def _named(terms: Iterable[MetricTerm | DimensionTerm], request: Request) -> list[str]:
    """The longest first. “Rev” counts for revenue."""

    def is_named(name: str) -> bool:
        shortened = any(
            2 < len(word) < len(name) / 2 and name.startswith(word) and " " not in name
            for word in request.stems
        )
        return shortened or set(stems(name)) <= request.stems

    found = {term.name: len(name) for term in terms for name in (term.name, *term.synonyms) if is_named(name)}
    return sorted(found, key=found.__getitem__, reverse=True)


async def _compiled(layer: MetricLayer, query: MetricQuery) -> str:
    try:
        return await layer.sql(query)
    except Refused:
        return ""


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
