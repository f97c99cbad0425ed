"""Compiles every metric with every dimension, to find what would be refused when someone asks."""

from collections import defaultdict
from collections.abc import Awaitable, Callable

from agent_core.common.errors import GenbiError
from agent_core.metrics.layer import MetricLayer
from agent_core.metrics.paths import NoPath
from agent_core.metrics.query import MetricQuery

_METRICS_NAMED = 3


async def find_metric_mistakes(
    layer: MetricLayer, compile: Callable[[MetricQuery], Awaitable[object]]
) -> list[str]:
    """Returns each cause once, with the metrics that it affects. `compile` raises what an asker would meet.

    Metrics of the same tables reach a dimension by the same joins, so one of them stands for all.
    """
    causes: dict[tuple[str, str], list[str]] = defaultdict(list)
    by_tables: dict[tuple[bool, frozenset[str]], list[str]] = defaultdict(list)
    for name, metric in layer.metrics.items():
        try:
            await compile(MetricQuery(metrics=[name], grain="month" if metric.dated else None))
        except GenbiError as error:
            causes["", str(error)].append(name)
        else:
            by_tables[layer.is_from_dbt(name), metric.tables].append(name)
    for names in by_tables.values():
        for dimension in layer.dimensions_beside(names[0]):
            try:
                await compile(MetricQuery(metrics=names[:1], by=[dimension]))
            except NoPath:  # not every dimension is meant for every metric
                continue
            except GenbiError as error:
                causes[dimension, str(error)] += names
    return [_describe(layer, names, dimension, cause) for (dimension, cause), names in causes.items()]


def _describe(layer: MetricLayer, metrics: list[str], dimension: str, cause: str) -> str:
    subject = ", ".join(f"`{name}`" for name in metrics[:_METRICS_NAMED])
    if len(metrics) > _METRICS_NAMED:
        subject += f" and {len(metrics) - _METRICS_NAMED} more"
    if dimension:
        return f"{layer.origin('dimensions', dimension)}: {subject} by `{dimension}`: {cause}"
    return f"{layer.origin('metrics', metrics[0])}: {subject}: {cause}"
