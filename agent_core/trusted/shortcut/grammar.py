"""Turns one parse of a question into the metric queries that it may mean."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from agent_core.language.period_wordings import Clock
from agent_core.language.periods import Period, may_build_on
from agent_core.metrics.query import MetricQuery, MetricTerm
from agent_core.trusted.shortcut.comparison_words import KINDS, take_request
from agent_core.trusted.shortcut.comparisons import is_certain, with_request
from agent_core.trusted.shortcut.vocabulary import TOTAL, TokenMeaning

# Regular expressions over the letters of `TokenMeaning.kind`.
_CLAUSES = (
    r"H?M(&?M)*E?",  # how many orders did we have
    r"A",  # monthly
    r"B[DG](&?B?[DG])*",  # by month and country
    r"O?[IR]?V(&?V)*",  # only in Germany
    r"O?I?P",  # in 2024
    r"[TW]N([DG](BM)?)?",  # top 5 countries by revenue
)
_QUESTION = re.compile(rf"[F&]*S?L?({'|'.join(_CLAUSES)})+[EOSF]*")


def candidate_queries(
    parse: Sequence[TokenMeaning],
    metrics: Mapping[str, MetricTerm],
    earlier: MetricQuery | None,
    clock: Clock,
) -> list[MetricQuery | None]:
    """Returns the metric queries that the parse may mean, alone or as a follow-up to `earlier`.

    The list is empty if the parse doesn't fit the grammar. None stands for an interpretation that no metric
    query expresses. The caller accepts a question only if all interpretations agree.
    """
    if not is_comparing(parse):
        queries = _plain_queries(parse, metrics, earlier)
    else:
        queries = _comparing_queries(parse, metrics, earlier and earlier.plain(), clock)
    return [
        query
        if query and is_certain(query, (metrics[name] for name in query.metrics if name in metrics))
        else None
        for query in queries
    ]


def is_comparing(parse: Sequence[TokenMeaning]) -> bool:
    """Returns whether the parse has words for a comparison or a share."""
    return any(meaning.kind in KINDS for meaning in parse)


def _comparing_queries(
    parse: Sequence[TokenMeaning],
    metrics: Mapping[str, MetricTerm],
    earlier: MetricQuery | None,
    clock: Clock,
) -> list[MetricQuery | None]:
    if not (taken := take_request(parse)):
        return []
    rest, request = taken
    shape = "".join(meaning.kind for meaning in rest)
    if request.may_rank and re.search("[TW]", shape):
        return [None]  # ranked by the metric, or by its change?
    if re.fullmatch("[F&SLE]*", shape):
        queries: list[MetricQuery | None] = [earlier] if earlier else []
    else:
        queries = _plain_queries(rest, metrics, None if shape == "M" else earlier)
    is_follow_up = "P" not in shape and earlier is not None
    return [query and with_request(query, request, clock, is_follow_up=is_follow_up) for query in queries]


def _plain_queries(
    parse: Sequence[TokenMeaning], metrics: Mapping[str, MetricTerm], earlier: MetricQuery | None
) -> list[MetricQuery | None]:
    kinds_in_order = "".join(meaning.kind for meaning in parse)
    shape = kinds_in_order.replace("X", "")
    if not _QUESTION.fullmatch(shape) or not (earlier or "M" in shape):
        return []
    if re.search("[IR]X", kinds_in_order):
        return []  # “for total” names something
    named = [metrics[name] for name in {meaning.value for meaning in parse if meaning.kind == "M"}]
    if re.search("M(?!&M).*M", shape) and (len(named) > 1 or not re.fullmatch("[^M]*M[^M]*NDBM[^M]*", shape)):
        return []  # “order revenue” and “revenue from new customers” aren't two metrics
    if _may_want_two_scopes(parse, shape, len(named)):
        return [None]
    stated = _stated_fields(parse, shape)
    if stated is None or ("H" in shape and not all(metric.counts for metric in named)):
        return [None]
    if TOTAL in parse and not all(metric.totals for metric in named):
        return [None]  # the total of what the metric averages?
    is_follow_up = shape.startswith(("F", "&")) or shape.endswith("F") or "S" in shape
    standalone = _unambiguous_query(stated, stated) if "metrics" in stated else None
    if not earlier:
        return [None if is_follow_up else standalone]
    # “Overall” may drop any of the earlier filters and groups.
    amended = None if "X" in kinds_in_order else _amend(earlier, stated, shape)
    if not standalone or (is_follow_up and stated.keys() == {"metrics"}):
        return [amended]
    return [standalone, amended] if is_follow_up or kinds_in_order == "M" else [standalone]


def _may_want_two_scopes(parse: Sequence[TokenMeaning], shape: str, metric_count: int) -> bool:
    """Returns whether one figure may be meant in full, and another only in part."""
    if "M&M" in shape and shape.count("M") > metric_count:
        return True  # “orders and orders in Germany”
    if TokenMeaning("X") in parse and "V" in shape:
        return True  # “revenue overall, in Germany”
    return metric_count > 1 and "V" in shape and TOTAL in parse


def _stated_fields(parse: Sequence[TokenMeaning], shape: str) -> dict[str, Any] | None:
    """Returns the `MetricQuery` fields that the parse states, or None if they conflict or are ambiguous."""

    def values(kinds: str) -> list[Any]:
        return list(dict.fromkeys(meaning.value for meaning in parse if meaning.kind in kinds))

    grains, periods, numbers = values("GA"), values("P"), values("N")
    if None in periods:
        return None
    if max(map(len, (grains, periods, numbers))) > 1 or ("T" in shape and "W" in shape):
        return None
    stated: dict[str, Any] = {
        "metrics": values("M"),
        "by": values("D"),
        "where": {},
    }
    for dimension, stored in values("V"):
        stated["where"].setdefault(dimension, []).append(stored)
    if re.search("V&V", shape) and len(stated["where"]) > 1:
        return None  # in both, or in either?
    stated = {name: value for name, value in stated.items() if value}
    if grains:
        stated["grain"], stated["fiscal"] = grains[0]
    if periods:
        stated |= {"start": periods[0].start, "end": periods[0].end}
    if numbers:
        stated |= {"top": numbers[0], "lowest": "W" in shape}
    return stated


def _amend(earlier: MetricQuery, stated: dict[str, Any], shape: str) -> MetricQuery | None:
    """Applies a follow-up's fields to the earlier query. Returns None if the change is ambiguous."""
    fields = earlier.model_dump()
    if stated.keys() & {"by", "grain"}:
        regroups = (earlier.by and "by" not in stated) or (earlier.grain and "grain" not in stated)
        may_add = shape.startswith("&") and "by" in stated and earlier.by
        if (earlier.top and "top" not in stated) or ("S" not in shape and (regroups or may_add)):
            return None  # as well as the earlier grouping, or in its place?
        fields |= {"by": [], "grain": None, "fiscal": None}
    keeps_step = stated.get("grain", fields["grain"]) == earlier.grain or earlier.compare == "last_year"
    if (earlier.is_comparison and not keeps_step) or (earlier.baseline and "start" in stated):
        return None  # against the same baseline, or against each one's own?
    if earlier.top and "top" not in stated and stated.get("metrics", earlier.metrics) != earlier.metrics:
        return None  # for the same leaders, or ranked anew?
    if "where" in stated and "O" not in shape and earlier.where.keys() - stated["where"].keys():
        return None  # within the earlier filter, or in its place?
    if shape.startswith("&") and any(
        len(earlier.where.get(name, ())) > 1 for name in stated.get("where", ())
    ):
        return None  # one more for the list, or this one alone?
    if "start" in stated and may_build_on(
        Period(earlier.start, earlier.end), Period(stated["start"], stated["end"])
    ):
        return None
    return _unambiguous_query(fields | stated | {"where": earlier.where | stated.get("where", {})}, stated)


def _unambiguous_query(fields: dict[str, Any], stated: dict[str, Any]) -> MetricQuery | None:
    """Builds the query, or returns None if its top-N or its filters could be read in two ways."""
    query = MetricQuery(**fields)
    if query.top and (len(query.by) + bool(query.grain) != 1 or len(query.metrics) > 1):
        return None  # overall or within each group, and by which metric?
    if any(len(values) > 1 and name not in query.by for name, values in stated.get("where", {}).items()):
        return None  # together, or one by one?
    return query
