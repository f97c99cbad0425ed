"""What is known of an expression's values, starting from a stored column's."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from agent_core.present.meaning import names
from agent_core.types.catalog import Column, Table
from agent_core.types.column_type import TypeKind
from agent_core.types.declared import DURATIONS
from agent_core.types.format import Role

Dimension = Literal["unknown", "number", "money", "count", "duration", "share", "quotient", "mean", "mixed"]
"""A `share` is like over like. A `quotient` may be one, and so may the `mean` of whole numbers that could be flags.

A `number` has no unit, whatever it is named. `mixed` rows are in different units.
"""

ONE, HUNDRED = Decimal(1), Decimal(100)


@dataclass(frozen=True)
class Rollup:
    """A key of a ROLLUP, CUBE or GROUPING SETS."""

    key: str
    omitted: frozenset[frozenset[str]]
    """For each grouping set, the keys that it leaves out."""


@dataclass(frozen=True)
class Quantity:
    """What an expression's values are. The defaults claim nothing."""

    role: Role | None = None
    dimension: Dimension = "unknown"
    factor: Decimal = ONE
    """The product of the constants that it was multiplied by. A share with a factor of 100 is a percentage."""
    basis: frozenset[str] = frozenset()
    """What it is an amount of. Two amounts that have one in common are alike."""
    sources: frozenset[str] = frozenset()
    """The names of the stored columns that its values come from."""
    declared: bool = False
    """The dimension comes from a type or a declaration, and not from a name."""
    unit: str = ""
    """Its currency, or its unit of time, where that is known."""
    additive: bool | None = None
    """None for a stored value, of which only the name can tell."""
    uniform: bool = False
    """It is the same in every row, as a grand total is."""
    constant: Decimal | None = None
    is_flag: bool = False
    """It is 0 or 1, times the factor."""
    fractional: bool = False
    """Its type holds fractions, so dividing by it never truncates."""
    stored_whole: bool = False
    """Its stored columns hold whole numbers."""
    step: Decimal | None = None
    """If an integer division truncated it, each value is a multiple of this."""
    pattern: str = ""
    """The `strftime` codes of a date's part or text, or the unit that a date was truncated to."""
    is_group: bool = False
    literals: frozenset[str | None] = frozenset()
    """The texts in the query that it may take as its value."""
    rollup: Rollup | None = None
    is_appended: bool = False
    """A branch of a union gives it a literal, beside another's stored values."""
    total_labels: frozenset[str | None] = frozenset()
    """The labels of a union's branches that total its other branches."""

    @property
    def is_neutral(self) -> bool:
        """Whether it is a literal, which takes the meaning of what it stands beside."""
        return self.uniform and not self.sources and (self.constant is not None or bool(self.literals))


def constant(number: Decimal, *, fractional: bool = False) -> Quantity:
    return Quantity(constant=number, uniform=True, fractional=fractional)


def measure(dimension: Dimension = "unknown") -> Quantity:
    """Returns a computed number that can't be added up."""
    return Quantity(role="measure", dimension=dimension, additive=False)


def stored(table: Table, column: Column) -> Quantity:
    """Returns what a stored column holds: by its declaration, its type, its keys, and lastly its name."""
    name = column.name.lower()
    found = Quantity(
        # Money of one name is alike in any table, but two tables' `id` are not.
        basis=frozenset({name if names.is_money(name) else f"{table.key}.{name}"}),
        sources=frozenset({name}),
        fractional=column.is_number and not column.is_integer,
        stored_whole=column.is_integer,
        unit=names.currency_in(column.name),
    )
    if column.format:
        return declare(found, column.format)
    if column.parsed_type.name == "MONEY":
        return replace(found, dimension="money", declared=True)
    if column.kind is TypeKind.INTERVAL:
        return replace(found, dimension="duration", declared=True)
    if column.is_time:
        return replace(found, role="time")
    keys = [*table.primary_key, *(each for key in table.foreign_keys for each in key.columns)]
    if column.name in keys and not found.fractional and not names.date_part(column.name):
        return replace(found, role="id")
    if column.kind is TypeKind.BOOLEAN or names.is_flag(column.name):
        return replace(found, is_flag=True)
    is_total = name in ("total", "subtotal") and found.fractional  # of an order, say
    return replace(found, dimension=guess_dimension(f"{table.name} {name}" if is_total else column.name))


def guess_dimension(name: str) -> Dimension:
    if names.says_share(name):
        return "unknown"
    if names.is_money(name):
        return "money"
    if names.is_count(name):
        return "count"
    return "duration" if names.is_duration(name) else "unknown"


def declare(quantity: Quantity, declaration: str) -> Quantity:
    """Returns the quantity with the meaning that the team declared for it."""
    word, _, symbol = declaration.partition(" ")
    if word == "id":
        return replace(quantity, role="id")
    found = replace(quantity, role="measure", declared=True, factor=ONE, unit="")
    if word in ("share", "percent"):
        if quantity.dimension in ("share", "quotient") and quantity.factor in (ONE, HUNDRED):
            return replace(found, dimension="share", factor=quantity.factor)  # the SQL shows the scale
        return replace(found, dimension="share", factor=HUNDRED if word == "percent" else ONE)
    if word in DURATIONS:
        return replace(found, dimension="duration", unit=word)
    if word == "money":
        return replace(found, dimension="money", unit=symbol)
    return replace(found, dimension="count" if word == "count" else "number")
