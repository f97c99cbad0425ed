"""Tests whether amounts in different currencies or units are added up or averaged together."""

import asyncio
from collections.abc import Iterator

from sqlglot import exp

from agent_core.checks.aggregates import Aggregate, aggregates
from agent_core.checks.clauses import call, is_not_null, own_columns
from agent_core.checks.experiment import Experiment
from agent_core.checks.issue import CheckIssue
from agent_core.checks.query_tree import QueryTree, Relation
from agent_core.checks.row_identity import RowIdentity, Untraceable, amount_columns
from agent_core.common.text import name_words
from agent_core.present.meaning import names, units
from agent_core.present.meaning.quantity import stored
from agent_core.types.catalog import Column, Table

_Origin = tuple[Table, Column]

_COMBINING = ("SUM", "TOTAL", "AVG", "MIN", "MAX")
_READINGS = {"value", "quantity", "qty", "amount", "result", "reading", "dose", "数量"}
_CONVERTED = {"base", "home", "reporting", "converted", "normalized", "normalised"}
_CONVERTERS = {"fx", "exchange", "conversion", "factor", "汇率"}


async def mixed_units(experiment: Experiment) -> list[CheckIssue]:
    """Returns an issue for each amount whose rows are in several units, and for each unlike pair added."""
    tests = [
        _test(experiment, total.copy(), *found)
        for total in aggregates(experiment.tree, _COMBINING)
        if (found := _unconverted(total))
    ]
    return [*_unlike_columns(experiment), *filter(None, await asyncio.gather(*tests))]


def _unconverted(total: Aggregate) -> tuple[Column, _Origin] | None:
    """Returns an amount with the column that gives its unit, unless the aggregate reads that or a rate too."""
    tree = total.tree
    read = tree.stored_columns(total.value)
    joined = [each.table for each in tree.relations(total.select) if each.table]
    for table, column in (each for node in amount_columns(total.value) for each in tree.stored_columns(node)):
        if total.function in ("MIN", "MAX") and not column.is_number:
            continue
        unit = _unit_column(table, column) or _currency_column(table, column, joined)
        if unit and unit not in read and not any(_is_rate(*each, table) for each in read):
            return column, unit
    return None


def _unit_column(table: Table, amount: Column) -> _Origin | None:
    """Returns `weight_unit` for `weight`, or a plain `unit` for a `quantity` or a `value`."""
    own = name_words(amount.name)
    for column in table.columns if not stored(table, amount).unit else ():
        subject = name_words(column.name.removesuffix("_of_measure"))[:-1]
        is_its_own = set(subject) <= set(own) if subject else not _READINGS.isdisjoint(own[-1:])
        if column.is_text and units.names_a_unit(column.name) and is_its_own:
            return table, column
    return None


def _currency_column(table: Table, amount: Column, joined: list[Table]) -> _Origin | None:
    """Returns the currency of the amount's own row, or of a joined record with dates or money, such as its order."""
    quantity, words = stored(table, amount), set(name_words(amount.name))
    is_money = quantity.dimension == "money" or (
        quantity.dimension == "unknown" and names.may_be_money(amount.name)
    )
    stated = quantity.unit or names.currency_in(amount.description or "")
    if (
        not is_money
        or stated not in ("", "cents", "local")
        or words & _CONVERTED
        or names.says_share(amount.name)
    ):
        return None
    records = [
        each for each in joined if any(one.is_time or names.is_money(one.name) for one in each.columns)
    ]
    for each in (table, *records):
        found = [column for column in each.columns if names.names_a_currency(column.name)]
        found = [column for column in found if not names.says_rate(column.name) and not column.masked]
        if len(found) == 1:
            return each, found[0]
    return None


def _is_rate(table: Table, column: Column, amounts: Table) -> bool:
    """Whether multiplying by the column may convert the amounts."""
    words = set(name_words(column.name))
    if table is amounts:
        return bool(words & _CONVERTERS) or (
            names.says_rate(column.name) and bool(words & {"currency", "usd", "eur"})
        )
    is_keyed = any(
        names.names_a_currency(each.name) or units.names_a_unit(each.name) for each in table.columns
    )
    is_named = bool(words & _CONVERTERS or words == {"rate"} or units.unit_in(column.name))
    return is_named or (is_keyed and not names.is_count(column.name) and not names.is_money(column.name))


