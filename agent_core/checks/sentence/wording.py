"""Reads from the words beside a number what kind of figure it is: a level or a change, and in which unit."""

import re
from dataclasses import dataclass
from functools import cached_property

from agent_core.checks.sentence import cues
from agent_core.checks.sentence.clauses import Clause
from agent_core.checks.sentence.evidence import Grid, Measure
from agent_core.checks.sentence.numbers import Number
from agent_core.checks.sentence.scope import Amount, named_measures
from agent_core.language.words import keywords
from agent_core.present.meaning.units import Unit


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
        is_stated = clause.may_state(cues.DIFFERENCE) or bool(clause.trend) or self.continues_a_change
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
        is_placed = cues.RANK.search(words) or cues.NEXT.search(words) or self.clause.is_judgement
        return 0 if is_placed else self.clause.extreme(phrase)

    def named_measures(self, grid: Grid, *, is_derived: bool = False) -> set[int]:
        """Returns the columns that it is said to be of: by the noun or unit after it, and by the words before."""
        noun, written = cues.NOUN_AFTER.match(self.after), self.number.written_in
        named = named_measures(noun[1] if noun else "", grid)
        if not self.before.strip() and (state := re.match(r" \w+ (?:was|were|is|are) (\w+)", self.after)):
            named = {
                each.index for each in grid.measures if each.words.intersection(keywords(state[1]))
            } or named
        kinds = {
            each.index: each.unit and each.unit.measures
            for each in grid.measures
            if each.format.unit != "count"
        }
        if not named and written and written.measures in kinds.values():
            named = {index for index, kind in kinds.items() if kind in (None, written.measures)}
        has_own_noun = self.number.unit == "money" or (noun and noun[1].isascii())
        subject, is_stated = cues.NOUN_BEFORE.search(self.before), cues.STATES.search(self.before)
        if subject and not is_derived and (is_stated or not has_own_noun):
            before = named_measures(subject[0] if is_stated else re.sub(r"[§#] \w+", "", subject[0]), grid)
            return named & before or named or before
        return named

    def shows(self, amount: Amount | None, unit: Unit | None = None) -> bool:
        """Whether the number is a way to write the amount. `unit` is its rows' own, if they have one."""
        if not amount or self.number.sign * amount.value < 0:
            return False
        is_unsigned = not self.number.sign and not self.clause.may_state(cues.NEGATIVE, cues.FALL, cues.LESS)
        return not (amount.value < 0 and is_unsigned) and self.is_size(amount.value, amount.measure, unit)

    def is_size(self, value: float, measure: Measure, unit: Unit | None = None) -> bool:
        number, form = self.number, measure.format
        if number.unit in ("percent", "points"):
            if form.unit == "plain" and not form.additive:  # a ratio whose unit isn't known
                return number.fits(value) or (abs(value) <= 2 and number.fits(100 * value))
            return form.unit in ("percent", "share") and number.fits(
                value * (100 if form.unit == "share" else 1)
            )
        if form.unit == "share" and re.match(" points?", self.after):
            return number.fits(100 * value)
        written, unit = number.written_in, measure.unit or unit
        if written and unit and written != unit:
            if written.measures == unit.measures and written.size and unit.size:
                return number.fits(value * unit.size / written.size)
            if written.measures != "time":  # which may start a phrase, as in “1,200 year to date”
                return False
        return not (number.unit == "money" and form.unit in ("percent", "share", "count")) and number.fits(
            value
        )
