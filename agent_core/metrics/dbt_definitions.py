"""Compiles the metrics of a synced dbt project, which MetricFlow reads unchanged."""

import re
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.dialects import Dialect, get_dialect
from agent_core.dialects.dates import is_shifted
from agent_core.knowledge.dimensions import dbt_model_table
from agent_core.knowledge.view import KnowledgeView
from agent_core.metrics.paths import NoPath, Via, most_specific
from agent_core.metrics.query import TIME_SPINE, DimensionTerm, MetricQuery, MetricTerm
from agent_core.metrics.simplify import shorten_names
from agent_core.types.catalog import Table

if TYPE_CHECKING:
    from agent_core.metrics.flow import MetricFlowCompiler

_OTHER_GRAIN = re.compile("second|minute|hour|week|month|quarter|year", re.IGNORECASE)


class DbtDefinitions:
    def __init__(self, view: KnowledgeView) -> None:
        self._view = view
        self._models: dict[str, Any] = view.dbt.get("semantic_models", {})
        self._metrics: dict[str, Any] = view.dbt.get("metrics", {})
        found = {model["name"]: dbt_model_table(model, view.catalog) for model in self._models.values()}
        self._tables = {name: table for name, table in found.items() if table}
        measures = (measure for model in self._models.values() for measure in model.get("measures") or ())
        aggregations = {each["name"]: each for each in measures}
        self.metrics = {
            metric["name"]: _metric_term(metric, aggregations, self._table_keys(id))
            for id, metric in self._metrics.items()
            if self._is_visible(id) and not metric["type_params"].get("is_private")
        }
        self.dimensions: dict[str, DimensionTerm] = {}
        self._dimension_origins: dict[str, tuple[str, str]] = {}
        self._via: dict[str, Via] = {}
        self._add_dimensions()

    def compile(self, query: MetricQuery) -> tuple[exp.Select, Dialect]:
        names = {name: self._dimension_path(query.metrics, name) for name in (*query.by, *query.where)}
        tree = self._compiler.compile(query, names)
        for node in [node for node in tree.find_all(exp.Table) if node.db]:
            # Without a grain, MetricFlow would add up each day's running total.
            if node.name == TIME_SPINE and not query.grain:
                raise Refused("For a period, this metric needs a grain.")
            if node.name == TIME_SPINE and is_shifted(query.grain or "", query.calendar(self._view.calendar)):
                raise Refused(
                    f"dbt computes this metric by the ordinary {query.grain}, not by the team's own."
                )
            table = self._spine if node.name == TIME_SPINE else self._tables.get(node.name)
            if not table:
                raise Refused("This metric needs a table that isn't available here.")
            real = self._dialect.table_node(table, self._view.catalog)
            real.set("alias", node.args.get("alias"))
            node.replace(real)
        shorten_names(tree)
        return tree, self._dialect

    def _dimension_path(self, metrics: list[str], name: str) -> str:
        """Returns MetricFlow's name for the dimension, by its only join path or the one that `via` picks."""
        model, own = self._dimension_origins[name]
        paths, via = self._compiler.paths_to(metrics, model, own), self._via.get(name, frozenset())
        tables = {key for metric in metrics for key in self.metrics[metric].tables}
        if via:
            candidates = [(path, via & self._foreign_keys(path, tables)) for path in paths]
            paths = most_specific([(path, keys) for path, keys in candidates if keys])
        elif tables == {self._tables[model].key}:  # each of the model's own keys names the same column
            paths = sorted(paths, key=lambda path: path.count("__"))[:1]
        if not paths:
            raise NoPath(f"`{name}` has no meaning for these metrics.")
        if len(paths) > 1:
            ways = "; or ".join(" then ".join(path.split("__")[:-1]) for path in sorted(paths))
            ways = ways if self._view.may_show(ways) else "different entities"
            raise Refused(
                f"`{name}` is reached in more than one way: by {ways}. "
                "The data team can choose with `via` on a dimension in the knowledge folder."
            )
        return paths[0]

    def _foreign_keys(self, path: str, tables: set[str]) -> set[tuple[str, str]]:
        """Returns the columns that a path of entities follows, starting from these tables."""
        keys = set()
        for link in path.split("__")[:-1]:
            uses = [
                (self._tables[model["name"]].key, entity)
                for model in self._models.values()
                for entity in model.get("entities") or ()
                if entity["name"] == link and model["name"] in self._tables
            ]
            keys |= {
                (table, (entity.get("expr") or link).lower()) for table, entity in uses if table in tables
            }
            tables = {table for table, entity in uses if entity["type"] != "foreign"}
        return keys

    def share(self, dimension: DimensionTerm, via: Via) -> None:
        """Lets dbt's metrics use a dimension of the knowledge folder, if dbt has one on the same column."""
        for name, own in list(self.dimensions.items()):
            if (own.table.key, own.column.lower()) == (dimension.table.key, dimension.column.lower()):
                self._dimension_origins[dimension.name] = self._dimension_origins[name]
                self.dimensions[dimension.name], self._via[dimension.name] = dimension, via
                return

    def _add_dimensions(self) -> None:
        usable = [
            (model["name"], dimension)
            for model in self._models.values()
            for dimension in model.get("dimensions") or ()
            if model["name"] in self._tables and dimension["type"] == "categorical"
        ]
        uses = Counter(dimension["name"] for _, dimension in usable)
        for model, dimension in usable:
            table, own = self._tables[model], dimension["name"]
            name, value = own if uses[own] == 1 else f"{model}_{own}", dimension.get("expr") or own
            if not _reads_masked(value, table):
                self._dimension_origins[name] = model, own
                column = value if table.column(value) else ""
                self.dimensions[name] = DimensionTerm(
                    name, _labels(dimension), dimension.get("description") or "", table, column
                )

    def _table_keys(self, id: str) -> frozenset[str]:
        if id in self._models:
            return frozenset([self._tables[self._models[id]["name"]].key])
        return frozenset().union(*map(self._table_keys, self._metrics[id]["depends_on"]["nodes"]))

    def _is_visible(self, id: str) -> bool:
        if id in self._models:
            return self._models[id]["name"] in self._tables
        return id in self._metrics and all(map(self._is_visible, self._metrics[id]["depends_on"]["nodes"]))

    @cached_property
    def _dialect(self) -> Dialect:
        table = next(iter(self._tables.values()))
        return get_dialect(self._view.catalog.sources[table.source].dialect)

    @cached_property
    def _spine(self) -> Table | None:
        spines = (
            table
            for table in self._view.catalog
            if TIME_SPINE in table.name.lower() and table.columns and not _OTHER_GRAIN.search(table.name)
        )
        return min(spines, key=lambda table: len(table.name), default=None)

    @cached_property
    def _compiler(self) -> "MetricFlowCompiler":
        from agent_core.metrics.flow import MetricFlowCompiler

        columns = self._spine.columns if self._spine else ()
        days = sorted(columns, key=lambda each: (bool(_OTHER_GRAIN.search(each.name)), not each.is_time))
        column = days[0].name if days else "date_day"
        return MetricFlowCompiler(
            list(self._models.values()), list(self._metrics.values()), column, self._dialect
        )


def _metric_term(metric: dict[str, Any], measures: dict[str, Any], tables: frozenset[str]) -> MetricTerm:
    """Describes a dbt metric. Its aggregation is among the `measures`, by name, in dbt's older format."""
    parameters = metric["type_params"]
    measure = measures.get((parameters.get("measure") or {}).get("name", ""), {})
    how = parameters.get("metric_aggregation_params") or measure
    agg = how.get("agg")
    totals = metric["type"] != "ratio" and agg not in ("average", "min", "max", "median", "percentile")
    counts = agg in ("count", "count_distinct") or (agg == "sum" and parameters.get("expr") == "1")
    is_plain = metric["type"] == "simple" and not how.get("non_additive_dimension")
    return MetricTerm(
        metric["name"],
        _labels(metric),
        metric.get("description") or "",
        counts=counts,
        totals=totals,
        tables=tables,
        agg=agg if agg and is_plain else "",
    )


def _labels(entry: dict[str, Any]) -> tuple[str, ...]:
    return (entry["label"],) if entry.get("label") else ()


def _reads_masked(expression: str, table: Table) -> bool:
    return any((column := table.column(word)) and column.masked for word in re.findall(r"\w+", expression))
