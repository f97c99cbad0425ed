"""The knowledge as one audience may see it. Whatever reaches a model comes through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agent_core.knowledge.catalog import Table
from agent_core.knowledge.team import TeamKnowledge
from agent_core.sql.policy import Policy
from agent_core.text import name_words


@dataclass(frozen=True)
class Join:
    many: Table
    columns: tuple[str, ...]
    one: Table
    references: tuple[str, ...]
    declared: bool = True
    """By a foreign key or by the team, rather than inferred from names."""


@dataclass(frozen=True)
class ValueMatch:
    table: Table
    column: str
    value: str
    """As it is stored."""
    written: str
    """The words of the question that it matched."""
    exact: bool
    """Equal but for case, accents, spaces and punctuation."""


@dataclass(frozen=True)
class Context:
    """What a model is told about the data, for one question."""

    stable: str
    """The same for every question of this audience, so that it can be cached."""
    specific: str
    tables: list[Table]
    values: list[ValueMatch]


class KnowledgeView:
    def __init__(self, policy: Policy, team: TeamKnowledge) -> None:
        self.policy = policy
        self.catalog = policy.catalog
        self.team = team
        """Unfiltered. Check an entry against `catalog` before showing it."""

    @cached_property
    def joins(self) -> list[Join]:
        return [
            Join(table, key.columns, one, key.references)
            for table in self.catalog
            for key in table.foreign_keys
            if (one := self.catalog.tables.get(f"{table.source}.{key.table}"))
        ]

    async def context(self, question: str, earlier: Sequence[str] = ()) -> Context:
        """`earlier` holds the keys of the tables that the thread has used."""
        tables = list(self.catalog)
        return Context(await self.describe(tables), "", tables, [])

    async def search(self, question: str, k: int) -> list[Table]:
        words = set(name_words(question))
        return sorted(self.catalog, key=lambda table: -len(words & set(name_words(table.name))))[:k]

    async def describe(self, tables: Sequence[Table], question: str = "") -> str:
        """The tables as a prompt shows them."""
        return "\n".join(
            f"{self.catalog.short_name(table)}({', '.join(f'{c.name} {c.type}' for c in table.columns)})"
            for table in tables
        )
