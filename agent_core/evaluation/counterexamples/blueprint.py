"""The tables to generate: their keys, and the values worth putting in each column."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from agent_core.common.text import name_words
from agent_core.evaluation.counterexamples.boundaries import Boundaries, Place
from agent_core.evaluation.counterexamples.domains import Datum, Domain, domain_of
from agent_core.evaluation.counterexamples.samples import Sample
from agent_core.knowledge.joins import Join
from agent_core.types.catalog import Table


@dataclass
class Field:
    name: str
    domain: Domain
    nullable: bool
    is_grouped: bool
    kin: Place
    """Shared by the columns that are joined or compared with each other."""
    passing: list[Datum] = field(default_factory=list)
    """Values likely to get a row through the filters."""
    telling: list[Datum] = field(default_factory=list)
    """Values at and beside the queries' constants."""


@dataclass(frozen=True)
class Parent:
    columns: tuple[str, ...]
    table: str
    references: tuple[str, ...]


@dataclass
class Plan:
    table: Table
    fields: dict[str, Field]
    """The columns that are read, and the keys. The others stay NULL."""
    keys: list[tuple[str, ...]]
    parents: list[Parent]


def draw_up(
    tables: Sequence[Table],
    samples: Mapping[str, Sample],
    joins: Sequence[Join],
    boundaries: Boundaries,
    dialect: str,
) -> list[Plan]:
    """A plan for each table, parents first."""
    known = {table.key for table in tables}
    joins = [join for join in joins if join.declared and {join.many.key, join.one.key} <= known]
    pairs = [
        ((join.many.key, own), (join.one.key, theirs))
        for join in joins
        for own, theirs in zip(
            _spelt(join.many, join.columns), _spelt(join.one, join.references), strict=False
        )
    ]
    kin = _kinship([*pairs, *boundaries.compared])
    plans = [_plan(table, samples[table.key], joins, boundaries, kin, dialect) for table in tables]
    for plan in plans:
        for each in plan.fields.values():
            _aim(each, boundaries, kin)
    return _parents_first(plans)


def _plan(
    table: Table,
    sample: Sample,
    joins: Sequence[Join],
    boundaries: Boundaries,
    kin: dict[Place, Place],
    dialect: str,
) -> Plan:
    identity = _spelt(table, table.primary_key) or _likely_key(table, sample)
    implied = [join.references for join in joins if join.one.key == table.key]
    implied += [(name,) for key, name in sorted(boundaries.unique) if key == table.key]
    keys = list(
        dict.fromkeys(filter(None, (_spelt(table, key) for key in (identity, *table.unique_keys, *implied))))
    )
    parents = [
        Parent(_spelt(table, join.columns), join.one.key, _spelt(join.one, join.references))
        for join in joins
        if join.many.key == table.key
    ]
    parents = [each for each in dict.fromkeys(parents) if len(each.columns) == len(each.references) > 0]
    needed = {name for key in (*keys, *(parent.columns for parent in parents)) for name in key}
    columns = [each for each in table.columns if each.name in needed or each.name.lower() in boundaries.names]
    fields = {
        column.name: Field(
            column.name,
            domain_of(column, sample.get(column.name.lower(), []), dialect),
            nullable=column.nullable and column.name not in identity,
            is_grouped=(table.key, column.name) in boundaries.grouped,
            kin=kin.get((table.key, column.name), (table.key, column.name)),
        )
        for column in columns or table.columns[:1]
    }
    return Plan(table, fields, keys, parents)


def _aim(target: Field, boundaries: Boundaries, kin: dict[Place, Place]) -> None:
    constants = [
        each
        for place, found in boundaries.constants.items()
        if kin.get(place, place) == target.kin
        for each in found
    ]
    for constant in dict.fromkeys(constants):
        values = target.domain.around(constant)
        target.passing += values[:1]
        target.telling += [value for value in dict.fromkeys(values) if value not in target.telling]


def _spelt(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(column.name for name in names if (column := table.column(name)))


def _likely_key(table: Table, sample: Sample) -> tuple[str, ...]:
    """Lakes declare no keys. `id`, or `order_id` in `orders`, is taken for one unless the sample repeats it."""
    own = "".join(name_words(table.name))
    for column in table.columns:
        *subject, last = name_words(column.name) or [""]
        values = sample.get(column.name.lower(), [])
        named = last == "id" and (not subject or own.removesuffix("s").endswith("".join(subject)))
        if named and len(set(map(str, values))) == len(values):
            return (column.name,)
    return ()


def _kinship(pairs: Iterable[tuple[Place, Place]]) -> dict[Place, Place]:
    """One representative for each set of connected columns."""
    kin: dict[Place, Place] = {}
    for one, other in pairs:
        kept, merged = kin.setdefault(one, one), kin.setdefault(other, other)
        kin = {place: kept if head == merged else head for place, head in kin.items()}
    return kin


def _parents_first(plans: list[Plan]) -> list[Plan]:
    """In a cycle, the table whose references may be NULL goes first."""
    waiting = {plan.table.key: plan for plan in plans}

    def unmet(key: str) -> tuple[int, int]:
        plan = waiting[key]
        parents = [parent for parent in plan.parents if parent.table in waiting and parent.table != key]
        return sum(not plan.fields[parent.columns[0]].nullable for parent in parents), len(parents)

    return [waiting.pop(min(waiting, key=unmet)) for _ in plans]
