"""The team's calendar: when its year and its week start."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
FISCAL_WORDS = re.compile(
    r"\bfiscal\b|\bfinancial (year|quarter|month|week)|\bfy(\b|\d|td)|财年|财季|(财务|会计)年度",
    re.IGNORECASE,
)
_UNIT_WORDS = {
    "year": r"\b(years?|yearly|annual(ly)?|ytd|h[12])\b|[前去今财]年|年度",
    "quarter": r"\b(quarters?|quarterly|qtd|(\d{4})?q[1-4])\b|季",
    "month": r"\b(months?|monthly|mtd)\b|[本上个]月|月度",
    "week": r"\b(weeks?|weekly|wtd)\b|周|星期",
    "day": r"\b(days?|daily|today|yesterday)\b|[今昨]天",
}
_MONTH_NAME = "|".join(rf"{name[:3].title()}({name[3:]})?" for name in MONTHS)
_DAY_NAME = "|".join(rf"{name[:3].title()}({name[3:]})?s?" for name in WEEKDAYS)
_SETS_BOUNDS = r"(?i:\b(start|begin|end|run|mean)s?\b|\b(starting|beginning|ending)\b)|开始|起|结束"
_RETAIL_CALENDAR = r"\b[45]-[45]-[45]\b"
# A sentence defines a unit if it names the unit, and also matches this.
_DEFINES = {
    "year": rf"{_SETS_BOUNDS}|\b({_MONTH_NAME}|Sept)\b",
    "quarter": rf"{_SETS_BOUNDS}|\b({_MONTH_NAME}|Sept)\b",
    "month": r"(?i:\bmonths? (start|begin|end|run|mean)s?\b|\b(fiscal|financial|accounting) months?\b)",
    "week": rf"{_SETS_BOUNDS}|\b({_DAY_NAME})\b|周[日六]",
    "day": r"(?i:\bdays? (start|begin|end|run|mean)s?\b)",
}
_CALENDAR_FILLER = r"\b(the|our|this|last|previous|current|to|date)\b|\W"


@dataclass(frozen=True)
class Calendar:
    """How the team divides time. The default is the ordinary calendar, with weeks from Monday."""

    fiscal_start_month: int = 1
    """From 1 for January."""
    first_weekday: int = 0
    """From 0 for Monday."""
    has_fiscal_year: bool = False
    """Whether a fiscal year is declared. Without one, fiscal wordings aren't parsed."""
    named_by_start: bool = False
    """Whether a fiscal year takes the number of the year that it starts in, rather than ends in."""
    fiscal_by_default: bool = False
    """Whether a bare “year” or “quarter” means the fiscal one."""
    unclear_units: frozenset[str] = frozenset()
    """The units (`year`, `quarter`, `month`, `week`, `day`) that only the team's prose defines."""
    terms: frozenset[str] = frozenset()
    """The team's terms, in lower case. One may redefine a wording such as “last week”."""

    def is_certain(self, words: str) -> bool:
        """Returns whether code can know what the words for units of time in this text mean.

        For the periods of a question, read `Mention.certain`, which also covers a bare “2025”.
        """
        if FISCAL_WORDS.search(words) and not self.has_fiscal_year:
            return False
        return not (self.unclear_units & units_in(words) or self.has_term(words))

    def has_term(self, words: str) -> bool:
        """Returns whether the words are, or hold, one of the team's terms."""
        padded = f" {words.lower()} "
        return any(f" {term} " in padded for term in self.terms)

    def is_ordinary(self, unit: str) -> bool:
        """Returns whether the unit's bare name certainly means what it does in SQL."""
        if unit in self.unclear_units:
            return False
        if unit == "week":
            return self.first_weekday == 0
        return unit not in ("year", "quarter") or self.year_start_month == 1

    @property
    def year_start_month(self) -> int:
        """The first month of what a bare “year” means."""
        return self.fiscal_start_month if self.fiscal_by_default else 1

    def fiscal_year_start(self, number: int) -> date:
        """Returns the first day of the fiscal year with this number."""
        starts_earlier = self.fiscal_start_month > 1 and not self.named_by_start
        return date(number - 1 if starts_earlier else number, self.fiscal_start_month, 1)

    def fiscal_year_of(self, day: date) -> int:
        """Returns the number of the fiscal year that the day is in."""
        numbers = (day.year + 1, day.year, day.year - 1)
        return next(number for number in numbers if self.fiscal_year_start(number) <= day)

    def week_start(self, day: date) -> date:
        return day - timedelta((day.weekday() - self.first_weekday) % 7)

    def describe(self, today: date) -> str:
        """Returns what a prompt says about the calendar. Empty for the default one."""
        sentences = []
        if self.has_fiscal_year:
            number = self.fiscal_year_of(today)
            first, last = self.fiscal_year_start(number), self.fiscal_year_start(number + 1) - timedelta(1)
            meant = "fiscal" if self.fiscal_by_default else "calendar"
            sentences.append(f"The current fiscal year, FY{number}, is {first} to {last}.")
            sentences.append(f"Unless a question says which, years and quarters are {meant} ones.")
        if self.first_weekday:
            sentences.append(f"Weeks start on {WEEKDAYS[self.first_weekday].title()}.")
        return " ".join(sentences)


def units_in(text: str) -> set[str]:
    """Returns the units of time that the text names."""
    return {unit for unit, pattern in _UNIT_WORDS.items() if re.search(pattern, text, re.IGNORECASE)}


def units_defined_by(texts: Iterable[str], term_names: Iterable[str]) -> set[str]:
    """Returns the units of time that the team's prose may give a meaning of its own.

    A mere mention, as in “ordered in the last year”, defines nothing.
    """
    found: set[str] = set()
    for name in term_names:
        rest = re.sub("|".join([*_UNIT_WORDS.values(), _CALENDAR_FILLER]), "", name, flags=re.IGNORECASE)
        if not rest:
            found |= units_in(name)
    for sentence in (each for text in texts for each in re.split(r"[.;。]\s|\n\n", text)):
        if FISCAL_WORDS.search(sentence):
            found.add("year")
        if re.search(_RETAIL_CALENDAR, sentence):
            found |= {"year", "month", "week"}
        found |= {unit for unit in units_in(sentence) if re.search(_DEFINES[unit], sentence)}
    if found & {"year", "quarter"}:  # each moves with the other
        found |= {"year", "quarter"}
    return found
