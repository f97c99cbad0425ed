"""Wraps MetricFlow. Its API is declared unstable, so no other module imports it."""

import json
import logging
import threading
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import sqlglot
from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
from metricflow.protocols.sql_client import SqlEngine
from metricflow.sql.render.athena import AthenaSqlPlanRenderer
from metricflow.sql.render.duckdb_renderer import DuckDbSqlPlanRenderer
from metricflow.sql.render.postgres import PostgresSQLSqlPlanRenderer
from metricflow.sql.render.redshift import RedshiftSqlPlanRenderer
from metricflow.sql.render.trino import TrinoSqlPlanRenderer
from metricflow_semantics.model.dbt_manifest_parser import parse_manifest_from_dbt_generated_manifest
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup
from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.dialects import Dialect
from agent_core.dialects.duckdb import DuckDB
from agent_core.metrics.query import TIME_SPINE, MetricQuery
from agent_core.metrics.simplify import flatten
from agent_core.metrics.times import TimeMarker

log = logging.getLogger(__name__)

_RENDERERS: dict[SqlEngine, Any] = {
    SqlEngine.ATHENA: AthenaSqlPlanRenderer,
    SqlEngine.DUCKDB: DuckDbSqlPlanRenderer,
    SqlEngine.POSTGRES: PostgresSQLSqlPlanRenderer,
    SqlEngine.REDSHIFT: RedshiftSqlPlanRenderer,
    SqlEngine.TRINO: TrinoSqlPlanRenderer,
}
_LOCK = threading.Lock()  # MetricFlow numbers its aliases from shared state
_DAY = "{{ TimeDimension('metric_time', 'day') }}"


class MetricFlowCompiler:
    """Compiles metric queries.

    The SQL reads each semantic model from a placeholder table, which the caller replaces.
    """

    def __init__(
        self,
        models: Sequence[dict[str, Any]],
        metrics: Sequence[dict[str, Any]],
        spine_column: str,
        dialect: Dialect,
    ) -> None:
        """Writes DuckDB's SQL if MetricFlow doesn't support the dialect."""
        self._dialect = dialect if dialect.metricflow_engine else DuckDB()
        kind = SqlEngine[self._dialect.metricflow_engine]
        spine = {
            "node_relation": _relation(TIME_SPINE),
            "primary_column": {"name": spine_column, "time_granularity": "day"},
        }
        manifest = {
            "semantic_models": list(map(_with_placeholders, models)),
            "metrics": metrics,
            "project_configuration": {"time_spines": [spine]},
        }
        client: Any = SimpleNamespace(sql_engine_type=kind, sql_plan_renderer=_RENDERERS[kind]())
        try:
            with _LOCK:
                parsed = parse_manifest_from_dbt_generated_manifest(json.dumps(manifest))
                self._engine = MetricFlowEngine(SemanticManifestLookup(parsed), client)
        except Exception as error:  # it raises anything from KeyError to its own classes
            log.error("MetricFlow can't load the metrics: %s", error)
            raise Refused("The metric definitions can't be loaded. genbi's log has the reason.") from error

    def paths_to(self, metrics: Sequence[str], model: str, dimension: str) -> list[str]:
        """Returns each join path that reaches the dimension from all of these metrics without fan-out."""
        with _LOCK:
            reachable = self._engine.simple_dimensions_for_metrics(list(metrics))
        return [
            each.dunder_name
            for each in reachable
            if each.name == dimension
            and each.semantic_model_reference
            and each.semantic_model_reference.semantic_model_name == model
        ]

    def compile(self, query: MetricQuery, dimensions: Mapping[str, str]) -> exp.Select:
        """Returns the query's SELECT. `dimensions` maps our names to MetricFlow's."""
        groups = [dimensions[name] for name in query.by]
        if query.grain:
            groups.insert(0, f"metric_time__{query.grain}")
        # Conditions are Jinja templates, so values are put into the tree afterwards and never rendered.
        values: dict[str, exp.Expr] = {}

        def placeholder(value: exp.Expr) -> str:
            name = f"genbi_value_{len(values)}"
            values[name] = value
            return name

        conditions = [
            f"{_template(dimensions[name])} IN ({', '.join(placeholder(exp.Literal.string(each)) for each in wanted)})"
            for name, wanted in query.where.items()
        ]
        for operator, day in ((">=", query.start), ("<", query.end)):
            if day:
                conditions.append(
                    f"{_DAY} {operator} {placeholder(exp.cast(exp.Literal.string(day), 'DATE'))}"
                )
        tree = sqlglot.parse_one(
            self._explain(query.metrics, groups, conditions), dialect=self._dialect.sqlglot_name
        )
        for column in list(tree.find_all(exp.Column)):
            if column.name in values:
                column.replace(values[column.name].copy())
        select = flatten(tree)
        outputs = {each.alias_or_name: each for each in select.selects}
        select.set("expressions", [outputs[name] for name in (*groups, *query.metrics)])
        return select

    def _explain(self, metrics: Sequence[str], groups: list[str], conditions: list[str]) -> str:
        request = MetricFlowQueryRequest.create(
            metric_names=metrics, group_by_names=groups, where_constraints=conditions
        )
        try:
            with _LOCK:
                return self._engine.explain(request).sql_statement.without_descriptions.sql
        except Exception as error:
            log.info("MetricFlow refused a query: %s", error)  # its suggestions may name hidden columns
            raise Refused(
                "These metrics can't be grouped or filtered that way. Some need a grain."
            ) from error


def _with_placeholders(model: dict[str, Any]) -> dict[str, Any]:
    """Returns the model with a placeholder for its table, and its time columns marked."""
    dimensions = [
        each | {"expr": f"{TimeMarker.sql_name()}({each.get('expr') or each['name']})"}
        if each["type"] == "time"
        else each
        for each in model.get("dimensions") or ()
    ]
    return model | {"node_relation": _relation(model["name"]), "dimensions": dimensions}


def _relation(name: str) -> dict[str, str]:
    return {"alias": name, "schema_name": "genbi"}


def _template(name: str) -> str:
    return f"{{{{ Dimension('{name}') }}}}"
