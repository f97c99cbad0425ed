"""Plans the tables to generate: their keys, and the values to try in each column."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from agent_core.common.text import name_words
from agent_core.evaluation.counterexamples.boundaries import Boundaries, ColumnKey
from agent_core.evaluation.counterexamples.domains import Datum, Domain, domain_of
from agent_core.evaluation.counterexamples.samples import Sample
from agent_core.knowledge.joins import Join
from agent_core.types.catalog import Table


@dataclass
class ColumnPlan:
    """How to generate one column's values."""

    name: str
    domain: Domain
    nullable: bool
    is_grouped: bool
    join_group: ColumnKey
    """One key shared by all the columns that are joined or compared with each other."""
    passing_values: list[Datum] = field(default_factory=list)
    """Values likely to get a row through the filters."""
    boundary_values: list[Datum] = field(default_factory=list)
    """Values at and beside the queries' constants."""


@dataclass(frozen=True)
class ParentReference:
    """A foreign key that the generated rows must satisfy."""

    columns: tuple[str, ...]
    table: str
    references: tuple[str, ...]


@dataclass
class TablePlan:
    """How to generate one table's rows."""

    table: Table
    fields: dict[str, ColumnPlan]
    """The columns that are read, and the keys. The others stay NULL."""
    keys: list[tuple[str, ...]]
    parents: list[ParentReference]


def plan_tables(
    tables: Sequence[Table],
    samples: Mapping[str, Sample],
    joins: Sequence[Join],
    boundaries: Boundaries,
    dialect: str,
) -> list[TablePlan]:
    """Returns a plan for each table, with referenced tables first."""
    known = {table.key for table in tables}
    joins = [join for join in joins if join.declared and {join.many.key, join.one.key} <= known]
    pairs = [
        ((join.many.key, own), (join.one.key, theirs))
        for join in joins
        for own, theirs in zip(
            _catalog_names(join.many, join.columns), _catalog_names(join.one, join.references), strict=False
        )
    ]
    groups = _join_groups([*pairs, *boundaries.compared])
    plans = [_plan_table(table, samples[table.key], joins, boundaries, groups, dialect) for table in tables]
    for plan in plans:
        for each in plan.fields.values():
            _add_boundary_values(each, boundaries, groups)
    return _parents_first(plans)


def _plan_table(
    table: Table,
    sample: Sample,
    joins: Sequence[Join],
    boundaries: Boundaries,
    groups: dict[ColumnKey, ColumnKey],
    dialect: str,
) -> TablePlan:
    primary_key = _catalog_names(table, table.primary_key) or _likely_key(table, sample)
    implied = [join.references for join in joins if join.one.key == table.key]
    implied += [(name,) for key, name in sorted(boundaries.unique) if key == table.key]
    keys = list(
        dict.fromkeys(
            filter(None, (_catalog_names(table, key) for key in (primary_key, *table.unique_keys, *implied)))
        )
    )
    parents = [
        ParentReference(
            _catalog_names(table, join.columns), join.one.key, _catalog_names(join.one, join.references)
        )
        for join in joins
        if join.many.key == table.key
    ]
    parents = [each for each in dict.fromkeys(parents) if len(each.columns) == len(each.references) > 0]
    needed = {name for key in (*keys, *(parent.columns for parent in parents)) for name in key}
    columns = [each for each in table.columns if each.name in needed or each.name.lower() in boundaries.names]
    fields = {
        column.name: ColumnPlan(
            column.name,
            domain_of(column, sample.get(column.name.lower(), []), dialect),
            nullable=column.nullable and column.name not in primary_key,
            is_grouped=(table.key, column.name) in boundaries.grouped,
            join_group=groups.get((table.key, column.name), (table.key, column.name)),
        )
        for column in columns or table.columns[:1]
    }
    return TablePlan(table, fields, keys, parents)


def _add_boundary_values(
    target: ColumnPlan, boundaries: Boundaries, groups: dict[ColumnKey, ColumnKey]
) -> None:
    """Adds the values at and around each constant that the column's join group is compared with."""
    constants = [
        each
        for column_key, found in boundaries.constants.items()
        if groups.get(column_key, column_key) == target.join_group
        for each in found
    ]
    for constant in dict.fromkeys(constants):
        values = target.domain.around(constant)
        if values:
            target.passing_values.append(values[0])
        target.boundary_values += [
            value for value in dict.fromkeys(values) if value not in target.boundary_values
        ]


def _catalog_names(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(column.name for name in names if (column := table.column(name)))


def _likely_key(table: Table, sample: Sample) -> tuple[str, ...]:
    """Guesses an undeclared primary key: `id`, or `order_id` in `orders`, unless the sample repeats it."""
    own = "".join(name_words(table.name))
    for column in table.columns:
        *subject, last = name_words(column.name) or [""]
        values = sample.get(column.name.lower(), [])
        named = last == "id" and (not subject or own.removesuffix("s").endswith("".join(subject)))
        if named and len(set(map(str, values))) == len(values):
            return (column.name,)
    return ()


def _join_groups(pairs: Iterable[tuple[ColumnKey, ColumnKey]]) -> dict[ColumnKey, ColumnKey]:
    """Maps each column to one representative of the columns that it is connected with."""
    groups: dict[ColumnKey, ColumnKey] = {}
    for one, other in pairs:
        kept, merged = groups.setdefault(one, one), groups.setdefault(other, other)
        groups = {column_key: kept if head == merged else head for column_key, head in groups.items()}
    return groups


def _parents_first(plans: list[TablePlan]) -> list[TablePlan]:
    """Sorts referenced tables first. In a cycle, the table whose references may be NULL goes first."""
    waiting = {plan.table.key: plan for plan in plans}

    def unmet(key: str) -> tuple[int, int]:
        plan = waiting[key]
        parents = [parent for parent in plan.parents if parent.table in waiting and parent.table != key]
        return sum(not plan.fields[parent.columns[0]].nullable for parent in parents), len(parents)

    return [waiting.pop(min(waiting, key=unmet)) for _ in plans]
