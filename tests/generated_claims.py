"""Generates tables, and true and false sentences about them. Each figure is worked out here, in plain arithmetic."""

import calendar
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from agent_core.checks.sentence import Source
from agent_core.types.format import Format
from agent_core.types.result import Result

TODAY = date(2026, 4, 15)
LABELS = {
    "country": "Spain,Italy,Poland,Norway,Chile,Japan,France,Kenya,Peru,New Zealand,Côte d'Ivoire,Brazil",
    "product": "iPhone 15,7-Up,Top Gear,A4 Paper,WD-40,Model 3,Fall Jacket,Route 66,Chai,Xbox 360,Tofu,3M Tape",
    "store": ",".join(f"Store {number}" for number in range(1, 13)),
    "城市": "北京,上海,广州,深圳,成都,杭州,武汉,西安,南京,三亚,重庆,天津",
}
TEXT, MONTH = Format(kind="text"), Format(kind="month")
SUMMED, AVERAGED = Format(kind="number", additive=True), Format(kind="number", places=1)


@dataclass
class Claim:
    source: Source
    true: str
    false: str
    fault: str


class Writer:
    """Words one claim twice: truly, and with one thing changed."""

    def __init__(self, rng: random.Random, source: Source) -> None:
        self.rng, self.source = rng, source

    def claim(self, wordings: str, facts: dict, **lies: dict) -> Claim:
        wording = self.rng.choice(wordings.split("|"))
        usable = [
            fault for fault, lie in lies.items() if wording.format(**facts | lie) != wording.format(**facts)
        ]
        fault = self.rng.choice(usable)
        return Claim(self.source, wording.format(**facts), wording.format(**facts | lies[fault]), fault)

    def amount(self, value: float) -> str:
        styles = [f"{value:,.0f}", f"${value:,.0f}", f"{value:,.2f}", f"about {float(f'{value:.2g}'):,.0f}"]
        if value > 10_000:
            styles.append(f"${value / 1e6:.1f}M" if value > 1e6 else f"{value / 1e3:.1f}K")
        return self.rng.choice(styles)

    def wrong_amount(self, value: float) -> str:
        return self.amount(
            value * self.rng.choice([self.rng.uniform(0.4, 0.8), self.rng.uniform(1.25, 2)]) + 3
        )

    def percent(self, ratio: float) -> str:
        value = abs(100 * ratio)
        return self.rng.choice(
            [f"{value:.0f}%", f"{value:.1f}%", f"roughly {value:.0f}%", f"{value:.1f} percent"]
        )

    def wrong_percent(self, ratio: float) -> str:
        others = [each for each in range(1, 100) if abs(each - abs(100 * ratio)) > max(2, abs(15 * ratio))]
        return f"{self.rng.choice(others)}%"


def claims(seed: int, tables: int) -> Iterator[Claim]:
    rng = random.Random(seed)
    for index in range(tables):
        yield from (_ranking, _months, _grid, _single, _two_years, _averages)[index % 6](rng)


def _values(rng: random.Random, count: int) -> list[int]:
    """Returns values that are at least 6% apart, so that swapping two makes a rounded figure false too."""
    values = [rng.choice([300, 4_000, 50_000, 900_000]) * rng.uniform(1, 2)]
    while len(values) < count:
        values.append(values[-1] * rng.uniform(1.11, 1.3))
    return rng.sample([round(value) for value in values], count)


def _labels(rng: random.Random, count: int) -> tuple[str, list[str]]:
    name = rng.choice(list(LABELS))
    return name, rng.sample(LABELS[name].split(","), count)


def _source(columns: dict[str, Format], rows: list, where: str = "") -> Source:
    result = Result(columns=list(columns), rows=[list(row) for row in rows])
    return Source(result, list(columns.values()), f"SELECT * FROM sales {where}")


