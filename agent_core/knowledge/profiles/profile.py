"""The stored records of what was measured."""

from datetime import date

from pydantic import BaseModel

from agent_core.knowledge.shared_cache import Measurement
from agent_core.types.date_format import DateFormat


class DateRange(Measurement):
    """The first and the last day in a column. Both are None if it holds none."""

    first: date | None = None
    last: date | None = None


class ColumnProfile(BaseModel):
    is_empty: bool = False
    is_unique: bool | None = None
    """Measured only for columns that tables join on."""
    holds_numbers: bool = False
    """Its type is text, but its values are numbers."""
    date_format: DateFormat | None = None
    """Set where dates are stored as text or integers."""
    dates: DateRange | None = None
    partition_range: tuple[str, str] | None = None
    """The first and the last value of a partition column that holds no dates."""


class TableProfile(Measurement):
    rows: int | None = None
    has_more_rows: bool = False
    """Counting stopped at `rows`."""
    columns: dict[str, ColumnProfile] = {}
    """Only those of which something is known."""


class Uniqueness(Measurement):
    is_unique: bool | None = None


class StoredDateFormat(Measurement):
    date_format: DateFormat | None = None
