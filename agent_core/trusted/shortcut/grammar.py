"""Turns one reading of a question into the metric queries that it may mean. Only exactly one will do."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from agent_core.language.periods import Period, may_build_on
from agent_core.metrics.query import MetricQuery, MetricTerm
from agent_core.trusted.shortcut.vocabulary import TokenMeaning

# Over the letters of `vocabulary.Meaning`.
_CLAUSES = (
    r"H?M(&?M)*E?",  # how many orders did we have
    r"A",  # monthly
    r"B[DG](&?B?[DG])*",  # by month and country
    r"O?[IR]?V(&?V)*",  # only in Germany
    r"O?I?P",  # in 2024
    r"[TW]N([DG](BM)?)?",  # top 5 countries by revenue
)
_QUESTION = re.compile(rf"[F&]*S?L?({'|'.join(_CLAUSES)})+[EOSF]*")


def queries_meant(
    reading: Sequence[TokenMeaning], metrics: Mapping[str, MetricTerm], earlier: MetricQuery | None
) -> list[MetricQuery | None]:
    """Empty if the reading is no question. None stands for a meaning that no metric query expresses."""
    worded = "".join(meaning.kind for meaning in reading)
    shape = worded.replace("X", "")
    if not _QUESTION.fullmatch(shape) or not (earlier or "M" in shape):
        return []
    named = [metrics[name] for name in {meaning.value for meaning in reading if meaning.kind == "M"}]
    if len(named) > 1 and re.search("M(?!&M).*M", shape):
        return []  # “order revenue” and “revenue from new customers” aren't two metrics
    said = _fields(reading, shape)
    if said is None or ("H" in shape and not all(metric.counts for metric in named)):
        return [None]
    if TokenMeaning("X", "sum") in reading and not all(metric.totals for metric in named):
        return [None]  # the total of what the metric averages?
    follows = shape.startswith(("F", "&")) or shape.endswith("F") or "S" in shape
    alone = _checked(said, said) if "metrics" in said else None
    if not earlier:
        return [None if follows else alone]
    changed = _changed(earlier, said, shape)
    if not alone or (follows and said.keys() == {"metrics"} and "X" not in worded):
        return [changed]
    return [alone, changed] if follows or worded == "M" else [alone]


def _fields(reading: Sequence[TokenMeaning], shape: str) -> dict[str, Any] | None:
    def values(kinds: str) -> list[Any]:
        return list(dict.fromkeys(meaning.value for meaning in reading if meaning.kind in kinds))

    grains, periods, numbers = values("GA"), values("P"), values("N")
    if max(map(len, (grains, periods, numbers))) > 1 or ("T" in shape and "W" in shape):
        return None
    said: dict[str, Any] = {
        "metrics": values("M"),
        "by": values("D"),
        "grain": grains and grains[0],
        "where": {},
    }
    for dimension, stored in values("V"):
        said["where"].setdefault(dimension, []).append(stored)
    if re.search("V&V", shape) and len(said["where"]) > 1:
        return None  # in both, or in either?
    said = {name: value for name, value in said.items() if value}
    if periods:
        said |= {"start": periods[0].start, "end": periods[0].end}
    if numbers:
        said |= {"top": numbers[0], "lowest": "W" in shape}
    return said


def _changed(earlier: MetricQuery, said: dict[str, Any], shape: str) -> MetricQuery | None:
    fields = earlier.model_dump()
    if said.keys() & {"by", "grain"}:
        regroups = (earlier.by and "by" not in said) or (earlier.grain and "grain" not in said)
        may_add = shape.startswith("&") and "by" in said and earlier.by
        if (earlier.top and "top" not in said) or ("S" not in shape and (regroups or may_add)):
            return None  # as well as the earlier grouping, or in its place?
        fields |= {"by": [], "grain": None}
    if "where" in said and "O" not in shape and earlier.where.keys() - said["where"].keys():
        return None  # within the earlier filter, or in its place?
    if shape.startswith("&") and any(len(earlier.where.get(name, ())) > 1 for name in said.get("where", ())):
        return None  # one more for the list, or this one alone?
    if "start" in said and may_build_on(
        Period(earlier.start, earlier.end), Period(said["start"], said["end"])
    ):
        return None
    return _checked(fields | said | {"where": earlier.where | said.get("where", {})}, said)


def _checked(fields: dict[str, Any], said: dict[str, Any]) -> MetricQuery | None:
    query = MetricQuery(**fields)
    if query.top and (len(query.by) + bool(query.grain) != 1 or len(query.metrics) > 1):
        return None  # overall or within each group, and by which metric?
    if any(len(values) > 1 and name not in query.by for name, values in said.get("where", {}).items()):
        return None  # together, or one by one?
    return query
