import re
from pathlib import Path

import pytest

from agent_core.common.errors import ConfigError
from agent_core.settings.limits import Limits, Retention
from agent_core.settings.root import Settings, load_settings


def test_flags_win_over_variables_and_those_over_the_file(tmp_path, monkeypatch):
    config = tmp_path / "genbi.yaml"
    config.write_text(
        "db: duckdb:///a.duckdb\nmodel: local\ncurrency: €\nlimits: {rows: 5, model_calls: 2}\n", "utf-8-sig"
    )
    monkeypatch.setenv("GENBI_MODEL", "openai:x")
    monkeypatch.setenv("GENBI_LIMITS__ROWS", "7")
    settings = load_settings(config, model="none")
    assert (settings.model, settings.limits.rows, settings.limits.model_calls, settings.currency) == (
        "none",
        7,
        2,
        "€",
    )
    assert (settings.db, settings.state) == (
        f"duckdb:///{tmp_path}/a.duckdb",
        f"sqlite:///{tmp_path}/.genbi/state.db",
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("model: none\naccess:\n  roles:\n    eu:\n      hidde: [salaries]\n", "genbi.yaml:5"),
        ("access:\n  channels: {C1: eu}\n", "no role is named eu"),
        ("model: none\nmodel: local\n", "genbi.yaml:2"),
        ("db: [unclosed\n", "genbi.yaml:"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, text, said):
    (tmp_path / "genbi.yaml").write_text(text)
    with pytest.raises(ConfigError, match=said):
        load_settings(tmp_path / "genbi.yaml")


def test_every_setting_is_documented():
    page = (Path(__file__).parents[3] / "docs/configuration.md").read_text("utf-8")
    documented = set(re.findall(r"`(?:\w+\.)?(\w+)`", page))
    assert {*Settings.model_fields, *Limits.model_fields, *Retention.model_fields} <= documented
