"""Reads the kind of chart that a question asks for."""

import re

from agent_core.types.chart import ChartWish

_AS = r"\b((as|in) (a )?)?"
_CHART = r" (chart|graph|plot)s?\b"
_WISHES: dict[ChartWish, str] = {
    "none": r"\b(no|without( a)?) (chart|graph|plot)s?\b|\b(as a table|table only)\b|不要图表?",
    "stacked": rf"{_AS}stacked( (bar|column)s?({_CHART}|\b)|{_CHART})|\bstacked\W*$|堆[叠积](柱状|条形)?图",
    "heatmap": rf"{_AS}heat ?map\b|热力图",
    "pie": rf"{_AS}(pie|donut|doughnut){_CHART}|\b(as|in) (a )?pie\b|饼状?图|环形图",
    "bar": rf"{_AS}(bar|column){_CHART}|\bas (a )?bars?\b|柱[状形]图|条形图",
    "line": rf"{_AS}line{_CHART}|\bas (a )?lines?\b|折线图",
    "scatter": rf"{_AS}scatter( ?plot| chart)?\b|散点图",
}
_REFUSED = re.compile(r"(\b(not|instead of|rather than)( as)?( a)? |不要用?|不用|不是)$", re.IGNORECASE)
_CLOSING = re.compile(r"[ ,，]*(?:\b(?=as |no |without )|用|画成)(?=(?P<wish>.+))", re.IGNORECASE)
_OTHER_KINDS = re.compile(
    rf"\b(area|box|bubble|funnel|gantt|radar|waterfall){_CHART}|\b(tree ?map|sankey)\b|\b(as|on) a map\b"
    r"|(面积|漏斗|雷达|瀑布|气泡|桑基)图|用地图",
    re.IGNORECASE,
)


def wish_in(question: str) -> tuple[ChartWish, str]:
    """Returns the kind of chart that the question asks for, and the question without those words."""
    for wish, pattern in _WISHES.items():
        for match in re.finditer(pattern, question, re.IGNORECASE):
            if not _REFUSED.search(question[: match.start()]):
                return wish, re.sub(pattern, " ", question, flags=re.IGNORECASE)
    return "auto", question


def without_wish(question: str) -> str:
    """Returns the question without a closing wish such as “as a pie”, which can't be a stored value instead."""
    for match in _CLOSING.finditer(question):
        wish, rest = wish_in(match["wish"])
        if wish != "auto" and not re.search(r"\w", rest):
            return question[: match.start()]
    return question


def asks_for_another_kind(question: str) -> bool:
    """Whether the question asks for a kind of chart that genbi doesn't draw."""
    return bool(_OTHER_KINDS.search(question))
