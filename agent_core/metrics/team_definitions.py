"""Compiles the knowledge folder's metrics, by building a MetricFlow manifest from them.

MetricFlow follows at most two joins and can't take time from a joined table. So it gets one wide placeholder
table for each table and time column, and `placeholders.py` then adds the joins that a query needs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from agent_core.common.errors import ConfigError, Refused
from agent_core.dialects import Dialect, get_dialect
from agent_core.knowledge.team import Metric
from agent_core.knowledge.view import KnowledgeView
from agent_core.metrics.binding import Field, Measure, bind_field, bind_measure
from agent_core.metrics.placeholders import TIME_PLACEHOLDER, PlaceholderReplacer
from agent_core.metrics.query import DimensionTerm, MetricQuery, MetricTerm
from agent_core.present.formats import is_money

if TYPE_CHECKING:
    from agent_core.metrics.flow import MetricFlowCompiler


class TeamDefinitions:
    def __init__(self, view: KnowledgeView) -> None:
        self._view = view
        self.metrics: dict[str, MetricTerm] = {}
        self.dimensions: dict[str, DimensionTerm] = {}
        self.mistakes: list[str] = []
        self._measures: dict[str, Measure] = {}
        self._fields: dict[str, Field] = {}
        self._parts: dict[str, list[str]] = {}
        for name, metric in sorted(view.team.metrics.items(), key=lambda pair: not pair[1].agg):
            with self._record_mistake("metrics", name):
                self._add_metric(name, metric)
        for name, dimension in view.team.dimensions.items():
            with self._record_mistake("dimensions", name):
                field = self._fields[name] = bind_field(dimension.column, view.catalog)
                self.dimensions[name] = DimensionTerm(
                    name, tuple(dimension.synonyms), dimension.description, field.table, field.column.name
                )
        self._metric_ids = {name: f"m{number}" for number, name in enumerate(self.metrics)}
        self._dimension_ids = {name: f"d{number}" for number, name in enumerate(self.dimensions)}
        facts = {_fact_key(measure): measure for measure in self._measures.values()}
        self._fact_ids = {key: f"f{number}" for number, key in enumerate(facts)}
        self._facts = dict(zip(self._fact_ids.values(), facts.values(), strict=True))

    def compile(self, query: MetricQuery) -> tuple[exp.Select, Dialect]:
        measures = {part: self._measures[part] for name in query.metrics for part in self._parts[name]}
        for name, measure in measures.items():
            if not measure.time and (query.grain or query.start or query.end):
                raise Refused(f"`{name}` has no time column, so it takes no period or grain.")
        sources = {measure.table.source for measure in measures.values()}
        if len(sources) > 1:
            raise Refused("One query can read only one source, and these metrics are in several.")
        tree = self._compiler.compile(
            query, [self._metric_ids[name] for name in query.metrics], self._dimension_ids
        )
        meanings: dict[str, Measure | Field] = {
            self._dimension_ids[name]: f for name, f in self._fields.items()
        }
        meanings |= {f"{self._metric_ids[name]}_value": measure for name, measure in measures.items()}
        for table in list(tree.find_all(exp.Table)):
            if table.db and (select := table.parent_select):
                PlaceholderReplacer(
                    select, self._facts[table.name], meanings, self._view.catalog, self._view.joins
                ).apply()
        return tree, get_dialect(self._view.catalog.sources[sources.pop()].dialect)

    def _add_metric(self, name: str, metric: Metric) -> None:
        if metric.agg:
            self._measures[name] = bind_measure(metric, self._view.catalog, self._view.joins)
            definition = f"{metric.agg} of {metric.of or 'rows'} in {metric.table}"
            definition += f" where {metric.filter}" if metric.filter else ""
            definition += f", dated by {metric.time}" if metric.time else ""
        else:
            definition = f"{metric.numerator} / {metric.denominator}"
        parts = [name] if metric.agg else [metric.numerator, metric.denominator]
        if unknown := [part for part in parts if part not in self._measures]:
            raise ConfigError(f"`{unknown[0]}` must be a metric with a `table` of its own")
        self._parts[name] = parts
        counts = metric.agg in ("count", "count_distinct") or (metric.agg == "sum" and not is_money(name))
        self.metrics[name] = MetricTerm(
            name,
            tuple(metric.synonyms),
            metric.description,
            definition,
            counts,
            dated=bool(metric.agg and metric.time),
            totals=metric.agg in ("sum", "count", "count_distinct"),
            times=tuple(filter(None, (self._measures[part].time for part in parts))),
        )

    @contextmanager
    def _record_mistake(self, section: str, name: str) -> Iterator[None]:
        """Records the error of a definition that doesn't fit this audience's catalog, and skips the definition."""
        try:
            yield
        except (ConfigError, Refused) as error:
            self.mistakes.append(f"{self._view.team.origins.get((section, name), name)}: {error}")

    @cached_property
    def _compiler(self) -> "MetricFlowCompiler":
        from agent_core.metrics.flow import MetricFlowCompiler

        models = [
            {
                "name": fact,
                "primary_entity": f"{fact}_row",
                # Unlike a dimension, an entity has the same name in every model, so metrics can share it.
                "entities": [{"name": id, "type": "foreign"} for id in self._dimension_ids.values()],
                "dimensions": [
                    {"name": TIME_PLACEHOLDER, "type": "time", "type_params": {"time_granularity": "day"}}
                ],
                "defaults": {"agg_time_dimension": TIME_PLACEHOLDER},
            }
            for fact in self._facts
        ]
        return MetricFlowCompiler(models, [self._manifest_entry(name) for name in self.metrics], "day")

    def _manifest_entry(self, name: str) -> dict[str, Any]:
        id = self._metric_ids[name]
        if measure := self._measures.get(name):
            fact = self._fact_ids[_fact_key(measure)]
            aggregation = {"semantic_model": fact, "agg": measure.agg, "agg_time_dimension": TIME_PLACEHOLDER}
            return {
                "name": id,
                "type": "simple",
                "type_params": {"expr": f"{id}_value", "metric_aggregation_params": aggregation},
            }
        numerator, denominator = ({"name": self._metric_ids[part]} for part in self._parts[name])
        return {
            "name": id,
            "type": "ratio",
            "type_params": {"numerator": numerator, "denominator": denominator},
        }


def _fact_key(measure: Measure) -> tuple[str, ...]:
    time = (measure.time.table.key, measure.time.column.name) if measure.time else ()
    return measure.table.key, *time