def _ranking(rng: random.Random) -> Iterator[Claim]:
    count = rng.randint(4, 12)
    name, labels = _labels(rng, count)
    values = sorted(_values(rng, count), reverse=True)
    write = Writer(rng, _source({name: TEXT, "revenue": SUMMED}, list(zip(labels, values, strict=True))))
    one, two = sorted(rng.sample(range(count), 2))
    a, b, x, y, whole = labels[one], labels[two], values[one], values[two], sum(values)
    other, swap = rng.choice(labels[1:-1]), {"a": b, "b": a}
    yield write.claim(
        "{a} leads with {x}.|{a} had the highest revenue, at {x}.|The top seller is {a} ({x}).|{a}的收入最高，为{x}。"
        "|At {x}, {a} ranks first.|{a} is the largest at {x}, while {z} is the smallest.",
        {"a": labels[0], "x": write.amount(values[0]), "z": labels[-1]},
        number={"x": write.wrong_amount(values[0])},
        label={"a": other},
        direction={"a": other, "x": f"{values[labels.index(other)]:,}"},
    )
    yield write.claim(
        "{a} brought in {x} and {b} {y}.|{a} and {b} made {x} and {y} respectively.|{a}为{x}，{b}为{y}。"
        "|Revenue was {x} for {a}, against {y} for {b}.|{a} ({x}) is ahead of {b} ({y}).|{a}和{b}分别为{x}和{y}。",
        {"a": a, "b": b, "x": write.amount(x), "y": write.amount(y)},
        number={"y": write.wrong_amount(y)},
        label=swap,
    )
    yield write.claim(
        "{a} accounts for {p} of revenue.|{a} made {x}, or {p} of the total.|{a}占总收入的{p}。|{a}'s share is {p}.",
        {"a": a, "x": f"{x:,}", "p": write.percent(x / whole)},
        percentage={"p": write.wrong_percent(x / whole)},
        label={"a": labels[-1 if one < count / 2 else 0]},
    )
    yield write.claim(
        "{a} is {p} {more} than {b}.|{a} earned {d} {more} than {b}.|{a}比{b}{高}{p}。|{a}'s revenue is {more} than {b}'s.",
        {
            "a": a,
            "b": b,
            "p": write.percent(x / y - 1),
            "d": write.amount(x - y),
            "more": "higher",
            "高": "高",
        },
        percentage={"p": write.wrong_percent(x / y - 1), "d": write.wrong_amount(x - y)},
        direction={"more": "lower", "高": "低"},
        label=swap,
    )
    yield write.claim(
        "Revenue totals {t} across {n} of them.|The total is {t}, an average of {m}.|{n}个合计{t}。"
        "|The top 3 make up {p} of the {t} total.|{a} leads, and the other {r} add up to {s}.",
        {
            "t": write.amount(whole),
            "n": count,
            "m": write.amount(whole / count),
            "p": write.percent(sum(values[:3]) / whole),
            "a": labels[0],
            "r": count - 1,
            "s": write.amount(whole - values[0]),
        },
        number={"t": write.wrong_amount(whole), "s": write.wrong_amount(whole - values[0])},
        count={"n": count + rng.randint(1, 5), "r": count + 1},
    )
    yield write.claim(
        "{k} of the {n} are above {v}.|Only {k} made more than {v}.|有{k}个超过{v}。",
        {"k": two, "n": count, "v": f"{y + 1:,}"},
        count={"k": two + rng.randint(1, 3)},
    )
    yield write.claim(
        "{a} made {r} times as much as {b}.|{a}是{b}的{r}倍。",
        {"a": a, "b": b, "r": f"{x / y:.1f}"},
        number={"r": f"{x / y * 1.4:.1f}"},
        label=swap,
    )


