import random
import re
from contextlib import suppress

import pytest
from sqlglot import Dialect, TokenType

from agent_core.common.errors import ConfigError, Refused
from agent_core.dialects import DIALECTS, get_dialect
from tests.agent_core.sql.cases import statements


@pytest.fixture
def check(make_app):
    gate = make_app().gate
    return lambda sql, dialect=None: gate.check(sql, dialect=dialect)


async def is_refused(check, sql, dialect):
    try:
        await check(sql, dialect)
    except Refused:
        return True
    return False


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_what_does_more_than_read_tables_is_refused(check, dialect):
    cases = statements("refused", "common", get_dialect(dialect).sqlglot_name)
    assert [sql for sql in cases if not await is_refused(check, sql, dialect)] == []


@pytest.mark.parametrize(
    ("dialect", "sql", "reason"),
    [
        ("duckdb", "DROP TABLE orders", "never changes data"),
        ("duckdb", "SELECT 1; SELECT 2", "this text holds 2"),
        ("duckdb", "", "this text holds 0"),
        ("duckdb", "SELECT * FROM order", "near `order` on line 1|no table `order`"),
        ("duckdb", "SELECT * FROM ordrs", "no table `ordrs` that you can read. Did you mean orders"),
        ("duckdb", "FROM read_csv('x')", r"read_csv\(\) can't be used as a table"),
        ("duckdb", "SELECT repeat('x', 1e9)", r"repeat\(\) would make a value of more than 1,000,000"),
        ("postgres", "SELECT pg_sleep(1)", r"pg_sleep\(\) isn't an allowed function"),
        ("postgres", "SELECT * FROM orders FOR UPDATE", "Remove FOR UPDATE"),
        ("postgres", "SELECT o.amont FROM orders o", "`o` has no column `amont`"),
        ("mysql", "SELECT 1 /*! , 2 */", "Remove the comment"),
        ("athena", 'SELECT "$path" FROM orders', "describes storage"),
    ],
)
async def test_a_refusal_says_what_to_change(check, dialect, sql, reason):
    with pytest.raises(Refused, match=reason):
        await check(sql, dialect)


@pytest.mark.parametrize("sql", statements("allowed", "redshift"))
async def test_redshifts_own_syntax_is_kept(check, sql):
    shown = (await check(sql, "redshift")).shown
    assert "".join(shown.split()) == "".join(sql.split())


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT '" + "x" * 50_000 + "'",
        "SELECT " + "(" * 5_000 + "1" + ")" * 5_000,
        "SELECT " + "NOT " * 5_000 + "true",
        "SELECT * FROM " + "(SELECT * FROM " * 2_000 + "orders" + ")" * 2_000,
        "SELECT " + "1 + 2 - " * 5_000 + "1",
        "SELECT " + "[" * 60 + "1" + "]" * 60,
        "SELECT " + "CASE WHEN true THEN " * 1_000 + "1" + " END" * 1_000,
    ],
    ids=["long", "brackets", "nots", "subqueries", "sums", "lists", "cases"],
)
async def test_size_and_nesting_have_limits(check, sql):
    with pytest.raises(Refused, match=r"longer than the limit|nested"):
        await check(sql)


async def test_long_lists_are_not_nesting(check):
    tests = " OR ".join(f"id = {number}" for number in range(1_500))
    branches = " UNION ALL ".join(f"SELECT {number}" for number in range(1_000))
    assert "id = 1499" in (await check(f"SELECT 1 FROM orders WHERE {tests}")).executable
    assert "SELECT 999" in (await check(branches)).executable


async def test_a_team_can_allow_its_own_functions(make_app):
    gate = make_app(functions=["Fiscal_Year", "util.clean"]).gate
    query = await gate.check(
        "SELECT fiscal_year(ordered_on), util.clean(note) FROM orders", dialect="postgres"
    )
    assert "fiscal_year(ordered_on), util.clean(note)" in query.executable
    with pytest.raises(Refused):
        await gate.check("SELECT other.fiscal_year(ordered_on) FROM orders", dialect="postgres")


async def test_an_unknown_dialect_is_named(check):
    with pytest.raises(ConfigError, match="`oracle` isn't a dialect"):
        await check("SELECT 1", "oracle")


PAYLOADS = [
    "a' + smuggled() + '",
    'a" + smuggled() + "',
    "a` + smuggled() + `",
    "a) + smuggled(",
    "$$ + smuggled() + $$",
    "a smuggled",
]


def smuggle(sql, grammar, chance):
    """The statement with one string, name or number swapped for quoted text that would be code outside its quotes."""
    token = chance.choice([token for token in grammar.tokenize(sql) if re.search(r"\w", token.text)])
    mark = chance.choice(["'", grammar.IDENTIFIER_START])
    text = chance.choice(["", "", "$.", "1 "]) + chance.choice(PAYLOADS).replace(mark, mark * 2)
    return f"{sql[: token.start]}{mark}{text}{mark}{sql[token.end + 1 :]}"


@pytest.mark.parametrize("dialect", [each for each in DIALECTS if each != "athena"])
async def test_quoted_text_never_comes_out_as_code(check, dialect):
    grammar, chance, passed = Dialect.get_or_raise(dialect), random.Random(1), []
    for sql in chance.choices(statements("allowed", dialect), k=250):
        with suppress(Refused):
            passed.append((await check(smuggle(sql, grammar, chance), dialect)).executable)
    words = {(token.token_type, token.text.lower()) for sql in passed for token in grammar.tokenize(sql)}
    assert len(passed) > 25
    assert (TokenType.VAR, "smuggled") not in words
