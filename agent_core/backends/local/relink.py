"""Mends the mistake that a small model makes most: the right columns, hung on the wrong tables or joins."""

import re
from dataclasses import dataclass

from sqlglot import exp

from agent_core.backends.local.paths import connect
from agent_core.dialects import get_dialect
from agent_core.knowledge.joins import Join
from agent_core.knowledge.view import KnowledgeView
from agent_core.language.words import keywords, stems
from agent_core.sql.predicates import conjuncts
from agent_core.types.catalog import Table

_PICKS_BY_MATCH = re.compile(r"\b(who|that|have|has|had)\b", re.IGNORECASE)


@dataclass
class Relinker:
    view: KnowledgeView
    dialect: str
    question: str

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
        owners = self._without_detours(select, columns, owners)
        needed = {table.key: table for table in owners if table}
        counts = any(star.parent_select is select for star in select.find_all(exp.Star))
        needed |= {table.key: table for table in sources.values() if self._is_meant(table, counts)}
        if select.find(exp.Count) or _PICKS_BY_MATCH.search(self.question):
            needed |= {table.key: table for table in self._many_sides(links, sources)}
        start = next((table for table in (*sources.values(), *needed.values()) if table.key in needed), None)
        steps = connect(start, needed.keys(), self.view.joins) if start and all(owners) else None
        if steps is None or start is None:
            return
        # An outer join's own conditions must stay with it.
        if any(join.side for join in joins) and (
            len(steps) != len(joins) or (len(joins) > 1 and tests != links)
        ):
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

    def _many_sides(self, links: list[exp.Expr], sources: dict[str, Table]) -> list[Table]:
        """Rightly joined, such a table picks and repeats rows even if it gives no column."""
        written = [
            {(sources.get(column.table.lower()), column.name.lower()) for column in link.find_all(exp.Column)}
            for link in links
        ]
        return [
            join.many
            for join in self.view.joins
            if {(join.many, join.columns[0].lower()), (join.one, join.references[0].lower())} in written
        ]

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
        holders = [table for table in self.view.catalog if table.column(column.name)]
        present = [table for table in holders if table in sources.values()]
        pairs = [(join.many, join.one) for join in self.view.joins if join.one in holders]
        choices = (
            [table for table in holders if table.name.lower() == column.table.lower()],
            present or holders,
            [one for many, one in pairs if many in holders and column.name in one.primary_key],
            [table for table in present or holders if self._is_meant(table, False)],
            [one for many, one in pairs if many in sources.values() and not present],
        )
        return next((tables[0] for tables in choices if len({table.key for table in tables}) == 1), None)

    def _without_detours(
        self, select: exp.Select, columns: list[exp.Column], owners: list[Table | None]
    ) -> list[Table | None]:
        """Where a table isn't asked about and gives one column, which the table of the other outputs has too."""
        outputs = {
            owner.key: owner
            for column, owner in zip(columns, owners, strict=True)
            if owner and column.parent is select
        }
        names = [column.name.lower() for column in columns]
        for stray in outputs.values() if len(outputs) == 2 else ():
            (home,) = (table for table in outputs.values() if table is not stray)
            at = owners.index(stray)
            is_lone = (
                owners.count(stray) == 1 and names.count(names[at]) == 1 and not self._is_meant(stray, False)
            )
            if (
                is_lone
                and (column := home.column(names[at]))
                and column.is_number
                and self._is_meant(home, False)
            ):
                return [home if owner == stray else owner for owner in owners]
        return owners

    def _is_meant(self, table: Table, counts_rows: bool) -> bool:
        """A table that gives no column still matters if its rows are counted, or the question names it."""
        return counts_rows or bool(set(stems(table.name)) & set(keywords(self.question)))

    def _join(self, table: Table, link: Join, aliases: dict[str, str], side: str | None) -> exp.Join:
        def column(owner: Table, name: str) -> exp.Column:
            return exp.Column(
                this=get_dialect(self.dialect).identifier(name), table=self._alias(owner, aliases)
            )

        pairs = zip(link.columns, link.references, strict=True)
        on = exp.and_(*(column(link.many, many).eq(column(link.one, one)) for many, one in pairs))
        return exp.Join(this=self._node(table, aliases), on=on, side=side or None)

    def _node(self, table: Table, aliases: dict[str, str]) -> exp.Table:
        node = get_dialect(self.dialect).table_node(table, self.view.catalog)
        if aliases.get(table.key, table.name).lower() != table.name.lower():
            node.set("alias", exp.TableAlias(this=self._alias(table, aliases)))
        return node

    def _alias(self, table: Table, aliases: dict[str, str]) -> exp.Identifier:
        alias = aliases.get(table.key, table.name)
        return get_dialect(self.dialect).identifier(
            table.name if alias.lower() == table.name.lower() else alias
        )


def _is_link(test: exp.Expr) -> bool:
    return (
        isinstance(test, exp.EQ)
        and isinstance(test.this, exp.Column)
        and isinstance(test.expression, exp.Column)
    )
