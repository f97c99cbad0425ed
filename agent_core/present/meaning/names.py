"""What a column's name suggests. This is the last resort, and it never rescales a number."""

import re
from decimal import Decimal

from agent_core.common.text import name_words

_ID = {"id", "key", "code", "zip", "zipcode", "postcode", "phone", "sku", "no", "number", "isbn", "编号"}
_MONEY = re.compile(
    r"\b(revenue|sales|amount|price|cost|spend|spent|profit|salary|aov|gmv|[ma]rr|order value)\b|额|价|收入"
    r"|\b(order|invoice|basket|cart|bill)s? (sub)?total$"
)
_MONEY_OR_NOT = re.compile(r"\b(total|subtotal|fee|balance|value|paid|payment|charge|tax|net|gross)$")
_COUNT = re.compile(r"\b(count|n|num|number|units|quantity|qty)\b|数量")
_DURATION = re.compile(r"\b(seconds|minutes|hours|days|weeks|months|years|duration)\b")
_PERCENT = re.compile(r"\b(pct|percent|percentage)\b|百分|%")
_SHARE = re.compile(r"\b(share|fraction|proportion)\b|占比")
_RATE = re.compile(r"\b(rate|ratio|growth|margin|change)\b|率")
_MULTIPLE = re.compile(r"\b(per|times|multiple|multiplier|factor|index)\b|倍|每")
_AVERAGE = re.compile(r"\b(avg|average|mean|median|aov)\b|均")
_LEVEL = re.compile(r"\b(min|max|price|score|rating|rank|age|temperature|cumulative|running)\b|单价")
_GOOD = re.compile(
    r"\b(revenue|sales|profit|margin|growth|orders|signups|rating|satisfaction|conversions?|retention"
    r"|on time|savings?)\b|收入|销售|利润"
)
_BAD = re.compile(
    r"\b(late|delays?|churn|errors?|defects?|costs?|refunds?|complaints?|wait|latency|failures?|failed|cancel\w*|lost"
    r"|transit|downtime|overdue|bounce|no shows?)\b|成本|延误|投诉|流失"
)
_RELATIVE = {"this", "last", "next", "previous", "prior", "per"}
_CURRENCY = {"currency", "ccy", "币种"}
_SYMBOLS = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥", "cny": "¥", "inr": "₹"}
_OTHER_CURRENCIES = {
    "aud",
    "brl",
    "cad",
    "chf",
    "dkk",
    "hkd",
    "krw",
    "mxn",
    "nok",
    "nzd",
    "pln",
    "sek",
    "sgd",
}
# Each part of a date: its `strftime` code, its names, and the lowest and highest number that it takes.
_DATE_PARTS = (
    ("%Y", {"year", "yr", "fy", "年", "年份"}, 1000, 2999),
    ("%q", {"quarter", "qtr", "季度"}, 1, 4),
    ("%m", {"month", "月", "月份"}, 1, 12),
    ("%W", {"week"}, 0, 53),
    ("%w", {"dow", "weekday", "dayofweek", "isodow"}, 0, 7),
    ("%d", {"day", "date"}, 0, 366),
    ("%H", {"hour"}, 0, 24),
)
_DATE_IN_DIGITS = re.compile(r"(19|20)\d\d(\d{1,2}|\d{4})")


def is_money(name: str) -> bool:
    phrase = phrase_of(name)
    *others, last = name_words(name) or [""]
    is_in_a_currency = last in _SYMBOLS and not {"to", "per", "rate", "fx"} & set(others)
    is_other = _COUNT.search(phrase) or _DURATION.search(phrase) or says_percent(name)
    is_ratio = re.search(r"\b(rate|ratio|rank)$|率", phrase)
    return bool(_MONEY.search(phrase) or is_in_a_currency) and not is_other and not is_ratio


def may_be_money(name: str) -> bool:
    """Whether it is money where a currency stands beside it."""
    is_other = is_count(name) or is_duration(name) or says_share(name)
    return is_money(name) or (bool(_MONEY_OR_NOT.search(phrase_of(name))) and not is_other)


