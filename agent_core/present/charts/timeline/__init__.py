"""Lays periods along an axis in the order of time, with a point for each period that has no row."""

from dataclasses import replace

from agent_core.present.charts.data import Axis
from agent_core.present.charts.timeline.dated import dated_axis, start_of
from agent_core.present.charts.timeline.numbered import numbered_axis
from agent_core.present.time_order import in_time_order
from agent_core.types.format import Format
from agent_core.types.result import Value


def timeline(rows: list[list[Value]], formats: list[Format], heading: str) -> tuple[Axis, list[int]]:
    """Returns the axis and each row's point on it. The rows hold only their time columns, coarsest first."""
    keys = list(map(repr, rows))
    distinct = list(dict(zip(keys, rows, strict=True)).values())
    periods = in_time_order(distinct, list(range(len(formats))), formats)
    labels = [" ".join(map(Format.show, formats, period)) for period in periods]
    moments = [moment for period in periods if (moment := start_of(period, formats))]
    if len(set(moments)) == len(periods):
        axis, points = dated_axis(labels, moments, formats)
    else:
        axis, points = numbered_axis(labels, periods, formats, heading)
    positions = axis.positions or [float(point) for point in range(len(axis.labels))]
    point_of = dict(zip(map(repr, periods), points, strict=True))
    return replace(axis, positions=positions), [point_of[key] for key in keys]
