"""Tells which filtered columns go without saying, as the date of an order does in “revenue in 2025”."""

import re

from sqlglot import exp

from agent_core.common.text import name_words
from agent_core.present.meaning.events import names_events
from agent_core.present.outline.expressions import event_of
from agent_core.present.outline.periods import dates_an_event
from agent_core.present.outline.tree import links_tables, stored
from agent_core.types.catalog import Column, Table

_ARRIVALS = ("joined", "signed up", "registered", "created", "opened")
_ROOT_LETTERS = 4


def is_only_one_of_its_kind(column: exp.Expr) -> bool:
    """Returns False for `origin_country` beside `destination_country`."""
    if not (found := stored(column)):
        return len(name_words(column.name)) == 1
    kind = name_words(column.name)[-1:]
    return sum(name_words(each.name)[-1:] == kind for each in found[0].columns) == 1


def is_own_date(column: exp.Column) -> bool:
    """Returns whether the column dates the rows that are measured, unlike a customer's date beside their orders."""
    if not (found := stored(column)):
        return dates_an_event(column.name, ())
    table = found[0]
    for link in filter(links_tables, column.root().find_all(exp.EQ)):
        sides = [entry for side in (link.this, link.expression) if (entry := stored(side))]
        for one, many in (sides, sides[::-1]) if len(sides) == 2 else ():
            if one[0] is table and _is_key(*one) and any(each.is_time for each in many[0].columns):
                return False
    is_only_time = sum(each.is_time for each in table.columns) == 1
    if is_only_time and event_of(column.name) and names_events(table.name):
        return True
    return dates_an_event(column.name, [table.name]) or _is_named_by_the_measures(column)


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
