"""Generates small random databases that satisfy the schema's keys and NOT NULL constraints."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from random import Random

from agent_core.evaluation.counterexamples.boundaries import Boundaries, ColumnKey
from agent_core.evaluation.counterexamples.domains import Datum
from agent_core.evaluation.counterexamples.plans import ColumnPlan, ParentReference, TablePlan

Row = dict[str, Datum]
Database = dict[str, list[Row]]
"""The rows of each table, by its key."""

_ATTEMPTS_PER_ROW = 4
_ROWS_IN_LARGE_DATABASES = 4_000


@dataclass(frozen=True)
class _Distribution:
    """The table sizes and value probabilities of one generated database."""

    sizes: dict[str, int]
    pass_rate: float
    """How often a filtered column gets a value that passes."""
    null_rate: float = 0
    distinct_rate: float = 0
    """How often a column gets another value in every row."""
    one_group: bool = False
    groups: int = 0
    """How many values a grouped column has, and how many parents the rows are shared among."""


def databases(plans: Sequence[TablePlan], boundaries: Boundaries) -> Iterator[Database]:
    """Yields an endless, deterministic sequence of databases."""
    random, row_budget = Random(0), _ROWS_IN_LARGE_DATABASES
    for number in count():
        if number % 4 == 1 and boundaries.counts and row_budget > 0:
            distribution = _one_group_of(
                random.choice(boundaries.counts) + random.choice((0, 0, 0, 1, -1)), plans, random
            )
        elif number % 8 == 3 and boundaries.limits and row_budget > 0:
            size = random.choice(boundaries.limits) + random.randint(1, 6)
            distribution = _Distribution(
                {plan.table.key: size for plan in plans}, pass_rate=1, distinct_rate=random.choice((0.5, 1))
            )
        elif number % 8 == 7 and boundaries.limits and boundaries.grouped and row_budget > 0:
            distribution = _uneven_groups(
                random.choice(boundaries.limits) + random.randint(1, 4), plans, random
            )
        else:
            distribution = _small(plans, random)
        if (largest := max(distribution.sizes.values(), default=0)) > 20:
            row_budget -= largest
        yield _Builder(distribution, random).build(plans)


def without_orphans(database: Database, plans: Sequence[TablePlan]) -> Database:
    """Returns the database without rows whose parent row is missing, cascading."""
    while True:
        kept = dict(database)
        for plan in plans:
            for parent in plan.parents:
                present = {_key(row, parent.references) for row in kept[parent.table]}
                kept[plan.table.key] = [
                    row
                    for row in kept[plan.table.key]
                    if None in (key := _key(row, parent.columns)) or key in present
                ]
        if kept == database:
            return kept
        database = kept


def _small(plans: Sequence[TablePlan], random: Random) -> _Distribution:
    most = random.choice((2, 3, 4, 6))
    sizes = {
        plan.table.key: random.randint(1, most) + random.choice((0, 3) if plan.parents else (0, 1))
        for plan in plans
    }
    return _Distribution(
        sizes, random.choice((0.3, 0.6, 0.85)), random.choice((0, 0.1, 0.3)), distinct_rate=0.1
    )


def _leaf_tables(plans: Sequence[TablePlan]) -> list[TablePlan]:
    parents = {parent.table for plan in plans for parent in plan.parents if parent.table != plan.table.key}
    return [plan for plan in plans if plan.table.key not in parents]


def _uneven_groups(groups: int, plans: Sequence[TablePlan], random: Random) -> _Distribution:
    """Makes more groups than a LIMIT keeps, of several rows each, so that the ranking measure matters."""
    sizes = {plan.table.key: groups * (2 if plan.parents else 1) for plan in plans}
    sizes |= {plan.table.key: groups * 3 for plan in _leaf_tables(plans)}
    return _Distribution(
        sizes, pass_rate=0.9, null_rate=random.choice((0, 0.1)), distinct_rate=0.6, groups=groups
    )


def _one_group_of(size: int, plans: Sequence[TablePlan], random: Random) -> _Distribution:
    """Makes one group of `size` rows, to test a threshold on a count."""
    children = _leaf_tables(plans)
    largest_table = random.choice(children if children and random.random() < 0.8 else plans)
    sizes = {plan.table.key: size if plan is largest_table or random.random() < 0.3 else 1 for plan in plans}
    return _Distribution(sizes, pass_rate=1, distinct_rate=0.7, one_group=True)


def _key(row: Row, columns: Sequence[str]) -> tuple[Datum, ...]:
    return tuple(row[name] for name in columns)


class _Builder:
    def __init__(self, distribution: _Distribution, random: Random) -> None:
        self._distribution = distribution
        self._random = random
        self._database: Database = {}
        self._used: dict[tuple[ColumnKey, type], list[Datum]] = defaultdict(list)

    def build(self, plans: Sequence[TablePlan]) -> Database:
        for plan in plans:
            self._fill(plan)
        for position, plan in enumerate(plans):
            later = {each.table.key for each in plans[position + 1 :]}
            for parent in (each for each in plan.parents if each.table in later):
                self._close_cycle(plan, parent)
        for rows in self._database.values():
            self._random.shuffle(rows)  # or a missing ORDER BY would go unseen
        return self._database

    def _fill(self, plan: TablePlan) -> None:
        size = self._distribution.sizes[plan.table.key]
        columns = {
            name: self._column(field, size, (name,) in plan.keys) for name, field in plan.fields.items()
        }
        choices = {parent: self._parent_numbers(plan, parent, size) for parent in plan.parents}
        rows = self._database[plan.table.key] = []
        taken: set[tuple[tuple[str, ...], tuple[Datum, ...]]] = set()
        for number in range(size):
            row = {name: values[number] for name, values in columns.items()}
            for attempt in range(_ATTEMPTS_PER_ROW):
                if not self._set_foreign_keys(
                    row, plan, {each: picks[number] + attempt for each, picks in choices.items()}
                ):
                    break
                keys = {(key, _key(row, key)) for key in plan.keys if None not in _key(row, key)}
                if not (clashes := keys & taken):
                    taken |= keys
                    rows.append(row)
                    break
                name = self._random.choice(min(key for key, _ in clashes))
                row[name] = plan.fields[name].domain.nth(number + attempt * size)
        for name, field in plan.fields.items():
            self._used[field.join_group, type(field.domain)] += [
                row[name] for row in rows if row[name] is not None
            ]

    def _close_cycle(self, plan: TablePlan, parent: ParentReference) -> None:
        """Fills a foreign key that was left NULL because its table had no rows yet. Uses each parent once."""
        if not any(set(parent.columns) & set(other.columns) for other in plan.parents if other != parent):
            for row, chosen in zip(
                self._database[plan.table.key], self._database[parent.table], strict=False
            ):
                if self._random.random() >= self._distribution.null_rate:
                    row.update(zip(parent.columns, _key(chosen, parent.references), strict=True))

    def _column(self, field: ColumnPlan, size: int, is_key: bool) -> list[Datum]:
        random, distribution = self._random, self._distribution
        related = self._used[field.join_group, type(field.domain)]
        pool = (
            related if related and random.random() < 0.8 else [*field.domain.ordinary, *field.boundary_values]
        )
        if distribution.one_group and field.is_grouped and not is_key:
            return [random.choice(field.passing_values or pool)] * size
        if distribution.groups and field.is_grouped and not is_key:
            labels = [*field.passing_values, *map(field.domain.nth, range(distribution.groups))]
            return random.choices(labels, k=size) if size > distribution.groups else labels[:size]
        if is_key:
            favoured = [*field.passing_values, *random.sample(pool, min(len(pool), size))]
            values = list(dict.fromkeys([*favoured, *map(field.domain.nth, range(size))]))
            start = 1 if random.random() > distribution.pass_rate else 0
            return [*values[start:], *values][:size] if len(values) >= size else (values * size)[:size]
        if random.random() < distribution.distinct_rate and not field.passing_values and pool is not related:
            return [field.domain.nth(number) for number in random.sample(range(size), size)]
        favoured = random.choices(pool, k=random.choice((1, 2, 3, 5)))
        null_rate = distribution.null_rate if field.nullable else 0
        return [None if random.random() < null_rate else self._value(field, favoured) for _ in range(size)]

    def _value(self, field: ColumnPlan, favoured: list[Datum]) -> Datum:
        if field.passing_values and self._random.random() < self._distribution.pass_rate:
            return self._random.choice(field.passing_values)
        return self._random.choice(
            field.boundary_values if field.boundary_values and self._random.random() < 0.6 else favoured
        )

    def _parent_numbers(self, plan: TablePlan, parent: ParentReference, size: int) -> list[int]:
        """Returns the index of each row's parent row, to be taken modulo the number of parent rows."""
        random, distribution = self._random, self._distribution
        grouped = any(plan.fields[name].is_grouped for name in parent.columns)
        if distribution.one_group and (grouped or random.random() < 0.4):
            return [0] * size
        if distribution.groups:
            return random.choices(range(size), k=size)
        if distribution.one_group or random.random() < distribution.distinct_rate:
            return list(range(size))
        parent_range = random.choice((2, 3, 60))
        return [random.randrange(parent_range) for _ in range(size)]

    def _set_foreign_keys(self, row: Row, plan: TablePlan, choices: dict[ParentReference, int]) -> bool:
        """Sets the row's foreign keys. Returns False if a required parent row doesn't exist."""
        assigned: set[str] = set()
        for parent, number in choices.items():
            links = list(zip(parent.columns, parent.references, strict=True))
            optional = [
                name for name in parent.columns if plan.fields[name].nullable and name not in assigned
            ]
            options = self._database.get(parent.table, [])
            if parent.table == plan.table.key and not optional:
                options = options or [row]
            if shared := [(own, theirs) for own, theirs in links if own in assigned]:
                options = [
                    each for each in options if all(row[own] == each[theirs] for own, theirs in shared)
                ]
            chosen = options[number % len(options)] if options else None
            if optional and (not chosen or self._random.random() < self._distribution.null_rate):
                row.update(dict.fromkeys(optional))
            elif chosen and None not in _key(chosen, parent.references):
                row.update({own: chosen[theirs] for own, theirs in links})
            else:
                return False
            assigned.update(parent.columns)
        return True
