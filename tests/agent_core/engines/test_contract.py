"""What every engine must do, with the guard out of the way."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from agent_core.common.errors import QueryFailed, QueryTooCostly
from agent_core.engines import open_engine
from agent_core.engines.base import QueryRun
from agent_core.engines.collect import collect
from agent_core.settings.limits import Limits
from agent_core.types.catalog import ForeignKey
from tests.servers.process import wait_until

pytest_plugins = ["tests.servers.warehouses"]

ENGINES = ["duckdb", "sqlite", "postgres", "mariadb", "mysql", "trino", "athena", "redshift"]
EMBEDDED = ("duckdb", "sqlite")
SERVED = [name for name in ENGINES if name not in EMBEDDED]


def rows_of_ten(power):
    return " CROSS JOIN ".join(f"order_items t{number}" for number in range(power))


def on(*names):
    return pytest.mark.parametrize("name", names)


ENDLESS = f"SELECT sum({' + '.join(f't{n}.quantity' for n in range(12))}) AS endless FROM {rows_of_ten(12)}"


@pytest.fixture
def engine(name, shop_on):
    with closing(open_engine("db", shop_on(name))) as opened:
        yield opened


@pytest.fixture
def query(engine):
    return lambda sql, run=None, **limits: collect(engine, sql, run or QueryRun(60), Limits(**limits))


@on(*ENGINES)
def test_values_keep_their_types(name, query):
    result = query("SELECT id, amount, status, ordered_on, note FROM orders WHERE id IN (6, 8) ORDER BY id")
    money, day = (float, str) if name == "sqlite" else (Decimal, date.fromisoformat)
    expected = [
        [6, money("410.25"), "paid", day("2025-03-09"), "23"],
        [8, None, "pending", day("2025-04-02"), None],
    ]
    assert result.columns == ["id", "amount", "status", "ordered_on", "note"]
    assert repr(result.rows) == repr(expected)
    assert not result.truncated


@on(*ENGINES)
def test_text_arrives_as_it_is(query):
    sql = "SELECT name, '', 'NULL', '100% %s {x} ?', 'it''s', 9007199254740993 FROM customers WHERE name = '大卫'"
    assert query(sql).rows == [["大卫", "", "NULL", "100% %s {x} ?", "it's", 9007199254740993]]


@on(*SERVED, "duckdb")
def test_decimals_are_exact(query):
    digits = "12345678901234567890.123456789"
    assert query(f"SELECT CAST('{digits}' AS DECIMAL(38, 9))").rows == [[Decimal(digits)]]


@on(*SERVED, "duckdb")
def test_timestamps_keep_their_instant(name, query):
    assert query("SELECT TIMESTAMP '2025-03-30 01:30:00.250'").rows == [
        [datetime(2025, 3, 30, 1, 30, 0, 250000)]
    ]
    if name not in ("mysql", "mariadb"):  # which have no type with a zone
        zoned = query(
            "SELECT CAST('2025-06-01 12:00:00 +02:00' AS TIMESTAMP WITH TIME ZONE)"
            if name != "duckdb"
            else "SELECT TIMESTAMPTZ '2025-06-01 12:00:00+02:00'"
        )
        assert zoned.rows == [[datetime(2025, 6, 1, 10, tzinfo=UTC)]]


@on("duckdb", "postgres", "trino")
def test_intervals_keep_their_sign_and_their_months(query):
    early = "TIMESTAMP '2026-01-10 11:30:00' - TIMESTAMP '2026-01-10 12:00:00'"
    ((span, months),) = query(f"SELECT {early}, INTERVAL '14' MONTH").rows
    assert span == "-00:30:00"
    assert months in ("1 year 2 months", "1 year 2 mons", "14 months")


@on("duckdb", "postgres")
def test_infinite_dates_stay_infinite(query):
    sql = "SELECT 'infinity'::date, '-infinity'::timestamp, 'infinity'::timestamptz, DATE '9999-12-31'"
    assert query(sql).rows == [["infinity", "-infinity", "infinity", date.max]]


@on("postgres")
def test_money_is_a_number(query):
    assert query("SELECT 15900::money, (-1200.5)::money").rows == [[Decimal(15900), Decimal("-1200.50")]]


@on(*ENGINES)
def test_columns_of_one_name_stay_apart(query):
    result = query("SELECT o.id, c.id FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id = 6")
    assert (result.columns, result.rows) == (["id", "id"], [[6, 2]])


@on(*ENGINES)
def test_an_empty_result_has_its_columns(query):
    result = query("SELECT id, name FROM products WHERE id < 0")
    assert (result.columns, result.rows) == (["id", "name"], [])


@on(*ENGINES)
def test_a_row_that_repeats_the_headings_is_kept(query):
    assert query("SELECT 'a' AS a").rows == [["a"]]


@on(*ENGINES)
def test_every_page_is_read_until_a_cap(query):
    sql = f"SELECT row_number() OVER (ORDER BY p.id) AS n FROM {rows_of_ten(3)} CROSS JOIN products p ORDER BY n"
    whole, cut, small = query(sql, rows=3000), query(sql, rows=2500), query(sql, result_bytes=80)
    assert (whole.column(0), whole.truncated) == (list(range(1, 3001)), False)
    assert (len(cut.rows), cut.truncated) == (2500, True)
    assert (len(small.rows), small.truncated) == (10, True)


@on("duckdb", "sqlite", "postgres", "mariadb", "mysql", "trino")
def test_a_reader_that_stops_ends_the_query(name, query, server_of):
    assert query(f"SELECT t0.quantity AS unending FROM {rows_of_ten(7)}", rows=5).truncated
    assert name in EMBEDDED or wait_until(lambda: not server_of(name).running("unending"), 10)


@on(*ENGINES)
def test_a_mistake_comes_back_in_the_engines_words(query):
    with pytest.raises(QueryFailed, match="no_such_column"):
        query("SELECT no_such_column FROM orders")
    assert query("SELECT count(*) FROM orders").rows == [[8]]


@on(*ENGINES)
def test_the_deadline_ends_the_query_on_the_server(name, query, server_of):
    with pytest.raises(QueryTooCostly, match=r"cancelled after 0\.7 seconds"):
        query(ENDLESS, QueryRun(0.7))
    assert name in EMBEDDED or wait_until(lambda: not server_of(name).running("endless"), 20)


@on(*ENGINES)
def test_a_cancel_ends_the_query_on_the_server(name, query, server_of):
    run = QueryRun(600)
    with ThreadPoolExecutor() as threads:
        work = threads.submit(query, ENDLESS, run)
        wait_until(lambda: run.elapsed > 0.3 if name in EMBEDDED else server_of(name).running("endless"))
        wait_until(lambda: run.cancel() or work.done(), 20)
    assert isinstance(work.exception(), QueryTooCostly)
    assert name in EMBEDDED or wait_until(lambda: not server_of(name).running("endless"), 20)
    assert query("SELECT count(*) FROM orders").rows == [[8]]


@on(*ENGINES)
def test_queries_at_once_get_their_own_rows(query):
    with ThreadPoolExecutor(4) as threads:
        results = threads.map(query, [f"SELECT id FROM orders WHERE id = {n}" for n in range(1, 5)])
    assert [result.rows for result in results] == [[[1]], [[2]], [[3]], [[4]]]


# Athena has no read-only mode: there, IAM is the second layer.
@on(*(name for name in ENGINES if name != "athena"))
def test_the_engine_itself_refuses_to_write(engine, query):
    for sql in (
        "INSERT INTO salaries VALUES ('Mallory', 1)",
        "DELETE FROM salaries",
        "CREATE TABLE stolen AS SELECT * FROM salaries",
        "DROP TABLE order_items",
        "DROP VIEW payroll",
        "ALTER TABLE salaries RENAME TO wages",
        "EXPLAIN ANALYZE INSERT INTO salaries VALUES ('Mallory', 1)",
        "SELECT 1; COMMIT; INSERT INTO salaries VALUES ('Mallory', 1)",
    ):
        with pytest.raises(QueryFailed):
            pytest.fail(f"{sql} gave {query(sql)}")
    assert query("SELECT count(*) FROM payroll CROSS JOIN order_items").rows == [[20]]


@pytest.mark.parametrize(
    ("name", "sql"),
    [
        ("duckdb", "COPY salaries TO '{out}'"),
        ("duckdb", "FROM read_text('{secret}')"),
        ("duckdb", "FROM '{secret}'"),
        ("duckdb", "ATTACH '{out}' (READ_WRITE)"),
        ("duckdb", "SET enable_external_access = true"),
        ("sqlite", "VACUUM INTO '{out}'"),
        ("sqlite", "ATTACH '{out}' AS other"),
        ("sqlite", "SELECT * FROM pragma_table_info('salaries')"),
        ("sqlite", "SELECT zeroblob(900000000)"),
    ],
)
def test_an_embedded_engine_touches_no_other_file(query, sql, tmp_path):
    (tmp_path / "secret.csv").write_text("a\n1\n")
    with pytest.raises(QueryFailed):
        query(sql.format(out=tmp_path / "out", secret=tmp_path / "secret.csv"))
    assert not (tmp_path / "out").exists()


@on(*ENGINES)
def test_tables_are_described(name, engine):
    tables = {table.name: table for table in engine.tables()}
    assert tables.keys() == {
        "customers",
        "products",
        "orders",
        "order_items",
        "salaries",
        "payroll",
        "order_contacts",
    }
    orders, schema = tables["orders"], engine.source.default_schema
    assert (orders.source, orders.schema, orders.is_view) == ("db", schema, False)
    assert [column.name for column in orders.columns] == [
        "id",
        "customer_id",
        "region",
        "amount",
        "status",
        "ordered_on",
        "note",
    ]
    assert orders.column("ordered_on").type.lower() == "date"
    assert tables["payroll"].is_view and "salaries" in tables["payroll"].definition
    if name not in ("trino", "athena"):  # which have no keys
        assert orders.primary_key == ("id",)
        assert orders.foreign_keys == (ForeignKey(("customer_id",), f"{schema}.customers", ("id",)),)
