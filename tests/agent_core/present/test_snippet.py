import pytest
import sqlglot

from agent_core.present.snippet import compact_sql


@pytest.mark.parametrize(
    ("sql", "compact"),
    [
        (
            "SELECT\n  a,\n  SUM(\n    b\n  )\nFROM t\n\nWHERE\n  c = 'x  y'",
            "SELECT a, SUM(b)\nFROM t\nWHERE c = 'x  y'",
        ),
        ("SELECT\n  a -- why\n  , b", None),
        ("SELECT\n  'two\n  lines'", None),
        ("SELECT 'one'\n'string'", None),
    ],
)
def test_clauses_are_joined_unless_a_line_break_may_matter(sql, compact):
    assert compact_sql(sql) == (compact or sql)


@pytest.mark.parametrize("columns", [1, 7, 40])
def test_the_query_is_the_same(columns):
    listed = ", ".join(f"SUM(CASE WHEN \"a b\" = 'it''s {n}' THEN x END) AS c{n}" for n in range(columns))
    tree = sqlglot.parse_one(f"WITH w AS (SELECT * FROM t WHERE y IN (1, 2)) SELECT {listed} FROM w LIMIT 3")
    pretty = tree.sql(pretty=True)
    assert sqlglot.parse_one(compact_sql(pretty)) == tree
    assert compact_sql(pretty).count("\n") < pretty.count("\n")
