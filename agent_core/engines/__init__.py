"""One module for each kind of warehouse. Only the gate runs queries on them."""

from zoneinfo import ZoneInfo

from agent_core.common.errors import ConfigError
from agent_core.common.extras import import_extra
from agent_core.engines.base import Engine

# A URL's scheme gives the module, the class, and the extra that installs its driver.
_ENGINES = {
    "athena": ("athena", "Athena", ""),
    "duckdb": ("duckdb", "DuckDB", ""),
    "files": ("files", "Files", ""),
    "mariadb": ("mysql", "MySQL", "mysql"),
    "mysql": ("mysql", "MySQL", "mysql"),
    "postgres": ("postgres", "Postgres", "postgres"),
    "postgresql": ("postgres", "Postgres", "postgres"),
    "redshift": ("redshift", "Redshift", ""),
    "sqlite": ("sqlite", "SQLite", ""),
    "trino": ("trino", "Trino", "trino"),
}


def open_engine(name: str, url: str, timezone: ZoneInfo = Engine.timezone) -> Engine:
    """Returns the engine for a URL. It connects when first used."""
    scheme = url.partition("://")[0]
    if "://" not in url or scheme not in _ENGINES:
        schemes = ", ".join(f"{known}://" for known in _ENGINES)
        raise ConfigError(f"The URL of `{name}` must start with one of: {schemes}")
    module, kind, extra = _ENGINES[scheme]
    engine: Engine = getattr(import_extra(f"{__name__}.{module}", extra), kind)(name, url)
    engine.timezone = timezone
    return engine
