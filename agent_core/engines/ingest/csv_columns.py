"""Infers the types of CSV columns. A type must fit every value, and an ambiguous value is an error.

DuckDB's own inference would make money a float, drop the zeros of `007`, and silently pick a reading of
01/02/2025.
"""

import duckdb

_CURRENCY = r"\p{Sc}|\b(USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR)(\p{Z}|$)"
_SPACING = r"[\p{Z}'’]"
_PLACEHOLDER = r"(?i)#.+[!?]|\?+|tb[acd]|unknown|pending|missing"
_NUMBERS = {
    "point": r"[-+]?((0|[1-9]\d*|[1-9]\d{0,2}((,\d\d)*,\d{3})+)(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?%?",
    "comma": r"[-+]?((0|[1-9]\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d{1,2})?%?",
}
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_NAMED_MONTHS = ("%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
_DAYS = {
    "dmy": [mark.join(("%d", "%m", year)) for mark in "/.-" for year in ("%y", "%Y")],
    "mdy": [mark.join(("%m", "%d", year)) for mark in "/-" for year in ("%y", "%Y")],
}
# 1.2.10 may be a version, and 12-03-45 a bank's code.
_UNAMBIGUOUS_DATE = r"^(\d{4}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)([ T]|$)"
_MISSING = ("NULL", "null", "N/A", "n/a", "NA", "n.a.", "#N/A", "NaN", "nan", "None", "-", "–", "—", "\\N")


class CsvError(Exception):
    """The file can't be read with certainty. The message gives the cause and remedy, and follows the file's name."""


def is_missing(text: str) -> bool:
    return text in _MISSING


def typed_expression(
    db: duckdb.DuckDBPyConnection, cell: str, heading: str, decimal: str | None, dates: str | None
) -> str:
    """Returns the SQL that converts a column of the `cells` table to its inferred type."""
    column = _Column(db, cell, heading)
    if not column.first_match("true"):
        return cell
    reading = column.as_boolean() or column.as_date(dates) or column.as_number(decimal)
    if not reading:
        column.refuse_stray_dates()
    return reading or cell


class _Column:
    """One text column of `cells`. Each `as_` method returns the SQL that converts it, or None if it doesn't fit."""

    def __init__(self, db: duckdb.DuckDBPyConnection, cell: str, heading: str) -> None:
        self._db = db
        self._heading = heading
        missing = ", ".join(f"'{each}'" for each in _MISSING)
        self._value = f"(CASE WHEN {cell} NOT IN ({missing}) THEN {cell} END)"

    def as_boolean(self) -> str | None:
        return f"{self._value}::BOOLEAN" if self._all(f"lower({self._value}) IN ('true', 'false')") else None

    def as_date(self, order: str | None) -> str | None:
        value = self._value
        if self._all(rf"regexp_matches({value}, '^\d{{4}}-\d\d-\d\d[T ].*(Z|[-+]\d\d:?\d\d)$')"):
            return self._choose_reading({"": f"TRY_CAST({value} AS TIMESTAMPTZ)"}, "dates")
        if self._all(rf"regexp_matches({value}, '^\d{{4}}[-/.]\d\d?[-/.]\d')"):
            iso = rf"regexp_replace({value}, '^(\d+)\.(\d+)\.', '\1-\2-')"
            readings = {"": f"TRY_CAST({iso} AS TIMESTAMP)"}
        elif self._all(rf"regexp_matches({value}, '^\d\d?[-/.]\d\d?[-/.](\d\d|\d{{4}})( |$)')"):
            readings = {each: _strptime(value, _DAYS[each]) for each in _DAYS if order in (None, each)}
        else:
            readings = {"": _strptime(value, list(_NAMED_MONTHS))}
        moment = self._choose_reading(readings, "dates")
        return f"{moment}::DATE" if moment and self._all(f"{moment} = {moment}::DATE") else moment

    def as_number(self, mark: str | None) -> str | None:
        # The accounting format writes zero as a dash after the currency.
        zeroed = rf"regexp_replace({self._value}, '^\p{{Sc}}\p{{Z}}*-$|^-\p{{Z}}*\p{{Sc}}$', '0')"
        bare = f"replace(regexp_replace({zeroed}, $${_CURRENCY}|{_SPACING}$$, '', 'g'), '−', '-')"
        signed = rf"regexp_replace({bare}, '^\((.*)\)$|^(.*\d)-$', '-\1\2')"
        plain = {"point": f"replace({signed}, ',', '')", "comma": f"translate({signed}, ',.', '.')"}
        fits = {
            each: f"regexp_full_match({signed}, '{_NUMBERS[each]}')" for each in plain if mark in (None, each)
        }
        if self.first_match(rf"regexp_matches({self._value}, '^\+\d{{7}}|^\+\d+ |\d \d{{4}}|\d \d\d?( |$)')"):
            return None  # a phone or card number
        readings = {each: self._number_cast(plain[each]) for each in fits if self._all(fits[each])}
        if not readings:
            self._refuse_stray_text(" OR ".join(fits.values()))
            return None
        self._refuse_mixed_currencies()
        return self._choose_reading(readings, "decimal")

    def refuse_stray_dates(self) -> None:
        """Raises if most values are dates but some aren't. Left as text, they would sort and compare wrongly."""
        dated = f"regexp_matches({self._value}, '{_UNAMBIGUOUS_DATE}')"
        local = _strptime(self._value, [*_DAYS["dmy"], *_DAYS["mdy"]])
        parses = f"coalesce(TRY_CAST({self._value} AS TIMESTAMP), {local}) IS NOT NULL"
        if self._mostly(dated) and self._mostly(is_date := f"{dated} AND {parses}"):
            found = self.first_match(f"NOT ({is_date})")
            raise CsvError(
                f"{self._describe_cell(*found)} isn't a date, though most of that column is. Correct or empty it."
                if found
                else f"`{self._heading}` mixes ways of writing a date. Use one of them, such as YYYY-MM-DD."
            )

    def first_match(self, condition: str) -> tuple[int, str] | None:
        """Returns the row number and value of a cell that meets the condition, if there is one."""
        sql = f"SELECT rowid + 1, {self._value} FROM cells WHERE {self._value} IS NOT NULL AND ({condition}) LIMIT 1"
        return self._db.execute(sql).fetchone()

    def _all(self, condition: str) -> bool:
        return not self.first_match(f"({condition}) IS NOT TRUE")

    def _mostly(self, condition: str) -> bool:
        sql = f"SELECT count_if({condition}) * 2 > count({self._value}) FROM cells"
        return bool(self._db.execute(sql).fetchall()[0][0])

    def _refuse_mixed_currencies(self) -> None:
        """Raises if the column has several currencies, which would be added together once their signs are removed."""
        sign = rf"nullif(regexp_replace(regexp_extract({self._value}, '{_CURRENCY}'), '\p{{Z}}', ''), '')"
        if self._db.execute(f"SELECT count(DISTINCT {sign}) > 1 FROM cells").fetchall()[0][0]:
            raise CsvError(f"`{self._heading}` mixes currencies. Give the currency a column of its own.")

    def _number_cast(self, text: str) -> str:
        if self.first_match(f"regexp_matches({text}, '[eE]')"):
            return f"TRY_CAST({text} AS DOUBLE)"
        digits = f"rtrim({text}, '%')"
        whole, scale, percent = self._db.execute(
            f"SELECT max(length(split_part({digits}, '.', 1))), max(length(split_part({digits}, '.', 2))), "
            f"bool_or({text} LIKE '%\\%' ESCAPE '\\') FROM cells"
        ).fetchall()[0]
        if percent:
            share = f"CASE WHEN ends_with({text}, '%') THEN 0.01 ELSE 1 END"
            return f"TRY_CAST({digits} AS DECIMAL(30, {min(scale, 18)})) * {share}"
        kind = f"DECIMAL({18 if whole + scale <= 18 else 38}, {min(scale, 20)})" if scale else "BIGINT"
        return f"TRY_CAST({digits} AS {kind})"

    def _choose_reading(self, readings: dict[str, str], option: str) -> str | None:
        """Returns the conversion that fits every value. Raises if two fit and give different results."""
        fitting = {name: sql for name, sql in readings.items() if self._all(f"{sql} IS NOT NULL")}
        if len(fitting) > 1 and (found := self.first_match(" <> ".join(fitting.values()))):
            choices = " or ".join(f"?{option}={name}" for name in fitting)
            raise CsvError(
                f"{self._describe_cell(*found)} can be read in two ways. Add {choices} to the URL."
            )
        return next(iter(fitting.values()), None)

    def _refuse_stray_text(self, is_number: str) -> None:
        """Raises if most values are amounts but some aren't.

        Left as text, they would silently sort and compare wrongly.
        """
        amounts = rf"({is_number}) AND regexp_matches({self._value}, '\d[.,]\d')"
        # Whole numbers among words may be codes or sizes, unless the words only stand in for a number.
        words = f"NOT ({is_number}) AND NOT regexp_full_match({self._value}, '{_PLACEHOLDER}')"
        if self._mostly(is_number) and (self._mostly(amounts) or not self.first_match(words)):
            found = self.first_match(f"NOT ({is_number})")
            raise CsvError(
                f"{self._describe_cell(*found)} isn't a number, though most of that column is. Correct or empty it."
                if found
                else f"`{self._heading}` mixes decimal points and decimal commas. Use one of them."
            )

    def _describe_cell(self, row: int, value: str) -> str:
        """Describes a cell by its position and shape. The asker may not be allowed to see its value."""
        shape = "".join("9" if each.isdigit() else "x" if each.isalpha() else each for each in value[:30])
        return f"in row {row}, the `{self._heading}` of the form {shape}"


def _strptime(value: str, days: list[str]) -> str:
    return f"try_strptime({value}, {[day + time for day in days for time in _TIMES]})"
