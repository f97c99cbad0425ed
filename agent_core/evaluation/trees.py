"""Compares queries by a normal form that ignores aliases and layout."""

from functools import reduce

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify

from agent_core.evaluation.lineage import Lineage
from agent_core.sql.analysis import table_of

_MIRRORED: dict[type[exp.Expr], type[exp.Expr]] = {exp.LT: exp.GT, exp.LTE: exp.GTE}


def same_tree(one: exp.Expr, other: exp.Expr) -> bool:
    """Returns whether two qualified syntax trees have the same normal form."""
    return _normal_form(one) == _normal_form(other)


def same_text(one: str, other: str) -> bool:
    """Returns whether two SQL strings have the same normal form, with no schema. False if unparsable."""
    try:
        return same_tree(_qualified(one), _qualified(other))
    except (SqlglotError, RecursionError):
        return False


def _qualified(sql: str) -> exp.Expr:
    """Parses and qualifies SQL with no schema. A bare column is resolved only if there is one table."""
    tree = qualify(sqlglot.parse_one(sql), validate_qualify_columns=False)
    if isinstance(tree, exp.Select) and len(sources := list(tree.find_all(exp.Table, exp.Subquery))) == 1:
        for column in tree.find_all(exp.Column):
            is_alias = column.find_ancestor(exp.Order) and column.name in tree.named_selects
            if not column.table and not is_alias:
                column.set("table", exp.to_identifier(sources[0].alias))
    return tree


def _normal_form(tree: exp.Expr) -> exp.Expr:
    tree = tree.copy()
    _number_tables(tree)
    _drop_output_names(tree)
    for node in reversed(list(tree.dfs())):
        _normalize_node(node)
    return tree


def _number_tables(tree: exp.Expr) -> None:
    """Replaces table aliases with sequential names, in place."""
    lineage = Lineage(tree)
    sources = [(scope, name, node) for scope in lineage.scopes for name, node in scope.references]
    names = {(id(scope), name): f"genbi_{number}" for number, (scope, name, _) in enumerate(sources)}
    renamed = [
        (each, names.get((id(lineage.scope_of(each)), each.table))) for each in tree.find_all(exp.Column)
    ]
    for column, alias in renamed:
        if alias:
            column.set("table", exp.to_identifier(alias))
    for scope, name, node in sources:
        holder = node if node.args.get("alias") else node.find_ancestor(exp.Subquery)
        if holder and holder.alias == name:
            holder.args["alias"].set("this", exp.to_identifier(names[id(scope), name]))
        if table := table_of(node):
            node.set("this", exp.to_identifier(table.key))


def _drop_output_names(tree: exp.Expr) -> None:
    """Removes the output columns' aliases, inlining those that ORDER BY uses."""
    if not isinstance(tree, exp.Select):
        return
    named = {column.alias: column.unalias() for column in tree.selects}
    if len(named) < len(tree.selects):
        return
    for column in list(tree.find_all(exp.Column)):
        if not column.table and column.parent_select is tree and column.find_ancestor(exp.Order):
            column.replace(named.get(column.name, column).copy())
    tree.set("expressions", [column.unalias() for column in tree.selects])


def _normalize_node(node: exp.Expr) -> None:
    """Rewrites the node in its canonical form. Its children must already be normalized."""
    if isinstance(node, exp.Paren):
        node.replace(node.this)
    elif isinstance(node, exp.Identifier):
        node.set("quoted", False)
    elif isinstance(node, exp.Join) and node.kind in ("INNER", "OUTER"):
        node.set("kind", None)
    elif isinstance(node, exp.Ordered):
        node.set("desc", bool(node.args.get("desc")))
    elif mirrored := _MIRRORED.get(type(node)):
        node.replace(mirrored(this=node.expression, expression=node.this))
    elif isinstance(node, exp.EQ | exp.NEQ):
        left, right = sorted((node.this, node.expression), key=str)
        node.replace(type(node)(this=left, expression=right))
    elif isinstance(node, exp.And | exp.Or) and type(node.parent) is not type(node):
        operands = sorted(node.flatten(unnest=False), key=str)
        node.replace(reduce(lambda left, right: type(node)(this=left, expression=right), operands))
