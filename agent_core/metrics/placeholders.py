"""Replaces the placeholder tables and columns in MetricFlow's SQL with the warehouse's real ones."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from agent_core.dialects import get_dialect
from agent_core.knowledge.joins import Join
from agent_core.metrics.binding import Field, Measure, fields_in, join_path
from agent_core.sql import verbatim
from agent_core.sql.predicates import conjuncts
from agent_core.types.catalog import Catalog, Table

TIME_PLACEHOLDER = "moment"


class PlaceholderReplacer:
    """Rewrites one SELECT that reads one placeholder table, and adds the joins that its columns need."""

    def __init__(
        self,
        select: exp.Select,
        fact: Measure,
        meanings: Mapping[str, Measure | Field],
        catalog: Catalog,
        joins: Sequence[Join],
    ) -> None:
        self._select = select
        self._fact = fact
        self._catalog = catalog
        self._dialect = get_dialect(catalog.sources[fact.table.source].dialect)
        columns = list(select.find_all(exp.Column))
        self._uses = [
            (column, meanings[column.name]) for column in columns if column.name != TIME_PLACEHOLDER
        ]
        self._time_columns = [column for column in columns if column.name == TIME_PLACEHOLDER]
        fields = [fact.time] if self._time_columns and fact.time else []
        for _, meaning in self._uses:
            fields += (
                [meaning]
                if isinstance(meaning, Field)
                else fields_in(meaning.value) + fields_in(meaning.filter)
            )
        self._joins = {
            join.one.key: join for field in fields for join in join_path(fact.table, field.table, joins)
        }

    def apply(self) -> None:
        filters = {self._sql(each.filter) for _, each in self._uses if isinstance(each, Measure)}
        shared = filters.pop() if len(filters) == 1 else ""
        for column, meaning in self._uses:
            if isinstance(meaning, Field):
                column.replace(self._column(meaning))
            else:
                column.replace(exp.Var(this=self._measure_sql(meaning, filtered=not shared)))
        for column in self._time_columns:
            self._replace_time(column)
        if shared:
            self._select.where(exp.Var(this=shared), copy=False)
        if where := self._select.args.get("where"):
            where.set("this", exp.and_(*conjuncts(where), wrap=False))
        self._select.args["from_"].set("this", self._table(self._fact.table))
        for join in self._joins.values():
            pairs = zip(join.columns, join.references, strict=True)
            on = exp.and_(
                *(
                    self._column_named(join.one, one).eq(self._column_named(join.many, many))
                    for many, one in pairs
                )
            )
            self._select.append("joins", exp.Join(this=self._table(join.one), side="LEFT", on=on))

    def _measure_sql(self, measure: Measure, *, filtered: bool) -> str:
        value = self._sql(measure.value)
        if measure.agg == "average" and self._dialect.average_truncates_integers:
            value = f"1.0 * ({value})"
        if measure.filter and filtered:
            return f"CASE WHEN {self._sql(measure.filter)} THEN {value} END"
        return "*" if (measure.agg, value) == ("count", "1") else value

    def _replace_time(self, column: exp.Column) -> None:
        time, parent = self._fact.time, column.parent
        assert time and parent
        real, is_text = self._column(time), self._dialect.is_text_date(time.column)
        if isinstance(parent, exp.DateTrunc | exp.TimestampTrunc):
            name, grain = verbatim.generate(real, self._dialect.name), parent.text("unit").lower()
            parent.replace(exp.Var(this=self._dialect.period_start(name, grain, is_text=is_text)))
            return
        column.replace(real)
        if is_text:
            parent.set("expression", parent.expression.this)

    def _sql(self, expression: exp.Expr | None) -> str:
        """Prints one of the team's expressions. It is inserted as text, so that sqlglot doesn't translate it."""
        if expression is None:
            return ""
        holder = exp.Paren(this=expression.copy())
        for column, field in zip(list(holder.find_all(exp.Column)), fields_in(expression), strict=True):
            column.replace(self._column(field))
        return verbatim.generate(
            holder if isinstance(expression, exp.Or | exp.Xor) else holder.this, self._dialect.name
        )

    def _column(self, field: Field) -> exp.Column:
        return self._column_named(field.table, field.column.name)

    def _column_named(self, table: Table, name: str) -> exp.Column:
        column = table.column(name)
        owner = self._dialect.identifier(self._alias(table)) if self._joins else None
        return exp.Column(this=self._dialect.identifier(column.name if column else name), table=owner)

    def _table(self, table: Table) -> exp.Table:
        node = self._dialect.table_node(table, self._catalog)
        if self._alias(table) != table.name:
            node.set("alias", exp.TableAlias(this=self._dialect.identifier(self._alias(table))))
        return node

    def _alias(self, table: Table) -> str:
        names = [
            each.name.lower() for each in (self._fact.table, *(join.one for join in self._joins.values()))
        ]
        return table.name if names.count(table.name.lower()) == 1 else f"{table.schema}_{table.name}"
