"""Follows a result column down through subqueries, CTEs and unions, in a tree from `analyse`."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlglot import exp

from agent_core.sql.analysis import sources, table_of


@dataclass
class Lineage:
    """Where one result column comes from."""

    outputs: list[exp.Expr] = field(default_factory=list)
    """The expressions that compute it, outermost first."""
    selects: list[exp.Select] = field(default_factory=list)
    """The SELECTs that its rows pass through."""

    @property
    def tables(self) -> set[str]:
        """The keys of the tables that those read."""
        return {table.key for each in self.selects for node in sources(each) if (table := table_of(node))}

    @property
    def names(self) -> set[str]:
        """Each name that it, or a column that it is made from, has on the way."""
        columns = {column.name for output in self.outputs for column in output.find_all(exp.Column)}
        return columns | {output.alias_or_name for output in self.outputs}


def lineage(tree: exp.Expr, position: int) -> Lineage:
    ctes = {cte.alias: cte.this for cte in tree.find_all(exp.CTE)}
    found = Lineage()

    def inner(source: exp.Expr) -> exp.Query | None:
        query = None if table_of(source) else ctes.get(source.name) or source.unnest()
        return query if isinstance(query, exp.Query) else None

    def read_all(query: exp.Expr) -> None:
        for select in _branches(query):
            if not any(select is each for each in found.selects):
                found.selects.append(select)
                for source in filter(None, map(inner, sources(select))):
                    read_all(source)

    def follow(query: exp.Expr, position: int) -> None:
        for select in _branches(query):
            for output in select.selects[position : position + 1]:
                if isinstance(output.unalias(), exp.Null) or any(output is each for each in found.outputs):
                    continue
                found.outputs.append(output)
                queries = {each.alias_or_name: inner(each) for each in sources(select)}
                below = [
                    (source, source.named_selects.index(column.name))
                    for column in output.find_all(exp.Column)
                    if (source := queries.get(column.table)) and column.name in source.named_selects
                ]
                if below:
                    found.selects.append(select)
                else:
                    read_all(output.find(exp.Select) or select)
                for each in below:
                    follow(*each)

    follow(tree, position)
    return found


def _branches(query: exp.Expr) -> Iterator[exp.Select]:
    walk = query.walk(prune=lambda node: not isinstance(node, exp.SetOperation | exp.Subquery))
    return (node for node in walk if isinstance(node, exp.Select))
