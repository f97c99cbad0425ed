"""Scores each segment's change against the rest's, allowing for chance and for how it usually moves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import comb
from statistics import NormalDist

import numpy as np

from agent_core.analysis.aspects import Aspect
from agent_core.analysis.queries import ByPeriod
from agent_core.analysis.segments import Candidate, Segment
from agent_core.analysis.sums import Array, Sums, ratio

_FALSE_ALARMS = 0.005
"""The chance of naming a segment that did nothing: for one aspect, among single values or among pairs."""
_DISPERSIONS = (1, 1.3, 1.7, 2.2, 3, 4, 6, 9, 15, 25, 50, 100)
_WOBBLES = np.geomspace(0.01, 1, 30) ** 2
_WOBBLE_WITHOUT_HISTORY = 0.05**2
_OUTLIER = 12
"""A past change with a higher score was an event of its own, and counts only this much."""
_LEAST_TRIALS = 20


@dataclass(frozen=True)
class Screening:
    """Every segment's score in one aspect."""

    aspect: Aspect
    candidates: list[Candidate]
    """The strongest first."""
    dispersion: float
    """How many times the variance of independent rows the past has shown, as when rows come in batches."""


def screen(aspect: Aspect, sums: Mapping[Segment, ByPeriod], dimensions: int) -> Screening:
    """`sums` holds the whole under `()`. Period 0 is compared with 1, and the later numbers are the history."""
    whole = sums[()]
    segments = [each for each in sums if each]
    singles = [each for each in segments if len(each) == 1]
    steps = [number for number in whole if number and number + 1 in whole]
    past = [_contrast(aspect, sums, singles, number) for number in steps or [0]]
    changes, variances = (np.array(each).T for each in zip(*past, strict=True))
    dispersion, wobbles = _fit_noise(singles, changes, variances)
    if not steps:
        wobbles = {each: max(wobble, _WOBBLE_WITHOUT_HISTORY) for each, wobble in wobbles.items()}
    change, variance = _contrast(aspect, sums, segments, 0)
    before, after, both = _stack(sums, segments, 1), _stack(sums, segments, 0), whole[0] + whole[1]
    shares = np.maximum(
        ratio((before + after).records, both.records), ratio((before + after).gross, both.gross)
    )
    candidates = []
    for index, segment in enumerate(segments):
        wobble = max(wobbles.get((condition,), max(wobbles.values())) for condition in segment)
        # Each grouping's segments share out the chance of a false alarm by their size.
        chance = _FALSE_ALARMS * min(shares[index], 1) / comb(dimensions, len(segment))
        score = change[index] ** 2 / (dispersion * variance[index] + wobble)
        candidates.append(
            Candidate(segment, score, NormalDist().inv_cdf(max(chance, 1e-12) / 2) ** 2, wobble)
        )
    return Screening(aspect, sorted(candidates, key=lambda each: each.threshold - each.score), dispersion)


def _stack(sums: Mapping[Segment, ByPeriod], segments: Sequence[Segment], period: int) -> Sums:
    return Sums.stack(sums[each].get(period, Sums()) for each in segments)


def _contrast(
    aspect: Aspect, sums: Mapping[Segment, ByPeriod], segments: Sequence[Segment], period: int
) -> tuple[Array, Array]:
    """Returns each segment's change into the period less the rest's, and its variance by chance."""
    before, after = _stack(sums, segments, period + 1), _stack(sums, segments, period)
    own, rest = (
        aspect.split(before, after),
        aspect.split(sums[()][period + 1] - before, sums[()][period] - after),
    )
    expected = 1 / (1 + np.exp(-rest.change - own.offset))
    variance = np.minimum(own.variance(expected), own.variance(own.after)) + rest.variance(rest.after)
    is_known = np.minimum(own.trials, rest.trials) >= (_LEAST_TRIALS if period else 1)
    return np.where(is_known, own.change - rest.change, 0), np.where(is_known, variance, np.inf)


def _fit_noise(
    singles: Sequence[Segment], changes: Array, variances: Array
) -> tuple[float, dict[Segment, float]]:
    """Finds the dispersion, and each value's wobble, that best fit past changes. The arrays are value by step.

    A value takes the wobble of all values, of its dimension or of its own past, whichever is shown to be largest.
    """
    is_known = np.isfinite(variances)
    grid = np.array(list(product(_DISPERSIONS, _WOBBLES)))
    totals = grid[:, 0, None, None] * np.where(is_known, variances, 1) + grid[:, 1, None, None]
    scores = changes**2 / totals
    misfits = ((np.log(totals) + np.minimum(scores, _OUTLIER + np.log1p(scores))) * is_known).sum(axis=2)
    dispersion, overall = grid[misfits.sum(axis=1).argmin()]
    misfits = misfits[grid[:, 0] == dispersion]
    dimension_of = np.array([segment[0][0] for segment in singles])
    wobbles = {}
    for index, segment in enumerate(singles):
        wobble = max(overall, _WOBBLES[misfits[:, dimension_of == dimension_of[index]].sum(axis=1).argmin()])
        own = misfits[:, index]
        is_wilder = own[np.searchsorted(_WOBBLES, wobble)] - own.min() > 4
        wobbles[segment] = float(max(wobble, _WOBBLES[own.argmin()]) if is_wilder else wobble)
    return float(dispersion), wobbles
