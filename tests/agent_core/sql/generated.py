"""Random queries on the test shop, in SQL that every engine takes.

Each relation has the columns n, t and m (a whole number, a text and money), so that any can stand anywhere.
"""

_TABLES = {
    "orders": (["id", "customer_id"], ["region", "status", "note"], ["amount"]),
    "customers": (["id"], ["name", "email", "region", "country"], ["id"]),
    "products": (["id"], ["name", "category"], ["price"]),
    "order_items": (["order_id", "product_id", "quantity"], ["'item'"], ["quantity"]),
    "order_contacts": (["order_id"], ["email"], ["amount"]),
}


class Queries:
    def __init__(self, chance, full_joins=True):
        self._pick = chance.choice
        self._joins = ["JOIN", "LEFT JOIN", "RIGHT JOIN", *["FULL JOIN"] * full_joins]
        self._count = 0

    def query(self, depth, tables=tuple(_TABLES)):
        forms = [
            self._join,
            self._union,
            self._group,
            self._window,
            self._with,
            self._nested,
            self._tables_joined,
        ]
        return self._pick(forms if depth else [self._table, self._tables_joined])(depth - 1, tables)

    def _alias(self):
        self._count += 1
        return f"a{self._count}"

    def _source(self, tables):
        """A table under one of its spellings, its alias, and a column of each kind."""
        table, alias = self._pick(tables), self._alias()
        columns = [self._pick(kind) for kind in _TABLES[table]]
        written = self._pick([table, table, f"(SELECT * FROM {table})"])
        return f"{written} {alias}", *(each if "'" in each else f"{alias}.{each}" for each in columns)

    def _test(self, n, t, m):
        return self._pick(
            [
                *(
                    "1 = 1",
                    f"{n} > 2",
                    f"{n} IN (1, 3, 5)",
                    f"{m} BETWEEN 2 AND 300",
                    f"{t} IS NULL",
                    f"{t} = 'US'",
                ),
                *(f"{t} <> 'EU'", f"{t} LIKE '%a%'", f"{n} = 3 OR {t} = 'EU'", f"NOT ({n} < 3) AND {m} >= 1"),
            ]
        )

    def _table(self, _, tables):
        source, n, t, m = self._source(tables)
        return f"SELECT {n} AS n, {t} AS t, {m} AS m FROM {source} WHERE {self._test(n, t, m)}"

    def _tables_joined(self, _, tables):
        (left, n, t, m), (right, *other) = self._source(tables), self._source(tables)
        test = self._pick([self._test(n, t, m), self._test(*other)])
        return f"SELECT {n} AS n, {other[1]} AS t, {m} AS m FROM {left} {self._pick(self._joins)} {right} ON {n} = {other[0]} WHERE {test}"

    def _join(self, depth, tables):
        a, (source, n, t, m) = self._alias(), self._source(tables)
        return f"SELECT {a}.n, {t} AS t, {m} AS m FROM ({self.query(depth, tables)}) {a} {self._pick(self._joins)} {source} ON {a}.n = {n}"

    def _union(self, depth, tables):
        operator = self._pick(["UNION", "UNION ALL", "EXCEPT", "INTERSECT"])
        return f" {operator} ".join(
            f"SELECT * FROM ({self.query(depth, tables)}) {self._alias()}" for _ in range(2)
        )

    def _group(self, depth, tables):
        return f"SELECT count(*) AS n, t, sum(m) AS m FROM ({self.query(depth, tables)}) {self._alias()} GROUP BY t"

    def _window(self, depth, tables):
        return f"SELECT count(t) OVER (PARTITION BY n) AS n, t, m FROM ({self.query(depth, tables)}) {self._alias()}"

    def _with(self, depth, tables):
        """The CTE may take the name of a table, which the query around it then can't mean."""
        name = self._pick(["salaries", "orders", "customers", self._alias()])
        others = tuple(each for each in tables if each != name)
        a, (source, n, _, _) = self._alias(), self._source(others)
        return f"WITH {name} AS ({self.query(depth, others)}) SELECT {a}.* FROM {name} {a} LEFT JOIN {source} ON {a}.n = {n}"

    def _nested(self, depth, tables):
        a, (source, n, t, _) = self._alias(), self._source(tables)
        test = self._pick(
            [f"{a}.n IN (SELECT {n} FROM {source})", f"NOT EXISTS (SELECT 1 FROM {source} WHERE {n} = {a}.n)"]
        )
        return f"SELECT {a}.n, (SELECT max({t}) FROM {source}) AS t, {a}.m FROM ({self.query(depth, tables)}) {a} WHERE {test}"
