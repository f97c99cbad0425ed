"""Finds the numbers in prose: digits in any notation, English and Chinese number words, and their hedges."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, TypeVar

from agent_core.present.meaning import units

K = TypeVar("K")
Unit = Literal["plain", "money", "percent", "points", "times"]
Hedge = Literal["exact", "about", "nearly", "over", "under"]

_SCALES = {
    1e3: "k|thousand|tsd|mil|千",
    1e4: "[万萬]",
    1e5: "lakhs?|十万",
    1e6: "m|mn|mm|mio|mln|million(?:s|en)?|millones|milh[oõ]es|milioni|百万",
    1e7: "crores?|千万",
    1e8: "[亿億]",
    1e9: "b|bn|billion|mrd|milliard(?:s|en)?",
    1e12: "tn|trillion|万亿",
}
_UNITS: dict[Unit, str] = {
    "points": r"(?:percentage|%) points?|pp|p\.p\.|pts|个百分点",
    "percent": r"[%％٪]|per ?cent[o]?|pct|prozent|por ciento|pour cent",
    "times": r"[x×倍]|times|-?fold",
    "money": r"[€£$](?!\s?\d)|[元円]|[美欧日]元|英镑|dollars|euros|usd|eur|gbp",
}
_HEDGES_BEFORE: dict[Hedge, str] = {
    "under": r"(?:no|not) more than|(?:less|fewer|lower) than|under|below|at most"
    r"|(?<!add )(?<!adds )(?<!added )(?<!adding )(?<!went )(?<!was )(?<!is )up to|within|shy of|short of"
    r"|<=?|≤|不[到足]|不超过|[低少小]于|跌破",
    "over": r"(?:no|not) (?:less|fewer) than|(?:more|greater|higher) than|over|above|at least|exceed(?:s"
    r"|ed|ing)?"
    r"|topp(?:ed|ing)|passed|upwards of|>=?|≥|不[低少]于|超过?了?|逾|[高多大]于|至少|突破了?",
    "nearly": r"nearly|almost|将近|(?<![最接])近",
    "about": r"about|around|roughly|approximately|approx\.?|some|close to|near|circa|ca\.|rund|etwa|environ"
    r"|~|≈|大?约为?|接近|大概",
}
_HEDGES_AFTER: dict[Hedge, str] = {
    "over": r"\+|(?: \w+)? (?:or|and) (?:more|higher|above|up\b(?! \w))|.?以上|[多余]",
    "under": r"(?: \w+)? or (?:less|fewer|lower|below)|.?以[下内]",
    "about": r" or so|.?左右",
}
_INCLUSIVE = re.compile(r"no|at |up to|within|.=|[≤≥]|不[超低少]|至少", re.IGNORECASE)
_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_CARDINALS.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_MULTIPLES = {"twice": 2, "doubl": 2, "tripl": 3, "quadrupl": 4, "halv": 0.5, "翻": 2, "减半": 0.5}
_CHINESE_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_CHINESE_POWERS = {"十": 10, "百": 100, "千": 1000}

_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_CHINESE = "[一二两三四五六七八九十][零一二两三四五六七八九十百千]*"
_SCALE = "|".join(_SCALES.values())
_SUFFIX = (
    rf"(?:\s?(?P<scale>万亿|千万|{_SCALE})(?![a-z]))?(?:\s?(?P<unit>{'|'.join(_UNITS.values())})(?![a-z]))?"
)
_DIGITS = re.compile(
    r"(?<![a-z\d_])(?<![a-z]-)(?P<sign>(?<![\d%])[-−+])?(?P<currency>[$€£¥￥₹]\s?)?(?P<inner>[-−])?"
    r"(?P<digits>\d{1,3}(?: \d{3})+(?:,\d+)?(?![\d.,]\d|\d)|\d+(?:[.,'’\u202f\u00a0٫٬]\d+)*|\.\d+)"
    rf"{_SUFFIX}(?!\d|[.,]\d|(?:st|nd|rd|th)\b|(?<=\d)[a-z]+\d)",
    re.IGNORECASE,
)
_SPELT = re.compile(
    rf"(?P<word>\b(?:(?:{_WORD})(?:-(?:{_WORD}))?|a(?= (?:hundred|thousand|million|billion)))(?: hundred)?\b"
    rf"|(?<![第周期这那同统唯之每上下]){_CHINESE}(?=[个家名位种类项笔单条款件人倍万亿元])){_SUFFIX}",
    re.IGNORECASE,
)
_FRACTION = re.compile(
    rf"\b(?P<top>a|an|{_WORD})[ -](?P<part>{'|'.join(_PARTS)})s?\b(?=\s*(?:[,.;)]|$)| (?:of|more|less"
    rf"|higher|lower|the|as|from|in|since)\b)"
    rf"|(?<!first )(?<!second )(?<!the )(?<!-)\bhalf(?=[,.;)]|$| [§¶]| (?:of|as|the|that|our|all|in|from"
    rf"|c[ao]mes?|is|are|was|were|ha[ds]|have)\b)"
    r"|一半|(?<=[过近])半数?"
    rf"|\b(?<![.,])(?P<some>{_WORD}|\d\d?) in (?:every )?(?P<every>{_WORD}|100|\d\d?)\b(?![,.]\d)"
    rf"|(?P<below>{_CHINESE}|百)分之(?P<above>{_CHINESE})|(?P<tenths>[一二两三四五六七八九])成(?![交本])",
    re.IGNORECASE,
)
_MULTIPLE = re.compile(
    r"\b(twice|(?:doubl|tripl|quadrupl|halv)(?:e[ds]?|ing))\b(?![ -](?:digit|count|check))|翻了?一?[番倍]|减半",
    re.I,
)
_ROUGH = 0.1
"""How far off a hedged round number may be, as a share of it."""


@dataclass(frozen=True)
class Number:
    """A number as it was written, with how precisely it was meant."""

    start: int
    end: int
    text: str
    readings: tuple[tuple[float, float], ...]
    """Each possible size, with half of its last digit's place. “1.240” has two in some languages."""
    unit: Unit = "plain"
    sign: int = 0
    hedge: Hedge = "exact"
    is_inclusive: bool = False
    """A bound that the value itself meets, as “at least” is."""
    written_in: units.Unit | None = None

    @property
    def value(self) -> float:
        return self.readings[0][0]

    @property
    def seconds(self) -> float:
        """The length of the unit of time that it is written in, or 0."""
        unit = self.written_in
        return (unit.size or 0) if unit and unit.measures == "time" else 0

    @property
    def is_bound(self) -> bool:
        return self.hedge in ("over", "under")

    @property
    def may_be_count(self) -> bool:
        return self.unit == "plain" and not self.sign and self.value.is_integer()

    @property
    def trace(self) -> re.Pattern[str]:
        """What any text that has this number holds. It is far quicker to look for than the number."""
        digits = "[^a-z]?".join(re.sub(r"\D", "", f"{self.value:.6e}"[:8]).rstrip("0") or "0")
        words = [word for word, value in _WORDS.items() if value in (self.value, self.value // 10 * 10 or -1)]
        spelt = [*words, *(_PARTS if self.unit == "percent" else ()), "hundred|[两一二三四五六七八九十半]"]
        return re.compile("|".join([digits, *spelt]), re.IGNORECASE)

    def fits(self, actual: float) -> bool:
        """Whether this is a fair way to write the size of `actual`."""
        return any(self._fits(abs(actual), value, rounding) for value, rounding in self.readings)

    def _fits(self, actual: float, value: float, rounding: float) -> bool:
        if self.hedge == "exact":
            return abs(actual - value) <= rounding
        if self.hedge == "over":
            return value <= actual <= 2 * value
        if self.hedge == "under":
            return value / 5 <= actual <= value
        leading = f"{value:g}".replace(".", "").strip("0")
        is_round = len(leading) == 1 or (len(leading) == 2 and leading.endswith("5"))
        slack = max(rounding, value * (_ROUGH if is_round else 0.025))
        return value - slack <= actual <= value + (slack if self.hedge == "about" else value * 0.005)


def find_numbers(text: str, *, any_notation: bool = False) -> list[Number]:
    """Returns the text's numbers in order. With `any_notation`, “1.240” may also be read as 1240."""
    found: list[Number] = []
    for number in (*_fractions(text), *_multiples(text), *_digits(text, any_notation), *_spelt(text)):
        if not any(number.start < other.end and other.start < number.end for other in found):
            found.append(number)
    found.sort(key=lambda number: number.start)
    for index, (first, second) in enumerate(pairwise(found)):
        is_range = text[first.end : second.start] in ("-", "–", "~")
        if is_range and first.unit == "plain":  # as in “10-12%”
            found[index] = replace(first, unit=second.unit)
        if not first.written_in and text[first.end : second.start].strip() in ("-", "–", "to", "and"):
            found[index] = replace(found[index], written_in=second.written_in)
    return [_with_hedge(number, text) for number in found]


def _digits(text: str, any_notation: bool) -> Iterator[Number]:
    for match in _DIGITS.finditer(text):
        readings = list(_readings(match["digits"]))
        if readings:
            sign = {"+": 1, None: 0}.get(match["sign"] or match["inner"], -1)
            number = _scaled(match, readings if any_notation else readings[:1])
            if match["currency"]:
                number = replace(number, unit="money", written_in=units.unit_named(match["currency"]))
            yield replace(number, sign=sign)


def _readings(digits: str) -> Iterator[tuple[float, float]]:
    """Yields the value and its rounding, read with a decimal point and then with a decimal comma."""
    for point, group in ((".", ","), (",", ".")):
        whole, _, fraction = re.sub(r"['’\u202f\u00a0 ٬]", group, digits).replace("٫", point).partition(point)
        grouped = re.fullmatch(rf"\d*|(?!0)\d{{1,3}}(\{group}\d{{2,3}})*\{group}\d{{3}}", whole)
        if grouped and re.fullmatch(r"\d*", fraction):
            whole = whole.replace(group, "")
            zeros = min(len(whole) - len(whole.rstrip("0")), len(whole) - 2)
            zeros = 0 if fraction or len(whole) < 4 else zeros
            yield float(f"{whole}.{fraction or 0}"), 0.501 * 10.0 ** min(zeros - len(fraction), 300)


def _spelt(text: str) -> Iterator[Number]:
    for match in _SPELT.finditer(text):
        value = _word_value(match["word"])
        if value > 1 or match["scale"] or match["unit"]:  # “one” is mostly a pronoun
            yield _scaled(match, [(value, 0.05 if match["scale"] else 0.501)])


def _scaled(match: re.Match[str], readings: list[tuple[float, float]]) -> Number:
    scale, unit = _key_of(_SCALES, match["scale"]) or 1, _key_of(_UNITS, match["unit"]) or "plain"
    scaled = tuple((float(value * scale), rounding * scale) for value, rounding in readings)
    if unit == "times":
        scaled = tuple((value, min(rounding, value * _ROUGH)) for value, rounding in scaled)
    after = re.sub("^ (full|complete|whole|calendar)|完整", "", match.string[match.end() : match.end() + 24])
    written_in = units.unit_named(match["unit"] or after)
    return Number(*match.span(), match[0], scaled, unit, written_in=written_in)


def _key_of(spellings: dict[K, str], word: str | None) -> K | None:
    return next((key for key, words in spellings.items() if re.fullmatch(words, word or "", re.I)), None)


def _word_value(words: str) -> int:
    if words.isdigit():
        return int(words)
    if words.isascii():
        value = sum(_WORDS.get(word, 1) for word in re.split("[ -]", words.lower().removesuffix(" hundred")))
        return value * 100 if words.lower().endswith("hundred") else value
    total = digit = 0
    for character in words:
        if character in _CHINESE_POWERS:
            total, digit = total + (digit or 1) * _CHINESE_POWERS[character], 0
        else:
            digit = _CHINESE_DIGITS.get(character, 0)
    return total + digit


def _fractions(text: str) -> Iterator[Number]:
    for match in _FRACTION.finditer(text):
        if match["part"]:
            top, bottom = _word_value(match["top"]), _PARTS[match["part"].lower()]
        elif match["tenths"]:
            top, bottom = _word_value(match["tenths"]), 10
        else:
            top = _word_value(match["some"] or match["above"] or "1")
            bottom = _word_value(match["every"] or match["below"] or "2")
        if top < bottom or bottom == 100:
            percent = 100 * top / bottom
            rounding = 0.501 if bottom == 100 else min(3, percent * _ROUGH)
            yield Number(*match.span(), match[0], ((percent, rounding),), "percent")


def _multiples(text: str) -> Iterator[Number]:
    for match in _MULTIPLE.finditer(text):
        value = next((size for word, size in _MULTIPLES.items() if match[0].lower().startswith(word)), 0)
        yield Number(*match.span(), match[0], ((float(value), value * 0.075),), "times")


def _with_hedge(number: Number, text: str) -> Number:
    """Returns the number with its hedge, which then counts as part of its span."""
    offset = max(0, number.start - 24)
    for hedge, words in _HEDGES_BEFORE.items():
        if match := re.compile(rf"(?<![a-z])(?:{words})\s?$", re.I).search(text, offset, number.start):
            is_inclusive = bool(_INCLUSIVE.match(match[0]))
            return replace(number, hedge=hedge, start=match.start(), is_inclusive=is_inclusive)
    for hedge, words in _HEDGES_AFTER.items():
        if match := re.compile(words, re.I).match(text, number.end):
            return replace(number, hedge=hedge, end=match.end(), is_inclusive=True)
    return number
