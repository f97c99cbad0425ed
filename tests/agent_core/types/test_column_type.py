import pytest

from agent_core.types.catalog import Column
from agent_core.types.column_type import TypeKind, parse_type

SPELLINGS = {
    TypeKind.INTEGER: ["INTEGER", "int8", "INT64", "HUGEINT", "UINTEGER", "int(11) unsigned zerofill", "UNSIGNED BIG INT", "tinyint(1)", "bigserial", "long"],
    TypeKind.DECIMAL: ["NUMBER(38,0)", "numeric", "decimal(10,2) unsigned", "money"],
    TypeKind.FLOAT: ["REAL", "double precision", "float8", "double unsigned"],
    TypeKind.BOOLEAN: ["bool", "BOOLEAN"],
    TypeKind.BITS: ["bit(1)", "bit varying"],
    TypeKind.TEXT: ["string", "character varying(20)", "VARYING CHARACTER(255)", "NATIVE CHARACTER(70)", "CLOB", "bpchar", "citext", "longtext", '"char"'],
    TypeKind.ENUM: ["enum('int','date')", "ENUM('a]', 'b')"],
    TypeKind.DATE: ["date"],
    TypeKind.TIMESTAMP: ["DATETIME", "datetime(6)", "timestamp(3) with time zone", "TIMESTAMP_NS", "timestamp_ntz"],
    TypeKind.TIME_OF_DAY: ["time", "time(3) with time zone"],
    TypeKind.INTERVAL: ["INTERVAL", "interval day to second"],
    TypeKind.UUID: ["uuid"],
    TypeKind.JSON: ["json", "jsonb"],
    TypeKind.NESTED: ["integer[]", "mood[]", "INTEGER[3]", "array<int>", "array(varchar)", "map<string,int>", "map(varchar, double)", "row(a date)", "struct<a:int>", "struct<a-b:int,c d:date>"],
    TypeKind.UNDECLARED: ["", "  "],
    TypeKind.OTHER: ["POINT", "int4range", "daterange", "sprint_status", "super", "bytea", "'", "(", ";", "--", "\0", "日期", "(" * 5000],
}  # fmt: skip


@pytest.mark.parametrize(
    ("declared", "kind"),
    [pytest.param(each, kind, id=repr(each[:30])) for kind, names in SPELLINGS.items() for each in names],
)
def test_each_spelling_has_its_kind(declared, kind):
    assert parse_type(declared).kind is kind


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("bigint", {"is_number", "is_integer"}),
        ("NUMBER(38,0)", {"is_number", "is_integer"}),
        ("decimal(10, 2)", {"is_number"}),
        ("money", {"is_number"}),
        ("varchar(5)", {"is_text"}),
        ("timestamptz", {"is_time"}),
        *((each, set()) for each in ("INTERVAL", "POINT", "int[]", "text[]", "date[]", "time", "")),
    ],
)
def test_a_column_answers_by_its_kind(declared, expected):
    column = Column("c", declared)
    assert {
        each for each in ("is_number", "is_integer", "is_text", "is_time") if getattr(column, each)
    } == expected


def test_parameters_are_kept():
    assert parse_type("enum('a','it''s')").parameters == ("a", "it's")
    assert parse_type("decimal(10, 2)").scale == 2
    assert parse_type("numeric").scale is None
