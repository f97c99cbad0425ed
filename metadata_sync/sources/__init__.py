"""A reader for each kind of catalog. Each yields tables, and `Unreadable` for any part that it can't read."""

from collections.abc import Iterator

from agent_core import AnyCatalog, import_extra
from metadata_sync.sources.base import Entry, ReadContext

# A catalog's type gives the module that reads it, and the extra that installs its client.
_READERS = {
    "glue": ("glue", ""),
    "hive": ("hive", "hive"),
    "unity": ("unity", ""),
    "polaris": ("iceberg", ""),
    "iceberg": ("iceberg", ""),
    "dbt": ("dbt", ""),
}


def read_catalog(settings: AnyCatalog, context: ReadContext) -> Iterator[Entry]:
    """Yields the catalog's entries. Raises `Unavailable` or `ConfigError` if none of it can be read."""
    module, extra = _READERS[settings.type]
    entries: Iterator[Entry] = import_extra(f"{__name__}.{module}", extra).read(settings, context)
    return entries
