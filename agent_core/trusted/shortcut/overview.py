"""Reads “how are we doing?”, which asks for the team's metrics against the previous period."""

import re
from datetime import date
from typing import NamedTuple

from agent_core.language.periods import find_periods
from agent_core.language.tokens import normalize, to_phrase
from agent_core.metrics.query import MetricQuery
from agent_core.trusted.shortcut.metric_questions import MetricQuestions

_US = r"we|things|(?:the )?(?:business|company)"
_ASKS = (
    re.compile(
        r"(?:how (?:is|are|was|were|did)|hows) (?P<subject>.+?) (?:doing|going|do|performing)\b(?P<scope>.*)"
    ),
    re.compile(r"(?:hows|how is) business(?P<scope>.*)"),
    re.compile(
        r"(?P<scope>.*?)(?:我们的?)?(?:业绩|业务|生意|经营情况|经营状况|我们做得)(?:怎么样|如何)[？。]?"
    ),
)


class Overview(NamedTuple):
    queries: list[MetricQuery]
    names_a_period: bool = False
    """If not, each query is of this month."""


async def read_overview(questions: MetricQuestions, metrics: list[str], text: str, today: date) -> Overview:
    """Returns a comparison for each of the `metrics`, or for the one that is named. Empty for any other question."""
    match = next(filter(None, (each.fullmatch(normalize(text)) for each in _ASKS)), None)
    if not match:
        return Overview([])
    subject, scope = match.groupdict().get("subject"), _as_typed(match["scope"], text)
    if subject and not re.fullmatch(_US, subject):
        metrics = [subject] if questions.is_only_a_metric(subject) else []
    if questions.metrics_in(to_phrase(scope)):
        return Overview([])
    queries = []
    for name in metrics:
        query = await questions.read(f"{name} {scope} vs the previous period", today, None)
        query = query or await questions.read(f"{name} {scope}", today, None)
        if query and query.is_comparison and not (query.by or query.grain):
            queries.append(query)
    return Overview(queries, bool(find_periods(normalize(scope), today)))


def _as_typed(words: str, text: str) -> str:
    """Restores the capitals, which may mark a stored value."""
    words = words.removesuffix("so far").strip()
    match = re.search(re.escape(words), text, re.IGNORECASE)
    return match[0] if match else words
