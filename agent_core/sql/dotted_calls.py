"""Refuses function calls and table reads that are written like columns or methods.

The guard can't recognize these from the syntax alone, so these checks use the catalog.
"""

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
            _check_method_calls(tree, references)
        case DottedCalls.UNNEST_SYNTAX:
            _check_unnests(tree, references, everything)
        case DottedCalls.NONE:
            pass
        case unhandled:
            assert_never(unhandled)


def _check_fields(tree: exp.Expr, references: list[Reference], dialect: Dialect) -> None:
    """Refuses unknown fields, because PostgreSQL then reads `(x).f` as `f(x)` and `t.f` as `f(t)`."""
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
        in_scope = [each for each in sources[qualifier.lower()] if _is_in_scope(each, node)]
        unnamed = [each for each in in_scope if name not in _declared_columns(each, dialect)]
        lacking = [each for each in unnamed if id(each) in tables and not tables[id(each)].column(name)]
        if any(map(_is_generator, unnamed)) or 0 < len(lacking) == len(in_scope):
            raise Refused(f"`{qualifier}` has no column `{node.name}`.")


def _check_method_calls(tree: exp.Expr, references: list[Reference]) -> None:
    """Refuses `a.f()` unless `a` is a value. If `a` is a schema, DuckDB calls that schema's macro."""
    for dot in tree.find_all(exp.Dot):
        if isinstance(dot.expression, exp.Anonymous) and isinstance(dot.this, exp.Identifier | exp.Column):
            values = {column.name.lower() for each in references for column in each.table.columns}
            defined = tree.find_all(exp.Alias, exp.TableAlias, exp.Lambda)
            values |= {name.name.lower() for each in defined for name in each.iter_expressions()}
            if dot.this.name.lower() not in values:
                raise Refused(f"`{dot.this.name}` isn't a column. Call {dot.name}() without a qualifier.")


def _check_unnests(tree: exp.Expr, references: list[Reference], everything: Catalog) -> None:
    """Refuses `FROM t a, a.b` unless `b` is a column of `t`. Otherwise Redshift reads table `b` of schema `a`."""
    for unnest in tree.find_all(exp.Unnest):
        path = unnest.expressions[0] if unnest.expressions else unnest
        column = path.find(exp.Column)
        parts = [part.name.lower() for part in column.parts] if column else []
        holders = [
            each.table
            for each in references
            if parts and parts[0] == each.node.alias_or_name.lower() and _is_in_scope(each.node, unnest)
        ]
        is_column = len(parts) > 1 and holders and all(table.column(parts[1]) for table in holders)
        if not is_column or everything.find(parts):
            raise Refused(
                "Only a column of a table in the same FROM can be unnested, as in `FROM t, t.items`."
            )


def _is_in_scope(source: exp.Expr, node: exp.Expr) -> bool:
    """Returns whether the node is inside the source's SELECT, at any depth."""
    select, outer = source.parent_select, node.parent_select
    while outer and outer is not select:
        outer = outer.parent_select
    return outer is select


def _declared_columns(source: exp.Expr, dialect: Dialect) -> Iterator[str]:
    """Yields the column names that the query declares for a source. A function's only column is named by its alias."""
    alias = source.args.get("alias")
    names = [alias.this, *alias.columns] if alias else []
    for holder in (source, source.this):  # sqlglot stores the WITH ORDINALITY column separately
        names.append(holder.args.get("offset") if isinstance(holder, exp.Unnest) else None)
    for name in names:
        if isinstance(name, exp.Expr):
            yield dialect.normalize_name(name.this if isinstance(name, exp.ColumnDef) else name)


def _is_generator(source: exp.Expr) -> bool:
    return isinstance(source, exp.Unnest) or not isinstance(source.this, _RELATIONS)


def _alias(source: exp.Expr) -> str:
    """Returns the source's alias. A function without one is known by its own name."""
    if source.alias:
        return source.alias.lower()
    named = source.find(exp.Unnest, exp.Anonymous) if _is_generator(source) else source
    return "unnest" if isinstance(named, exp.Unnest) else (named or source).name.lower()