def is_unit_price(name: str) -> bool:
    """Whether it is what one of something costs, which is rightly added up once for each sale."""
    words = set(name_words(name))
    return is_money(name) and bool(words & {"price", "unit", "per", "单价"}) and "total" not in words


def is_count(name: str) -> bool:
    return bool(_COUNT.search(phrase_of(name)))


def is_duration(name: str) -> bool:
    return bool(_DURATION.search(phrase_of(name))) and not _MONEY.search(phrase_of(name))


def is_flag(name: str) -> bool:
    return name_words(name)[:1] in (["is"], ["has"])


def is_id(name: str) -> bool:
    *others, last = name_words(name) or [""]
    return last in _ID and not {"count", "total", "of"} & set(others)


def says_percent(name: str) -> bool:
    return bool(_PERCENT.search(phrase_of(name))) or "%" in name


def says_share(name: str) -> bool:
    """Whether the name is that of a part of a whole, on either scale."""
    return says_percent(name) or bool(_SHARE.search(phrase_of(name)))


def says_rate(name: str) -> bool:
    """Whether the name may be that of a share, though an hourly rate or a margin in dollars isn't one."""
    return says_share(name) or bool(_RATE.search(phrase_of(name)))


def says_multiple(name: str) -> bool:
    """Whether the name is that of so many per something, or so many times something."""
    return bool(_MULTIPLE.search(phrase_of(name))) and not says_share(name)


def says_average(name: str) -> bool:
    return bool(_AVERAGE.search(phrase_of(name))) and not says_rate(name)


def polarity(name: str) -> int:
    """Returns 1 if more of it is better, -1 if less is, and 0 if the name doesn't tell."""
    return bool(_GOOD.search(phrase_of(name))) - bool(_BAD.search(phrase_of(name)))


def may_add_up(name: str) -> bool:
    """Whether a stored column of this name may be summed, which an average, a rate or a price may not."""
    phrase = phrase_of(name)
    return not (says_rate(name) or any(each.search(phrase) for each in (_MULTIPLE, _AVERAGE, _LEVEL)))


def names_a_currency(name: str) -> bool:
    """Whether a column of this name says which currency each row is in."""
    return bool(_CURRENCY & set(name_words(name))) and not is_money(name)


def currency_in(name: str) -> str:
    """Returns the currency that the name states: a symbol, a code, `cents` or `local`. Otherwise ""."""
    for word in name_words(name):
        if word in _SYMBOLS:
            return "cents" if "cents" in name_words(name) else _SYMBOLS[word]
        if word in _OTHER_CURRENCIES or word in ("cents", "local"):
            return word
    return next((symbol for symbol in _SYMBOLS.values() if symbol in name), "")


def date_part(name: str) -> str:
    """Returns the `strftime` code of the part of a date that the name ends with, or ""."""
    words = [word for word in name_words(name) if word not in ("name", "num", "number", "no")]
    if len(words) > 2 and words[-2] == "of":  # as in day_of_week
        words = ["dow"] if words[-3:] == ["day", "of", "week"] else words[:-2]
    if not words or _RELATIVE & set(words) or is_money(name):
        return ""
    return next((code for code, names, _, _ in _DATE_PARTS if words[-1] in names), "")


def months_in(name: str) -> int:
    """Returns the length of the year, quarter or month that a name or a `strftime` code stands for, or else 0."""
    return {"%Y": 12, "%q": 3, "%m": 1}.get(name if "%" in name else date_part(name), 0)


def fits_date_part(code: str, numbers: list[Decimal]) -> bool:
    """Whether the whole numbers could be that part of a date, or dates in digits such as 202503."""
    lowest, highest = next((low, high) for each, _, low, high in _DATE_PARTS if each == code)
    return all(lowest <= each <= highest or _DATE_IN_DIGITS.fullmatch(str(int(each))) for each in numbers)


def phrase_of(name: str) -> str:
    return " ".join(name_words(name))
