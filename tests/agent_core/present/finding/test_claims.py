"""Reads generated findings back, and works each claim out again from the rows."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

import pytest

from agent_core.checks.sentence import Evidence, Source, check_reply
from agent_core.present.finding import Table
from agent_core.present.outline import Outline, SortKey
from agent_core.types.completeness import Completeness
from agent_core.types.format import Format
from agent_core.types.result import Result
from tests.agent_core.present.finding.worded import TODAY, text_of

COUNTRIES = ["Brazil", "Canada", "Chile", "France", "Germany", "India", "Japan", "Kenya"]
MONTHS = [date(2023 + n // 12, n % 12 + 1, 1) for n in range(6, 20)]
FORMATS = {
    "revenue": Format(kind="money", symbol="$", places=2, additive=True),
    "orders": Format(kind="count", additive=True),
    "average_price": Format(kind="money", symbol="$", places=2),
    "return_rate": Format(kind="fraction", places=1),
}
N = r"-?\$?\d+(?:,\d{3})*(?:\.\d+)?[KMB%]?"
LABEL = re.compile("|".join([*COUNTRIES, *(f"{month:%B %Y}" for month in MONTHS)]))
SCALES = {"K": 10**3, "M": 10**6, "B": 10**9, "%": Fraction(1, 100)}


def generate(seed):
    rng = random.Random(seed)
    name = rng.choice(list(FORMATS))
    shape = rng.choice(["ranking", "ranking", "series", "series", "grid"])
    countries = rng.sample(COUNTRIES, rng.randint(2, 7))
    months = [month for month in MONTHS[: rng.randint(2, 14)] if rng.random() > 0.1]
    months = months if len(months) > 1 else MONTHS[:2]
    keys = {
        "ranking": [[c] for c in countries],
        "series": [[m] for m in months],
        "grid": [[m, c] for m in months for c in countries],
    }[shape]
    # Narrow spreads give ties, and values that round alike.
    base = 0 if name == "return_rate" else rng.choice([0, 0, 10**5, 99_950_000, -500 * (name != "orders")])
    spread = rng.choice([3, 10**3, 10**4] if name == "return_rate" else [3, 10**3, 10**8])
    places = {"orders": 0, "return_rate": 4}.get(name, 2)
    rows = [[*key, Decimal(base + rng.randint(0, spread)).scaleb(-places)] for key in keys]
    is_descending = rng.choice([True, False, None]) if shape == "ranking" else None
    sort_key = None if is_descending is None else SortKey(name, is_descending, 1)
    rows = (
        sorted(rows, key=lambda row: row[-1], reverse=is_descending)
        if sort_key
        else rng.sample(rows, len(rows))
    )
    columns = {"ranking": ["country"], "series": ["month"], "grid": ["month", "country"]}[shape]
    formats = [Format(kind="month" if each == "month" else "text") for each in columns]
    latest = [n for n, row in enumerate(rows) if row[0] == max(each[0] for each in rows)]
    return Table(
        Result(columns=[*columns, name], rows=rows),
        [*formats, FORMATS[name]],
        Outline(is_read=True, is_aggregated=True, sort_key=sort_key),
        is_limited=rng.random() < 0.2,
        completeness=Completeness(
            partial={len(columns): latest} if shape != "ranking" and rng.random() < 0.3 else {}
        ),
        cuts_a_tie=False,
    )


def read(text):
    """Returns the number that the text states, and half of its last place."""
    digits = re.sub(r"[^-\d.]", "", text)
    scale = SCALES.get(text[-1], 1)
    return Fraction(digits) * scale, Fraction(1, 2 * 10 ** len(digits.partition(".")[2])) * scale


@dataclass
class Reader:
    table: Table

    def __post_init__(self):
        self.rows = [
            ([f"{key:%B %Y}" if isinstance(key, date) else key for key in row[:-1]], Fraction(row[-1]))
            for row in self.table.result.rows
        ]
        self.months = sorted({key for row in self.table.result.rows for key in row if isinstance(key, date)})
        self.partial = f"{self.months[-1]:%B %Y}" if self.table.partial_rows else None
        self.stated = {}

    def equals(self, text, actual):
        value, slack = read(text)
        assert abs(value - actual) <= slack, (text, float(actual))

    def figure(self, text, actual):
        self.equals(text, actual)
        assert self.stated.setdefault(text, actual) == actual, f"{text} stands for two values"

    def total(self):
        assert self.table.formats[-1].additive and not self.table.is_limited
        assert all(value >= 0 for _, value in self.rows)
        return sum(value for _, value in self.rows)

    def groups(self, names):
        """Returns the figure of each row, month or country, whichever the names are, and those that they name."""
        labels, sums = LABEL.findall(names), defaultdict(Fraction)
        width = 2 if "(" in names else 1
        named = [tuple(labels[n : n + width]) for n in range(0, len(labels), width)]
        for keys, value in self.rows:
            sums[
                tuple(key for key in keys if width == 2 or (key in COUNTRIES) == (labels[0] in COUNTRIES))
            ] += value
        assert len(sums) == len(self.rows) or self.total()
        return sums, named

    def value_of(self, name):
        sums, (key,) = self.groups(name)
        return sums[key]

    def place(self, names, value, *, from_top, skip=0, complete=False):
        sums, named = self.groups(names)
        sums = {key: each for key, each in sums.items() if not (complete and self.partial in key)}
        expected = sorted(set(sums.values()), reverse=from_top)[skip]
        others = re.search(r"(\d+) others", names)
        assert all(sums[key] == expected for key in named)
        assert len(named) + int(others[1] if others else 0) == list(sums.values()).count(expected)
        self.figure(value, expected)
        return expected

    def change(self, direction, text, after, before):
        assert direction == ("up" if after > before else "down")
        amount, percent = re.fullmatch(rf"({N}(?: percentage points?)?)(?: \(({N})\))?", text).groups()
        if "point" in amount:
            self.equals(amount.split()[0] + "%", abs(after - before))
        elif not amount.endswith("%"):
            self.equals(amount, abs(after - before))
        if percent := percent or (amount.endswith("%") and amount):
            assert before > 0 and self.table.formats[-1].unit != "share"
            self.equals(percent, abs(after - before) / before)

    def leader(self, names, extreme, value, share, total):
        assert self.table.is_ranked or not self.table.is_limited or self.text.startswith("Of these")
        best = self.place(names, value, from_top=extreme in ("highest", "most"))
        if share:
            self.equals(share, best / self.total())
        if total:
            self.figure(total, self.total())

    def second(self, names, value, skip=1):
        key = self.table.outline.sort_key
        self.place(names, value, from_top=not self.table.is_ranked or key.is_descending, skip=skip)

    def peak(self, extreme, names, value):
        assert self.partial or "complete" not in self.text
        if LABEL.search(names):
            self.place(names, value, from_top=extreme == "highest", complete="complete" in self.text)

    def pair(self, value, name, other_value, other, difference, share):
        self.place(name, value, from_top=True)
        self.place(other, other_value, from_top=False)
        if difference:
            self.change("up", difference, self.value_of(name), self.value_of(other))
        if share:
            self.equals(share, self.value_of(name) / self.total())

    def trend(self, verb, first, first_at, last, last_at, direction, change):
        assert self.partial not in (first_at, last_at)
        before, after = self.value_of(first_at), self.value_of(last_at)
        self.figure(first, before)
        self.figure(last, after)
        if direction:
            return self.change(direction, change, after, before)
        names = [f"{month:%B %Y}" for month in MONTHS]
        steps = pairwise(map(self.value_of, names[names.index(first_at) : names.index(last_at) + 1]))
        assert all(a < b if verb == "rose" else a > b for a, b in steps)
        return None

    def two_periods(self, value, at, direction, change, other_value, other_at):
        self.trend("went", other_value, other_at, value, at, direction, change)

    def gaps(self, count):
        assert int(count or 1) == MONTHS.index(self.months[-1]) - MONTHS.index(self.months[0]) + 1 - len(
            self.months
        )

    def level(self, value):
        assert all(
            abs(read(value)[0] - each) <= read(value)[1]
            for each in self.groups(self.rows[0][0][0])[0].values()
        )

    def check(self, text):
        """Checks each claim, and that no figure is left that no claim explains."""
        if len(years := set(re.findall(r" (20\d\d)\b", text))) == 1:  # the year is said only once
            text = re.sub(
                rf"({'|'.join(f'{each:%B}' for each in MONTHS)})(?! 20)", rf"\1 {years.pop()}", text
            )
        self.text, month = text, r"(\w+ \d{4})"
        text = re.sub(rf"(\w+) ha[sd] ({N}) orders, and (\w+) ha[sd] ({N})", r"\2 for \1 and \4 for \3", text)
        claims = {
            rf"([^.]+?) (?:has|had|are tied for|were tied for) the (highest|lowest|most|fewest)[a-z ]*, at ({N})(?:, or ({N}) of the total(?: \(({N})\))?)?": self.leader,
            rf"Next \w+ (.+?), (?:tied )?at ({N})": self.second,
            rf", then (.+?), at ({N})": lambda names, value: self.second(names, value, skip=2),
            rf"(highest|lowest) in (.+?),? at ({N})": self.peak,
            rf"({N}) for (\w+) and ({N}) for (\w+)\. \2 is (.+) higher(?:, with ({N}) of the total)?": self.pair,
            rf"({N}) for (\w+) and ({N}) for (\w+)\. \2 has ()({N}) of the total": self.pair,
            rf"(went|rose|fell)(?: every month)? from ({N}) in {month} to ({N}) in {month}(?:, (up|down) ({N}(?: percentage points?)?))?": self.trend,
            rf"({N}) in {month}, (up|down) (.+) from ({N}) in {month}": self.two_periods,
            rf"({N}) (?:both )?in {month}(?:(?:, the same as| and) in {month})?": lambda value, *months: [
                self.figure(value, self.value_of(each)) for each in months if each
            ],
            rf"totalled ({N})": lambda value: self.figure(value, self.total()),
            r"(\d+) months in between|There is no data for": self.gaps,
            rf"({N}) (?:for each of these|in each of) \d+": self.level,
            rf"Each of these \d+ \w+ ha[sd] ({N})": self.level,
        }
        for pattern, claim in claims.items():
            for match in re.finditer(pattern, text):
                claim(*match.groups())
            text = re.sub(pattern, "", text)
        assert not re.search(r"\d", re.sub(r"Of these \d+", "", LABEL.sub("", text))), text


@pytest.mark.parametrize("first_seed", range(0, 1200, 300))
def test_every_claim_agrees_with_the_rows(first_seed):
    for seed in range(first_seed, first_seed + 300):
        table = generate(seed)
        text = text_of(table)
        try:
            Reader(table).check(text)
        except AssertionError as error:
            raise AssertionError(f"Seed {seed}: {text}") from error


@pytest.mark.parametrize(
    "false",
    [
        "Chile has the highest revenue, at $30.00.",
        "Kenya has the highest revenue, at $30.00.",
        "Japan has the highest revenue, at $31.00.",
        "Japan has the highest revenue, at $30.00, or 55% of the total ($60.00).",
        "Revenue doubled to $30.00.",
    ],
)
def test_the_reader_catches_a_false_claim(false):
    rows = [["Chile", 10], ["Kenya", 20], ["Japan", 30]]
    table = Table(
        Result(columns=["country", "revenue"], rows=rows), [Format(kind="text"), FORMATS["revenue"]]
    )
    with pytest.raises(AssertionError):
        Reader(table).check(false)


# What the sentence check can't work out: counts of ties and gaps, periods left out, and a gap between two labels.
BEYOND_THE_CHECK = re.compile(r"\d others|different months|in between|complete|higher|Over the whole period")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_sentence_check_accepts_findings(language):
    tables = [table for table in map(generate, range(250)) if not BEYOND_THE_CHECK.search(text_of(table))]
    objections = []
    for table in tables:
        text, source = (
            text_of(table, language=language),
            Source(table.result, table.formats, is_cut=table.is_limited),
        )
        if objection := check_reply(text, Evidence("", TODAY, [source])).objection:
            objections.append((text, objection))
    assert len(tables) > 100
    assert objections == []
