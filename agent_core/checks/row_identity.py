"""Rewrites a SELECT so that each joined row tells which stored rows its value came from."""

from collections.abc import Sequence
from itertools import count

from sqlglot import exp

from agent_core.checks.clauses import call, filters, has_aggregate, own_columns
from agent_core.checks.query_tree import QueryTree, Relation

_MERGING_CLAUSES = ("group", "distinct", "having")


class Untraceable(Exception):
    """The rows can't be told apart, or not without scanning more than the query did."""


def amount_columns(value: exp.Expr) -> list[exp.Column]:
    """Returns the columns that supply an amount, leaving out those that only select rows."""
    nodes = value.walk(prune=lambda node: isinstance(node, exp.Predicate | exp.Query))
    return [
        node
        for node in nodes
        if isinstance(node, exp.Column) and not (isinstance(node.parent, exp.Case) and node.arg_key == "this")
    ]


def passes_rows_on(query: exp.Expr | None) -> bool:
    """Whether each row of the query is one row of its FROM clause."""
    return (
        isinstance(query, exp.Select)
        and not any(map(query.args.get, _MERGING_CLAUSES))
        and not any(has_aggregate(each) and not each.find(exp.Window) for each in query.selects)
    )


class RowIdentity:
    """Adds row ids to one copy of a query, changing it in place."""

    def __init__(self, tree: QueryTree, *, is_billed: bool) -> None:
        self.owners: list[Relation] = []
        """The relations whose rows supply the value."""
        self.others: list[Relation] = []
        """The relations that are joined to them."""
        self.is_traced = True
        """False if some owner got no id, as numbering its rows would have scanned more."""
        self._tree = tree
        self._is_billed = is_billed
        self._numbers = count()

    def ids(self, select: exp.Expr, columns: Sequence[tuple[Relation | None, str]]) -> list[list[exp.Expr]]:
        """Returns, for each owner, what identifies its rows behind these columns. An empty name means a whole row."""
        if not all(relation for relation, _ in columns):
            raise Untraceable
        ids = []
        for relation in self._tree.relations(select):
            if names := [name for owner, name in columns if owner and owner.node is relation.node]:
                ids += self._ids_of(select, relation, names)
            else:
                self.others.append(relation)
        return ids

    def _ids_of(self, select: exp.Expr, relation: Relation, names: list[str]) -> list[list[exp.Expr]]:
        if relation.query and passes_rows_on(relation.query) and all(names):
            definitions = [self._tree.definition(relation, name) for name in names]
            if all(each and (each.is_star or amount_columns(each)) for each in definitions):
                return self._pass_ids_up(relation, relation.query, names)
        if not (relation.table or relation.query):
            raise Untraceable
        self.owners.append(relation)
        return [self._identify(select, relation)]

    def _identify(self, select: exp.Expr, relation: Relation) -> list[exp.Expr]:
        table = relation.table
        key = [table.column(name) for name in table.primary_key] if table and not self._is_billed else []
        if key and all(column and not column.masked for column in key):
            return [exp.column(column.name, quoted=True, table=relation.alias) for column in key if column]
        return [self._number_rows(select, relation)]

    def _pass_ids_up(self, relation: Relation, query: exp.Expr, names: list[str]) -> list[list[exp.Expr]]:
        inner = query.copy()  # a CTE is written out in place, as others may read it too
        self._replace(relation, inner)
        columns: list[tuple[Relation | None, str]] = []
        for name in names:
            definition = self._tree.definition(Relation(relation.node, query=inner), name)
            if not definition or definition.find(exp.Window):
                raise Untraceable
            if definition.is_star:
                columns.append((self._tree.behind_star(definition, name), name))
            else:
                columns += [(self._tree.relation_of(each), each.name) for each in amount_columns(definition)]
        return [[self._add_output(inner, each, relation) for each in key] for key in self.ids(inner, columns)]

    def _number_rows(self, select: exp.Expr, relation: Relation) -> exp.Expr:
        """Numbers the rows in a subquery. It repeats their filters, which no planner moves below a window."""
        own = [
            test
            for test in filters(select)
            if not test.find(exp.Query) and self._reads_only(test, relation.node)
        ]
        if self._is_billed and not _prunes_as_before(relation, own):
            self.is_traced = False
        rows = exp.Select(expressions=[exp.Star()], from_=exp.From(this=relation.node.copy()))
        self._replace(relation, rows.where(*(test.copy() for test in own), copy=False))
        rows.set("expressions", [exp.Column(this=exp.Star(), table=relation.alias)])
        return self._add_output(rows, exp.Window(this=call("ROW_NUMBER"), over="OVER"), relation)

    def _reads_only(self, test: exp.Expr, node: exp.Expr) -> bool:
        relations = [self._tree.relation_of(column) for column in own_columns(test)]
        return bool(relations) and all(each and each.node is node for each in relations)

    def _replace(self, relation: Relation, query: exp.Expr) -> None:
        relation.node.replace(exp.Subquery(this=query, alias=exp.TableAlias(this=relation.alias)))

    def _add_output(self, select: exp.Expr, value: exp.Expr, relation: Relation) -> exp.Expr:
        name = f"genbi_row_{next(self._numbers)}"
        select.append("expressions", exp.alias_(value, name))
        return exp.column(name, table=relation.alias)


def _prunes_as_before(relation: Relation, own_filters: list[exp.Expr]) -> bool:
    if not (table := relation.table) or table.is_view:
        return False
    filtered = {column.name.lower() for test in own_filters for column in own_columns(test)}
    return not table.partitions or any(name.lower() in filtered for name in table.partitions)
