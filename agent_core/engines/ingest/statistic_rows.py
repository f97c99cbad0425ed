"""Finds the rows that give the average, the extremes or the count of other rows."""

import numpy as np

from agent_core.engines.ingest.row_signs import Mask, RowSigns
from agent_core.engines.ingest.sums import Amounts, is_rounding_of

_MOST_ROWS = 500
_FEWEST_IN_A_RUN = 3
_FEWEST_DIGITS = 3


def find_statistics(signs: RowSigns) -> tuple[list[int], list[int]]:
    """Returns their positions, and those of rows that may be data.

    Both the arithmetic and the layout must show it, as Max is a name, Average a rating and Media a department.
    """
    labelled = signs.has_average | signs.is_statistic
    is_summary = labelled | signs.has_word
    summaries = np.flatnonzero(is_summary).tolist()
    found, doubtful = [], []
    for row in np.flatnonzero(labelled)[-_MOST_ROWS:].tolist():
        if signs.has_own_key[row]:
            continue
        groups = [signs.amounts[rows] for rows in (~is_summary, _block_above(row, is_summary))]
        is_described = any(_describes(signs.amounts[row], group, signs.has_average[row]) for group in groups)
        has_gap, run = signs.has_rare_gap(row, summaries), _run_around(row, is_summary)
        is_at_end = run[-1] == len(is_summary) - 1
        is_set_off = (
            has_gap
            or len(run) >= _FEWEST_IN_A_RUN
            or signs.is_word[run].any()
            or signs.follows_blank_row(run[0])
            or (
                is_at_end and any(signs.is_average[each] and _is_precise(signs.amounts[each]) for each in run)
            )
        )
        if is_described and is_set_off:
            found.append(row)
        elif (is_described and is_at_end) or (is_set_off and (signs.is_average | signs.is_statistic)[row]):
            doubtful.append(row)
    return found, doubtful


def _run_around(row: int, is_summary: Mask) -> list[int]:
    """Returns the unbroken run of summary rows that holds this one."""
    ordinary = np.flatnonzero(~is_summary)
    first = ordinary[ordinary < row].max(initial=-1) + 1
    return list(range(first, ordinary[ordinary > row].min(initial=len(is_summary))))


def _is_precise(amounts: Amounts) -> bool:
    """Returns whether they have too many digits to equal an average by chance."""
    digits = (f"{abs(each):f}".replace(".", "").strip("0") for each in amounts[np.isfinite(amounts)])
    return sum(map(len, digits)) >= _FEWEST_DIGITS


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
