"""Matches tables against `sync.include` and `sync.exclude`.

A pattern is a case-insensitive glob: `table`, `schema.table`, and so on up to the source.
"""

from fnmatch import fnmatchcase

from agent_core.settings.catalogs import SyncSettings
from agent_core.types.catalog import Table


def matches_pattern(table: Table, pattern: str) -> bool:
    parts = [part.lower() for part in (table.name, table.schema, table.catalog, table.source) if part]
    wanted = pattern.lower().split(".")[::-1]
    return len(wanted) <= len(parts) and all(map(fnmatchcase, parts, wanted))


def is_wanted(table: Table, settings: SyncSettings) -> bool:
    included = not settings.include or any(matches_pattern(table, pattern) for pattern in settings.include)
    return included and not any(matches_pattern(table, pattern) for pattern in settings.exclude)


def may_want_schema(source: str, catalog: str, schema: str, settings: SyncSettings) -> bool:
    """Returns False if the patterns rule out every table in the schema, so it need not be read."""
    any_table = Table(source, schema, "*", (), catalog)
    include = [".".join([*pattern.split(".")[:-1], "*"]) for pattern in settings.include]
    exclude = [pattern for pattern in settings.exclude if pattern.rpartition(".")[2] == "*"]
    return is_wanted(any_table, settings.model_copy(update={"include": include, "exclude": exclude}))
