"""The passes that a statement goes through before it may run, in order."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.settings.limits import Limits
from agent_core.sql import cost, guard, verbatim
from agent_core.sql.credentials import credentials_selected
from agent_core.sql.dotted_calls import check_dotted_calls
from agent_core.sql.policy import Policy
from agent_core.sql.references import Reference, UnknownTable, pin_names, resolve
from agent_core.sql.restrict import restrict
from agent_core.types.catalog import Source, Table


@dataclass(frozen=True)
class Prepared:
    written: str
    executable: str
    """With the access rules in it, so only for the engine."""
    source: str
    dialect: str
    tables: tuple[Table, ...]
    restricted: bool
    """A role's row filter or mask applies to what it reads."""
    credentials: tuple[str, ...] = ()
    """The masked credential columns that it selects."""

    @cached_property
    def shown(self) -> str:
        """The asker's own query, laid out for reading."""
        return verbatim.generate(verbatim.parse(self.written, self.dialect)[0], self.dialect, pretty=True)


def prepare(
    sql: str, policy: Policy, limits: Limits, *, dialect: str | None = None, billed: Collection[str] = ()
) -> Prepared:
    """`dialect` overrides the source's own. The sources in `billed` need a filter on each partitioned table."""
    if len(sql) > limits.sql_characters:
        raise Refused(f"The query is longer than the limit of {limits.sql_characters:,} characters.")
    source, tree, references = _route(sql, policy, dialect)
    dialect = dialect or source.dialect
    check_dotted_calls(tree, references, policy.everything, dialect)
    if source.name in billed:
        cost.require_partition_filters(tree, references)
    credentials = credentials_selected(tree, references, policy.credentials.masked)
    pin_names(tree, references, dialect)
    restrict(references, policy, dialect)
    cost.limit_rows(tree, limits.rows)
    tables = {each.table.key: each.table for each in references}
    return Prepared(
        written=sql,
        executable=verbatim.generate(tree, dialect, copy=False),
        source=source.name,
        dialect=dialect,
        tables=tuple(tables.values()),
        restricted=any(map(policy.restricts, tables.values())),
        credentials=credentials,
    )


def _route(sql: str, policy: Policy, dialect: str | None) -> tuple[Source, exp.Expr, list[Reference]]:
    """Guard the statement in each source's dialect, and pick the source that holds its tables."""
    fitting, refusals = [], []
    for source in policy.catalog.sources.values():
        try:
            tree = guard.parse_query(sql, dialect or source.dialect, policy.functions)
            fitting.append(
                (source, tree, resolve(tree, policy.catalog, source.name, dialect or source.dialect))
            )
        except Refused as refusal:
            refusals.append((source, refusal))
    if len(fitting) > 1 and fitting[0][2]:
        names = " and ".join(source.name for source, _, _ in fitting)
        raise Refused(f"Both {names} hold these tables. Write each as source.schema.table.")
    if fitting:
        return fitting[0]
    if len(refusals) == 1:
        raise refusals[0][1]
    reasons = " ".join(f"On {source.name}: {refusal}" for source, refusal in refusals)
    unknown = all(isinstance(refusal, UnknownTable) for _, refusal in refusals)
    raise Refused(f"One query can read only one source. {reasons}" if unknown else reasons)
