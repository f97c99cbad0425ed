"""The `format` that a team declares for a column or a metric."""

from dataclasses import dataclass

DURATIONS = ("seconds", "minutes", "hours", "days")
_WORDS = ("money", "share", "percent", "count", "number", "id", *DURATIONS)
_LONGEST_SYMBOL = 5


def check_format(text: str) -> str:
    """Returns the declaration if it is valid, such as `share` or `money €`. Otherwise raises `ValueError`."""
    word, _, symbol = text.partition(" ")
    if word in _WORDS and not symbol:
        return text
    if word == "money" and len(symbol) <= _LONGEST_SYMBOL and not any(map(str.isdigit, symbol)):
        return text
    raise ValueError(f"use one of {', '.join(_WORDS)}, or money with a symbol, as in `money €`")


@dataclass(frozen=True)
class MetricFormat:
    """A metric's declared format, with enough of its definition to recognise it in a query."""

    name: str
    format: str
    tables: frozenset[str]
    """The names of the tables that it reads, in lower case."""
    formula: str
    """Its aggregates as SQL, without their filters."""
