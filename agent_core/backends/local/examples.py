"""Builds example questions and queries. A small model copies a pattern better than it follows an instruction."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from agent_core.common.errors import Refused
from agent_core.common.text import name_words
from agent_core.dialects import get_dialect
from agent_core.knowledge.view import KnowledgeView
from agent_core.metrics.layer import MetricLayer
from agent_core.metrics.query import MetricQuery
from agent_core.types.catalog import Table

Example = tuple[str, str]
"""A question and its SQL."""


def schema_examples(tables: Sequence[Table], view: KnowledgeView) -> Iterator[Example]:
    """Yield a count, a ranking, an anti-join and a grouped join, as far as the tables allow."""
    keys = {table.key for table in tables}
    joins = [join for join in view.joins if {join.many.key, join.one.key} <= keys and join.many != join.one]
    join_columns = {name for join in joins for name in (*join.columns, *join.references)}
    name = view.catalog.short_name

    def quote(table: Table, column: str) -> str:
        return get_dialect(view.catalog.sources[table.source].dialect).identifier(column).sql()

    if tables:
        yield f"How many {_words(tables[0].name)} are there?", f"SELECT COUNT(*) FROM {name(tables[0])}"
    if measures := [(table, column) for table in tables for column in _measures(table, join_columns)]:
        table, measure = measures[0]
        label = _label_column(table)
        yield (
            f"What is the {_words(label)} of the {_words(table.name)} with the lowest {_words(measure)}?",
            f"SELECT {quote(table, label)} FROM {name(table)} ORDER BY {quote(table, measure)} ASC LIMIT 1",
        )
    if join := next((join for join in joins if len(join.columns) == 1), None):
        one, many, label = name(join.one), name(join.many), quote(join.one, _label_column(join.one))
        key, foreign_key = quote(join.one, join.references[0]), quote(join.many, join.columns[0])
        yield (
            f"Which {_words(join.one.name)} have no {_words(join.many.name)}?",
            f"SELECT {label} FROM {one} WHERE {key} NOT IN (SELECT {foreign_key} FROM {many})",
        )
        yield (
            f"Which {_words(join.one.name)} has the most {_words(join.many.name)}?",
            f"SELECT a.{label} FROM {one} a JOIN {many} b ON a.{key} = b.{foreign_key} "
            f"GROUP BY a.{key}, a.{label} ORDER BY COUNT(*) DESC LIMIT 1",
        )


async def metric_examples(layer: MetricLayer, names: Iterable[str]) -> list[Example]:
    """Return each metric's name with its SQL, leaving out those that don't compile."""
    examples = []
    for name in names:
        with suppress(Refused):
            examples.append((name, (await layer.compile(MetricQuery(metrics=[name]))).sql))
    return examples


def _words(name: str) -> str:
    return " ".join(name_words(name))


def _label_column(table: Table) -> str:
    names = [column.name for column in table.columns if not column.masked] or ["*"]
    return next((name for name in names if re.search("name|title", name, re.IGNORECASE)), names[0])


def _measures(table: Table, join_columns: set[str]) -> list[str]:
    numbers = [column.name for column in table.columns if column.is_number and not column.masked]
    return [name for name in numbers if name not in join_columns and not _words(name).endswith("id")]
