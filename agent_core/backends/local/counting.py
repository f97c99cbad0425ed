"""COUNT(*) counts the rows that the query reads, which may not be the things that were asked about."""

from collections.abc import Mapping

from sqlglot import exp

from agent_core.backends.local.rename import tables_in
from agent_core.backends.local.request import Request
from agent_core.dialects import get_dialect
from agent_core.knowledge.view import KnowledgeView
from agent_core.types.catalog import Table


def count_what_was_asked(select: exp.Select, sources: Mapping[str, Table], request: Request) -> None:
    """Of “how many customers” in a table of orders, each customer once."""
    wanted = request.counted
    pointers = [
        (alias, join.columns[0])
        for alias, table in sources.items()
        for join in request.run.context.view.joins
        if (join.many, join.one) == (table, wanted) and len(join.columns) == 1
    ]
    counts = list(select.find_all(exp.Count))
    if wanted not in sources.values() and len(pointers) == 1 and len(set(counts)) == 1:
        ((alias, name),) = pointers
        column = exp.Column(
            this=get_dialect(request.dialect).identifier(name), table=exp.to_identifier(alias)
        )
        for count in counts:
            if count.parent_select is select and isinstance(count.this, exp.Star):
                count.set("this", exp.Distinct(expressions=[column.copy()]))


def is_out_of_reach(wanted: Table, tree: exp.Expr, view: KnowledgeView) -> bool:
    """Whether the tables that are read neither hold those things nor point to them."""
    read = tables_in(tree, view)
    pointed_to = [join.one for join in view.joins if join.many in read]
    return wanted not in (*read, *pointed_to)
