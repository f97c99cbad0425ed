"""The part of a dialect that writes dates: periods, stored formats, time zones and the team's calendar.

Every method takes and returns SQL text. An instant is a point in time, in whichever type the dialect converts.
"""

import re
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from agent_core.dialects.zones import Span, midnight_epoch
from agent_core.language.calendar import Calendar
from agent_core.language.earlier_periods import Shift
from agent_core.types.catalog import Column
from agent_core.types.date_format import EPOCH_UNITS, DateFormat

ISO_PATTERN = "yyyy-MM-dd"
_EARLIEST = date(1900, 1, 1)
_TEMPLATE_FIELDS = {"yyyy": "YYYY", "MMMM": "Month", "MMM": "Mon", "MM": "MM", "dd": "DD"}
PERCENT_FIELDS = {"yyyy": "%Y", "MMMM": "%M", "MMM": "%b", "MM": "%m", "dd": "%d"}
"""MySQL's notation, which Trino shares."""


def translate_pattern(pattern: str, fields: Mapping[str, str]) -> str:
    """Returns a `DateFormat` pattern in an engine's own notation."""
    return re.sub(r"y+|M+|d+", lambda field: fields[field[0]], pattern)


def is_shifted(grain: str, calendar: Calendar) -> bool:
    """Returns whether the calendar starts this grain's periods on other days than SQL does."""
    if grain == "week":
        return calendar.first_weekday != 0
    return grain in ("quarter", "year") and calendar.year_start_month != 1


