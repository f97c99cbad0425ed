"""Makes small random databases that keep the schema's keys and NOT NULLs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from random import Random

from agent_core.evaluation.counterexamples.blueprint import Field, Parent, Plan
from agent_core.evaluation.counterexamples.boundaries import Boundaries, Place
from agent_core.evaluation.counterexamples.domains import Datum

Row = dict[str, Datum]
Database = dict[str, list[Row]]
"""The rows of each table, by its key."""

_TRIES_FOR_A_ROW = 4
_ROWS_IN_LARGE_DATABASES = 4_000


@dataclass(frozen=True)
class _Style:
    sizes: dict[str, int]
    focus: float
    """How often a filtered column gets a value that passes."""
    nulls: float = 0
    spread: float = 0
    """How often a column gets another value in every row."""
    one_group: bool = False
    groups: int = 0
    """How many values a grouped column has, and how many parents the rows are shared among."""


def databases(plans: Sequence[Plan], boundaries: Boundaries) -> Iterator[Database]:
    """Without end, and the same ones every time."""
    random, spare_rows = Random(0), _ROWS_IN_LARGE_DATABASES
    for number in count():
        if number % 4 == 1 and boundaries.counts and spare_rows > 0:
            style = _one_group_of(
                random.choice(boundaries.counts) + random.choice((0, 0, 0, 1, -1)), plans, random
            )
        elif number % 8 == 3 and boundaries.limits and spare_rows > 0:
            size = random.choice(boundaries.limits) + random.randint(1, 6)
            style = _Style({plan.table.key: size for plan in plans}, focus=1, spread=random.choice((0.5, 1)))
        elif number % 8 == 7 and boundaries.limits and boundaries.grouped and spare_rows > 0:
            style = _uneven_groups(random.choice(boundaries.limits) + random.randint(1, 4), plans, random)
        else:
            style = _small(plans, random)
        if (largest := max(style.sizes.values(), default=0)) > 20:
            spare_rows -= largest
        yield _Builder(style, random).build(plans)


def without_orphans(database: Database, plans: Sequence[Plan]) -> Database:
    """What is left once the rows whose parent is gone have gone too."""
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


def _small(plans: Sequence[Plan], random: Random) -> _Style:
    most = random.choice((2, 3, 4, 6))
    sizes = {
        plan.table.key: random.randint(1, most) + random.choice((0, 3) if plan.parents else (0, 1))
        for plan in plans
    }
    return _Style(sizes, random.choice((0.3, 0.6, 0.85)), random.choice((0, 0.1, 0.3)), spread=0.1)


def _childless(plans: Sequence[Plan]) -> list[Plan]:
    parents = {parent.table for plan in plans for parent in plan.parents if parent.table != plan.table.key}
    return [plan for plan in plans if plan.table.key not in parents]


def _uneven_groups(groups: int, plans: Sequence[Plan], random: Random) -> _Style:
    """More groups than a LIMIT keeps, of several rows each, so that the measure that ranks them matters."""
    sizes = {plan.table.key: groups * (2 if plan.parents else 1) for plan in plans}
    sizes |= {plan.table.key: groups * 3 for plan in _childless(plans)}
    return _Style(sizes, focus=0.9, nulls=random.choice((0, 0.1)), spread=0.6, groups=groups)


def _one_group_of(size: int, plans: Sequence[Plan], random: Random) -> _Style:
    children = _childless(plans)
    crowded = random.choice(children if children and random.random() < 0.8 else plans)
    sizes = {plan.table.key: size if plan is crowded or random.random() < 0.3 else 1 for plan in plans}
    return _Style(sizes, focus=1, spread=0.7, one_group=True)


def _key(row: Row, columns: Sequence[str]) -> tuple[Datum, ...]:
    return tuple(row[name] for name in columns)


class _Builder:
    def __init__(self, style: _Style, random: Random) -> None:
        self._style = style
        self._random = random
        self._database: Database = {}
        self._used: dict[tuple[Place, type], list[Datum]] = defaultdict(list)

    def build(self, plans: Sequence[Plan]) -> Database:
        for plan in plans:
            self._fill(plan)
        for position, plan in enumerate(plans):
            later = {each.table.key for each in plans[position + 1 :]}
            for parent in (each for each in plan.parents if each.table in later):
                self._close_cycle(plan, parent)
        for rows in self._database.values():
            self._random.shuffle(rows)  # or a missing ORDER BY would go unseen
        return self._database

    def _fill(self, plan: Plan) -> None:
        size = self._style.sizes[plan.table.key]
        columns = {
            name: self._column(field, size, (name,) in plan.keys) for name, field in plan.fields.items()
        }
        choices = {parent: self._parent_numbers(plan, parent, size) for parent in plan.parents}
        rows = self._database[plan.table.key] = []
        taken: set[tuple[tuple[str, ...], tuple[Datum, ...]]] = set()
        for number in range(size):
            row = {name: values[number] for name, values in columns.items()}
            for attempt in range(_TRIES_FOR_A_ROW):
                if not self._adopt(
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
            self._used[field.kin, type(field.domain)] += [row[name] for row in rows if row[name] is not None]

    def _close_cycle(self, plan: Plan, parent: Parent) -> None:
        """Fill a reference that was left NULL because its table had no rows yet. Each parent is used once."""
        if not any(set(parent.columns) & set(other.columns) for other in plan.parents if other != parent):
            for row, chosen in zip(
                self._database[plan.table.key], self._database[parent.table], strict=False
            ):
                if self._random.random() >= self._style.nulls:
                    row.update(zip(parent.columns, _key(chosen, parent.references), strict=True))

    def _column(self, field: Field, size: int, is_key: bool) -> list[Datum]:
        random, style = self._random, self._style
        related = self._used[field.kin, type(field.domain)]
        pool = related if related and random.random() < 0.8 else [*field.domain.ordinary, *field.telling]
        if style.one_group and field.is_grouped and not is_key:
            return [random.choice(field.passing or pool)] * size
        if style.groups and field.is_grouped and not is_key:
            labels = [*field.passing, *map(field.domain.nth, range(style.groups))]
            return random.choices(labels, k=size) if size > style.groups else labels[:size]
        if is_key:
            palette = [*field.passing, *random.sample(pool, min(len(pool), size))]
            values = list(dict.fromkeys([*palette, *map(field.domain.nth, range(size))]))
            start = random.random() > style.focus
            return [*values[start:], *values][:size] if len(values) >= size else (values * size)[:size]
        if random.random() < style.spread and not field.passing and pool is not related:
            return [field.domain.nth(number) for number in random.sample(range(size), size)]
        palette = random.choices(pool, k=random.choice((1, 2, 3, 5)))
        nulls = style.nulls if field.nullable else 0
        return [None if random.random() < nulls else self._value(field, palette) for _ in range(size)]

    def _value(self, field: Field, palette: list[Datum]) -> Datum:
        if field.passing and self._random.random() < self._style.focus:
            return self._random.choice(field.passing)
        return self._random.choice(
            field.telling if field.telling and self._random.random() < 0.6 else palette
        )

    def _parent_numbers(self, plan: Plan, parent: Parent, size: int) -> list[int]:
        """Which of the parent's rows each row refers to, counted round and round."""
        random, style = self._random, self._style
        grouped = any(plan.fields[name].is_grouped for name in parent.columns)
        if style.one_group and (grouped or random.random() < 0.4):
            return [0] * size
        if style.groups:
            return random.choices(range(size), k=size)
        if style.one_group or random.random() < style.spread:
            return list(range(size))
        reach = random.choice((2, 3, 60))
        return [random.randrange(reach) for _ in range(size)]

    def _adopt(self, row: Row, plan: Plan, choices: dict[Parent, int]) -> bool:
        """Point the row at its parents. False if it must have one and can't."""
        settled: set[str] = set()
        for parent, number in choices.items():
            links = list(zip(parent.columns, parent.references, strict=True))
            optional = [name for name in parent.columns if plan.fields[name].nullable and name not in settled]
            options = self._database.get(parent.table, [])
            if parent.table == plan.table.key and not optional:
                options = options or [row]
            if shared := [(own, theirs) for own, theirs in links if own in settled]:
                options = [
                    each for each in options if all(row[own] == each[theirs] for own, theirs in shared)
                ]
            chosen = options[number % len(options)] if options else None
            if optional and (not chosen or self._random.random() < self._style.nulls):
                row.update(dict.fromkeys(optional))
            elif chosen and None not in _key(chosen, parent.references):
                row.update({own: chosen[theirs] for own, theirs in links})
            else:
                return False
            settled.update(parent.columns)
        return True
