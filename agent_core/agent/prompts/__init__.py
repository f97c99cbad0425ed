"""Prompts, as text files with `$name` placeholders."""

from functools import cache
from importlib.resources import files
from string import Template


def prompt_text(name: str, /, **values: object) -> str:
    return _template(name).substitute(values).strip()


@cache
def _template(name: str) -> Template:
    return Template((files(__package__) / f"{name}.txt").read_text("utf-8"))
