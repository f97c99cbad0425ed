"""One class for each SQL dialect. Other code asks a dialect about its behaviour, and never tests its name.

Stored records and most signatures hold the dialect's name, which `get_dialect` turns into the object.
"""

from agent_core.common.errors import ConfigError
from agent_core.dialects.base import Dialect, DottedCalls
from agent_core.dialects.duckdb import DuckDB
from agent_core.dialects.mysql import MySQL
from agent_core.dialects.postgres import Postgres
from agent_core.dialects.redshift import Redshift
from agent_core.dialects.sqlite import SQLite
from agent_core.dialects.trino import Athena, Trino

__all__ = ["DIALECTS", "Dialect", "DottedCalls", "get_dialect"]

DIALECTS: dict[str, Dialect] = {
    dialect.name: dialect
    for dialect in (Athena(), DuckDB(), MySQL(), Postgres(), Redshift(), SQLite(), Trino())
}
_BY_ALIAS = {alias: dialect for dialect in DIALECTS.values() for alias in (dialect.name, *dialect.aliases)}


def get_dialect(name: str) -> Dialect:
    """Returns the dialect with this name or alias, in any case. Raises `ConfigError` if there is none."""
    if name.lower() not in _BY_ALIAS:
        raise ConfigError(f"`{name}` isn't a dialect. Use one of: {', '.join(DIALECTS)}.")
    return _BY_ALIAS[name.lower()]
