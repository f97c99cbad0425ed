from contextlib import closing
from datetime import date
from decimal import Decimal

import duckdb
import pytest

from agent_core.common.errors import QueryFailed, Unavailable
from agent_core.engines import open_engine
from agent_core.engines.base import QueryRun
from agent_core.engines.collect import collect
from agent_core.settings.limits import Limits
from agent_core.types.question import Caller

CLEAN = "zip,name,amount,day\n01067,Zoë,1234.50,2025-01-31\n80331,Bo,-7.25,2025-02-01\n"
ROWS = [
    ["01067", "Zoë", Decimal("1234.50"), date(2025, 1, 31)],
    ["80331", "Bo", Decimal("-7.25"), date(2025, 2, 1)],
]


@pytest.fixture
def read(tmp_path):
    def run(content, options="", sql="FROM sales_2025"):
        (tmp_path / "Sales 2025.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        with closing(open_engine("db", f"files:///{tmp_path}{options}")) as engine:
            return collect(engine, sql.format(folder=tmp_path), QueryRun(60), Limits())

    return run


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (CLEAN, ""),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), ""),
        ("Sales report,,,\n,,,\n" + CLEAN + ",,,\n\n", ""),
        ("Sales report\n\n" + CLEAN, ""),
        ("Sales report,January,2025\n" + CLEAN, ""),
        (CLEAN.replace("\n", ",\n").replace(",", " , "), ""),
        ("sep=;\nzip;name;amount;day\n01067;Zoë;1.234,50 €;31.01.2025\n80331;Bo;-7,25 €;01.02.2025\n", ""),
        ('zip,name,amount,day\n01067,Zoë,"$1,234.50",1/31/25\n80331,Bo,($7.25),2/1/25\n', ""),
        (CLEAN.replace("2025-01-31", "31-Jan-25").replace("2025-02-01", "1 Feb 2025"), ""),
        (CLEAN.replace("1234.50", "CHF 1’234.50").replace("-7.25", "-7.25 CHF"), ""),
        (CLEAN.encode("latin-1"), "?encoding=latin-1"),
        (CLEAN.replace("1234.50", "€1234.50").encode("cp1252"), "?encoding=cp1252"),
        (CLEAN.replace("\n", "\r\n", 1), ""),
        (CLEAN + "Total (2 rows),,1227.25,\n", ""),
        (CLEAN.replace(",", "\t").encode("utf-16"), "?encoding=utf-16"),
    ],
)
def test_a_spreadsheets_csv_reads_like_a_clean_one(read, content, options):
    result = read(content, options)
    assert (result.columns, repr(result.rows)) == (["zip", "name", "amount", "day"], repr(ROWS))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("latin-1"), r"isn't utf-8 text.*\?encoding=cp1252"),
        ("a,day\n1,01/02/2025\n", r"row 2, the `day`.*\?dates=dmy or \?dates=mdy"),
        ("a;n\n1;1.234\n", r"\?decimal=point or \?decimal=comma"),
        ("name,n\nAl,4\nBo,7\n\nTotal,15\n", "row 5 is labelled as a total, but isn't the sum"),
        (CLEAN + "10115,Cy,about 5,2025-03-01\n", "row 4, the `amount`.*isn't a number"),
        (CLEAN + "10115,Cy,1,200.00,2025-03-01\n", "column 5 has values but no heading"),
        (CLEAN.replace("Zoë", '"Zoë'), "a quote that never closes"),
        ("name,n\nAl,15%\nBo,20\nCy,7%\n", "row 3, the `n`.*has no % sign"),
        ("n,day\n1,Dec 1 2025\n7,Dec 2 2025\n4,Dec 32 2025\n", "row 4, the `day`.*isn't a date"),
        ("name,n\nAl,1200\nBo,TBD\nCy,30\n", "row 3, the `n`.*isn't a number"),
        ("name,n\nAl,$5.00\nBo,€5.00\n", "`n` mixes currencies"),
        (CLEAN + "10115,Cy,5.00,soon\n", "row 4, the `day`.*isn't a date"),
        (CLEAN + "10115,Cy,5.00,31/03/2025\n", "`day` mixes ways of writing a date"),
        ("1,2.50\n2,3.75\n", "Add a row of headings"),
        ("Sales,January\nname,n\nAl,1\nBo,2\n", "either row 1 or row 2 could hold the headings"),
        ("a,A\n1,2\n", "two columns are headed"),
        ("", "it is empty"),
    ],
)
def test_a_file_with_two_readings_names_the_cause(read, content, message):
    with pytest.raises(Unavailable, match=f"Can't read `Sales 2025.csv`: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("Surname, name;n\nBerg, Al;1\nRoux, Bo;2\n", [["Berg, Al", 1], ["Roux, Bo", 2]]),
        ("name,n\nAl, $ -   \nBo, $ 5.00 \n", [["Al", 0], ["Bo", 5]]),
        ("name,n\nTotal,1\nShell,2\n,4", [["Total", 1], ["Shell", 2], [None, 4]]),
        ('part,size\n5" nail,38\nEUR1,40\nhat,XL\n', [['5" nail', "38"], ["EUR1", "40"], ["hat", "XL"]]),
        ("name,n\nAl,n/a\nBo,2\nCy,3\n", [["Al", None], ["Bo", 2], ["Cy", 3]]),
        ("name,n\nMill\xa0Lane,1\n", [["Mill Lane", 1]]),
        ("version\n1.2.10\n1.3.11\n2.0\n", [["1.2.10"], ["1.3.11"], ["2.0"]]),
    ],
)
def test_what_only_looks_odd_is_read(read, content, rows):
    assert read(content).rows == rows


def test_options_settle_what_is_ambiguous(read):
    assert read("n;day\n1.234;01/02/2025\n", "?decimal=comma&dates=dmy").rows == [[1234, date(2025, 2, 1)]]


def test_a_query_cannot_open_files_itself(read):
    with pytest.raises(QueryFailed):
        read(CLEAN, sql="FROM read_text('{folder}/Sales 2025.csv')")


async def test_parquet_folders_are_tables_under_the_rules_and_changes_are_seen(make_app, tmp_path):
    (folder := tmp_path / "exports").mkdir()
    duckdb.execute(
        f"COPY (FROM (VALUES (1, 'EU'), (2, 'US')) t (id, region)) TO '{folder}/orders' (FORMAT parquet, PARTITION_BY region)"
    )
    (folder / "notes.csv").write_text("id,note\n1,old\n2,other\n")
    gate = make_app(
        db=f"files:///{folder}",
        access={"roles": {"eu": {"rows": {"orders": "region = 'EU'"}, "open": "notes"}}},
    ).gate
    sql = "SELECT note FROM orders JOIN notes USING (id)"
    assert (await gate.run(sql, Caller(roles=("eu",)))).result.rows == [["old"]]
    (folder / "notes.csv").write_text("id,note\n1,newer\n2,other\n")
    assert (await gate.run(sql, Caller(roles=("eu",)))).result.rows == [["newer"]]
