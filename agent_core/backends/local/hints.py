"""Notes that follow the question: what code can look up, a small model shouldn't have to guess."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from agent_core.backends.local.paths import connect
from agent_core.backends.local.request import Request
from agent_core.knowledge.schema_text import literal
from agent_core.language.chinese import translations
from agent_core.language.words import keywords
from agent_core.types.catalog import Table
from agent_core.types.turn import Turn

_VALUES_SHOWN = 4
_NAMES_A_ROW = re.compile(
    r"(?:#|\bno\.? ?|\bnumber )(\d)\b|\b(he|she|him|his|her|that one|the (first|top) one)\b|第一",
    re.IGNORECASE,
)


def hints(request: Request, measured: Sequence[Table]) -> list[str]:
    """`measured` holds the tables of the metrics that the question names."""
    tables = _tables_meant(request, measured)
    return [
        *_thread(request),
        *_time(request, tables),
        *_values(request, tables),
        *_bridges(request, tables),
        *_both(request),
    ]


def _tables_meant(request: Request, measured: Sequence[Table]) -> list[Table]:
    view, last = request.run.context.view, request.builds_on
    earlier = [
        view.catalog.tables[key] for key in (last.tables if last else ()) if key in view.catalog.tables
    ]
    asked = request.stems | {
        word for senses in translations(request.text) for word in keywords(" ".join(senses))
    }
    named = [table for table in request.context.tables if set(stems(table.name)) <= asked]
    # “Rep” names the table that `support_rep_id` points to.
    pointed_to = [
        join.one
        for join in view.joins
        if join.many != join.one
        and set(stems(join.columns[0])[-2:-1]) & request.stems - set(stems(join.one.name))
    ]
    holders = Counter(match.written for match in request.values)
    holding = [match.table for match in request.values if holders[match.written] == 1]
    return list({table.key: table for table in (*measured, *earlier, *named, *pointed_to, *holding)}.values())


def _thread(request: Request) -> Iterator[str]:
    turns = request.run.context.turns
    if turns and (named := _NAMES_A_ROW.search(request.text)):
        for turn in turns[::-1][:2]:
            rows = turn.first_rows[int(named[1] or 1) - 1 :]
            cells = zip(_outputs(turn, request), rows[0] if rows else (), strict=False)
            if labels := [f"{name} = {literal(cell)}" for name, cell in cells if not cell[:1].isdigit()]:
                yield f"“{named[0]}” is {' AND '.join(labels)}"
                return
    if request.builds_on:
        yield "change the last query, and keep its measure and filters unless this replaces them"
        if request.builds_on.sql and re.search(r"\beach\W*$", request.text):
            yield f"group by {_outputs(request.builds_on, request)[0]}"


def _outputs(turn: Turn, request: Request) -> list[str]:
    """The turn's columns, with their tables where the SQL names them."""
    with suppress(SqlglotError):
        tree = parse_one(turn.sql or "", dialect=request.dialect)
        if isinstance(tree, exp.Select) and not tree.is_star:
            return [each.unalias().sql(request.dialect) for each in tree.selects]
    return turn.columns


def _time(request: Request, tables: list[Table]) -> Iterator[str]:
    view = request.run.context.view
    if any(column.is_time for table in request.context.tables for column in table.columns):
        for words, period in request.periods.items():
            bounds = zip((">=", "<"), (period.start, period.end), strict=True)
            yield f"{words} is {' AND '.join(f'{sign} {literal(str(day))}' for sign, day in bounds if day)}"
    parents = [join.one for table in tables for join in view.joins if join.many.key == table.key]
    dated = [(table, column) for table in (*tables, *parents) for column in table.columns if column.is_time]
    if dated and (grain := request.grain):
        table, column = dated[0]
        yield f"select and group by {grain.upper()}({table.name}.{column.name})"


def _values(request: Request, tables: list[Table]) -> Iterator[str]:
    """One holder for each. Told of two columns, it filters on both."""
    holders = sorted(request.values, key=lambda match: match.table not in tables)
    for match in list({match.written: match for match in reversed(holders)}.values())[-_VALUES_SHOWN:]:
        yield f"{literal(match.value)} is in {match.table.name}.{match.column}"


def _bridges(request: Request, tables: list[Table]) -> Iterator[str]:
    """Left alone, it joins tables directly that meet only through others."""
    steps = (
        connect(tables[0], [table.key for table in tables], request.run.context.view.joins)
        if tables
        else None
    )
    if steps and len(steps) >= len(tables):
        links = (
            f"{join.many.name}.{join.columns[0]} = {join.one.name}.{join.references[0]}" for _, join in steps
        )
        yield f"join on {', '.join(links)}"


def _both(request: Request) -> Iterator[str]:
    if re.search(r"\bboth\b", request.text, re.IGNORECASE):
        yield "for “both”, write one SELECT for each value and INTERSECT them"
