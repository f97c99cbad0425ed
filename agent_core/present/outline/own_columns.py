"""Tells which filtered columns go without saying, as the date of an order does in “revenue in 2025”."""

import re

from sqlglot import exp

from agent_core.common.text import name_words
from agent_core.language.words import stems
from agent_core.present.meaning.events import names_events
from agent_core.present.outline.expressions import event_of
from agent_core.present.outline.periods import date_unit, dates_an_event
from agent_core.present.outline.tree import links_tables, stored
from agent_core.types.catalog import Column, Table

_ARRIVALS = ("joined", "signed up", "registered", "created", "opened")
_NAMES = (["name"], ["first", "name"], ["full", "name"], ["email"])
_ROOT_LETTERS = 4


def is_only_one_of_its_kind(column: exp.Expr) -> bool:
    """Returns False for `origin_country` beside `destination_country`."""
    if not (found := stored(column)):
        return len(name_words(column.name)) == 1
    kind = name_words(column.name)[-1:]
    return sum(name_words(each.name)[-1:] == kind for each in found[0].columns) == 1


def is_own_date(column: exp.Column, *, has_start: bool = True) -> bool:
    """Returns whether a range on the column is the period of what is measured.

    It isn't where it picks people or things, as a signup date does for revenue, or a hire date for salaries.
    """
    if not (found := stored(column)):
        return dates_an_event(column.name, ())
    table = found[0]
    is_named_for_table = bool(set(stems(column.name)) & set(stems(table.name)))
    is_age_limit = not has_start and event_of(column.name) and grouped_unit(column) is None
    if is_age_limit and not is_named_for_table:  # “open tickets before May” aren't those opened before then
        return False
    if _is_looked_up(table, column) and not (is_named_for_table or names_events(table.name)):
        return grouped_unit(column) is not None or _is_named_by_the_measures(column)
    if dates_an_event(column.name, [table.name]) or _is_named_by_the_measures(column):
        return True
    is_only_time = sum(each.is_time for each in table.columns) == 1
    if grouped_unit(column) is not None or (is_only_time and names_events(table.name)):
        return True
    has_names = any(name_words(each.name) in _NAMES for each in table.columns)
    is_later_event = column.name != next((each.name for each in table.columns if each.is_time), column.name)
    return not has_names and not (is_later_event and _counts_rows_of(table, column))


def grouped_unit(column: exp.Column) -> str | None:
    """Returns the unit of time by which the column's SELECT groups it: "" for none, and None if it doesn't."""
    select = column.parent_select
    outputs = select.selects if select and select.args.get("group") else []
    return next((unit for each, unit in (date_unit(e.unalias()) for e in outputs) if each == column), None)


def _is_looked_up(table: Table, column: exp.Column) -> bool:
    """Whether the query joins it by its key to rows that have dates of their own."""
    for link in filter(links_tables, column.root().find_all(exp.EQ)):
        sides = [entry for side in (link.this, link.expression) if (entry := stored(side))]
        for one, many in (sides, sides[::-1]) if len(sides) == 2 else ():
            if one[0] is table and _is_key(*one) and any(each.is_time for each in many[0].columns):
                return True
    return False


def _counts_rows_of(table: Table, column: exp.Column) -> bool:
    """Whether it lists or counts the table's rows by name, so that “orders in March” would mean those placed then."""
    outputs = column.parent_select.selects if column.parent_select else []
    names = [stems(each.alias) for each in outputs if each.find(exp.AggFunc)]
    return all(set(name) <= {*stems(table.name), "count"} for name in names)


def _is_named_by_the_measures(column: exp.Column) -> bool:
    """Whether each aggregate is named for the event, as `cancellations` is for `cancelled_on`."""
    event, select = event_of(column.name), column.parent_select
    if not event or not select:
        return False
    pattern = rf"\b{event[:_ROOT_LETTERS]}" + (r"|^new |^新" if event in _ARRIVALS else "")
    names = [" ".join(name_words(each.alias)) for each in select.selects if each.find(exp.AggFunc)]
    return bool(names) and all(re.search(pattern, name) for name in names)


def _is_key(table: Table, column: Column) -> bool:
    if table.primary_key:
        return table.primary_key == (column.name,)
    return column is table.columns[0]