def _months(rng: random.Random) -> Iterator[Claim]:
    count, year = rng.randint(4, 12), rng.choice([2023, 2024, 2025])
    values = _values(rng, count)
    is_text = rng.random() < 0.4
    days = [f"{year}-{month:02}" if is_text else date(year, month, 1) for month in range(1, count + 1)]
    write = Writer(
        rng,
        _source(
            {"month": TEXT if is_text else MONTH, "revenue": SUMMED}, list(zip(days, values, strict=True))
        ),
    )
    names = list(calendar.month_name)[1 : count + 1]
    now = rng.randrange(1, count)
    elsewhere = rng.choice([each for each in range(count) if each not in (now, now - 1)])
    x, y = values[now], values[now - 1]
    up, down = (
        {"rose": "rose", "up": "up", "增长": "增长", "rise": "an increase"},
        {"rose": "fell", "up": "down", "增长": "下降", "rise": "a drop"},
    )
    said, reverse = (up, down) if x > y else (down, up)
    facts = said | {
        "m": names[now],
        "l": names[now - 1],
        "k": now + 1,
        "year": year,
        "x": write.amount(x),
        "y": write.amount(y),
        "p": write.percent(x / y - 1),
        "d": write.amount(abs(x - y)),
    }
    yield write.claim(
        "Revenue {rose} {p} in {m}.|In {m} {year}, revenue {rose} by {p}.|{m} was {up} {p} on {l}.|{year}年{k}月收入环比{增长}{p}。"
        "|Revenue reached {x} in {m}, {rise} of {p}.|Compared with {l}, {m} revenue {rose} {p}.",
        facts,
        percentage={"p": write.wrong_percent(x / y - 1)},
        direction=reverse,
        period={"year": year - 1},
    )
    yield write.claim(
        "Revenue {rose} from {y} in {l} to {x} in {m}.|{m} came in at {x}, {up} from {y}.|Revenue {rose} by {d} to {x} in {m}."
        "|{k}月收入从{y}{增长}到{x}。",
        facts,
        number={"x": write.wrong_amount(x)},
        direction=reverse,
        period={"m": names[elsewhere], "k": elsewhere + 1},
    )
    peak, low = values.index(max(values)), values.index(min(values))
    yield write.claim(
        "Revenue peaked in {a} at {x}.|{a} was the strongest month and {b} the weakest.|{k}月最高，达{x}。"
        "|It ranged from a low of {y} in {b} to a high of {x} in {a}.",
        {
            "a": names[peak],
            "b": names[low],
            "k": peak + 1,
            "x": write.amount(max(values)),
            "y": write.amount(min(values)),
        },
        number={"x": write.wrong_amount(max(values))},
        direction={"a": names[low], "b": names[peak], "k": low + 1},
    )
    change = values[-1] / values[0] - 1
    said, reverse = (up, down) if change > 0 else (down, up)
    yield write.claim(
        "Revenue {rose} {p} over the period.|Revenue {rose} {p} from January to {m}.|Q1 totalled {q}.|Revenue is {up} since January.",
        said | {"p": write.percent(change), "m": names[-1], "q": write.amount(sum(values[:3]))},
        percentage={"p": write.wrong_percent(change), "q": write.wrong_amount(sum(values[:3]))},
        direction=reverse,
    )


def _grid(rng: random.Random) -> Iterator[Claim]:
    name, labels = _labels(rng, rng.randint(2, 4))
    values = iter(_values(rng, 3 * len(labels)))
    cells = {(label, month): next(values) for label in labels for month in (1, 2, 3)}
    rows = [(date(2026, month, 1), label, value) for (label, month), value in cells.items()]
    write = Writer(rng, _source({"month": MONTH, name: TEXT, "revenue": SUMMED}, rows))
    (a, b), month = rng.sample(labels, 2), rng.choice([2, 3])
    x, y, whole = cells[a, month], cells[a, month - 1], sum(cells[a, each] for each in (1, 2, 3))
    facts = {"a": a, "m": calendar.month_name[month], "k": month, "x": write.amount(x)}
    yield write.claim(
        "{a} made {x} in {m}.|In {m}, {a} had {x}.|{a}在{k}月的收入为{x}。|{a} made {x} last month."
        if month == 3
        else "{m} revenue for {a} was {x}.",
        facts,
        number={"x": write.wrong_amount(x)},
        label={"a": b},
        period={"m": "January", "k": 1},
    )
    yield write.claim(
        "{a} {rose} {p} in {m}.|{a} totalled {t}.",
        facts
        | {"rose": "grew" if x > y else "declined", "p": write.percent(x / y - 1), "t": write.amount(whole)},
        percentage={"p": write.wrong_percent(x / y - 1), "t": write.wrong_amount(whole)},
        direction={"rose": "declined" if x > y else "grew"},
    )


