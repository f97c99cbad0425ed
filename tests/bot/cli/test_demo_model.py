"""The demo's choice of model. Nothing is downloaded."""

import io
import os
import sys

import pytest

from agent_core.backends.local.model import LocalModel
from agent_core.settings.models import DEFAULT_MODEL
from bot.demo import FOLDER, model_choice, prepare_demo
from bot.demo.model_choice import choose_model


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def not_installed(monkeypatch, tmp_path):
    monkeypatch.setattr(LocalModel, "_quantised_folder", lambda _: tmp_path / "weights")
    monkeypatch.setattr(model_choice, "import_extra", lambda *_: None)
    monkeypatch.setenv("OPENAI_BASE_URL", "")


@pytest.mark.parametrize(
    ("typed", "model"),
    [
        ("1\n\n", DEFAULT_MODEL),
        ("1\nbedrock:other\n", "bedrock:other"),
        ("2\n\nqwen3:8b\n", "openai:qwen3:8b"),
        ("3\n", "local"),
        ("\n", "none"),
        ("yes\n4\n", "none"),
    ],
)
def test_the_user_chooses_after_being_told_the_cost(monkeypatch, capsys, typed, model):
    monkeypatch.setattr(sys, "stdin", Terminal(typed))
    assert choose_model() == model
    menu = capsys.readouterr().out
    assert menu.index("Bedrock") < menu.index("OpenAI") < menu.index("6 GB") < menu.index("12 GB")


def test_the_chosen_server_is_the_one_that_the_client_uses(monkeypatch):
    monkeypatch.setattr(sys, "stdin", Terminal("2\nhttp://127.0.0.1:8000/v1\nqwen\n"))
    choose_model()
    assert os.environ["OPENAI_BASE_URL"] == "http://127.0.0.1:8000/v1"


def test_with_no_terminal_no_model_is_used(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("3\n"))
    assert choose_model() == "none"
    assert "--model local" in capsys.readouterr().err


def test_an_installed_model_is_used_without_asking(monkeypatch, tmp_path):
    (tmp_path / "weights").mkdir()
    monkeypatch.setattr(sys, "stdin", Terminal())
    assert choose_model() == "local"


def test_a_model_counts_as_named_only_if_the_user_named_it(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert prepare_demo()["model"] is None
    assert prepare_demo("local")["model"] == "local"
    (FOLDER / "genbi.yaml").write_text("model: openai:qwen")
    assert prepare_demo()["model"] == "openai:qwen"
    monkeypatch.setenv("GENBI_MODEL", "local")
    assert prepare_demo()["model"] == "local"
