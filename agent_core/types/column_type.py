"""Classifies a column's declared type, in any engine's spelling, with sqlglot's `DataType`."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlglot import exp


class TypeKind(Enum):
    """The broad family of a column's type."""

    INTEGER = auto()
    DECIMAL = auto()
    FLOAT = auto()
    BOOLEAN = auto()
    BITS = auto()
    TEXT = auto()
    ENUM = auto()
    DATE = auto()
    TIMESTAMP = auto()
    TIME_OF_DAY = auto()
    INTERVAL = auto()
    UUID = auto()
    JSON = auto()
    NESTED = auto()
    """An array, a map or a struct."""
    UNDECLARED = auto()
    OTHER = auto()


@dataclass(frozen=True)
class ColumnType:
    """A column's declared type, parsed."""

    kind: TypeKind
    name: str = ""
    """sqlglot's name for the type, such as BIGINT for `int8`."""
    parameters: tuple[str, ...] = ()
    """A length, a precision and a scale, or an enum's labels."""

    @property
    def scale(self) -> int | None:
        """The declared number of decimal places, if there is one."""
        is_fractional = self.kind in (TypeKind.DECIMAL, TypeKind.FLOAT)
        if is_fractional and len(self.parameters) == 2 and self.parameters[1].isdecimal():
            return int(self.parameters[1])
        return None


# A column doesn't know its dialect. Between them, these read the types of every engine, and Hive's.
_GRAMMARS = ("postgres", "duckdb", "mysql")
_UNKNOWN_TO_SQLGLOT = {"citext": "text"}
# The types that sqlglot's own groups leave out, or group differently.
_KINDS = {
    TypeKind.INTEGER: ("SERIAL", "SMALLSERIAL", "BIGSERIAL"),
    TypeKind.FLOAT: ("FLOAT", "DOUBLE", "UDOUBLE"),
    TypeKind.BOOLEAN: ("BOOLEAN",),
    TypeKind.BITS: ("BIT",),
    TypeKind.TEXT: ("BPCHAR",),
    TypeKind.ENUM: ("ENUM",),
    TypeKind.DATE: ("DATE", "DATE32"),
    TypeKind.TIME_OF_DAY: ("TIME", "TIMETZ", "TIME_NS"),
    TypeKind.INTERVAL: ("INTERVAL",),
    TypeKind.UUID: ("UUID",),
    TypeKind.JSON: ("JSON", "JSONB"),
}


@lru_cache(maxsize=10_000)
def parse_type(declared: str) -> ColumnType:
    """Returns the classified type. Never raises: a type that can't be read is `OTHER`."""
    declared = declared.strip()
    if not declared:
        return ColumnType(TypeKind.UNDECLARED)
    if declared.endswith("]"):  # an array, even of a type that sqlglot doesn't know
        return ColumnType(TypeKind.NESTED, "ARRAY")
    # SQLite accepts any words, such as VARYING CHARACTER(255), and a struct's fields may not parse.
    words = re.split(r"[(<]", declared)[0].replace('"', "").lower().split()
    for text in (declared, *words):
        if data_type := _build(_UNKNOWN_TO_SQLGLOT.get(text, text)):
            return _classify(data_type)
    return ColumnType(TypeKind.OTHER)


def _build(text: str) -> "exp.DataType | None":
    from sqlglot import exp

    for grammar in _GRAMMARS:
        try:
            data_type = exp.DataType.build(text, dialect=grammar)
        except Exception:  # odd text raises more than sqlglot's own errors
            continue
        if isinstance(data_type, exp.DataType):
            return data_type
    return None


def _classify(data_type: "exp.DataType") -> ColumnType:
    from sqlglot import exp

    base = data_type.this
    if isinstance(base, exp.Interval):  # one with units, such as INTERVAL DAY TO SECOND
        return ColumnType(TypeKind.INTERVAL, "INTERVAL")
    if not isinstance(base, exp.DType):
        return ColumnType(TypeKind.OTHER)
    groups = {
        TypeKind.INTEGER: exp.DataType.INTEGER_TYPES,
        TypeKind.DECIMAL: exp.DataType.REAL_TYPES,
        TypeKind.TEXT: exp.DataType.TEXT_TYPES,
        TypeKind.TIMESTAMP: exp.DataType.TEMPORAL_TYPES,
        TypeKind.NESTED: exp.DataType.NESTED_TYPES,
    }
    kinds = [kind for kind, names in _KINDS.items() if base.name in names]
    kinds += [kind for kind, members in groups.items() if base in members]
    kind = kinds[0] if kinds else TypeKind.OTHER
    if kind is TypeKind.NESTED:
        return ColumnType(kind, base.name)
    return ColumnType(kind, base.name, tuple(parameter.name for parameter in data_type.expressions))
