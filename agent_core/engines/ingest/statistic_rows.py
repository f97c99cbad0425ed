"""Finds the rows that give the average, the extremes or the count of other rows."""

import numpy as np

from agent_core.engines.ingest.row_signs import Mask, RowSigns
from agent_core.engines.ingest.sums import Amounts, is_rounding_of

_MOST_ROWS = 500
_FEWEST_AVERAGED = 3


def find_statistics(signs: RowSigns) -> list[int]:
    """Returns their positions. A label alone is never enough, as Max is a name and Average is a rating."""
    labelled = signs.has_average | signs.is_statistic
    is_summary = labelled | signs.has_word
    summaries = np.flatnonzero(is_summary).tolist()
    found = []
    for row in np.flatnonzero(labelled)[-_MOST_ROWS:].tolist():
        if signs.has_own_key[row]:
            continue
        groups = [signs.amounts[rows] for rows in (~is_summary, _block_above(row, is_summary))]
        described = [
            group for group in groups if _describes(signs.amounts[row], group, signs.has_average[row])
        ]
        has_gap = signs.has_rare_gap(row, summaries)
        is_beside_another = is_summary[max(row - 1, 0) : row + 2].sum() > 1
        is_last_average = signs.is_average[row] and row == len(is_summary) - 1
        if described:
            is_plain = is_last_average and len(described[0]) >= _FEWEST_AVERAGED
            is_statistic = has_gap or is_beside_another or is_plain
        else:  # a weighted average, say
            is_statistic = has_gap and (is_beside_another or is_last_average or signs.stands_apart(row))
        if is_statistic:
            found.append(row)
    return found


def _block_above(row: int, is_summary: Mask) -> Mask:
    """Returns the unbroken run of ordinary rows that the summary row stands under."""
    block = np.zeros(len(is_summary), dtype=bool)
    if len(above := np.flatnonzero(~is_summary[:row])):
        earlier = np.flatnonzero(is_summary[: above[-1]])
        block[earlier[-1] + 1 if len(earlier) else 0 : above[-1] + 1] = True
    return block


def _describes(own: Amounts, group: Amounts, is_average: bool) -> bool:
    """Returns whether at least half of a row's amounts are a statistic of their column in the group."""
    verdicts = [
        len(values := column[np.isfinite(column)]) > 1
        and any(is_rounding_of(amount, each) for each in _statistics(values, is_average))
        for amount, column in zip(own.tolist(), group.T, strict=True)
        if np.isfinite(amount)
    ]
    return any(verdicts) and sum(verdicts) * 2 >= len(verdicts)


def _statistics(values: Amounts, is_average: bool) -> list[float]:
    if is_average:
        return [float(values.mean())]
    return [float(np.median(values)), values.min(), values.max(), len(values), values.std(ddof=1)]
