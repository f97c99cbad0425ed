"""Mends the mistake that a small model makes most: the right columns, hung on the wrong tables or joins."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlglot import exp

from agent_core.knowledge.catalog import Table
from agent_core.knowledge.joins import Join
from agent_core.knowledge.view import KnowledgeView
from agent_core.knowledge.words import phrase
from agent_core.metrics.spelling import identifier, table_node
from agent_core.sql.predicates import conjuncts

_LONGEST_PATH = 3


@dataclass
class Relinker:
    view: KnowledgeView
    dialect: str
    asked: Collection[str]
    """The stems of the question's words."""

    def apply(self, tree: exp.Expr) -> None:
        for select in list(tree.find_all(exp.Select)):
            if (sources := self.sources(select)) and self._is_plain(select):
                self._relink(select, sources)

    def sources(self, select: exp.Select) -> dict[str, Table] | None:
        """By alias. None unless each is a different table of the catalog."""
        clauses = [select.args.get("from_"), *select.args.get("joins", ())]
        nodes = [clause.this for clause in clauses if clause]
        found = {
            node.alias_or_name.lower(): tables[0]
            for node in nodes
            if isinstance(node, exp.Table)
            and len(tables := self.view.catalog.find([part.name for part in node.parts])) == 1
        }
        return found if len({table.key for table in found.values()}) == len(nodes) else None

    def _is_plain(self, select: exp.Select) -> bool:
        joins = select.args.get("joins", ())
        return not any(
            join.side in ("RIGHT", "FULL") or join.args.get("using") or not join.args.get("on")
            for join in joins
        )

    def _relink(self, select: exp.Select, sources: dict[str, Table]) -> None:
        joins = select.args.get("joins", [])
        tests = [test for join in joins for test in conjuncts(join.args["on"])]
        links = [test for test in tests if _is_link(test)]
        in_links = {id(column) for link in links for column in link.find_all(exp.Column)}
        columns = [each for each in self._own_columns(select, sources) if id(each) not in in_links]
        owners = [self._owner(column, sources) for column in columns]
        needed = {table.key: table for table in owners if table}
        counts = any(star.parent_select is select for star in select.find_all(exp.Star))
        needed |= {table.key: table for table in sources.values() if self._is_meant(table, counts)}
        start = next((table for table in (*sources.values(), *needed.values()) if table.key in needed), None)
        steps = self._tree(start, needed.keys()) if start and all(owners) else None
        if steps is None or start is None or (any(join.side for join in joins) and len(steps) != len(joins)):
            return
        aliases = {table.key: alias for alias, table in sources.items()}
        for column, owner in zip(columns, owners, strict=True):
            if owner and (column.table or steps):
                column.set("table", self._alias(owner, aliases))
        sides = {sources[join.this.alias_or_name.lower()].key: join.side for join in joins}
        select.args["from_"].set("this", self._node(start, aliases))
        select.set("joins", [self._join(table, link, aliases, sides.get(table.key)) for table, link in steps])
        for test in (test for test in tests if not _is_link(test)):
            if any(sides.values()):
                select.args["joins"][-1].on(test, copy=False)
            else:
                select.where(test, copy=False)

    def _own_columns(self, select: exp.Select, sources: dict[str, Table]) -> list[exp.Column]:
        """Without those that name an output, or a table of the query around this one."""
        outputs = {each.alias.lower() for each in select.selects}
        outer = (select.parent_select and self.sources(select.parent_select)) or {}
        return [
            column
            for column in select.find_all(exp.Column)
            if (column.parent_select is select or column.table.lower() in sources.keys() - self._near(column))
            and (column.table or column.name.lower() not in outputs or column.find_ancestor(exp.Alias))
            and (column.table.lower() in sources or column.table.lower() not in outer)
        ]

    def _near(self, column: exp.Column) -> set[str]:
        select = column.parent_select
        return {node.alias_or_name.lower() for node in select.find_all(exp.Table)} if select else set()

    def _owner(self, column: exp.Column, sources: dict[str, Table]) -> Table | None:
        named = sources.get(column.table.lower())
        if named and (column.is_star or named.column(column.name)):
            return named
        for tables in (sources.values(), self.view.catalog):
            holders = [table for table in tables if table.column(column.name)]
            called = [table for table in holders if table.name.lower() == column.table.lower()]
            linked = [join.one for join in self.view.joins if join.one in holders and join.many in holders]
            for choice in (called, holders, [table for table in linked if column.name in table.primary_key]):
                if len({table.key for table in choice}) == 1:
                    return choice[0]
        return None

    def _is_meant(self, table: Table, counts_rows: bool) -> bool:
        """A table that gives no column still matters if its rows are counted, or the question names it."""
        return counts_rows or bool(set(phrase(table.name)) & set(self.asked))

    def _tree(self, start: Table, needed: Collection[str]) -> list[tuple[Table, Join]] | None:
        """The joins that reach each needed table, or None if one has no path or two."""
        reached, steps = {start.key}, []
        while missing := set(needed) - reached:
            paths: list[tuple[str, list[tuple[Table, Join]]]] = [(key, []) for key in reached]
            for _ in range(_LONGEST_PATH):
                paths = [
                    (table.key, [*path, (table, join)])
                    for key, path in paths
                    for table, join in self._next(key, reached, path)
                ]
                if arrived := [(key, path) for key, path in paths if key in missing]:
                    break
            ways = [path for key, path in arrived if key == min(key for key, _ in arrived)]
            if len(ways) != 1:
                return None
            steps += ways[0]
            reached |= {table.key for table, _ in ways[0]}
        return steps

    def _next(
        self, key: str, reached: set[str], path: Sequence[tuple[Table, Join]]
    ) -> list[tuple[Table, Join]]:
        seen = reached | {table.key for table, _ in path}
        ends = [
            (far, join)
            for join in self.view.joins
            for near, far in ((join.many, join.one), (join.one, join.many))
            if near.key == key
        ]
        return [(table, join) for table, join in ends if table.key not in seen]

    def _join(self, table: Table, link: Join, aliases: dict[str, str], side: str | None) -> exp.Join:
        def column(owner: Table, name: str) -> exp.Column:
            return exp.Column(this=identifier(name, self.dialect), table=self._alias(owner, aliases))

        pairs = zip(link.columns, link.references, strict=True)
        on = exp.and_(*(column(link.many, many).eq(column(link.one, one)) for many, one in pairs))
        return exp.Join(this=self._node(table, aliases), on=on, side=side or None)

    def _node(self, table: Table, aliases: dict[str, str]) -> exp.Table:
        node = table_node(table, self.view.catalog, self.dialect)
        if aliases.get(table.key, table.name).lower() != table.name.lower():
            node.set("alias", exp.TableAlias(this=self._alias(table, aliases)))
        return node

    def _alias(self, table: Table, aliases: dict[str, str]) -> exp.Identifier:
        alias = aliases.get(table.key, table.name)
        return identifier(table.name if alias.lower() == table.name.lower() else alias, self.dialect)


def _is_link(test: exp.Expr) -> bool:
    return (
        isinstance(test, exp.EQ)
        and isinstance(test.this, exp.Column)
        and isinstance(test.expression, exp.Column)
    )
