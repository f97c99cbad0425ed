"""Finds a number in a model's sentence that the results don't support."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations

from agent_core.types.result import Result, is_number

_NUMBER = re.compile(
    r"(\d+(?:[.,'\u202f\u00a0]\d+)*)\s?(%|％|[kKMB]\b|bn\b|thousand|million|billion|Mio|Mrd|万|亿)?", re.ASCII
)
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "mio": 1e6, "万": 1e4, "亿": 1e8}
_SCALES |= dict.fromkeys(("b", "bn", "billion", "mrd"), 1e9)
_DATE = re.compile(r"\b(\d{4})-(\d\d)(?:-(\d\d))?")
_MONTH = re.compile("Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec")
_DATE_IN_WORDS = re.compile(r"\d{4}-\d\d(-\d\d)?|\b[QH][1-4]|\d+ ?[月日号季]|\d+\.? (de )?\w+ (de )?\d{4}")
# As in “Q2” or “to 31 March”, where the SQL has the first of April.
_ANY_YEARS_DAYS = {1, 2, 3, 4, 28, 29, 30, 31}
# Past this many rows, some pair of them would explain any number.
_MOST_PAIRED = 12


def unfounded_number(sentence: str, results: Sequence[Result], context: str) -> str | None:
    """Returns the first number in the sentence that the results don't support, if any.

    `context` is the question, the SQL and today's date, whose numbers may be repeated.
    """
    # A query's dates support other dates, but the 4 of 2025-04-01 doesn't support “4 orders”.
    days = {float(part) for date in _DATE.findall(context) for part in date[1:] if part} | _ANY_YEARS_DAYS
    context = _DATE.sub(r"\1", context)
    texts = [context, *(name for result in results for name in result.columns)]
    texts += [str(cell) for result in results for row in result.rows for cell in row if not is_number(cell)]
    quoted = {float(digits) for digits in re.findall(r"\d+(?:\.\d+)?", " ".join(texts), re.ASCII)}
    quoted |= {value for match in _NUMBER.finditer(context) for value, _ in _parse_number(match[1])}
    amounts = [abs(value) for result in results for value in _amounts(result)]
    shares = [abs(value) for result in results for value in _shares(result)]
    for match in _NUMBER.finditer(sentence):
        unit = (match[2] or "").lower()
        scale, is_share = _SCALES.get(unit, 1), unit in ("%", "％")
        # The 12 of a date doesn't support 12%.
        repeated = (
            match[0] in context
            if is_share
            else any(value * scale in quoted for value, _ in _parse_number(match[1]))
        )
        facts = shares if is_share else amounts
        computed = any(
            abs(fact / scale - value) <= tolerance
            for value, tolerance in _parse_number(match[1])
            for fact in facts
        )
        is_a_day = match[0].strip().isdigit() and float(match[1]) in days and _is_in_a_date(sentence, match)
        if not (repeated or computed or is_a_day):
            return match[0].strip()
    return None


def _is_in_a_date(sentence: str, match: re.Match[str]) -> bool:
    near = sentence[max(0, match.start() - 10) : match.end() + 10]
    spans = (range(*each.span()) for each in _DATE_IN_WORDS.finditer(sentence))
    return bool(_MONTH.search(near)) or any(match.start() in span for span in spans)


def _parse_number(digits: str) -> Iterator[tuple[float, float]]:
    """Yields the value and rounding tolerance, read with a decimal point and with a decimal comma."""
    for point, group in ((".", ","), (",", ".")):
        whole, _, fraction = re.sub(r"['\u202f\u00a0]", group, digits).partition(point)
        if re.fullmatch(rf"\d+|\d{{1,3}}(\{group}\d{{2,3}})*\{group}\d{{3}}", whole) and re.fullmatch(
            r"\d*", fraction
        ):
            whole = whole.replace(group, "")
            zeros = 0 if fraction else min(len(whole) - len(whole.rstrip("0")), max(0, len(whole) - 2))
            yield float(f"{whole}.{fraction or 0}"), 0.501 * 10.0 ** (zeros - len(fraction))


def _columns(result: Result) -> list[list[float]]:
    return list(filter(None, map(result.numbers, range(len(result.columns)))))


def _pairs(result: Result) -> Iterator[tuple[float, float]]:
    """Yields the pairs that a reader would compare: rows of one column, or cells of one row."""
    for column in _columns(result):
        notable = {*column[:2], *column[-2:], max(column), min(column)}
        yield from permutations(column if len(column) <= _MOST_PAIRED else notable, 2)
    for row in result.rows[:_MOST_PAIRED]:
        yield from permutations([float(str(cell)) for cell in row if is_number(cell)][:6], 2)


def _amounts(result: Result) -> Iterator[float]:
    """Yields the numbers that a sentence may state: cells, counts, sums, averages, differences and ratios."""
    yield len(result.rows)
    yield from range(min(len(result.rows), 5))  # “the top 3”
    for index in range(len(result.columns)):
        yield len(set(map(str, result.column(index))))
    for column in _columns(result):
        yield from column
        yield from (sum(column[:count]) for count in range(2, 6))
        if not result.truncated:
            yield from (sum(column), sum(column) / len(column))
    for one, other in _pairs(result):
        yield from (one - other, one / other if other else 0)


def _shares(result: Result) -> Iterator[float]:
    """Yields the percentages that a sentence may state: cells, shares of a total, ratios and changes."""
    for column in _columns(result):
        yield from column
        yield from (100 * value for value in column if abs(value) < 10)
        if sum(column) and not result.truncated:
            parts = [*column[:_MOST_PAIRED], max(column), *(sum(column[:count]) for count in range(2, 6))]
            yield from (100 * part / sum(column) for part in parts)
    for one, other in _pairs(result):
        if other:
            yield from (100 * one / other, 100 * (one - other) / other)
