"""Lists the metrics that an audience may use, and compiles queries of them."""

import asyncio
import re
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz import fuzz, process, utils
from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.knowledge.view import KnowledgeView
from agent_core.metrics.dbt_definitions import DbtDefinitions
from agent_core.metrics.query import Definitions, DimensionTerm, MetricQuery, MetricTerm
from agent_core.metrics.row_filters import drop_rows_of_hidden_parents
from agent_core.metrics.team_definitions import TeamDefinitions

MOST_LISTED = 40


class MetricLayer:
    def __init__(self, view: KnowledgeView) -> None:
        self._view = view
        team, dbt = TeamDefinitions(view), DbtDefinitions(view)
        self._definitions: list[Definitions] = [team, dbt]
        self.metrics = dbt.metrics | team.metrics
        self.dimensions = dbt.dimensions | team.dimensions
        self.mistakes = team.mistakes
        """Errors in the team's definitions. They may name hidden tables, so only operators see them."""
        self._compiled = lru_cache(500)(self._compile)

    async def sql(self, query: MetricQuery) -> str:
        """Compiles the query to SQL. Raises `Refused`, with the reason, if it can't."""
        return await asyncio.to_thread(self._compiled, query.model_dump_json())

    def describe(self, question: str = "") -> str:
        """Lists the metrics and dimensions for a prompt.

        A long list is cut to the entries most similar to the question.
        """
        if not self.metrics:
            return ""
        metrics = self._lines(self.metrics.values(), question)
        dimensions = self._lines(self.dimensions.values(), question)
        return "\n".join(
            ["Metrics, for query_metrics:", *metrics, "Their dimensions:", *(dimensions or ["none"])]
        )

    def _lines(self, terms: Iterable[MetricTerm | DimensionTerm], question: str) -> list[str]:
        lines = []
        for term in terms:
            names = f"{term.name} (also {', '.join(term.synonyms)})" if term.synonyms else term.name
            meaning = term.definition if isinstance(term, MetricTerm) else f"{term.table.name}.{term.column}"
            description = term.description if self._view.may_show(term.description) else ""
            lines.append(f"- {names}: {'. '.join(filter(None, [meaning.rstrip('.'), description]))}")
        if len(lines) <= MOST_LISTED:
            return lines
        nearest = process.extract(
            question, lines, scorer=fuzz.token_set_ratio, processor=utils.default_process, limit=MOST_LISTED
        )
        return [line for line, _, _ in nearest]

    def _compile(self, request: str) -> str:
        query = MetricQuery.model_validate_json(request)
        query.metrics, query.by = list(dict.fromkeys(query.metrics)), list(dict.fromkeys(query.by))
        if not all(query.where.values()):
            raise Refused("Give each dimension in `where` at least one value.")
        tree, dialect = self._definitions_for(query).compile(query)
        drop_rows_of_hidden_parents(tree, self._view.policy)
        names = [*query.by, *query.metrics]
        if query.grain:
            names.insert(0, query.grain)
        aliases = [
            dialect.identifier(re.sub(r"\W+", "_", name).strip("_").lower() or "value") for name in names
        ]
        outputs = zip(tree.selects, aliases, strict=True)
        tree.set("expressions", [exp.Alias(this=each.unalias(), alias=alias) for each, alias in outputs])
        _add_order(tree, query, aliases)
        return tree.sql(dialect.sqlglot_name)

    def _definitions_for(self, query: MetricQuery) -> Definitions:
        dimensions = {*query.by, *query.where}
        for kind, wanted, known in (
            ("metric", query.metrics, self.metrics),
            ("dimension", dimensions, self.dimensions),
        ):
            if unknown := set(wanted) - known.keys():
                raise Refused(f"There is no {kind} `{min(unknown)}`.")
        definitions = next(each for each in self._definitions if query.metrics[0] in each.metrics)
        if set(query.metrics) - definitions.metrics.keys() or dimensions - definitions.dimensions.keys():
            raise Refused("dbt's metrics and dimensions can't be mixed with the knowledge folder's.")
        return definitions


def _add_order(tree: exp.Select, query: MetricQuery, aliases: list[exp.Identifier]) -> None:
    """Adds ORDER BY on every group, so that ties always come out in the same order, and LIMIT for `top`."""
    groups = aliases[: -len(query.metrics)]
    if not groups:
        return
    keys = [exp.Ordered(this=exp.Column(this=alias.copy())) for alias in groups]
    ranking = exp.Ordered(
        this=exp.Column(this=aliases[len(groups)].copy()), desc=None if query.lowest else True
    )
    if query.top or not query.grain:
        keys.insert(0, ranking)
    tree.set("order", exp.Order(expressions=keys))
    if query.top:
        tree.limit(query.top, copy=False)
