"""Reads from the words beside a number what kind of figure it is: a level or a change, and in which unit."""

import re
from dataclasses import dataclass
from functools import cached_property

from agent_core.checks.sentence import cues
from agent_core.checks.sentence.clauses import Clause
from agent_core.checks.sentence.evidence import Measure
from agent_core.checks.sentence.numbers import Number
from agent_core.checks.sentence.scope import (
    Amount,
)

_SECONDS = {"sec|s\\b|秒": 1, "min|分": 60, "h|个?小时": 3600, "d|天": 86400, "w|周": 604800}


@dataclass
class Wording:
    """A number in its clause."""

    number: Number
    clause: Clause

    @cached_property
    def before(self) -> str:
        return self.clause.text_before(self.number)

    @cached_property
    def after(self) -> str:
        return self.clause.text_after(self.number)

    @cached_property
    def is_baseline(self) -> bool:
        return self.clause.phrase_at(self.number.start).is_baseline

    @cached_property
    def is_surely_change(self) -> bool:
        if cues.LEVEL_BEFORE.search(self.before) and not re.match(r" (\w+ )?(more|less|fewer)", self.after):
            return False
        return bool(cues.CHANGE_BEFORE.search(self.before) or cues.CHANGE_AFTER.match(self.after))

    @cached_property
    def may_be_change(self) -> bool:
        number, clause = self.number, self.clause
        if self.is_surely_change or number.sign or number.unit in ("times", "points"):
            return True
        is_stated = clause.may_state(cues.DIFFERENCE, cues.RISE, cues.FALL) or self.continues_a_change
        return is_stated and not cues.LEVEL_BEFORE.search(self.before)

    @cached_property
    def continues_a_change(self) -> bool:
        """Whether it leaves out the verb, as the last number does in “Spain grew 5% and Italy 3%”."""
        clause = self.clause
        is_bare = not re.search(
            r"[a-z]{2}", re.sub(r"\b(and|or|in|by|at|with|followed|then)\b", "", clause.words)
        )
        return is_bare and any(each.trend or each.comparison for each in clause.before)

    @cached_property
    def direction(self) -> int:
        stated = self.number.sign or self.clause.trend or self.clause.comparison
        if not stated and self.continues_a_change:
            return next(
                each.trend or each.comparison
                for each in reversed(self.clause.before)
                if each.trend or each.comparison
            )
        return stated

    @cached_property
    def extreme(self) -> int:
        """1 if its phrase calls it the highest, -1 if the lowest, and otherwise 0."""
        phrase = self.clause.phrase_at(self.number.start)
        words = self.clause.mentions.masked[phrase.start : phrase.end]
        if cues.RANK.search(words) or cues.JUDGEMENT.search(words) or cues.NEXT.search(words):
            return 0
        return bool(cues.HIGHEST.search(words)) - bool(cues.LOWEST.search(words))

    def shows(self, amount: Amount | None) -> bool:
        """Whether the number is a way to write the amount, in its column's unit."""
        if not amount or self.number.sign * amount.value < 0:
            return False
        is_unsigned = not self.number.sign and not self.clause.may_state(cues.NEGATIVE, cues.FALL, cues.LESS)
        return not (amount.value < 0 and is_unsigned) and self.is_size(amount.value, amount.measure)

    def is_size(self, value: float, measure: Measure) -> bool:
        number, form = self.number, measure.format
        if number.unit in ("percent", "points"):
            if form.unit == "plain" and not form.additive:  # a ratio whose unit isn't known
                return number.fits(value) or (abs(value) <= 2 and number.fits(100 * value))
            return form.unit in ("percent", "share") and number.fits(
                value * (100 if form.unit == "share" else 1)
            )
        if form.kind == "interval":
            sizes = [size for unit, size in _SECONDS.items() if re.match(f" ?(?:{unit})", self.after)]
            return any(number.fits(value / size) for size in sizes)
        if form.unit == "share" and re.match(" points?", self.after):
            return number.fits(100 * value)
        return not (number.unit == "money" and form.unit in ("percent", "share")) and number.fits(value)
