"""Refuses function calls that are dressed as a column or a method, where the guard can't tell them by shape."""

from sqlglot import exp

from agent_core.errors import Refused
from agent_core.sql.references import Reference

_GENERATED_COLUMNS = {"*", "key", "value", "ordinality"}


def check_dotted_calls(tree: exp.Expr, references: list[Reference], dialect: str) -> None:
    if dialect == "postgres":
        _check_fields(tree, references)
    elif dialect == "duckdb":
        _check_receivers(tree, references)


def _check_fields(tree: exp.Expr, references: list[Reference]) -> None:
    """PostgreSQL reads `(x).f` and `t.f` as `f(x)` and `f(t)` when there is no such field."""
    tables = {id(each.node): each.table for each in references}
    found = tree.find_all(exp.Table, exp.Lateral, exp.Unnest, exp.Subquery)
    sources = [
        each for each in found if each.alias or not (isinstance(each, exp.Lateral) and each.this.alias)
    ]
    for node in tree.find_all(exp.Dot, exp.Column):
        name = node.name.lower()
        if name in _GENERATED_COLUMNS or isinstance(node.expression, exp.Anonymous):
            continue
        if isinstance(node, exp.Dot):
            raise Refused(f"`(…).{name}` could call a function. Read a field with to_jsonb(…) ->> '{name}'.")
        meant = (
            [each for each in sources if node.text("table").lower() == _alias(each)]
            if node.text("table")
            else []
        )
        named = [name in _own_names(each) for each in meant]
        generated = any(_is_generator(each) and not own for each, own in zip(meant, named, strict=True))
        missing = all(id(each) in tables and not tables[id(each)].column(name) for each in meant) and not any(
            named
        )
        if meant and (generated or missing):
            raise Refused(f"`{node.text('table')}` has no column `{node.name}`.")


def _check_receivers(tree: exp.Expr, references: list[Reference]) -> None:
    """In DuckDB, `a.f()` is `f(a)` if `a` is a value, but a schema's own macro if it is a schema."""
    for dot in tree.find_all(exp.Dot):
        if isinstance(dot.expression, exp.Anonymous) and isinstance(dot.this, exp.Identifier | exp.Column):
            values = {column.name.lower() for each in references for column in each.table.columns}
            defined = tree.find_all(exp.Alias, exp.TableAlias, exp.Lambda)
            values |= {name.name.lower() for each in defined for name in each.iter_expressions()}
            if dot.this.name.lower() not in values:
                raise Refused(f"`{dot.this.name}` isn't a column. Call {dot.name}() without a qualifier.")


def _own_names(source: exp.Expr) -> list[str]:
    ordinality = source.text("offset")
    return [name.lower() for name in (source.alias, *source.alias_column_names, ordinality)]


def _is_generator(source: exp.Expr) -> bool:
    return isinstance(source, exp.Unnest) or isinstance(source.this, exp.Func)


def _alias(source: exp.Expr) -> str:
    own_name = (
        "unnest"
        if isinstance(source, exp.Unnest) or isinstance(source.this, exp.Unnest)
        else source.this.name
    )
    return str(source.alias or own_name).lower()
