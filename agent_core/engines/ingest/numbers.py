"""Reads a column as numbers. DuckDB's own inference would make money a float, and drop the zeros of `007`."""

from agent_core.engines.ingest.cells import LoadError
from agent_core.engines.ingest.column import TextColumn

_CURRENCY = (
    r"(\b[A-Z]{1,2})?\p{Sc}|\b(USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč)(\p{Z}|$)|元$"
)
_SPACING = r"[\p{Z}'’]"
_PLACEHOLDER = r"(?i)#.+[!?]|\?+|tb[acd]|unknown|pending|missing"
_PHONE_OR_CARD = r"^\+\d{7}|^\+\d+ |\d \d{4}|\d \d\d?( |$)"
_GROUPED_MONEY = r"[-(]?[$£¥₹] ?\d+,\d{3}\)?"  # these currencies have no third decimal place
_PLAIN = r"-?(0|[1-9]\d*)(\.\d+)?"
_NUMBERS = {
    "point": r"[-+]?((0|[1-9]\d*|[1-9]\d{0,2}((,\d\d)*,\d{3})+)(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?%?",
    "comma": r"[-+]?((0|[1-9]\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d{1,2})?%?",
}


class NumberReader:
    """Converts one column to numbers. `mark` is the decimal mark, where the URL gives it."""

    def __init__(self, column: TextColumn, mark: str | None) -> None:
        self._column = column
        # The accounting format writes zero as a dash after the currency.
        zeroed = rf"regexp_replace({column.value}, '^\p{{Sc}}\p{{Z}}*-$|^-\p{{Z}}*\p{{Sc}}$', '0')"
        bare = f"replace(regexp_replace({zeroed}, $${_CURRENCY}|{_SPACING}$$, '', 'g'), '−', '-')"
        signed = rf"regexp_replace({bare}, '^\((.*)\)$|^(.*\d)-$', '-\1\2')"
        self._digits = {"point": f"replace({signed}, ',', '')", "comma": f"translate({signed}, ',.', '.')"}
        self._fits = {
            each: f"regexp_full_match({signed}, '{pattern}')"
            for each, pattern in _NUMBERS.items()
            if mark in (None, each)
        }

    def exact(self, has_native_numbers: bool) -> str | None:
        """Returns the SQL that converts every value, or None for text. Raises if the column is neither.

        `has_native_numbers` says that we wrote the file from a workbook, so a lone point is a decimal point.
        """
        column = self._column
        if "point" in self._fits and column.always(column.matches(_PLAIN)):
            cast = self._plain_cast(has_native_numbers)
            if cast:
                return cast
        is_number = f"({' OR '.join(self._fits.values())})"
        marks = [each for each, fits in self._fits.items() if column.always(fits)]
        if not (marks or column.mostly(is_number)):
            return None
        if column.first_match(f"regexp_matches({column.cell}, '{_PHONE_OR_CARD}')"):
            return None
        if not marks:
            self._refuse_stray_text(is_number)
            return None
        self._refuse_mixed_currencies()
        if len(marks) > 1 and column.first_match(column.matches(_GROUPED_MONEY)):
            marks = ["point"]
        return column.choose_reading({each: self._cast(self._digits[each]) for each in marks}, "decimal")

    def approximate(self) -> str | None:
        """Returns the SQL for each value as a float, NULL where it is no number. None if half are no numbers."""
        column = self._column
        shares = {each: column.cells.share(fits, column.value) for each, fits in self._fits.items()}
        mark = max(shares, key=shares.__getitem__)
        if shares[mark] < 0.5:
            return None
        cleaned = f"TRY_CAST(rtrim({self._digits[mark]}, '%') AS DOUBLE)"
        return f"coalesce(TRY_CAST({column.cell} AS DOUBLE), {cleaned})" if mark == "point" else cleaned

    def are_percentages(self) -> bool:
        return self._column.mostly(f"contains({self._column.cell}, '%')")

    def _plain_cast(self, has_native_numbers: bool) -> str | None:
        """Returns the cast for a column of bare digits and points, unless the points may separate thousands."""
        column = self._column
        whole, scale = self._size(column.value)
        if scale == 3 and not has_native_numbers and column.always(self._fits.get("comma", "false")):
            return None
        if scale == 2 and not has_native_numbers:
            column.cells.readings["decimal"].add("point")
        cast = f"TRY_CAST({column.value} AS {_exact_type(whole, scale)})"
        return cast if whole + scale <= 18 or column.always(f"{cast} IS NOT NULL") else None

    def _cast(self, text: str) -> str:
        column = self._column
        if column.first_match(f"regexp_matches({text}, '[eE]')"):
            return f"TRY_CAST({text} AS DOUBLE)"
        digits = f"rtrim({text}, '%')"
        whole, scale = self._size(digits)
        if not column.first_match(f"contains({column.cell}, '%')"):
            return f"TRY_CAST({digits} AS {_exact_type(whole, scale)})"
        number = f"TRY_CAST({digits} AS DECIMAL(30, {min(scale, 18)}))"
        if found := column.first_match(f"NOT contains({column.cell}, '%') AND abs({number}) >= 1"):
            raise LoadError(f"{column.describe(*found)} has no % sign, though others have. Add it.")
        return f"{number} * CASE WHEN contains({column.cell}, '%') THEN 0.01 ELSE 1 END"

    def _size(self, digits: str) -> tuple[int, int]:
        """Returns the most characters before the decimal point, and after it."""
        whole, scale = self._column.cells.one(
            "SELECT max(if(point = 0, size, point - 1)), max(if(point = 0, 0, size - point)) FROM "
            f"(SELECT strlen(digits) AS size, strpos(digits, '.') AS point FROM (SELECT {digits} AS digits FROM cells))"
        )
        return whole, scale

    def _refuse_mixed_currencies(self) -> None:
        """Raises if the column has several currencies, which would be added together once their signs are removed."""
        column = self._column
        sign = rf"nullif(regexp_replace(regexp_extract({column.value}, '{_CURRENCY}'), '\p{{Z}}', ''), '')"
        if column.cells.one(f"SELECT count(DISTINCT {sign}) > 1 FROM cells")[0]:
            raise LoadError(f"`{column.heading}` mixes currencies. Give the currency a column of its own.")

    def _refuse_stray_text(self, is_number: str) -> None:
        """Raises if the values that aren't numbers stand among amounts.

        Left as text, the column would silently sort and compare wrongly.
        """
        column = self._column
        amounts = rf"{is_number} AND regexp_matches({column.cell}, '\d[.,]\d')"
        # Whole numbers among words may be codes or sizes, unless the words only stand in for a number.
        words = f"NOT {is_number} AND NOT {column.matches(_PLACEHOLDER)}"
        if column.mostly(amounts) or not column.first_match(words):
            found = column.first_match(f"NOT {is_number}")
            raise LoadError(
                f"{column.describe(*found)} isn't a number, though most of that column is. Correct or empty it."
                if found
                else f"`{column.heading}` mixes decimal points and decimal commas. Use one of them."
            )


def _exact_type(whole: int, scale: int) -> str:
    return f"DECIMAL({18 if whole + scale <= 18 else 38}, {min(scale, 20)})" if scale else "BIGINT"
