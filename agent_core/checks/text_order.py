"""Tests whether numbers or dates that are stored as text are sorted or compared in the wrong order."""

import asyncio
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from sqlglot import exp

from agent_core.checks.clauses import function_name, is_id, output_named
from agent_core.checks.experiment import Experiment
from agent_core.checks.issue import CheckIssue
from agent_core.knowledge.profiles.stored_values import text_number
from agent_core.types.catalog import Column, Table
from agent_core.types.column_type import TypeKind
from agent_core.types.date_format import DateFormat, date_formats

_Reader = Callable[[str], float | None]
"""Gives the place of a stored text in the true order, or None if it is no number or date."""

_ROWS_READ = 20_000
_VALUES_READ = 500
_OPERATORS: dict[type[exp.Expr], Callable[[float, float], bool]] = {
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
}
_ISO = DateFormat("yyyy-MM-dd")


async def text_order(experiment: Experiment) -> list[CheckIssue]:
    """Returns an issue for each text column whose order, as the query uses it, isn't that of its values."""
    tests = []
    for subject, comparison in _ordered(experiment.tree.root):
        origin = experiment.tree.origin(subject)
        if origin and _may_hold_text(experiment, origin[1]):
            tests.append(_test(experiment, *origin, comparison))
    return [issue for issue in await asyncio.gather(*tests) if issue]


def _may_hold_text(experiment: Experiment, column: Column) -> bool:
    is_text_date = column.is_time and experiment.tree.dialect.stores_dates_as_text
    return column.is_text or column.kind is TypeKind.UNDECLARED or is_text_date


def _ordered(root: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Expr | None]]:
    """Yields each expression whose order matters, with its comparison to a constant if it has one."""
    for node in root.walk():
        if isinstance(node, exp.Ordered):
            query = node.parent.parent if node.parent else None
            key = output_named(query, node.this) if query else node.this
            if not is_id(key):
                yield key, None
        elif function_name(node) in ("MIN", "MAX") and len(node.expressions) == 1:
            yield node.expressions[0], None
        elif isinstance(node, exp.Between):
            yield from _compared(exp.GTE, node.this, node.args["low"])
            yield from _compared(exp.LTE, node.this, node.args["high"])
        elif type(node) in _OPERATORS:
            yield from _compared(type(node), node.this, node.expression)


def _compared(
    kind: type[exp.Expr], left: exp.Expr, right: exp.Expr
) -> Iterator[tuple[exp.Expr, exp.Expr | None]]:
    for subject, other in ((left, right), (right, left)):
        if other.is_number or other.is_string:
            yield subject, kind(this=left.copy(), expression=right.copy())
        elif isinstance(other, exp.Column):
            yield subject, None


async def _test(
    experiment: Experiment, table: Table, column: Column, comparison: exp.Expr | None
) -> CheckIssue | None:
    sample = experiment.sampled(table, column)
    if sample and sample.values and not any(re.search(r"\d", value) for value in sample.values):
        return None
    profile = await experiment.view.profiles.column(table, column)
    if profile.date_format and profile.date_format.sorts_by_time:
        return None
    name = experiment.tree.dialect.quote(column.name)
    verdict = (
        f"CASE WHEN {experiment.on_stored_column(comparison, column)} THEN 1 ELSE 0 END"
        if comparison
        else "1"
    )
    found = await experiment.probe_beyond(
        f"SELECT DISTINCT {name}, {verdict} AS verdict FROM (SELECT {name} FROM "
        f"{experiment.view.prober.table_name(table)} WHERE {name} IS NOT NULL LIMIT {_ROWS_READ}) AS first_rows "
        "ORDER BY 1"
    )
    if not found:  # the profile's first rows stand in. Numbers of one width do sort as text.
        widths = {len(value.partition(".")[0]) for value in sample.values} if sample else set()
        if profile.date_format or (profile.holds_numbers and len(widths) > 1):
            return _issue(experiment, table, column, profile.date_format)
        return None
    spread = found.rows[:: len(found.rows) // _VALUES_READ + 1]
    rows = [(text.strip(), bool(passes)) for text, passes in spread if isinstance(text, str)]
    rows = [row for row in rows if re.search(r"\d", row[0])]  # leaves out blanks and marks such as N/A
    if len(rows) * 2 < len(spread):
        return None
    formats = date_formats([text for text, _ in rows])
    readers: list[_Reader] = [partial(_day_number, form) for form in formats] or [text_number]
    if all(_is_misordered(rows, read, comparison) for read in readers):
        return _issue(experiment, table, column, formats[0] if formats else None)
    return None


def _is_misordered(rows: Sequence[tuple[str, bool]], read: _Reader, comparison: exp.Expr | None) -> bool:
    """Whether the engine's order of the texts, or its verdict on each, differs from that of their values."""
    values = [value for text, _ in rows if (value := read(text)) is not None]
    if len(values) < len(rows):
        return False
    if not comparison:
        return values != sorted(values)
    is_reversed = not isinstance(comparison.this, exp.Column)
    constant = comparison.this if is_reversed else comparison.expression
    if (bound := read(str(constant.to_py()))) is None:
        return False
    compare = _OPERATORS[type(comparison)]
    expected = [compare(bound, value) if is_reversed else compare(value, bound) for value in values]
    return expected != [passes for _, passes in rows]


def _day_number(form: DateFormat, text: str) -> float | None:
    day = form.parse(text) or _ISO.parse(text)
    return day.toordinal() if day else None


def _issue(experiment: Experiment, table: Table, column: Column, form: DateFormat | None) -> CheckIssue:
    held, remedy = (f"dates as {form} text", "Parse it as a date") if form else ("numbers as text", "Cast it")
    return CheckIssue(
        "text_order",
        f"{table.name}.{column.name} holds {held}, which sorts and compares in another order. {remedy} first.",
        experiment.warning("dates as text" if form else "numbers as text", column=column.name),
    )
