"""Copies of users' files don't outlive a killed process."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest


@pytest.fixture
def temp(tmp_path):
    (tmp_path / "sales.csv").write_text("id,amount\n1,10\n")
    (tmp_path / "temp").mkdir()
    return tmp_path / "temp"


@contextmanager
def running(temp):
    """`genbi sql`, once it has answered one query."""
    command = [Path(sys.executable).with_name("genbi"), "sql", "--jsonl", "--db", "files:///sales.csv"]
    env = os.environ | {"TMPDIR": str(temp)}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=temp.parent, env=env
    ) as genbi:
        os.write(genbi.stdin.fileno(), b'{"sql": "SELECT sum(amount) FROM sales"}\n')
        assert json.loads(genbi.stdout.readline())["rows"] == [[10]]
        yield genbi


def copies(temp):
    return list(temp.glob("*/files.duckdb"))


def test_the_worker_removes_the_copy_of_a_killed_parent(temp):
    with running(temp) as genbi:
        assert len(copies(temp)) == 1
        genbi.kill()
    deadline = time.monotonic() + 30
    while copies(temp) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert copies(temp) == []


def test_a_start_removes_abandoned_copies_and_leaves_live_ones(temp):
    with running(temp):
        (live,) = copies(temp)
        (abandoned := temp / "genbi-scratch-dead").mkdir()
        (abandoned / "files.duckdb").touch()
        with running(temp):
            assert live.exists() and not abandoned.exists()
    assert list(temp.iterdir()) == []
