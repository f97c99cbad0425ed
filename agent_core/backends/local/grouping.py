"""Makes a grouped query readable: each group is labelled, and a thing has its name beside its key."""

import re
from collections.abc import Mapping, Sequence

from sqlglot import exp

from agent_core.backends.local.request import Request
from agent_core.dialects import get_dialect
from agent_core.knowledge.joins import Join
from agent_core.language.words import stems
from agent_core.types.catalog import Table

_NAME = re.compile(r"((first|last|full)_?)?name|title", re.IGNORECASE)


def drop_idle_grouping(select: exp.Select) -> None:
    """For a question that asks for no groups. Totals with no label beside them were meant as one total."""
    is_one_total = _has_only_totals(select) and not any(map(select.args.get, ("having", "order", "limit")))
    if is_one_total or _sorts_by_an_arbitrary_row(select):
        select.set("group", None)


def _sorts_by_an_arbitrary_row(select: exp.Select) -> bool:
    group, order = select.args.get("group"), select.args.get("order")
    if not (group and order) or select.find(exp.AggFunc):
        return False
    keys = {column.name.lower() for column in group.find_all(exp.Column)}
    keys |= {each.alias.lower() for each in select.selects}
    return any(column.name.lower() not in keys for column in order.find_all(exp.Column))


def drop_unseen_keys(select: exp.Select, sources: Mapping[str, Table], joins: Sequence[Join]) -> None:
    """A key that isn't shown splits the groups that are, unless it only tells namesakes apart."""
    keys = select.args["group"].expressions if select.args.get("group") else []
    shown = [each.unalias() for each in select.selects if isinstance(each.unalias(), exp.Column)]
    labelled = {table.key for column in shown if (table := _table_of(column, sources))}
    identities = {
        (table.key, *map(str.lower, table.primary_key)) for table in sources.values() if table.key in labelled
    }
    identities |= {
        (join.many.key, *map(str.lower, join.columns)) for join in joins if join.one.key in labelled
    }
    names = {column.name.lower() for column in shown}
    if any(key.name.lower() in names for key in keys):
        for key in [key for key in keys if isinstance(key, exp.Column) and key.name.lower() not in names]:
            if (table := _table_of(key, sources)) and (table.key, key.name.lower()) not in identities:
                key.pop()


def name_pointers(select: exp.Select, sources: Mapping[str, Table], request: Request) -> None:
    """Asked “which customer”, it shows the customer's id. The name goes beside that, for relinking to join."""
    if request.stems & {"id", "code"} or select.args.get("joins") or len(sources) != 1:
        return
    ((alias, table),) = sources.items()
    for join in request.run.context.view.joins:
        names = names_of(join.one)
        is_shown = any(
            isinstance(each, exp.Column) and each.name.lower() == join.columns[0].lower()
            for each in select.selects
        )
        if (
            join.many == table != join.one
            and is_shown
            and names
            and set(stems(join.one.name)) <= request.stems
        ):
            for column in select.find_all(exp.Column):
                if column.parent_select is select and table.column(column.name):
                    column.set("table", exp.to_identifier(alias))
            for name in names:
                label = exp.Column(
                    this=get_dialect(request.dialect).identifier(name), table=exp.to_identifier(join.one.name)
                )
                select.append("expressions", label)
                if group := select.args.get("group"):
                    group.append("expressions", label.copy())
            return


def label_groups(select: exp.Select, sources: Mapping[str, Table], dialect: str) -> None:
    if not (group := select.args.get("group")) or _uses_positions(select):
        return
    if _has_only_totals(select):
        select.set("expressions", [*(each.copy() for each in group.expressions), *select.selects])
    shown = {each.unalias().name.lower() for each in select.selects}
    for key in [each for each in group.expressions if isinstance(each, exp.Column)]:
        table = _table_of(key, sources)
        if table and [key.name.lower()] == [name.lower() for name in table.primary_key]:
            for name in names_of(table):
                label = exp.Column(
                    this=get_dialect(dialect).identifier(name),
                    table=key.args.get("table") and key.args["table"].copy(),
                )
                if name.lower() not in shown:
                    select.append("expressions", label.copy())
                if name.lower() not in {each.name.lower() for each in group.expressions}:
                    group.append("expressions", label)


def separate_namesakes(select: exp.Select, sources: Mapping[str, Table], request: Request) -> None:
    """Grouped by name alone, two customers of one name would be added up as one."""
    group, table = select.args.get("group"), request.grouped_by
    if not (group and table) or re.search(r"\b(by|each) (\w+ )?name\b", request.text, re.IGNORECASE):
        return
    own = [
        key for key in group.expressions if isinstance(key, exp.Column) and _table_of(key, sources) == table
    ]
    grouped = {key.name.lower() for key in own}
    if grouped & set(map(str.lower, names_of(table))):
        for name in (name for name in table.primary_key if name.lower() not in grouped):
            key = own[0].copy()
            key.set("this", get_dialect(request.dialect).identifier(name))
            group.append("expressions", key)


def _table_of(column: exp.Expr, sources: Mapping[str, Table]) -> Table | None:
    return sources.get(column.text("table").lower() or next(iter(sources), ""))


def names_of(table: Table) -> list[str]:
    """An employee's title is no name."""
    own = [column.name for column in table.columns if not (column.masked or column.is_number)]
    subject = stems(table.name)
    names = [name for name in own if _NAME.fullmatch(name) or stems(name) in (subject, (*subject, "name"))]
    return [name for name in names if name.lower() != "title"] or names


def _has_only_totals(select: exp.Select) -> bool:
    return all(each.find(exp.AggFunc) for each in select.selects)


def _uses_positions(select: exp.Select) -> bool:
    clauses = filter(None, map(select.args.get, ("group", "order")))
    return any(
        (each.this if isinstance(each, exp.Ordered) else each).is_int
        for clause in clauses
        for each in clause.expressions
    )
