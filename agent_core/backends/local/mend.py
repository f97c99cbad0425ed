"""Every repair to a draft, in order."""

import re

from sqlglot import exp, parse_one

from agent_core.backends.local.counting import count_what_was_asked
from agent_core.backends.local.dates import expand_grains, set_period
from agent_core.backends.local.grouping import (
    drop_idle_grouping,
    drop_unseen_keys,
    label_groups,
    name_pointers,
    separate_namesakes,
)
from agent_core.backends.local.relink import Relinker
from agent_core.backends.local.rename import rename_columns
from agent_core.backends.local.request import Request
from agent_core.backends.local.respell import quote_bare_values, respell

_NUMBERED_ALIAS = re.compile(r"('[^']*')|\bAS (\d+)_?(\w*)")
_GROUPS = re.compile(r"\b((?<!sorted )(?<!ordered )by|per|each|every)\b", re.IGNORECASE)
_DISTINCT = re.compile(r"\b(different|distinct|unique)\b", re.IGNORECASE)


async def mended(sql: str, request: Request) -> exp.Expr:
    """Raises sqlglot's errors."""
    view, dialect = request.run.context.view, request.dialect
    sql = _NUMBERED_ALIAS.sub(lambda match: match[1] or f"AS {match[3] or 'in'}_{match[2]}", sql)
    tree, relinker = parse_one(sql, dialect=dialect), Relinker(view, dialect, request.text)
    quote_bare_values(tree, view, request.text)
    await respell(tree, view, request.values, dialect)
    rename_columns(tree, view, request.stems, dialect)
    if isinstance(tree, exp.Select):
        name_pointers(tree, relinker.sources(tree) or {}, request)
    relinker.apply(tree)
    if isinstance(tree, exp.Select):
        _regroup(tree, relinker, request)
    _allow_several(tree)
    expand_grains(tree, request.context.tables, dialect, request.text)
    if request.exact_period:
        set_period(tree, request.exact_period)
    return tree


def _allow_several(tree: exp.Expr) -> None:
    """Given several rows after `=`, SQLite quietly takes the first."""
    for test in list(tree.find_all(exp.EQ)):
        if isinstance(query := test.expression, exp.Subquery) and not query.find(exp.AggFunc, exp.Limit):
            test.replace(exp.In(this=test.this, query=query))


def _regroup(select: exp.Select, relinker: Relinker, request: Request) -> None:
    sources = relinker.sources(select) or {}
    if not (request.grain or request.builds_on or _GROUPS.search(request.text)):
        drop_idle_grouping(select)
    count_what_was_asked(select, sources, request)
    drop_unseen_keys(select, sources, request.run.context.view.joins)
    label_groups(select, sources, request.dialect)
    separate_namesakes(select, sources, request)
    if _DISTINCT.search(request.text) and not select.find(exp.AggFunc, exp.Order):
        select.distinct(copy=False)
