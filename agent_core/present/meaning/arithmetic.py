"""Works out what a sum, a product, a quotient or a choice of quantities is."""

from dataclasses import replace
from decimal import Decimal

from agent_core.present.meaning import names
from agent_core.present.meaning.quantity import HUNDRED, ONE, Dimension, Quantity, constant, measure


def either(options: list[Quantity]) -> Quantity:
    """Returns what holds for a value that may be any of the options, as in a CASE, COALESCE or UNION."""
    literals = frozenset[str | None]().union(*(each.literals for each in options))
    fractional = any(each.fractional for each in options)
    if not (variables := [each for each in options if not each.is_neutral]):
        return _one_of_the_literals(options, literals, fractional)
    first = variables[0]
    found = replace(
        _common(variables),
        literals=literals,
        fractional=fractional,
        is_flag=all(each.is_flag or each.constant in (0, 1) for each in options if not each.literals),
        is_group=any(each.is_group for each in variables),
        rollup=next((each.rollup for each in variables if each.rollup), None),
        is_appended=any(each.is_appended for each in variables),
        total_labels=frozenset[str | None]().union(*(each.total_labels for each in options)),
    )
    if all((each.role, each.pattern) == (first.role, first.pattern) for each in variables):
        return replace(found, role=first.role, pattern=first.pattern)
    return replace(found, role="measure" if any(each.role == "measure" for each in variables) else None)


def add(left: Quantity, right: Quantity, *, subtracts: bool) -> Quantity:
    """Returns the sum or the difference."""
    fractional = left.fractional or right.fractional
    if subtracts and right.role == "time":
        return replace(measure("duration"), sources=left.sources | right.sources, additive=None)
    if left.constant is not None or right.constant is not None:
        number, other = (left, right) if left.constant is not None else (right, left)
        if other.constant is not None:
            return Quantity(uniform=True, fractional=fractional)
        if other.dimension == "unknown" and number.constant in (ONE, HUNDRED):  # as in 1 - discount / 100
            other = replace(other, factor=number.constant)
        additive = other.additive if number.constant == 0 else False
        return replace(other, additive=additive, fractional=fractional, is_flag=False)
    if subtracts and left.role == "time" and right.dimension != "duration":  # a date or a number of days
        return Quantity()
    if "time" in (left.role, right.role):
        return Quantity(role="time")
    found = replace(_common([left, right]), role="measure", fractional=fractional)
    if left.uniform != right.uniform:
        found = replace(found, additive=False)
    return replace(found, dimension="number") if found.dimension == "mixed" else found


def multiply(left: Quantity, right: Quantity) -> Quantity:
    if right.constant is not None:
        return scale(left, right.constant, right.fractional)
    if left.constant is not None:
        return scale(right, left.constant, left.fractional)
    if right.is_flag or left.is_flag:  # a filter, written as arithmetic
        flag, other = (right, left) if right.is_flag else (left, right)
        return scale(other, flag.factor, flag.fractional)
    found = _combined(left, right, left.factor * right.factor)
    found = replace(found, basis=frozenset("*".join(sorted((a, b))) for a in left.basis for b in right.basis))
    if left.additive is None and right.additive is None:  # as in a row's price times its quantity
        found = replace(found, additive=True)
    if left.dimension == right.dimension == "share":
        return replace(found, dimension="share", additive=False)
    for money, other in ((left, right), (right, left)):
        if money.dimension == "money" and other.dimension != "money":
            return _money_times(found, money, other)
    return found


def divide(left: Quantity, right: Quantity, *, truncates: bool) -> Quantity:
    """Returns the quotient. With `truncates`, the engine drops the remainder if both sides are integers."""
    truncates = truncates and not (left.fractional or right.fractional)
    if right.constant:
        found = scale(left, 1 / right.constant, not truncates)
    else:
        found = replace(
            _quotient(left, right),
            additive=bool(left.additive is not False and right.uniform),
            fractional=not truncates,
        )
    return replace(found, step=ONE) if truncates else found


def scale(quantity: Quantity, by: Decimal, fractional: bool = False) -> Quantity:
    """Returns the quantity multiplied by a constant."""
    fractional = fractional or quantity.fractional
    if quantity.constant is not None:
        return constant(quantity.constant * by, fractional=fractional)
    if not by:
        return constant(by, fractional=fractional)
    return replace(
        quantity,
        factor=quantity.factor * abs(by),
        step=quantity.step and quantity.step * abs(by),
        fractional=fractional,
    )


