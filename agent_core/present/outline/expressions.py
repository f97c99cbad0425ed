"""Names an expression in plain words."""

import re

from sqlglot import exp

from agent_core.common.text import name_words
from agent_core.language.words import stems
from agent_core.present.messages import Messages, is_plural
from agent_core.present.outline.periods import date_unit
from agent_core.present.outline.relative_dates import relative_date
from agent_core.present.outline.tree import base_table, stored
from agent_core.sql.analysis import table_of

AGGREGATES = (exp.Sum, exp.Avg, exp.Count, exp.Min, exp.Max)
RANKS = (exp.Rank, exp.DenseRank, exp.RowNumber)
_ACRONYM = re.compile(r"(?<![A-Z])[A-Z]{2,4}(?![A-Za-z])")
_WRAPPERS = (exp.Cast, exp.Paren, exp.Round, exp.Filter)
_OPERATORS: dict[type, str] = {exp.Mul: "×", exp.Div: "÷", exp.Add: "+", exp.Sub: "−"}


def plain_words(node: exp.Expr, say: Messages) -> str | None:
    """Returns the expression in words, or None if it can only be shown as SQL."""
    node = unwrap(node)
    if isinstance(node, exp.Column | exp.Alias):
        return _column_words(node)
    if isinstance(node, exp.Null):
        return say("empty")
    if isinstance(node, exp.Literal):
        return node.name or "“”"
    if isinstance(node, exp.Boolean) or (isinstance(node, exp.Neg) and node.this.is_number):
        return node.sql().lower()
    if isinstance(node, AGGREGATES):
        return _aggregate_words(node, say)
    if date := relative_date(node, say):
        return date
    if (
        isinstance(node, exp.Interval)
        and isinstance(node.this, exp.Literal)
        and (unit := node.text("unit").lower())
    ):
        return f"{node.name} {unit if node.name == '1' else say.plural(unit)}"
    if type(node) in _OPERATORS:
        return _arithmetic_words(node, say)
    column, unit = date_unit(node)
    if column and unit in ("day", "week", "month", "quarter", "year"):
        return say("part_of_date", part=say(f"grain.{unit}"), of=_column_words(column))
    return None


def words(node: exp.Expr, say: Messages) -> str:
    """Returns the expression in words, or else as SQL without its tables' names."""
    if text := plain_words(node, say):
        return text
    if isinstance(node, exp.Subquery):
        return say("subquery")
    if isinstance(node, exp.Window) and isinstance(node.this, RANKS) and (order := node.args.get("order")):
        groups = say.join([words(each, say) for each in node.args.get("partition_by") or ()])
        return say(
            "rank.within" if groups else "rank", key=words(order.expressions[0].this, say), group=groups
        )
    bare = (node.this if isinstance(node, exp.Cast) else node).copy()
    for column in bare.find_all(exp.Column):
        for qualifier in ("table", "db", "catalog"):
            column.set(qualifier, None)
    return bare.sql(node.root().meta.get("dialect"))


def unwrap(node: exp.Expr) -> exp.Expr:
    """Returns the expression without its casts, rounding and brackets."""
    while isinstance(node, _WRAPPERS) or (isinstance(node, exp.Coalesce) and node.this.find(*AGGREGATES)):
        node = node.this
    return node


def name_in_words(name: str) -> str:
    """Splits an identifier into words. A name with signs in it, such as `Margin %`, is kept, as is `GNP`."""
    parts = name_words(name)
    if not parts or not re.fullmatch(r"[\w ]+", name):
        return name
    capitals = _ACRONYM.findall(name) if not name.isupper() or len(name) <= 3 else []
    return " ".join(part.upper() if part.upper() in capitals and part != "id" else part for part in parts)


def row_noun(select: exp.Expr | None) -> str:
    """Returns what each of the SELECT's input rows is, if each is one row of one table."""
    table = table_of(base_table(select)) if select else None
    return name_in_words(table.name) if table else ""


def event_of(name: str) -> str:
    """Returns what happened at the time that a column holds, as `cancelled` for `cancelled_on`. Otherwise ""."""
    found = re.fullmatch(
        r"([a-z]+ed|paid|sold|sent|spent)( up| in| out)? (on|at)", " ".join(name_words(name))
    )
    return found[1] + (found[2] or "") if found else ""


def _column_words(node: exp.Expr) -> str:
    name, owner = name_in_words(node.alias_or_name), singular(name_in_words(node.meta.get("owner", "")))
    return f"{owner} {name}" if owner and stems(owner) != stems(name) else name


def column_noun(node: exp.Expr) -> str:
    """Returns what a column's values are. Those of `genres.name` are genres."""
    found = stored(node)
    if not found or node.name.lower() not in ("name", "title"):
        return _column_words(node)
    return singular(name_in_words(found[0].name))


def _arithmetic_words(node: exp.Expr, say: Messages) -> str | None:
    sides = []
    for side in (node.this, node.expression):
        if not (text := plain_words(side, say)):
            return None
        sides.append(f"({text})" if isinstance(side, exp.Paren) else text)
    return f" {_OPERATORS[type(node)]} ".join(sides)


def _aggregate_words(node: exp.Expr, say: Messages) -> str | None:
    """Leaves out the aggregate's own condition, which the outline lists as a partial filter."""
    argument = node.this
    is_distinct = isinstance(argument, exp.Distinct)
    if is_distinct:
        if len(argument.expressions) != 1 or not isinstance(node, exp.Count):
            return None
        argument = argument.expressions[0]
    if isinstance(argument, exp.Case) and len(argument.args["ifs"]) == 1:
        default = argument.args.get("default")
        if not default or (isinstance(node, exp.Sum) and default.name == "0"):
            argument = argument.args["ifs"][0].args["true"]
    is_row = argument is None or argument.is_star or argument == exp.Literal.number(1)
    if is_row and isinstance(node, exp.Count | exp.Sum):
        noun = row_noun(node.parent_select)
        return say("count", of=say.plural(noun)) if noun else say("count_rows")
    if not argument or not (of := plain_words(argument, say)):
        return None
    if isinstance(node, exp.Count):
        if of == "id" and (found := stored(argument)):
            of = name_in_words(found[0].name)
        return say("count_distinct" if is_distinct else "count", of=say.plural(of.removesuffix(" id")))
    if isinstance(node, exp.Sum) and of.startswith("total"):
        found = stored(argument) if of == "total" else None
        return say("sum_of_totals", of=singular(name_in_words(found[0].name))) if found else of
    return say(node.key, of=of)


def singular(noun: str) -> str:
    if noun == "people":
        return "person"
    if not is_plural(noun):
        return noun
    return f"{noun[:-3]}y" if re.search(r"[^v]ies$", noun) else re.sub(r"(?<=ss|ch|sh)es$|s$", "", noun)