class DateSyntax:
    """The base of `Dialect`. The defaults are PostgreSQL's."""

    stores_dates_as_text = False
    has_zone_rules = True
    """If not, `local_day` spells out each change of the clocks within its span."""
    big_integer_type = "BIGINT"
    text_type = "VARCHAR"

    def is_text_date(self, column: Column | None) -> bool:
        """Returns whether a time column must be compared with text rather than with a date."""
        return self.stores_dates_as_text or (column is not None and column.is_text)

    def holds_instants(self, column: Column, date_format: DateFormat | None) -> bool:
        """Returns whether the day of a stored value depends on the time zone."""
        if date_format:
            return date_format.has_offset or date_format.pattern in EPOCH_UNITS
        return self._is_zoned(column)

    def in_period(
        self,
        column_sql: str,
        column: Column,
        date_format: DateFormat | None,
        start: date | None,
        end: date | None,
        zone: ZoneInfo,
    ) -> str | None:
        """Returns the condition that the column lies in [start, end), counting days in the zone.

        Where stored values sort by time, the bare column is compared, so partitions and indexes still apply.
        Returns None if the column can't be read as days, or if the period cuts a month that it stores whole.
        """
        if not start and not end:
            return f"{column_sql} IS NOT NULL"
        if not _is_readable(column, date_format):
            return None
        if not date_format:
            if self._is_zoned(column):
                return _between(column_sql, start, end, lambda day: self._midnight(day, zone))
            return _between(column_sql, start, end, self.date_literal)
        if date_format.is_monthly and any(day and day.day != 1 for day in (start, end)):
            return None
        if unit := EPOCH_UNITS.get(date_format.pattern):
            epoch = self._integer(column_sql, date_format)
            return _between(epoch, start, end, lambda day: str(midnight_epoch(day, zone) * unit))
        if date_format.has_offset:
            # An offset moves a value by under two days, so the wider bounds on the text lose no row.
            margin = timedelta(days=2)
            near = _stored_between(column_sql, date_format, start and start - margin, end and end + margin)
            instant = self._instant_of_text(column_sql)
            exact = _between(instant, start, end, lambda day: self._midnight_instant(day, zone))
            return f"{near} AND {exact}"
        if date_format.sorts_by_time:
            return _stored_between(column_sql, date_format, start, end)
        return _between(self._written_day(column_sql, date_format), start, end, self.date_literal)

    def local_day(
        self, column_sql: str, column: Column, date_format: DateFormat | None, zone: ZoneInfo, span: Span
    ) -> str | None:
        """Returns the column as a date or a timestamp on the zone's clock. None if it can't be read as days."""
        if not _is_readable(column, date_format):
            return None
        if not date_format:
            is_zoned = self._is_zoned(column)
            return self._day_of(self._instant_of_column(column_sql), zone, span) if is_zoned else column_sql
        if unit := EPOCH_UNITS.get(date_format.pattern):
            seconds = self._integer(column_sql, date_format) + (f" / {unit}" if unit > 1 else "")
            return self._day_of(self._instant_of_epoch(seconds), zone, span)
        if date_format.has_offset:
            return self._day_of(self._instant_of_text(column_sql), zone, span)
        return self._written_day(column_sql, date_format)

    def period_start(self, moment: str, grain: str, *, is_text: bool = False) -> str:
        """Returns the first day of the moment's day, week, month, quarter or year. Weeks start on Monday."""
        if is_text:
            moment = f"CAST(SUBSTR({moment}, 1, 10) AS DATE)"
        return f"CAST(DATE_TRUNC('{grain}', {moment}) AS DATE)"

    def period_label(self, moment: str, grain: str, calendar: Calendar) -> str:
        """Returns the first day of the moment's period, or a fiscal one's name, such as `FY2026 Q1`."""
        if not is_shifted(grain, calendar):
            return self.period_start(moment, grain)
        if grain == "week":
            earlier = self._add(self.period_start(moment, "day"), -calendar.first_weekday, "day")
            return self._add(self.period_start(earlier, grain), calendar.first_weekday, "day")
        # Moved by these months, a fiscal year lies on the calendar year that it is named for.
        months = (1 if calendar.named_by_start else 13) - calendar.fiscal_start_month
        moved = self._add(self.period_start(moment, "month"), months, "month")
        parts = ["'FY'", f"SUBSTR(CAST({moved} AS {self.text_type}), 1, 4)"]
        if grain == "quarter":
            parts += ["' Q'", f"CAST({self._quarter(moved)} AS {self.text_type})"]
        return self._concat(*parts)

    def move_on(self, moment: str, step: Shift) -> str:
        """Returns the moment's day some days later, or the first day of the month some months later."""
        unit = "month" if step.months else "day"
        return self._add(self.period_start(moment, unit), step.months or step.days, unit)

    def shift_date(self, day: str, count: int, unit: str) -> str | None:
        """Returns the day moved by `count` units, or None where ordinary INTERVAL arithmetic does that."""
        return None

    def zone_advice(self, zone: ZoneInfo, today: date) -> str:
        """Returns what a model must do for its SQL to count days in the zone. Empty if the session does it."""
        return ""

    def date_literal(self, day: date) -> str:
        return f"'{day}'" if self.stores_dates_as_text else f"CAST('{day}' AS DATE)"

    # What the methods above are built from. A dialect overrides those that it spells differently.

    def _add(self, day: str, count: int, unit: str) -> str:
        """Returns a date moved by days, or the first day of a month moved by months."""
        return f"CAST({day} {'-' if count < 0 else '+'} INTERVAL '{abs(count)}' {unit.upper()} AS DATE)"

    def _quarter(self, day: str) -> str:
        return f"EXTRACT(QUARTER FROM {day})"

    def _is_zoned(self, column: Column) -> bool:
        return column.parsed_type.name in ("TIMESTAMPTZ", "TIMESTAMPLTZ")

    def _midnight(self, day: date, zone: ZoneInfo) -> str:
        """Returns the start of the day, to compare with a column that has a zone. A date is in the session's."""
        return self.date_literal(day)

    def _midnight_instant(self, day: date, zone: ZoneInfo) -> str:
        return self._midnight(day, zone)

    def _instant_of_column(self, column_sql: str) -> str:
        return column_sql

    def _instant_of_epoch(self, seconds: str) -> str:
        return f"TO_TIMESTAMP({seconds})"

    def _instant_of_text(self, text: str) -> str:
        return f"CAST(NULLIF({text}, '') AS TIMESTAMP WITH TIME ZONE)"

    def _day_of(self, instant: str, zone: ZoneInfo, span: Span) -> str:
        return f"CAST({instant} AT TIME ZONE '{zone.key}' AS DATE)"

    def _parse_date(self, text: str, pattern: str) -> str:
        """Returns the date that text with no time of day spells."""
        return f"TO_DATE({text}, '{translate_pattern(pattern, _TEMPLATE_FIELDS)}')"

    def _without_time_of_day(self, text: str) -> str:
        return f"REGEXP_REPLACE({text}, '[ T][0-9]+:.*', '')"

    def _concat(self, *parts: str) -> str:
        return " || ".join(parts)

    def _written_day(self, column_sql: str, form: DateFormat) -> str:
        text = f"CAST({column_sql} AS {self.text_type})" if form.is_integer else column_sql
        text, pattern = f"NULLIF({text}, '{0 if form.is_integer else ''}')", form.pattern
        if not form.sorts_by_time:
            return self._parse_date(self._without_time_of_day(text), pattern)
        if pattern == ISO_PATTERN:
            return self._iso_date(f"SUBSTR({text}, 1, 10)")
        year, month, day = (
            f"SUBSTR({text}, {pattern.find(field) + 1}, {len(field)})" if field in pattern else "'01'"
            for field in ("yyyy", "MM", "dd")
        )
        return self._iso_date(self._concat(year, "'-'", month, "'-'", day))

    def _iso_date(self, text: str) -> str:
        return text if self.stores_dates_as_text else f"CAST({text} AS DATE)"

    def _integer(self, column_sql: str, form: DateFormat) -> str:
        return column_sql if form.is_integer else f"CAST(NULLIF({column_sql}, '') AS {self.big_integer_type})"


def _is_readable(column: Column, form: DateFormat | None) -> bool:
    return (form.pattern == ISO_PATTERN or not form.has_offset) if form else column.is_time


def _stored_between(column_sql: str, form: DateFormat, start: date | None, end: date | None) -> str:
    """Compares with stored values. There is always a lower bound, since a blank or a zero sorts first."""
    return _between(column_sql, start or _EARLIEST, end, lambda day: repr(form.write(day)))


def _between(value: str, start: date | None, end: date | None, write: Callable[[date], str]) -> str:
    bounds = ((">=", start), ("<", end))
    return " AND ".join(f"{value} {operator} {write(day)}" for operator, day in bounds if day)