def _quotient(left: Quantity, right: Quantity) -> Quantity:
    if left.constant:  # as in 100.0 / total * part
        return replace(measure("number"), sources=right.sources)
    found = _combined(left, right, left.factor / right.factor)
    dimensions = (left.dimension, right.dimension)
    if "mixed" in dimensions:
        return replace(found, dimension="number")
    if left.dimension == right.dimension and left.unit != right.unit:  # as in an exchange rate
        return found
    if left.basis & right.basis:
        return replace(found, dimension="share")
    if right.dimension == "count" and left.dimension in ("money", "duration", "share"):  # so much for each
        return replace(found, dimension=left.dimension, unit=left.unit, declared=left.declared)
    if right.dimension == "duration" and left.dimension not in ("duration", "unknown"):
        return replace(found, dimension="money" if left.dimension == "money" else "number", unit=left.unit)
    are_things = all(each.endswith("s") and not names.may_be_money(each) for each in right.sources)
    is_per_item = right.stored_whole and right.dimension == "unknown" and right.sources and are_things
    if left.dimension == "money" and is_per_item:  # as for each night
        return replace(found, dimension="money", unit=left.unit, declared=left.declared)
    if right.dimension == "count" and left.dimension == "unknown":
        return replace(found, dimension=mean_of(left))
    is_weighted = left.dimension != "money" and any("*" in each for each in left.basis)
    if is_weighted or left.dimension == "share" or any(map(names.says_share, left.sources)):
        return found  # on the scale of a stored column, which isn't known
    return replace(found, dimension="quotient", unit=left.unit)


def mean_of(quantity: Quantity) -> Dimension:
    """Returns the dimension of the quantity's average."""
    if quantity.is_flag:
        return "share"
    if quantity.dimension == "unknown" and quantity.stored_whole:
        return "unknown" if any(map(names.says_share, quantity.sources)) else "mean"
    return "number" if quantity.dimension == "count" else quantity.dimension


def _money_times(product: Quantity, money: Quantity, other: Quantity) -> Quantity:
    if other.dimension in ("share", "quotient"):  # a part of that money
        product = replace(product, basis=money.basis)
    elif any(map(names.says_share, other.sources)):
        return product
    return replace(product, dimension="money", unit=money.unit, declared=money.declared)


def _combined(left: Quantity, right: Quantity, factor: Decimal) -> Quantity:
    return replace(
        measure(),
        factor=factor,
        sources=left.sources | right.sources,
        uniform=left.uniform and right.uniform,
        fractional=left.fractional or right.fractional,
    )


def _common(parts: list[Quantity]) -> Quantity:
    """Returns the meaning that the parts of a sum, or the branches of a choice, have in common."""
    known = {each.dimension for each in parts} - {"unknown"}
    if known == {"share", "quotient"}:
        known = {"quotient"}
    units = {each.unit for each in parts} - {""}
    factors = {each.factor for each in parts}
    is_ratio = bool(known & {"share", "quotient"})
    has_unknown = any(each.dimension == "unknown" for each in parts)
    dimension: Dimension = next(iter(known), "unknown")
    if len(known) > 1 or len(units) > 1 or (is_ratio and len(factors) > 1):
        dimension = "mixed"
    elif is_ratio and has_unknown:
        dimension = "number"
    additives = {each.additive for each in parts}
    return Quantity(
        dimension=dimension,
        factor=factors.pop() if len(factors) == 1 else ONE,
        basis=frozenset[str]().union(*(each.basis for each in parts)),
        sources=frozenset[str]().union(*(each.sources for each in parts)),
        declared=any(each.declared for each in parts),
        unit=next(iter(units), ""),
        additive=False if False in additives or dimension == "mixed" else True in additives or None,
        uniform=all(each.uniform for each in parts),
        stored_whole=all(each.stored_whole for each in parts),
        step=next((each.step for each in parts if each.step), None),
    )


def _one_of_the_literals(
    options: list[Quantity], literals: frozenset[str | None], fractional: bool
) -> Quantity:
    numbers = {each.constant for each in options if each.constant}
    if numbers in ({ONE}, {HUNDRED}) and literals <= {None}:
        return Quantity(is_flag=True, factor=numbers.pop(), fractional=fractional)
    return Quantity(literals=literals, fractional=fractional)
