"""Every error that genbi expects. Each message is written for the person or model that reads it."""


class GenbiError(Exception):
    """The base of every expected error. Its message is safe to show to the asker."""


class ConfigError(GenbiError):
    """A setting or a file needs the operator's attention."""


class NoWarehouse(ConfigError):
    """The `db` setting is missing."""

    def __init__(self) -> None:
        super().__init__("No warehouse is set. Pass --db URL, or run `genbi init` and set `db`.")


class Refused(GenbiError):
    """The gate won't run this statement."""


class FullScan(Refused):
    """The statement would scan every partition of a table, which the asker may confirm."""


class QueryFailed(GenbiError):
    """The engine rejected the statement, or failed while running it."""


class QueryTooCostly(QueryFailed):
    """The statement ran out of time or memory. The message is our own and holds no data."""


class Unavailable(GenbiError):
    """A warehouse, model or store can't be used just now. Another statement won't help."""


class UnreadableFile(Unavailable):
    """A data file can't be loaded. The message names it, so only those who may read `table` may see it."""

    def __init__(self, message: str, table: str = "") -> None:
        super().__init__(message)
        self.table = table


class StateUnavailable(Unavailable):
    """Redis or the state file can't be used, so nothing can be recorded."""
