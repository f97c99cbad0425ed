"""Binds the team's metrics and dimensions to the catalog, and finds the joins between them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from agent_core.common.errors import ConfigError, Refused
from agent_core.dialects import get_dialect
from agent_core.knowledge.joins import Join, find_table
from agent_core.knowledge.team import Aggregation, Metric
from agent_core.sql import verbatim
from agent_core.types.catalog import Catalog, Column, Table


@dataclass(frozen=True)
class Field:
    table: Table
    column: Column


@dataclass(frozen=True)
class Measure:
    table: Table
    agg: Aggregation
    value: exp.Expr
    filter: exp.Expr | None
    """Each column node in `value` and `filter` has its `Field` in `meta`."""
    time: Field | None


def bind_field(name: str, catalog: Catalog, own: Table | None = None) -> Field:
    table_name, _, column_name = name.rpartition(".")
    table = find_table(table_name, catalog) if table_name else own
    if not table:
        raise ConfigError(f"write `{name}` as table.column")
    column = table.column(column_name)
    if not column:
        raise ConfigError(f"`{table.name}` has no column `{column_name}`")
    if column.masked:
        raise ConfigError(f"`{table.name}.{column.name}` is masked")
    return Field(table, column)


def bind_measure(metric: Metric, catalog: Catalog, joins: Sequence[Join]) -> Measure:
    assert metric.agg
    table = find_table(metric.table, catalog)
    time = bind_field(metric.time, catalog, table) if metric.time else None
    if time and time.column.is_number:
        raise ConfigError(f"`{metric.time}` holds numbers, and `time` needs dates")
    measure = Measure(
        table,
        metric.agg,
        _expression("1" if metric.of in ("", "*") else metric.of, table, catalog),
        _expression(metric.filter, table, catalog) if metric.filter else None,
        time,
    )
    fields = fields_in(measure.value) + fields_in(measure.filter)
    if time:
        fields.append(time)
    for field in fields:
        join_path(table, field.table, joins)  # raises if the field's table can't be joined
    return measure


def fields_in(expression: exp.Expr | None) -> list[Field]:
    return [column.meta["field"] for column in expression.find_all(exp.Column)] if expression else []


def join_path(start: Table, goal: Table, joins: Sequence[Join]) -> list[Join]:
    """Returns the shortest chain of declared joins. Raises `Refused` if there is none, or a tie.

    Each join is many-to-one, so no row is counted twice.
    """
    paths: list[tuple[str, list[Join]]] = [(start.key, [])]
    visited: set[str] = set()
    while paths:
        if arrived := [steps for key, steps in paths if key == goal.key]:
            if len(arrived) > 1:
                raise Refused(f"`{start.name}` joins to `{goal.name}` in more than one way.")
            return arrived[0]
        visited |= {key for key, _ in paths}
        paths = [
            (join.one.key, [*steps, join])
            for key, steps in paths
            for join in joins
            if join.declared and join.many.key == key and join.one.key not in visited
        ]
    raise Refused(f"No declared join gives a row of `{start.name}` its one row of `{goal.name}`.")


def _expression(text: str, table: Table, catalog: Catalog) -> exp.Expr:
    dialect = catalog.sources[table.source].dialect
    if table.column(text):  # a name with a space in it needs no quotes
        text = get_dialect(dialect).quote(text)
    statements = verbatim.parse(f"SELECT {text}\n", dialect)
    tree = (
        statements[0].selects[0] if len(statements) == 1 and isinstance(statements[0], exp.Select) else None
    )
    if not tree or tree.find(exp.Query, exp.Alias) or statements[0].sql() != f"SELECT {tree.sql()}":
        raise ConfigError(f"`{text}` must be one expression, with no subquery")
    for column in tree.find_all(exp.Column):
        column.meta["field"] = bind_field(".".join(part.name for part in column.parts), catalog, table)
    expression: exp.Expr = tree.pop()
    return expression
