"""The words for a comparison or a share of the total, and how they are taken out of a question's parse."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeVar

from agent_core.language.period_wordings import Period
from agent_core.language.tokens import Phrase, to_phrase

# C versus, J “compared” after its period, Y compare, U with, Z growth, z growth of, % share, p share of.
_WORDS = {
    "C": "vs, versus, against, compared to, compared with, compared against, relative to, 对比, 相比, 比, 较",
    "J": "相比, 比, 对比, 比较",
    "Y": "compare, 比较, 对比",
    "U": "with, to",
    "Z": "growth, growth rate, change, 增长, 增长了, 增长率, 增速, 变化",
    "z": "growth in, growth of, change in",
    "%": "share, shares, as a share, as a percentage, in percent, 占比, 比重, "
    + ", ".join(
        f"{lead}{share} of {total}"
        for lead in ("", "as ", "as a ")
        for share in ("share", "percentage", "percent", "%")
        for total in ("total", "the total")
    ),
    "p": "share of, percentage of, percent of, % of, proportion of",
}
_STEPS = {
    "year": ("yoy, 同比", "去年同期, 上年同期, 上一年", "去年"),
    "quarter": ("qoq", "上季度同期", "上季度, 上个季度"),
    "month": ("mom, 月环比", "上月同期, 上个月同期", "上月, 上个月"),
    "week": ("wow, 周环比", "上周同期", "上周"),
}
"""For each unit: more words for “year over year”, for “a year earlier”, and for “last year”."""
_OVER = ("{0} over {0}", "{0}-over-{0}", "{0} on {0}", "{0}-on-{0}")
_EARLIER = (
    "prior {0}",
    "{0} before",
    "a {0} ago",
    "a {0} earlier",
    "same period last {0}",
    "same time last {0}",
)
_PREVIOUS_PERIOD = "previous period, prior period, period before, last period, 上期, 上一期"
_LAST: dict[Phrase, str] = {
    to_phrase(words): unit
    for unit, (*_, last) in _STEPS.items()
    for words in (f"last {unit}", *last.split(", "))
}
_PREVIOUS = {("previous", unit): unit for unit in _STEPS}
KINDS = frozenset([*_WORDS, "K", "Q"])
"""K is a step such as “year over year”, and Q a baseline such as “a year earlier”."""

# Each matches the tokens to take out. A word that qualifies a metric can't follow “by”, “in” or “and”.
_BASELINE = re.compile(r"C[PQ]|&[PQ]J")
_AFTER_COMPARE = re.compile(r"[U&C]I?[PQ]$")
_QUALIFIER = re.compile(r"(?<![BIRO])[KZ%]|[zp](?=X?M)")


class Token(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def value(self) -> Any: ...
    @property
    def words(self) -> Phrase: ...


T = TypeVar("T", bound=Token)


@dataclass(frozen=True)
class Request:
    """What a question asks to have added to its metrics."""

    kind: Literal["share", "growth", "over", "earlier", "last", "period"]
    """`over` is “month over month”, `earlier` “vs the month before”, `last` “vs last month”."""
    unit: str = ""
    """Empty for the period's own length."""
    period: Period | None = None
    """The baseline that was named. None if it is uncertain."""
    may_rank: bool = False
    """In a top-N, the words may say what to rank by."""


def comparison_words() -> Iterator[tuple[str, str, str | None]]:
    """Yields each phrase with its kind and its unit."""
    yield from ((word, kind, None) for kind, words in _WORDS.items() for word in words.split(", "))
    yield from ((word, "Q", "") for word in _PREVIOUS_PERIOD.split(", "))
    yield from ((f"same {unit} last year", "Q", "year") for unit in _STEPS if unit != "year")
    yield from (("环比", "K", ""), ("period over period", "K", ""))
    for unit, (over, earlier, _) in _STEPS.items():
        yield from ((word.format(unit), "K", unit) for word in (*_OVER, *over.split(", ")))
        yield from ((word.format(unit), "Q", unit) for word in (*_EARLIER, *earlier.split(", ")))


def take_request(parse: Sequence[T]) -> tuple[list[T], Request] | None:
    """Returns the rest of the parse and what the words taken out of it ask for, or None if they make no sense."""
    shape = "".join(token.kind for token in parse)
    matches = [*_BASELINE.finditer(shape), *_QUALIFIER.finditer(shape)]
    if lead := re.match("[FL]*Y", shape):
        matches += _AFTER_COMPARE.finditer(shape)
    positions = {at for match in matches for at in range(*match.span())} | (
        {lead.end() - 1} if lead else set()
    )
    rest = [token for at, token in enumerate(parse) if at not in positions]
    request = _request([parse[at] for at in sorted(positions)])
    return (rest, request) if request and KINDS.isdisjoint(token.kind for token in rest) else None


def _request(tokens: Sequence[Token]) -> Request | None:
    kinds = {token.kind for token in tokens}
    if kinds & {"%", "p"}:
        return Request("share") if kinds <= {"%", "p"} else None
    named = [token for token in tokens if token.kind in "KPQ"]
    grows = bool(kinds & {"Z", "z"})
    if len(named) != 1:
        return Request("growth", may_rank=True) if grows and not named else None
    (token,) = named
    if token.kind == "K":
        return Request("over", token.value, may_rank=True)
    if token.kind == "Q":
        return Request("earlier", token.value, may_rank=grows)
    if token.words in _PREVIOUS:
        return Request("earlier", _PREVIOUS[token.words], may_rank=grows)
    return Request(
        "last" if token.words in _LAST else "period", _LAST.get(token.words, ""), token.value, grows
    )
