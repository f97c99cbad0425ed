"""Words the useful part of a profile for a prompt."""

from agent_core.common.text import pluralize
from agent_core.knowledge.profiles.profile import ColumnProfile, TableProfile
from agent_core.types.catalog import Column, Table

_FEWEST_ROWS_FOR_DATES = 5
_DATED_COLUMNS = 2


def describe_size(profile: TableProfile) -> str:
    """Rounds the size, so that the prompt stays the same and nobody takes it for a count."""
    if profile.rows is None:
        return ""
    if not profile.rows:
        return "It has no rows."
    size = pluralize(int(float(f"{profile.rows:.0e}")), "row")
    return f"{'Over' if profile.has_more_rows else 'Roughly'} {size}."


def describe_columns(table: Table, profile: TableProfile) -> dict[str, str]:
    """Returns a note for each column that has one, by its name."""
    known = [
        (column, profile.columns[column.name]) for column in table.columns if column.name in profile.columns
    ]
    has_enough_rows = profile.rows is None or profile.rows >= _FEWEST_ROWS_FOR_DATES
    dated = [column for column, each in known if each.dates and has_enough_rows]
    dated.sort(key=lambda column: column.name not in table.partitions)
    notes = {
        column.name: _note(table, column, each, column in dated[:_DATED_COLUMNS]) for column, each in known
    }
    return {name: note for name, note in notes.items() if note}


def _note(table: Table, column: Column, profile: ColumnProfile, with_dates: bool) -> str:
    if profile.is_empty:
        return "always NULL"
    notes = []
    if profile.date_format:
        notes.append(f"dates as {profile.date_format}")
    if with_dates and profile.dates and profile.dates.first:
        last = f" to {profile.dates.last}" if profile.dates.last else ""
        notes.append(f"from {profile.dates.first}{last}")
    if profile.partition_range:
        notes.append("from {} to {}".format(*profile.partition_range))
    if profile.holds_numbers:
        notes.append("numbers as text")
    if profile.is_unique and table.primary_key != (column.name,):
        notes.append("unique")
    return ", ".join(notes)
