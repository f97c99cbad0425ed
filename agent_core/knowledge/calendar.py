"""Builds the team's calendar from its declaration and its prose."""

from agent_core.knowledge.team import CalendarEntry, TeamKnowledge
from agent_core.language.calendar import FISCAL_WORDS, MONTHS, WEEKDAYS, Calendar, units_defined_by


def team_calendar(team: TeamKnowledge) -> Calendar:
    """Returns the declared calendar, with the units that only a term, a rule or a page defines marked unclear."""
    declared = team.calendar or CalendarEntry()
    texts = [f"{name}: {text}" for name, text in team.terms.items()]
    texts += [passage.text for passage in (*team.rules, *team.pages) if not passage.dialect]
    unclear = units_defined_by(texts, team.terms)
    terms = {name.lower() for name in team.terms}
    if declared.fiscal_year_starts:
        terms = {name for name in terms if not FISCAL_WORDS.search(name) and name not in ("year", "quarter")}
        unclear -= {"year", "quarter"}
    if declared.week_starts:
        terms -= {"week"}
        unclear -= {"week"}
    return Calendar(
        fiscal_start_month=MONTHS.index(declared.fiscal_year_starts or "january") + 1,
        first_weekday=WEEKDAYS.index(declared.week_starts or "monday"),
        has_fiscal_year=bool(declared.fiscal_year_starts),
        named_by_start=declared.fiscal_year_named_by == "start",
        fiscal_by_default=declared.year_means == "fiscal",
        unclear_units=frozenset(unclear),
        terms=frozenset(terms),
    )
