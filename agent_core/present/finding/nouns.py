"""Turns the name of a result column into a noun for a sentence."""

import re
from collections.abc import Sequence
from itertools import permutations
from typing import get_args

from agent_core.common.text import name_words
from agent_core.present.finding.table import Table
from agent_core.present.formats import heading, mid_sentence
from agent_core.present.meaning.names import currency_in
from agent_core.present.messages import Messages
from agent_core.present.messages.dates import Grain
from agent_core.present.outline import Outline
from agent_core.present.outline.expressions import event_of
from agent_core.present.outline.phrases import is_kind

_LENGTH_OF_TIME = re.compile(r"time$|\b(duration|length|age|delay|tenure|latency|wait)$|时间$|时长$")


def result_noun(table: Table, column: int, spellings: Sequence[str], say: Messages) -> str:
    """Returns what the column holds, as it is written inside a sentence."""
    name, outputs = table.result.columns[column], table.outline.outputs
    if column < len(outputs) and outputs[column]:
        return outputs[column]
    if name.lower() in get_args(Grain):
        return say(f"grain.{name.lower()}")
    text = mid_sentence(heading(name)) or say("figure")
    form = table.formats[column]
    if form.is_percentage:
        text = text.removesuffix(" %")
        text = say("noun.percentage", event=text) if re.fullmatch(r"[a-z]+ed", text) else text
    elif form.role == "time" and (event := event_of(name)):
        return say("noun.date", event=event)
    elif form.suffix:
        text = _without_unit(text, form.suffix.strip(), say)
    elif form.symbol and len(words := text.split()) > 1 and currency_in(words[-1]) == form.symbol:
        text = " ".join(words[:-1]).removesuffix(" in")  # the figure carries it
    text = re.sub(r"^(on|in|off) (?=\w+ \w)", r"\1-", text)  # as in “on-time rate”
    for spelling in spellings:
        text = re.sub(rf"\b{' '.join(name_words(spelling))}(?=s?\b)", spelling, text)
    for one, other in permutations({each for each in spellings if each.istitle()}, 2):
        text = text.replace(f"{one} {other}", say.join([one, other]))
    first, _, rest = text.partition(" ")
    if first in ("n", "num") and rest:
        return say("count", of=rest.removeprefix("of "))
    return say(first, of=rest) if first in ("avg", "min", "max") and rest else text


def known_spellings(outline: Outline, question: str) -> list[str]:
    """The asker's acronyms and the filters' values, for names such as “SLA rate”, “US revenue” or “no-shows”."""
    values = [
        (value.lower() if is_kind(each.subject) else value).replace("_", "-")
        for part in (*outline.partial_conditions, outline.conditions)
        for each in part
        for value in each.values
        if re.fullmatch(r"[A-Za-z][A-Za-z_ -]*", value) and not re.match(r"(in|on|off)_", value)
    ]
    return values + ([] if question.isupper() else re.findall(r"\b[A-Z]{2,4}\b", question))


def _without_unit(noun: str, unit: str, say: Messages) -> str:
    """Returns `time to pay` for `days to pay`, since the figure carries the unit."""
    before, found, after = noun.rpartition(unit)
    if not found or before.endswith("per ") or after.startswith(" per "):
        return noun
    if _LENGTH_OF_TIME.search(before := before.removesuffix(" in ").rstrip("_ ")):
        return before + after
    return say("space").join(filter(None, [before, say("noun.time")])) + after.removeprefix("数")
