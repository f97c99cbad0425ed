"""Decides whether a number is a cell of a result, or a derivation of cells that its clause states."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from agent_core.checks.sentence import cues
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
from agent_core.checks.sentence.wording import Wording
from agent_core.present.meaning.units import unit_named

_GAP = re.compile(r"( \w+){0,2} ((?P<under>short of|below|under|behind)|above|over|ahead of)\b")


@dataclass
class Figure:
    """One number of a reply, tried against one result."""

    number: Number
    clause: Clause
    grid: Grid
    evidence: Evidence

    def is_supported(self) -> bool:
        number, words, currencies = self.number, self._words, self.grid.currencies
        for cells in self._series():
            levels = () if words.is_surely_change else filter(None, self._levels(cells))
            if any(words.shows(each, currencies.get(each.cells[0].row)) for each in levels):
                return True
            if self._is_gap_to_target(cells):
                return True
            if self._is_stored_change(cells) or (
                words.may_be_change and any(map(self._is_change, self._pairs(cells)))
            ):
                return True
        is_derived = self.clause.has(cues.RATIO) or number is not self.clause.numbers[0]
        if any(number.fits(ratio) for cells in self._series(is_derived) for ratio in self._ratios(cells)):
            return True
        is_whole = not self._scope or self._may_leave_subject(cues.TOTAL)
        return is_whole and any(self._words.shows(Amount(cell.value, [cell])) for cell in self.grid.totals)

    @cached_property
    def _words(self) -> Wording:
        return Wording(self.number, self.clause)

    @cached_property
    def _scope(self) -> Scope:
        return number_scope(self.number, self.clause, self.grid)

    @cached_property
    def _subject(self) -> Scope:
        return subject_scope(self.clause, self.grid) if self._words.is_baseline else self._scope

    def _series(self, is_derived: bool = False) -> list[list[Cell]]:
        """Returns the measures that the number may be of. The words beside it can name one."""
        named = self._words.named_measures(self.grid, is_derived=is_derived)
        return [
            cells
            for cells in self.grid.series
            if not named
            or any(cell.measure.index in named for cell in cells)
            or self._has_own_unit(cells[0].measure)
        ]

    def _has_own_unit(self, measure: Measure) -> bool:
        """Whether the column is of a kind that the words beside a number needn't name: “revenue grew 5%”."""
        is_percent = self.number.unit == "percent" and measure.format.unit in ("percent", "share")
        return is_percent or measure.is_change or measure.is_earlier

    def _levels(self, cells: list[Cell]) -> Iterator[Amount | None]:
        """Yields the cells, totals and averages that the number may be."""
        clause, grid, scope = self.clause, self.grid, self._scope
        yield from (Amount(cell.value, [cell]) for cell in self._single_cells(cells))
        found = list(groups(clause, scope, cells, grid))
        is_average = clause.has(cues.ON_AVERAGE) and len(clause.numbers) == 1
        if not is_average and not (self._words.extreme and not scope):
            yield from map(total, found)
        wider = self._wider(cells)
        if self._may_leave_subject(cues.TOTAL):
            yield from map(total, wider)
        if clause.may_state(cues.AVERAGE):
            yield from map(average, [*found, *(wider if self._may_leave_subject(cues.AVERAGE) else ())])

    def _wider(self, cells: list[Cell]) -> list[list[Cell]]:
        """Returns the groups that hold the subject: all cells, and those with one dimension left open."""
        if self.grid.is_cut and not self.clause.has(cues.SHOWN):
            return []
        return [cells, *(select(cells, without(self._scope, each), self.grid) for each in self._scope)]

    def _may_leave_subject(self, cue: re.Pattern[str]) -> bool:
        """Whether the number may be of all rows, as the second is in “Spain has 48 of the 360 total”."""
        clause = self.clause
        is_after_of = bool(cues.WHOLE_BEFORE.search(self._words.before))
        is_attached = scope_of(clause.subject, self.grid) and self.number is clause.numbers[0]
        is_apart = not is_attached or self._words.is_baseline or is_after_of
        return is_apart and (clause.may_state(cue) or (is_after_of and cue is cues.TOTAL))

    def _single_cells(self, cells: list[Cell]) -> list[Cell]:
        """Returns the cells that the number may be. A subject with several cells, such as a year, is none of them."""
        clause, grid = self.clause, self.grid
        chosen = select(cells, self._scope, grid)
        if not scope_of([*clause.phrase_at(self.number.start).keys, *clause.subject], grid):
            if clause.has(cues.REST):
                return [cell for each in rest(clause, cells, grid) for cell in each]
            if self._words.extreme and len(clause.numbers) <= 2:
                pool = chosen if len(chosen) > 1 else cells
                extreme = max(pool, key=lambda cell: cell.value * self._words.extreme)
                has_figure = any(each.numbers for each in clause.before)
                return [extreme] if has_figure or extreme in chosen else []
            if any(map(clause.has, (cues.RANK, cues.NEXT, cues.RANGE))):
                return cells
        if self._words.is_baseline:
            if self.number is clause.numbers[0] and re.search(r"\b(with|at) $|, $|，", self._words.before):
                chosen += select(cells, subject_scope(clause, grid), grid)  # as in “A leads B with 48”
            return chosen
        if len({cell.value for cell in chosen}) <= 1 or self._words.extreme or clause.has(cues.RANGE):
            return chosen
        is_average = clause.has(cues.ON_AVERAGE) and cells[0].measure.format.additive
        if not self._scope:
            return [] if clause.has(cues.WHOLE) or is_average else chosen
        return chosen if clause.trend or not clause.mentions.is_english else []

    def _is_stored_change(self, cells: list[Cell]) -> bool:
        """Whether it is a cell of a column of changes, with the sign that the words give it."""
        measure = cells[0].measure
        holds_changes = measure.is_change or any(cell.value < 0 for cell in cells)
        if not self._words.is_surely_change or not (holds_changes or not self._pairs(cells)):
            return False
        direction = self._words.direction if holds_changes else 0
        chosen = select(cells, self._subject, self.grid)
        is_possible = (
            holds_changes
            or not measure.format.additive
            or (len(self.grid.rows) == 1 and not self._words.direction)
        )
        return is_possible and any(
            cell.value * direction >= 0 and self._words.is_size(cell.value, measure) for cell in chosen
        )

    def _pairs(self, cells: list[Cell]) -> list[Pair]:
        return pairs(self.clause, self._subject, cells, self.grid, self.evidence)

    def _is_gap_to_target(self, cells: list[Cell]) -> bool:
        """Whether it is how far the subject is from a number that the asker gave: “1.6 points short of 90%”."""
        own, gap = (
            select(cells, self._subject, self.grid),
            _GAP.match(self.clause.mentions.text, self.number.end),
        )
        later = self.clause.numbers[self.clause.numbers.index(self.number) + 1 :]
        if not (gap and later and len(own) == 1 and later[0].text.split()[-1] in self.evidence.question):
            return False
        cell = own[0]
        difference = cell.value - later[0].value / (100 if cell.measure.format.kind == "fraction" else 1)
        return (difference < 0) == bool(gap["under"]) and self._words.is_size(difference, cell.measure)

    def _is_change(self, pair: Pair) -> bool:
        if self.number.unit == "times":
            return self.number.fits(pair.ratio)
        is_percentage = self.number.unit == "percent" and self.number.fits(100 * (pair.ratio - 1))
        is_size = is_percentage or self._words.is_size(pair.difference, pair.subject.measure)
        return is_size and pair.goes(self._words.direction)

    def _ratios(self, cells: list[Cell]) -> Iterator[float]:
        """Yields the shares and ratios that the number may be."""
        clause, is_percent = self.clause, self.number.unit == "percent"
        if self._words.is_surely_change or not (is_percent or clause.may_state(cues.RATIO)):
            return
        yield from self._rates(cells)
        if is_percent and clause.has(cues.NEGATION):  # as in “3% buy, so 97% don't”
            whole = {"percent": 100, "share": 1}.get(cells[0].measure.format.unit)
            yield from (100 - 100 * cell.value / whole for cell in self._single_cells(cells) if whole)
        scale = 100 if is_percent else 1
        scope = self._scope if clause.phrase_at(self.number.start).keys else self._subject
        parts = list(groups(clause, scope, cells, self.grid))
        if not scope:
            parts += [[cell] for cell in self._unnamed_cells(cells)]
        for part in filter(None, map(total, parts)):
            wholes = list(self._other_columns(part))
            if is_percent and part.measure.format.additive:
                wholes += self._wholes(part, cells)
            yield from (scale * part.value / whole.value for whole in wholes if whole.value)
        is_compared = clause.baseline or len(clause.subject) > 1
        if is_percent and is_compared and re.match(r" (of|as|the)\b", self._words.after):
            yield from (100 * pair.ratio for pair in self._pairs(cells))

    def _rates(self, cells: list[Cell]) -> Iterator[float]:
        """Yields a total for each unit of the query's period, or one stated figure as a share of the next."""
        per = re.match(r" (?:an?|per|each)( \w+)", self._words.after)
        if per and (unit := unit_named(per[1])) and unit.measures == "time":
            days = [span.days for span in self.grid.literals.spans(self.evidence.today)]
            for whole in filter(None, map(total, groups(self.clause, self._scope, cells, self.grid))):
                yield from (whole.value * (unit.size or 0) / 86_400 / each for each in days)
        if self.number.unit == "percent" and re.match(r" of (the )?#", self._words.after):
            stated = [each for one in self.clause.sentence for each in one.numbers]
            position = stated.index(self.number)
            for of in stated[position + 1 : position + 2]:
                yield from (100 * part.value / of.value for part in stated[:position] if of.value)

    def _unnamed_cells(self, cells: list[Cell]) -> list[Cell]:
        """Returns the cells that a sentence speaks of without their labels: by their figures, or as the extremes."""
        clauses = [*self.clause.before, self.clause]
        numbers = [number for each in clauses for number in each.numbers if number.unit != "percent"]
        found = [cell for cell in cells if any(number.fits(cell.value) for number in numbers)]
        for cue, pick in ((cues.HIGHEST, max), (cues.LOWEST, min)):
            if any(each.has(cue) for each in clauses):
                found.append(pick(cells, key=lambda cell: cell.value))
        return found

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
