"""Periods under a team's calendar."""

import random
from datetime import date, timedelta

import pytest

from agent_core.language.calendar import Calendar, units_defined_by
from agent_core.language.periods import describe_period, find_periods

TODAY = date(2026, 1, 14)  # a Wednesday
APRIL = Calendar(4, has_fiscal_year=True)
APRIL_BY_DEFAULT = Calendar(4, first_weekday=6, has_fiscal_year=True, fiscal_by_default=True)
FEBRUARY_BY_START = Calendar(2, has_fiscal_year=True, named_by_start=True)
IN_PROSE = Calendar(unclear_units=frozenset({"year", "quarter"}))


@pytest.mark.parametrize(
    ("calendar", "text", "expected"),
    [
        (APRIL, "fy26", "2025-04-01 2026-04-01"),
        (APRIL, "fiscal year 2025", "2024-04-01 2025-04-01"),
        (APRIL, "2025财年", "2024-04-01 2025-04-01"),
        (APRIL, "q4 fy26", "2026-01-01 2026-04-01"),
        (APRIL, "fy2026 h1", "2025-04-01 2025-10-01"),
        (APRIL, "fiscal q1", "2025-04-01 2025-07-01"),
        (APRIL, "last fiscal year", "2024-04-01 2025-04-01"),
        (APRIL, "fytd", "2025-04-01 2026-01-15"),
        (APRIL, "since fy25", "2024-04-01 None"),
        (APRIL, "last year", "2025-01-01 2026-01-01"),
        (APRIL, "q1 2025", "2025-01-01 2025-04-01"),
        (APRIL, "2025 by fiscal quarter", "uncertain"),
        (APRIL, "fy25/26", ""),
        (FEBRUARY_BY_START, "fy25", "2025-02-01 2026-02-01"),
        (FEBRUARY_BY_START, "last fiscal quarter", "2025-08-01 2025-11-01"),
        (APRIL_BY_DEFAULT, "ytd", "2025-04-01 2026-01-15"),
        (APRIL_BY_DEFAULT, "last year", "2024-04-01 2025-04-01"),
        (APRIL_BY_DEFAULT, "q1 2026", "2025-04-01 2025-07-01"),
        (APRIL_BY_DEFAULT, "last week", "2026-01-04 2026-01-11"),
        (APRIL_BY_DEFAULT, "calendar year 2025", "2025-01-01 2026-01-01"),
        (APRIL_BY_DEFAULT, "2025", "uncertain"),
        (APRIL_BY_DEFAULT, "may last year", "uncertain"),
        (IN_PROSE, "ytd", "uncertain"),
        (IN_PROSE, "since 2024", "uncertain"),
        (IN_PROSE, "2025q2", "uncertain"),
        (IN_PROSE, "march 2025", "2025-03-01 2025-04-01"),
        (IN_PROSE, "last week", "2026-01-05 2026-01-12"),
        (Calendar(), "fy26", ""),
        (Calendar(), "fiscal 2025", "uncertain"),
    ],
)
def test_a_period_follows_the_calendar(calendar, text, expected):
    found = [
        f"{each.period.start} {each.period.end}" if each.certain else "uncertain"
        for each in find_periods(text, TODAY, calendar=calendar)
    ]
    assert " | ".join(found) == expected


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("The financial year starts in April.", "quarter year"),
        ("Our year runs from July to June.", "quarter year"),
        ("Q1 is Feb to Apr.", "quarter year"),
        ("Weeks are Sunday to Saturday.", "week"),
        ("We report on a 4-4-5 basis.", "month quarter week year"),
        ("财年从四月开始", "quarter year"),
        ("active customer: one who ordered in the last year", ""),
        ("Figures may lag by a week. Refunds start as pending.", ""),
    ],
)
def test_prose_that_defines_a_unit_is_noticed(text, units):
    assert sorted(units_defined_by([text], [])) == units.split()


def test_a_term_named_for_a_unit_defines_it():
    assert units_defined_by([], ["last month", "monthly active user"]) == {"month"}


def test_a_period_survives_being_put_in_words_under_any_calendar():
    rng = random.Random(0)
    for _ in range(400):
        calendar = Calendar(
            rng.randint(1, 12), rng.randrange(7), True, rng.random() < 0.5, rng.random() < 0.5
        )
        today = TODAY + timedelta(rng.randrange(-900, 900))
        text = rng.choice(
            ["this year", "this quarter", "this fiscal year", "this calendar year", "this week"]
        )
        (mention,) = find_periods(text, today, calendar=calendar)
        assert mention.period.start <= today < mention.period.end
        (again,) = find_periods(describe_period(mention.period, calendar).lower(), TODAY, calendar=calendar)
        assert (again.period, again.certain) == (mention.period, True)