def _single(rng: random.Random) -> Iterator[Claim]:
    where, period, others = rng.choice(
        [
            (
                "day >= '2026-03-01' AND day < '2026-04-01'",
                "last month",
                ["this month", "in 2026", "in February"],
            ),
            ("day BETWEEN '2025-04-01' AND '2025-06-30'", "in Q2 2025", ["in 2025", "in Q2 2024", "in Q3"]),
            ("EXTRACT(YEAR FROM day) = 2025", "last year", ["in 2024", "this year", "in March 2025"]),
            ("year = 2025 AND month = 7", "in July 2025", ["in June 2025", "in 2025"]),
            ("day >= '2026-01-01'", "so far this year", ["last year", "in March"]),
            ("TRUE", "to date", ["in 2026", "last month"]),
        ]
    )
    revenue, orders = _values(rng, 1)[0] * 40, rng.randint(120, 900)
    write = Writer(rng, _source({"revenue": SUMMED, "orders": SUMMED}, [(revenue, orders)], f"WHERE {where}"))
    yield write.claim(
        "Revenue {when} was {x}.|We made {x} from {n} orders {when}.|There were {n} orders {when}, about {m} per order.",
        {"when": period, "x": write.amount(revenue), "n": orders, "m": f"{revenue / orders:,.2f}"},
        period={"when": rng.choice(others)},
        number={"x": write.wrong_amount(revenue), "n": orders + 11},
        label={"n": f"{revenue:,}", "x": orders},
    )


def _two_years(rng: random.Random) -> Iterator[Claim]:
    name, labels = _labels(rng, 5)
    values = _values(rng, 10)
    rows = list(zip(labels, values[:5], values[5:], strict=True))
    write = Writer(rng, _source({name: TEXT, "revenue_2024": SUMMED, "revenue_2025": SUMMED}, rows))
    (a, y, x), (b, _, _) = rng.sample(rows, 2)
    yield write.claim(
        "{a} {rose} {p}, from {y} in 2024 to {x} in {year}.|{a} had {x} in {year}.|{a} {rose} {p} year over year.",
        {
            "a": a,
            "rose": "rose" if x > y else "fell",
            "p": write.percent(x / y - 1),
            "x": write.amount(x),
            "y": write.amount(y),
            "year": 2025,
        },
        direction={"rose": "fell" if x > y else "rose"},
        percentage={"p": write.wrong_percent(x / y - 1)},
        period={"year": 2023},
        label={"a": b},
    )


def _averages(rng: random.Random) -> Iterator[Claim]:
    name, labels = _labels(rng, 5)
    values, rates = _values(rng, 5), [each / 1000 for each in rng.sample(range(20, 900, 30), 5)]
    columns = {name: TEXT, "avg_price": AVERAGED, "return_rate": Format(kind="fraction", places=1)}
    write = Writer(rng, _source(columns, list(zip(labels, values, rates, strict=True))))
    true = f"{labels[0]} averages {write.amount(values[0])}."
    yield Claim(write.source, true, f"The total is {sum(values):,}.", "total of averages")
    yield write.claim(
        "{a} has a return rate of {p}.|{p} of {a}'s sales are returned.|{a}的退货率为{p}。",
        {"a": labels[1], "p": f"{100 * rates[1]:.1f}%"},
        percentage={"p": write.wrong_percent(rates[1])},
        label={"a": labels[2]},
    )
