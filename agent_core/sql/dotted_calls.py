"""Refuses a function or a table that is dressed as a column or a method, where the guard can't tell by shape."""

from collections import defaultdict
from collections.abc import Iterator
from typing import assert_never

from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.dialects import Dialect, DottedCalls, get_dialect
from agent_core.sql.references import Reference
from agent_core.types.catalog import Catalog

_GENERATED_COLUMNS = {"*", "key", "value", "ordinality"}
_RELATIONS = (exp.Identifier, exp.Query, exp.Table, exp.Values)


def check_dotted_calls(
    tree: exp.Expr, references: list[Reference], everything: Catalog, dialect: str
) -> None:
    rules = get_dialect(dialect)
    match rules.dotted_calls:
        case DottedCalls.FIELD_SYNTAX:
            _check_fields(tree, references, rules)
        case DottedCalls.METHOD_SYNTAX:
            _check_receivers(tree, references)
        case DottedCalls.UNNEST_SYNTAX:
            _check_nested_data(tree, references, everything)
        case DottedCalls.NONE:
            pass
        case unhandled:
            assert_never(unhandled)


def _check_fields(tree: exp.Expr, references: list[Reference], dialect: Dialect) -> None:
    """PostgreSQL reads `(x).f` and `t.f` as `f(x)` and `f(t)` when there is no such field."""
    tables = {id(each.node): each.table for each in references}
    sources = defaultdict(list)
    for source in tree.find_all(exp.Table, exp.Lateral, exp.Unnest, exp.Subquery):
        if source.alias or not isinstance(source.parent, exp.Lateral):
            sources[_alias(source)].append(source)
    for node in tree.find_all(exp.Dot, exp.Column):
        if node.name.lower() in _GENERATED_COLUMNS or isinstance(node.expression, exp.Anonymous):
            continue
        if isinstance(node, exp.Dot):
            raise Refused(
                f"`(…).{node.name}` could call a function. Read a field with to_jsonb(…) ->> '{node.name}'."
            )
        if not (qualifier := node.text("table")):
            continue
        name = dialect.normalize_name(node.this)
        in_reach = [each for each in sources[qualifier.lower()] if _reaches(each, node)]
        unnamed = [each for each in in_reach if name not in _own_names(each, dialect)]
        lacking = [each for each in unnamed if id(each) in tables and not tables[id(each)].column(name)]
        if any(map(_is_generator, unnamed)) or 0 < len(lacking) == len(in_reach):
            raise Refused(f"`{qualifier}` has no column `{node.name}`.")


def _check_receivers(tree: exp.Expr, references: list[Reference]) -> None:
    """In DuckDB, `a.f()` is `f(a)` if `a` is a value, but a schema's own macro if it is a schema."""
    for dot in tree.find_all(exp.Dot):
        if isinstance(dot.expression, exp.Anonymous) and isinstance(dot.this, exp.Identifier | exp.Column):
            values = {column.name.lower() for each in references for column in each.table.columns}
            defined = tree.find_all(exp.Alias, exp.TableAlias, exp.Lambda)
            values |= {name.name.lower() for each in defined for name in each.iter_expressions()}
            if dot.this.name.lower() not in values:
                raise Refused(f"`{dot.this.name}` isn't a column. Call {dot.name}() without a qualifier.")


def _check_nested_data(tree: exp.Expr, references: list[Reference], everything: Catalog) -> None:
    """In Redshift, `FROM t a, a.b` unnests the column `b`, or else reads the table `b` of the schema `a`."""
    for unnest in tree.find_all(exp.Unnest):
        path = unnest.expressions[0] if unnest.expressions else unnest
        column = path.find(exp.Column)
        parts = [part.name.lower() for part in column.parts] if column else []
        holders = [
            each.table
            for each in references
            if parts[:1] == [each.node.alias_or_name.lower()] and _reaches(each.node, unnest)
        ]
        is_column = len(parts) > 1 and holders and all(table.column(parts[1]) for table in holders)
        if not is_column or everything.find(parts):
            raise Refused(
                "Only a column of a table in the same FROM can be unnested, as in `FROM t, t.items`."
            )


def _reaches(source: exp.Expr, node: exp.Expr) -> bool:
    """Whether the node is in the source's own SELECT, at any depth."""
    select, outer = source.parent_select, node.parent_select
    while outer and outer is not select:
        outer = outer.parent_select
    return outer is select


def _own_names(source: exp.Expr, dialect: Dialect) -> Iterator[str]:
    """The columns that the query itself gives to a source. A lone function's column is named like its alias."""
    alias = source.args.get("alias")
    names = [alias.this, *alias.columns] if alias else []
    for holder in (source, source.this):  # sqlglot keeps the column of WITH ORDINALITY apart
        names.append(holder.args.get("offset") if isinstance(holder, exp.Unnest) else None)
    for name in names:
        if isinstance(name, exp.Expr):
            yield dialect.normalize_name(name.this if isinstance(name, exp.ColumnDef) else name)


def _is_generator(source: exp.Expr) -> bool:
    return isinstance(source, exp.Unnest) or not isinstance(source.this, _RELATIONS)


def _alias(source: exp.Expr) -> str:
    """With none of its own, a function goes by its name."""
    if source.alias:
        return source.alias.lower()
    named = source.find(exp.Unnest, exp.Anonymous) if _is_generator(source) else source
    return "unnest" if isinstance(named, exp.Unnest) else (named or source).name.lower()
