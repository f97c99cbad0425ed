"""What can be read off a question without a model: its periods, its grain, and whether it builds on the last."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from agent_core.agent.run import AgentRun
from agent_core.common.text import name_words
from agent_core.dialects import get_dialect
from agent_core.knowledge.view import SchemaContext, ValueMatch
from agent_core.language.periods import Period, find_periods
from agent_core.language.tokens import normalize
from agent_core.language.words import keywords, stems
from agent_core.metrics.query import Grain
from agent_core.types.catalog import Table
from agent_core.types.turn import Turn

_BUILDS_ON = re.compile(
    r"^(and|now|only|just|same|vs|versus|compared?|what about|how about)\b|^(\S+ ){0,2}(by|per)\b"
    r"|\b(instead|them|their|each$|of (those|these)|all \d+|the rest)\b"
)
REFERS_BACK = re.compile(r"\b(that one|the other|rerun|same (but|for|as before)|as above)\b", re.IGNORECASE)
_COMPARES = re.compile(r"\b(vs|versus|compared? (to|with)|against)\b")
_COUNTED = re.compile(
    r"\b(?:how many|number of|count of|most|fewest)(?: \w+ing)? ((?:\w+ )??\w+s)\b(?!['’])", re.IGNORECASE
)
_LEADS_TO_A_PERIOD = re.compile(r"(^and|\b(in|for|during|about)) (the )?$")
_QUALIFIES_A_PERIOD = re.compile(
    r"(\b(of|to|from|by|and|or|than|until|till|through|outside|except|excluding|early|late|mid"
    r"|spring|summer|autumn|fall|winter|christmas|easter|friday)|\d(st|nd|rd|th)?,?|[-–]) ?(the )?$"
)
_EXTENDS_A_PERIOD = re.compile(
    r" (on$|onwards?|or|to|until|through|and (later|after|earlier|before))\b|[以之上下]"
)
_GRAINS: dict[Grain, str] = {
    "day": "daily|[按每](天|日)",
    "week": "weekly|[按每]周",
    "month": "monthly|[按每]个?月",
    "quarter": "quarterly|[按每]个?季",
    "year": "yearly|annually|[按每]年",
}
_GRAIN_OF_MONTHS: dict[int, Grain] = {1: "month", 3: "quarter", 12: "year"}


@dataclass
class Request:
    run: AgentRun
    context: SchemaContext

    @cached_property
    def text(self) -> str:
        return worded_in_full(self.run.context.turns, self.run.context.question.text)

    @cached_property
    def dialect(self) -> str:
        """That of the likeliest table's source."""
        sources, tables = self.run.context.view.catalog.sources, self.context.tables
        return get_dialect(sources[tables[0].source if tables else next(iter(sources))].dialect).sqlglot_name

    @cached_property
    def stems(self) -> set[str]:
        return set(keywords(self.text))

    @cached_property
    def builds_on(self) -> Turn | None:
        """The turn that this one changes, where its words show that."""
        turns = self.run.context.turns
        return (
            turns[-1]
            if turns and turns[-1].status != "clarify" and _BUILDS_ON.search(normalize(self.text))
            else None
        )

    @cached_property
    def values(self) -> list[ValueMatch]:
        """Without the short words that happen to be a title too."""
        return [match for match in self.context.values if len(match.written) > 2 or match.written.isupper()]

    @cached_property
    def periods(self) -> dict[str, Period]:
        """By their words. Two that are compared become the one that holds both."""
        named = self._periods_in(self.text)
        return {" and ".join(named): self._compared[0]} if self._compared else named

    @cached_property
    def exact_period(self) -> Period | None:
        """The one period, unless other words may cut it or go beyond it, as in “the first half of 2024”."""
        if len(self.periods) != 1:
            return None
        ((words, period),) = self.periods.items()
        before, _, after = normalize(self.text).partition(words)
        is_qualified = _EXTENDS_A_PERIOD.match(after) or (
            _QUALIFIES_A_PERIOD.search(before) and not _LEADS_TO_A_PERIOD.search(before)
        )
        return period if self._compared or not is_qualified else None

    @cached_property
    def grain(self) -> Grain | None:
        names = (
            " ".join(name_words(column.name)) for table in self.context.tables for column in table.columns
        )
        text = normalize(self.text)
        for name in (name for name in names if "ly " in name):  # “weekly rank” may be a column
            text = text.replace(name, "")
        for grain, others in _GRAINS.items():
            if re.search(rf"\b(by|per|each|every) {grain}\b(?! of)|{others}", text):
                return grain
        return self._compared[1] if self._compared else None

    @cached_property
    def grouped_by(self) -> Table | None:
        """The table named after “by” or “each”."""
        after = [stems(words) for words in re.findall(r"\b(?:by|each) (?=(.*))", normalize(self.text))]
        named = (
            table
            for table in self.context.tables
            for words in after
            if stems(table.name) == words[: len(stems(table.name))]
        )
        return max(named, key=lambda table: len(table.name), default=None)

    @cached_property
    def counted(self) -> Table | None:
        """The table whose rows are the one thing counted. “How many customer orders” counts no customers."""
        things = {stems(words) for words in _COUNTED.findall(self.text)}
        return next((table for table in self.context.tables if things == {stems(table.name)}), None)

    @cached_property
    def _compared(self) -> tuple[Period, Grain] | None:
        """Two neighbouring months, quarters or years, as one period by that grain."""
        periods = [*self._earlier_periods[-1:], *self._periods_in(self.text).values()][-2:]
        days = sorted({day for period in periods for day in (period.start, period.end) if day})
        months = {(end.year - start.year) * 12 + end.month - start.month for start, end in pairwise(days)}
        if _COMPARES.search(normalize(self.text)) and len(days) == 3 and len(months) == 1:
            grain = _GRAIN_OF_MONTHS.get(months.pop())
            return (Period(days[0], days[2]), grain) if grain else None
        return None

    @cached_property
    def _earlier_periods(self) -> list[Period]:
        today = self.run.context.question.today
        return [
            each.period
            for turn in self.run.context.turns
            for each in find_periods(normalize(turn.question), today)
        ]

    def _periods_in(self, text: str) -> dict[str, Period]:
        """A bare month or quarter is of the year that the thread last named, and “previous” counts from there."""
        start, words = self._earlier_periods[-1].start if self._earlier_periods else None, normalize(text)
        today = start if start and "previous" in words else self.run.context.question.today
        found = find_periods(words, today, start.year if start else None)
        return {words[each.at]: each.period for each in found}


def worded_in_full(earlier: list[Turn], text: str) -> str:
    """An answer to our own question says little without the question that led to it."""
    unsettled = [
        turn.question
        for turn in earlier[-1:]
        if turn.status == "clarify" and not REFERS_BACK.search(turn.question)
    ]
    return " ".join([*unsettled, text])
