"""Decides whether a number is a cell of a result, or a derivation of cells that its clause states."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from agent_core.checks.sentence.clauses import Clause
from agent_core.checks.sentence.evidence import Cell, Evidence, Grid, Measure
from agent_core.checks.sentence.groups import groups, rest
from agent_core.checks.sentence.numbers import Number
from agent_core.checks.sentence.pairs import Pair, pairs
from agent_core.checks.sentence.scope import (
    Amount,
    Scope,
    average,
    named_measures,
    number_scope,
    scope_of,
    select,
    subject_scope,
    total,
    without,
)

from agent_core.checks.sentence import cues

_SECONDS = {"sec|s\\b|秒": 1, "min|分": 60, "h|个?小时": 3600, "d|天": 86400, "w|周": 604800}


@dataclass
class Figure:
    """One number of a reply, tried against one result."""

    number: Number
    clause: Clause
    grid: Grid
    evidence: Evidence

    def is_supported(self) -> bool:
        number = self.number
        for cells in self._series():
            if not self._is_surely_change and any(self._shows(each) for each in self._levels(cells)):
                return True
            if self._is_stored_change(cells) or any(map(number.fits, self._ratios(cells))):
                return True
            if self._may_be_change and any(map(self._is_change, self._pairs(cells))):
                return True
        is_whole = not self._scope or self._may_leave_subject(cues.TOTAL)
        return is_whole and any(self._shows(Amount(cell.value, [cell])) for cell in self.grid.totals)

    @cached_property
    def _scope(self) -> Scope:
        return number_scope(self.number, self.clause, self.grid)

    @cached_property
    def _before(self) -> str:
        return self.clause.text_before(self.number)

    @cached_property
    def _after(self) -> str:
        return self.clause.text_after(self.number)

    @cached_property
    def _is_baseline(self) -> bool:
        return self.clause.phrase_at(self.number.start).is_baseline

    @cached_property
    def _is_surely_change(self) -> bool:
        if cues.LEVEL_BEFORE.search(self._before) and not re.match(r" (\w+ )?(more|less|fewer)", self._after):
            return False
        return bool(cues.CHANGE_BEFORE.search(self._before) or cues.CHANGE_AFTER.match(self._after))

    @cached_property
    def _may_be_change(self) -> bool:
        number, clause = self.number, self.clause
        if self._is_surely_change or number.sign or number.unit in ("times", "points"):
            return True
        is_stated = clause.may_state(cues.DIFFERENCE, cues.RISE, cues.FALL) or self._continues_a_change
        return is_stated and not cues.LEVEL_BEFORE.search(self._before)

    @cached_property
    def _continues_a_change(self) -> bool:
        """Whether it leaves out the verb, as the last number does in “Spain grew 5% and Italy 3%”."""
        clause = self.clause
        is_bare = not re.search(
            r"[a-z]{2}", re.sub(r"\b(and|or|in|by|at|with|followed|then)\b", "", clause.words)
        )
        return is_bare and any(each.trend or each.comparison for each in clause.before)

    @cached_property
    def _direction(self) -> int:
        stated = self.number.sign or self.clause.trend or self.clause.comparison
        if not stated and self._continues_a_change:
            return next(
                each.trend or each.comparison
                for each in reversed(self.clause.before)
                if each.trend or each.comparison
            )
        return stated

    def _series(self) -> list[list[Cell]]:
        """Returns the measures that the number may be of. The words beside it can name one."""
        named: set[int] = set()
        if noun := cues.NOUN_AFTER.match(self._after):
            named = named_measures(noun[1], self.grid)
        if not named and not self.clause.has(cues.RATIO) and (subject := cues.NOUN_BEFORE.search(self._before)):
            named = named_measures(subject[0], self.grid)
        return [
            cells
            for cells in self.grid.series
            if not named or any(cell.measure.index in named for cell in cells) or self._has_own_unit(cells[0].measure)
        ]

    def _has_own_unit(self, measure: Measure) -> bool:
        """Whether the column is of a kind that the words beside a number needn't name: “revenue grew 5%”."""
        is_percent = self.number.unit == "percent" and measure.format.unit in ("percent", "share")
        return is_percent or measure.is_change or measure.is_earlier

    def _shows(self, amount: Amount | None) -> bool:
        """Whether the number is a way to write the amount, in its column's unit."""
        if not amount or self.number.sign * amount.value < 0:
            return False
        is_unsigned = not self.number.sign and not self.clause.may_state(cues.NEGATIVE, cues.FALL, cues.LESS)
        return not (amount.value < 0 and is_unsigned) and self._is_size(amount.value, amount.measure)

    def _is_size(self, value: float, measure: Measure) -> bool:
        number, form = self.number, measure.format
        if number.unit in ("percent", "points"):
            if form.unit == "plain" and not form.additive:  # a ratio whose unit isn't known
                return number.fits(value) or (abs(value) <= 2 and number.fits(100 * value))
            return form.unit in ("percent", "share") and number.fits(
                value * (100 if form.unit == "share" else 1)
            )
        if form.kind == "interval":
            sizes = [size for unit, size in _SECONDS.items() if re.match(f" ?(?:{unit})", self._after)]
            return any(number.fits(value / size) for size in sizes)
        if form.unit == "share" and re.match(" points?", self._after):
            return number.fits(100 * value)
        return not (number.unit == "money" and form.unit in ("percent", "share")) and number.fits(value)

    def _levels(self, cells: list[Cell]) -> Iterator[Amount | None]:
        """Yields the cells, totals and averages that the number may be."""
        clause, grid, scope = self.clause, self.grid, self._scope
        yield from (Amount(cell.value, [cell]) for cell in self._single_cells(cells))
        found = list(groups(clause, scope, cells, grid))
        is_average = clause.has(cues.ON_AVERAGE) and len(clause.numbers) == 1
        if not is_average and not (self._extreme and not scope):
            yield from map(total, found)
        wider = self._wider(cells)
        if self._may_leave_subject(cues.TOTAL):
            yield from map(total, wider)
        if clause.may_state(cues.AVERAGE):
            yield from map(average, [*found, *(wider if self._may_leave_subject(cues.AVERAGE) else ())])
        if clause.has(cues.MEDIAN):
            yield from (
                Amount(median(cell.value for cell in each), each) for each in (*found, *wider) if each
            )

    def _wider(self, cells: list[Cell]) -> list[list[Cell]]:
        """Returns the groups that hold the subject: all cells, and those with one dimension left open."""
        if self.grid.is_cut and not self.clause.has(cues.SHOWN):
            return []
        return [cells, *(select(cells, without(self._scope, each), self.grid) for each in self._scope)]

    def _may_leave_subject(self, cue: re.Pattern[str]) -> bool:
        """Whether the number may be of all rows, as the second is in “Spain has 48 of the 360 total”."""
        clause = self.clause
        is_after_of = bool(
            re.search(
                r"(?<!total )(?<!average )\b(of|in) (the |all |an? |our )?(\w+ (of )?)?$|[占在]\D{0,4}$",
                self._before,
            )
        )
        is_apart = (
            not scope_of(clause.subject, self.grid)
            or self._is_baseline
            or is_after_of
            or self.number is not clause.numbers[0]
            or self.number.start < min(key.start for key in clause.subject)
            and bool(re.match(r"\W*(of|out of)\b", clause.words, re.I))
        )
        return is_apart and (clause.may_state(cue) or (is_after_of and cue is cues.TOTAL))

    @cached_property
    def _extreme(self) -> int:
        """1 if its phrase calls it the highest, -1 if the lowest, and otherwise 0."""
        phrase = self.clause.phrase_at(self.number.start)
        words = self.clause.mentions.masked[phrase.start : phrase.end]
        if cues.RANK.search(words) or cues.JUDGEMENT.search(words) or cues.NEXT.search(words):
            return 0
        return bool(cues.HIGHEST.search(words)) - bool(cues.LOWEST.search(words))

    def _single_cells(self, cells: list[Cell]) -> list[Cell]:
        clause, grid = self.clause, self.grid
        own = scope_of(clause.phrase_at(self.number.start).keys, grid) or scope_of(clause.subject, grid)
        chosen = select(cells, self._scope, grid)
        if not own and clause.has(cues.REST):
            return [cell for each in rest(clause, cells, grid) for cell in each]
        if self._extreme and not own and len(clause.numbers) <= 2:
            pools = (
                [chosen]
                if len(chosen) > 1
                else [
                    cells,
                    *(
                        []
                        if self._scope and clause.before and any(each.numbers for each in clause.before)
                        else [chosen]
                    ),
                ]
            )
            return [max(pool, key=lambda cell: cell.value * self._extreme) for pool in pools if pool]
        if not own and any(map(clause.has, (cues.RANK, cues.NEXT, cues.RANGE))):
            return cells
        if self._is_baseline and not any(number.start < self.number.start for number in clause.numbers):
            if re.search(r"\b(with|at) $|§ $|, $|，", self._before):  # as in “Spain leads Italy with 4,800”
                chosen = [*chosen, *select(cells, subject_scope(clause, grid), grid)]
                return chosen
        if len({cell.value for cell in chosen}) <= 1 or self._is_baseline:
            return chosen
        if clause.has(cues.WHOLE) or clause.has(cues.ON_AVERAGE):
            is_column_name = any(
                cues.ON_AVERAGE.search(each.name) or "avg" in each.words for each in grid.measures
            )
            if (
                not is_column_name
                and not self._extreme
                and clause.words.isascii()
                or (not self._scope and not is_column_name and not self._extreme)
            ):
                return []
        is_loose = not self._scope or clause.trend or self._extreme or not clause.mentions.is_english
        return chosen if is_loose or clause.has(cues.RANGE) or self.number.is_bound else []

    def _is_stored_change(self, cells: list[Cell]) -> bool:
        """Whether it is a cell of a column of changes, with the sign that the words give it."""
        measure = cells[0].measure
        holds_changes = measure.is_change or any(cell.value < 0 for cell in cells)
        if not self._is_surely_change or not (holds_changes or not self._pairs(cells)):
            return False
        direction = self._direction if holds_changes else 0
        chosen = select(
            cells, subject_scope(self.clause, self.grid) if self._is_baseline else self._scope, self.grid
        )
        is_possible = (
            holds_changes or not measure.format.additive or len(self.grid.rows) == 1 and not self._direction
        )
        return is_possible and any(
            cell.value * direction >= 0 and self._is_size(cell.value, measure) for cell in chosen
        )

    def _pairs(self, cells: list[Cell]) -> list[Pair]:
        scope = subject_scope(self.clause, self.grid) if self._is_baseline else self._scope
        return pairs(self.clause, scope, cells, self.grid, self.evidence)

    def _is_change(self, pair: Pair) -> bool:
        number, baseline = self.number, pair.baseline.value
        if number.unit == "times":
            return bool(baseline) and number.fits(pair.subject.value / baseline)
        if not pair.goes(self._direction):
            return False
        if number.unit == "percent" and baseline and number.fits(100 * pair.difference / baseline):
            return True
        return self._is_size(pair.difference, pair.subject.measure)

    def _ratios(self, cells: list[Cell]) -> Iterator[float]:
        """Yields the shares and ratios that the number may be."""
        clause, is_percent = self.clause, self.number.unit == "percent"
        if self._is_surely_change or not (is_percent or clause.may_state(cues.RATIO)):
            return
        scale = 100 if is_percent else 1
        scope = (
            subject_scope(clause, self.grid)
            if self._is_baseline and not clause.phrase_at(self.number.start).keys
            else self._scope
        )
        for part in filter(None, map(total, groups(clause, scope, cells, self.grid))):
            wholes = list(self._other_columns(part))
            if is_percent and part.measure.format.additive:
                wholes += self._wholes(part, cells)
            yield from (scale * part.value / whole.value for whole in wholes if whole.value)
        if (
            is_percent
            and (clause.baseline or len(clause.subject) > 1)
            and re.match(r" (of|as)\b", self._after)
        ):
            yield from (
                100 * pair.subject.value / pair.baseline.value
                for pair in self._pairs(cells)
                if pair.baseline.value
            )

    def _wholes(self, part: Amount, cells: list[Cell]) -> Iterator[Amount]:
        """Yields the totals that a part may be a share of: this result's own, or another query's."""
        yield from (
            whole
            for whole in map(total, self._wider(cells))
            if whole and (len(whole.cells) > len(part.cells) or self.clause.has(cues.EVERY))
        )
        for grid in self.evidence.grids:
            others = grid.totals if grid is self.grid else grid.scalars
            yield from (Amount(cell.value, [cell]) for cell in others)

    def _other_columns(self, part: Amount) -> Iterator[Amount]:
        """Yields the same rows' other measures, as a rate or an amount per order is divided by."""
        rows = {cell.row for cell in part.cells}
        if (
            self.clause.may_state(cues.RATIO)
            or len(self.grid.rows) == 1
            or named_measures(self.clause.words, self.grid) - {part.measure.index}
        ):
            for others in self.grid.series:
                whole = total([cell for cell in others if cell.row in rows])
                if whole and whole.measure is not part.measure:
                    yield whole
                    if len(self.grid.rows) == 1 and self.number.unit == "percent":
                        yield Amount(whole.value + part.value, whole.cells)
