"""Reads what each column of a result is, beyond its own name."""

from sqlglot import exp

from agent_core.common.text import name_words
from agent_core.present.meaning.grouping import branches
from agent_core.present.messages import Messages
from agent_core.present.outline.expressions import AGGREGATES, column_noun, plain_words, row_noun, unwrap
from agent_core.present.outline.tree import stored
from agent_core.sql.analysis import sources


def output_words(tree: exp.Expr, position: int, say: Messages) -> str:
    """Returns what the column is, where its own name doesn't say. A union's branches must agree on that."""
    outputs = [each.selects[position:][:1] for each in branches(tree) if isinstance(each, exp.Query)]
    first, *others = (output for each in outputs for output in each)
    text = _words(first, say)
    if text and first.find(exp.AggFunc) and any(_words(each.unalias(), say) != text for each in others):
        return say("count_rows" if first.find(exp.Count) else "figure")
    return text


def alike_outputs(outputs: list[exp.Expr], say: Messages) -> tuple[int, ...]:
    """Returns the two columns that take one aggregate under different conditions, if there are just two."""
    filtered = {
        index: plain_words(node, say)
        for index, node in enumerate(each.unalias() for each in outputs)
        if isinstance(unwrap(node), AGGREGATES) and node.find(exp.Filter, exp.If)
    }
    names = set(filtered.values())
    return tuple(filtered) if len(filtered) == 2 and len(names) == 1 and None not in names else ()


def feeding_selects(tree: exp.Expr) -> dict[int, list[exp.Select]]:
    """Returns the subqueries behind each figure, where the query only sets their aggregates side by side."""
    if not isinstance(tree, exp.Select) or tree.is_star or len(sources(tree)) < 2:
        return {}
    ctes = {cte.alias: cte.this for cte in tree.ctes}
    inner = {each.alias_or_name: ctes.get(each.name) or each.unnest() for each in sources(tree)}
    found = {}
    for position, output in enumerate(tree.selects):
        columns = list(output.find_all(exp.Column))
        if output.find(exp.AggFunc, exp.Query) or any(_is_stored_figure(each) for each in columns):
            return {}
        found[position] = [
            select
            for alias, select in inner.items()
            if isinstance(select, exp.Select)
            and any(each.table in ("", alias) and _aggregates(select, each.name) for each in columns)
        ]
    return {position: selects for position, selects in found.items() if selects}


def _aggregates(select: exp.Select, name: str) -> bool:
    return any(each.alias.lower() == name.lower() and each.find(exp.AggFunc) for each in select.selects)


def _is_stored_figure(column: exp.Column) -> bool:
    found = stored(column)
    return bool(found and found[1].is_number and found[1].name not in found[0].primary_key)


def _words(output: exp.Expr, say: Messages) -> str:
    if (
        isinstance(output, exp.Alias)
        and len(output.alias) > 1
        and output.alias.lower() not in ("cnt", "count")
    ):
        return _share_words(output, say)
    if isinstance(output, exp.Column):
        return column_noun(output) if output.name.lower() in ("name", "title") else ""
    return plain_words(output.unalias(), say) or say("figure")


def _share_words(output: exp.Alias, say: Messages) -> str:
    """Returns `share of failed payments` for `failed_pct`, if it is a percentage of the rows of one table."""
    name, quotient = name_words(output.alias), output.find(exp.Div)
    if len(name) != 2 or name[1] != "pct" or not quotient:
        return ""
    whole = quotient.expression.this if isinstance(quotient.expression, exp.Nullif) else quotient.expression
    values = {each.name.lower() for each in quotient.this.find_all(exp.Literal)}
    is_quality = name[0].endswith("ed") or name[0] in values
    is_of_rows = isinstance(whole, exp.Count) and isinstance(whole.this, exp.Star)
    things = row_noun(output.parent_select) if is_of_rows else ""
    return say("share_of", quality=name[0], things=say.plural(things)) if things and is_quality else ""
