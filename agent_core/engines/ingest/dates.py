"""Reads a column as dates. DuckDB's own inference would silently pick a reading of 01/02/2025."""

import re

from agent_core.common.text import name_words
from agent_core.engines.ingest.cells import LoadError
from agent_core.engines.ingest.column import TextColumn

_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_DAYS = {
    "dmy": [mark.join(("%d", "%m", year)) for mark in "/.-" for year in ("%y", "%Y")],
    "mdy": [mark.join(("%m", "%d", year)) for mark in "/-" for year in ("%y", "%Y")],
}
# 1.2.10 may be a version, and 12-03-45 a bank's code.
_UNAMBIGUOUS_DATE = r"^(\d{4}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)([ T,]|$)"

# In English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTHS = (
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_FILLERS = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(of|del?|at)\b"
# `m12` stands for the month's name. Jan-25 has no form here: it may be a day or a month.
_NAMED_DAYS = ["%d m%m %y", "%d m%m %Y", "m%m %d %y", "m%m %d %Y", "%Y m%m %d"]
_NAMED_MONTHS = ["m%m %Y", "%Y m%m"]

_DATE_HEADING = re.compile(
    r"(?<!\bto )\bdate( ?time)?$|^date (of|de) |^fecha\b|datum$|^(day|month|timestamp)$|\w (on|at)$|日期$|日付$"
)
_SERIALS = (20000, 73050)  # 1954 to 2099


def read_dates(column: TextColumn, order: str | None) -> str | None:
    """Returns the SQL that converts every value to a date or a timestamp, or None if that doesn't fit."""
    value = column.value
    if column.always(f"strlen({column.cell}) = 10 AND {column.cell}[5] = '-' AND {_casts(column, 'DATE')}"):
        return f"TRY_CAST({column.cell} AS DATE)"
    if column.always(column.matches(r"\d{4}-\d\d-\d\d[T ].*(Z|[-+]\d\d:?\d\d)")):
        joined = rf"regexp_replace({value}, ' ([-+][\d:]+)$', '\1')"
        return column.choose_reading({"": f"TRY_CAST({joined} AS TIMESTAMPTZ)"}, "dates")
    moment = column.choose_reading(_readings(column, order), "dates")
    return f"{moment}::DATE" if moment and column.always(f"{moment} = {moment}::DATE") else moment


def refuse_stray_dates(column: TextColumn) -> None:
    """Raises if most values are dates but some aren't. Left as text, they would sort and compare wrongly."""
    local = _strptime(column.value, [*_DAYS["dmy"], *_DAYS["mdy"]])
    dated = f"regexp_matches({column.cell}, '{_UNAMBIGUOUS_DATE}')"
    is_date = f"({dated} AND ({_casts(column, 'TIMESTAMP')} OR {local} IS NOT NULL))"
    if named := _with_month_name(column):
        is_date = f"({is_date} OR {named} IS NOT NULL)"
    if (named or column.mostly(dated)) and column.mostly(is_date):
        found = column.first_match(f"NOT {is_date}")
        raise LoadError(
            f"{column.describe(*found)} isn't a date, though most of that column is. Correct or empty it."
            if found
            else f"`{column.heading}` mixes ways of writing a date. Use one of them, such as YYYY-MM-DD."
        )


def _readings(column: TextColumn, order: str | None) -> dict[str, str]:
    """Returns the conversions that the shape of the values allows, by the option that would choose each."""
    value = column.value
    if column.always(column.matches(r"\d{4}[-/]\d\d?[-/]\d.*")):
        if column.first_match(f"regexp_matches({column.cell}, '(?i)[ap]m')"):  # a cast would ignore the PM
            clock = rf"regexp_replace({value}, '(?i) ?([ap]m)( GMT[-+\d:]*)?$', ' \1')"
            return {"": _strptime(clock, ["%Y-%m-%d", "%Y/%m/%d"])}
        return {"": f"TRY_CAST({value} AS TIMESTAMP)"}
    if column.always(column.matches(r"\d{4}[-/.年]\d\d?[-/.月]\d.*")):
        iso = rf"regexp_replace({value}, '^(\d+)[.年](\d+)[.月](\d+)日?', '\1-\2-\3')"
        return {"": f"TRY_CAST({iso} AS TIMESTAMP)"}
    if column.always(column.matches(r"\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})(,? .*)?")):
        value = f"replace({value}, ',', '')"
        return {each: _strptime(value, _DAYS[each]) for each in _DAYS if order in (None, each)}
    moment = _from_serial(column) or _with_month_name(column)
    return {"": moment} if moment else {}


def _from_serial(column: TextColumn) -> str | None:
    """Returns the conversion of Excel's day numbers. Only the heading can tell them from amounts."""
    if not _DATE_HEADING.search(" ".join(name_words(column.heading)) or column.heading):
        return None
    days = f"TRY_CAST(replace({column.value}, ',', '.') AS DOUBLE)"
    if not column.always(f"{days} BETWEEN {_SERIALS[0]} AND {_SERIALS[1]}"):
        return None
    return f"(TIMESTAMP '1899-12-30' + to_seconds(round({days} * 86400)))"


def _with_month_name(column: TextColumn) -> str | None:
    """Returns the conversion of dates such as `Dec 1st, 2025` and `1. März 2025`, if the column has months."""
    if not column.mostly(column.matches(r"[\pL ,.]*\d[\pL\d ,./:-]*") + f" AND strlen({column.cell}) > 6"):
        return None
    text = f"regexp_replace(strip_accents(lower({column.value})), '{_FILLERS}', '', 'g')"
    text = rf"regexp_replace({text}, '(\d)(st|nd|rd|th|er)\b', '\1')"
    word = f"regexp_extract({text}, '[a-z]{{3,}}')"
    months = _month_words()
    if not column.cells.share(f"{word} IN {list(months)}", column.value):
        return None
    found = column.cells.db.execute(f"SELECT DISTINCT {word} AS w FROM cells WHERE w IN {list(months)}")
    cases = " ".join(f"WHEN '{each}' THEN ' m{months[each]} '" for (each,) in found.fetchall())
    marked = f"replace({text}, {word}, CASE {word} {cases} END)"
    spaced = rf"trim(regexp_replace(regexp_replace({marked}, '([ap]m)$', ' \1'), '[ ,./-]+', ' ', 'g'))"
    moment = _strptime(spaced, _NAMED_DAYS + _NAMED_MONTHS)
    return rf"(CASE WHEN regexp_matches({column.cell}, '\d{{4}}|\d\D+\d\d') THEN {moment} END)"


def _month_words() -> dict[str, int]:
    """Returns the month of each name, and of each abbreviation that fits only one month."""
    months: dict[str, set[int]] = {}
    for number, names in enumerate(_MONTHS, 1):
        for name in names.split():
            for length in (3, 4, 5, len(name)):
                months.setdefault(name[:length], set()).add(number)
    return {word: min(numbers) for word, numbers in months.items() if len(numbers) == 1}


def _casts(column: TextColumn, kind: str) -> str:
    return f"TRY_CAST({column.cell} AS {kind}) IS NOT NULL"


def _strptime(value: str, days: list[str]) -> str:
    return f"try_strptime({value}, {[day + time for day in days for time in _TIMES]})"
