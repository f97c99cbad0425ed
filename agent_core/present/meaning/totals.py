"""Finds the rows of a result that are totals of its other rows."""

import math
from collections import defaultdict

from agent_core.present.meaning.quantity import Quantity
from agent_core.types.format import Format
from agent_core.types.result import Result, Value


def find_totals(result: Result, quantities: list[Quantity], formats: list[Format]) -> list[list[int]]:
    """Returns, for each column, the positions of the rows that total over it."""
    totals: list[set[int]] = [set() for _ in quantities]
    for position, columns in _rollup_totals(result, quantities, formats).items():
        for column in columns:
            totals[column].add(position)
    for column, quantity in enumerate(quantities):
        if formats[column].role != "measure" and quantity.is_appended:
            values = result.column(column)
            totals[column] |= {
                n for n, value in enumerate(values) if _is_one_of(value, quantity.total_labels)
            }
            totals[column] |= _literal_rows_that_add_up(result, column, quantity, formats)
    return [sorted(each) for each in totals]


def _rollup_totals(result: Result, quantities: list[Quantity], formats: list[Format]) -> dict[int, list[int]]:
    """Returns each total row of a rollup, with the columns that it leaves blank."""
    rollups = {column: each.rollup for column, each in enumerate(quantities) if each.rollup}
    if not rollups:
        return {}
    shown_keys = {rollup.key for rollup in rollups.values()}
    omitted = {each & shown_keys for rollup in rollups.values() for each in rollup.omitted}
    labels = [column for column, each in enumerate(quantities) if each.is_group]
    alike: dict[tuple[tuple[int, ...], str], list[int]] = defaultdict(list)
    for position, row in enumerate(result.rows):
        blanks = tuple(n for n in rollups if row[n] is None or _is_one_of(row[n], quantities[n].literals))
        alike[blanks, repr([row[column] for column in labels if column not in blanks])].append(position)
    totals = {}
    for (blanks, _), positions in alike.items():
        blank_keys = {rollups[column].key for column in blanks}
        if blanks and (blank_keys in omitted or len(positions) > 1):
            # A stored NULL looks like a total's blank. Then each set that fits gives a row, the full set too.
            sets = sum(each <= blank_keys for each in omitted)
            has_stored_null = frozenset() in omitted and len(positions) == sets > 1
            for position in _larger_rows(result, formats, positions) if has_stored_null else positions:
                totals[position] = list(blanks)
    return totals


def _larger_rows(result: Result, formats: list[Format], positions: list[int]) -> list[int]:
    """Returns all but the smallest row, which is the real group. Returns none where size can't tell."""
    for column, form in enumerate(formats):
        if form.additive and min(result.numbers(column), default=-1) >= 0:
            return sorted(positions, key=lambda each: form.amount(result.rows[each][column]) or 0)[1:]
    return []


def _literal_rows_that_add_up(
    result: Result, column: int, label: Quantity, formats: list[Format]
) -> set[int]:
    """Returns the rows whose label is written in the query, and whose figures are the sums of the stored groups'."""
    written = [n for n, row in enumerate(result.rows) if _is_one_of(row[column], label.literals)]
    groups = [row for row in result.rows if not _is_one_of(row[column], label.literals)]
    sums = {
        index: sum(form.amount(row[index]) or 0 for row in groups)
        for index, form in enumerate(formats)
        if form.additive
    }
    if len(groups) < 2 or not any(sums.values()):
        return set()
    return {
        position
        for position in written
        if all(math.isclose(formats[n].amount(result.rows[position][n]) or 0, sums[n]) for n in sums)
    }


def _is_one_of(value: Value, labels: frozenset[str | None]) -> bool:
    return isinstance(value, str | None) and value in labels
