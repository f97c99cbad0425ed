"""Simplifies MetricFlow's nested SQL so that people can read it, without changing which rows it returns."""

from sqlglot import exp
from sqlglot.optimizer.merge_subqueries import merge_subqueries
from sqlglot.optimizer.scope import traverse_scope


def flatten(tree: exp.Expr) -> exp.Select:
    """Merges subqueries into one SELECT where possible, and simplifies its counts and conditions."""
    for scope in traverse_scope(tree):
        if isinstance(scope.expression, exp.Select) and len(scope.selected_sources) == 1:
            (source,) = scope.selected_sources
            for column in scope.columns:
                if not column.table and column.parent_select is scope.expression:
                    column.set("table", exp.to_identifier(source))
    for select in tree.find_all(exp.Select):
        select.set(
            "expressions", [exp.alias_(each, each.alias_or_name, copy=False) for each in select.selects]
        )
    flat = merge_subqueries(tree).transform(_sum_of_ones_to_count, copy=False)
    for rewrite in (_drop_day_truncation, _single_in_to_equals, _drop_brackets):
        for node in reversed(list(flat.walk())):
            rewrite(node)
    assert isinstance(flat, exp.Select)
    return flat


def shorten_names(tree: exp.Expr) -> None:
    """Removes generated table aliases, and column qualifiers where a SELECT reads only one table."""
    for scope in traverse_scope(tree):
        names: dict[str, str] = {}
        for alias, (node, _) in scope.selected_sources.items():
            plain = node.name if isinstance(node, exp.Table) else ""
            if plain and plain not in names.values() and plain not in scope.selected_sources:
                names[alias] = plain
                node.set("alias", None)
        for column in scope.columns:
            if column.parent_select is scope.expression and len(scope.selected_sources) == 1:
                column.set("table", None)
            elif column.table in names:
                column.set("table", scope.selected_sources[column.table][0].this.copy())
    for alias_node in list(tree.find_all(exp.Alias)):
        if isinstance(alias_node.this, exp.Column) and alias_node.this.name == alias_node.alias:
            alias_node.replace(alias_node.this)


def _sum_of_ones_to_count(node: exp.Expr) -> exp.Expr:
    """Rewrites MetricFlow's sum of ones as COUNT, which also gives 0 instead of NULL for no rows."""
    summed = node.this if isinstance(node, exp.Sum) else None
    if isinstance(summed, exp.Literal) and summed.name == "1":
        return exp.Count(this=exp.Star())
    if isinstance(summed, exp.Case) and (tested := summed.find(exp.Is)):
        subject = tested.this
        tests = (f"NOT {subject.sql()} IS NULL", f"{subject.sql()} IS NOT NULL")
        if summed.sql() in (f"CASE WHEN {test} THEN 1 ELSE 0 END" for test in tests):
            return exp.Count(this=exp.Star() if isinstance(subject, exp.Literal) else subject)
    return node


def _drop_day_truncation(node: exp.Expr) -> None:
    """Removes truncation to the day from a comparison with a date. It is redundant, and prevents partition pruning."""
    if isinstance(node, exp.GTE | exp.LT) and isinstance(node.this, exp.DateTrunc | exp.TimestampTrunc):
        bound = node.expression
        if node.this.text("unit").upper() == "DAY" and isinstance(bound, exp.Cast) and bound.is_type("date"):
            node.set("this", node.this.this)


def _single_in_to_equals(node: exp.Expr) -> None:
    if isinstance(node, exp.In) and len(node.expressions) == 1:
        node.replace(exp.EQ(this=node.this, expression=node.expressions[0]))


def _drop_brackets(node: exp.Expr) -> None:
    in_list = isinstance(node.parent, exp.And | exp.Where)
    if isinstance(node, exp.Paren) and in_list and isinstance(node.this, exp.Predicate | exp.And):
        node.replace(node.this)