class _UnitTracer(RowIdentity):
    """Carries one stored column up through the subqueries, in place of a row id."""

    def __init__(self, tree: QueryTree, unit: _Origin) -> None:
        super().__init__(tree, is_billed=False)
        self._table, self._column = unit

    def _identify(self, select: exp.Expr, relation: Relation) -> list[exp.Expr]:
        holders = [each for each in (relation, *self._tree.relations(select)) if each.table is self._table]
        return [exp.column(self._column.name, quoted=True, table=each.alias) for each in holders[:1]]


async def _test(experiment: Experiment, total: Aggregate, amount: Column, unit: _Origin) -> CheckIssue | None:
    tree, (table, column) = experiment.tree, unit
    keys, written = total.group_keys(), tree.sql(total.call)
    try:
        traced = [each for key in _UnitTracer(tree, unit).ids(total.select, total.amounts()) for each in key]
    except Untraceable:
        return None
    if not traced:
        return None
    held = call("LOWER", traced[0]) if column.is_text else traced[0]
    rows, name = total.rows().where(is_not_null(held)), f"{table.name}.{column.name}"
    what = "currencies" if names.names_a_currency(column.name) else "units"
    values = await _several_units(experiment, rows, held, [])
    if values is None:  # the sample stands in, if the query takes no notice of the unit at all
        is_read = any(tree.origin(each) == unit for each in tree.root.find_all(exp.Column))
        sample = None if is_read else experiment.sampled(table, column)
        values, keys = list(sample.values) if sample else [], []
    if len(values) < 2 or (column.name.lower() == "unit" and not any(map(units.looks_like_a_unit, values))):
        return None
    sources = _output_sources(experiment) if len(experiment.result.rows) > 1 else []
    columns = tuple(index for index, read in enumerate(sources) if any(each is amount for _, each in read))
    if not keys or await _several_units(experiment, rows, held, keys):
        return CheckIssue(
            "units",
            f"{written} combines rows with different values of {name}. Convert them first, or group by that column.",
            experiment.warning(f"mixed {what}", column=amount.name),
            columns,
        )
    if not columns or any(each == unit or _is_rate(*each, table) for read in sources for each in read):
        return None  # the result shows each row's unit, or goes on to convert it
    return CheckIssue(
        "unlike_rows",
        f"The groups of {written} have different values of {name}. Don't rank, compare or add them.",
        experiment.warning(f"unlike {what}", column=amount.name),
        columns,
    )


async def _several_units(
    experiment: Experiment, rows: exp.Select, unit: exp.Expr, keys: list[exp.Expr]
) -> list[str] | None:
    """Returns two units that the rows of one group hold, if there are such. None if the probe didn't run."""
    lowest, highest = call("MIN", unit.copy()), call("MAX", unit.copy())
    probe = rows.select(lowest, highest).group_by(*keys).having(lowest.neq(highest)).limit(1)
    found = await experiment.probe_beyond(experiment.tree.sql(probe))
    return [str(each) for row in found.rows for each in row] if found else None


def _output_sources(experiment: Experiment) -> list[list[_Origin]]:
    """Returns the stored columns that each column of the result is computed from."""
    tree, columns = experiment.tree, experiment.result.columns
    if isinstance(tree.root, exp.Query) and not tree.root.is_star:
        return [tree.stored_columns(output) for output in tree.root.selects[: len(columns)]]
    outputs = [output for select in tree.root.find_all(exp.Select) for output in select.selects]
    named = {output.alias_or_name.lower(): output for output in reversed(outputs)}
    return [tree.stored_columns(named[name]) if name in named else [] for name in map(str.lower, columns)]


def _unlike_columns(experiment: Experiment) -> Iterator[CheckIssue]:
    """Yields an issue where two columns are added whose names or declarations give different units."""
    tree = experiment.tree
    for node in tree.root.find_all(exp.Add, exp.Sub):
        if node.find(exp.Mul, exp.Div, exp.Case):
            continue
        origins = filter(None, map(tree.origin, own_columns(node)))
        found = {stored(*origin).unit or units.unit_in(origin[1].name): origin[1] for origin in origins}
        known = [column.name for unit, column in found.items() if unit and column.is_number]
        if len(known) > 1:
            yield CheckIssue(
                "units",
                f"{tree.sql(node)} combines different units. Convert one side first.",
                experiment.warning("unlike columns", column=known[0], other=known[1]),
            )
