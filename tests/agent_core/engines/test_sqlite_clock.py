from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from agent_core.engines import open_engine
from agent_core.engines.base import QueryRun
from agent_core.engines.collect import collect
from agent_core.engines.sqlite_clock import on_local_clock
from agent_core.settings.limits import Limits
from tests.support import sqlite

TOKYO = ZoneInfo("Asia/Tokyo")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("date('now', '-1 day')", "date('now', '+32400 seconds', '-1 day')"),
        ("STRFTIME('%Y', 'NOW')", "STRFTIME('%Y', 'now', '+32400 seconds')"),
        ("date(t, 'unixepoch', 'localtime')", "date(t, 'unixepoch', '+32400 seconds')"),
        ("date('now', 'localtime')", "date('now', '+32400 seconds')"),
        ("strftime('%s', 'now'), unixepoch('now'), date(t) WHERE a IN ('now')", None),
    ],
)
def test_only_a_clocks_reading_moves(sql, expected):
    assert on_local_clock(f"SELECT {sql}", datetime(2025, 1, 1, tzinfo=TOKYO)) == f"SELECT {expected or sql}"


def test_now_is_in_the_teams_zone(tmp_path):
    hours = "round((julianday({}) - julianday(unixepoch('now'), 'unixepoch')) * 24)"
    sql = "SELECT " + ", ".join(hours.format(clock) for clock in ("'now'", "current_timestamp"))
    with closing(open_engine("db", sqlite(tmp_path / "a.db", "CREATE TABLE t (a)"), TOKYO)) as engine:
        assert collect(engine, sql, QueryRun(60), Limits()).rows == [[9, 9]]
