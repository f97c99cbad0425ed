"""The knowledge as one audience may see it. Whatever reaches a model comes through here."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from agent_core.knowledge.dimensions import dimension_columns
from agent_core.knowledge.guidance import Guidance
from agent_core.knowledge.joins import Join, all_joins
from agent_core.knowledge.notes import Notes, censored
from agent_core.knowledge.redactor import Redactor
from agent_core.knowledge.schema_text import SchemaText, literal
from agent_core.knowledge.search.knowledge_base import KnowledgeBase
from agent_core.knowledge.search.retriever import TableRetriever
from agent_core.knowledge.search.vectors import Vectors
from agent_core.knowledge.team import TeamKnowledge
from agent_core.knowledge.values.audience import AudienceValues
from agent_core.knowledge.values.index import ValueMatch
from agent_core.knowledge.values.sampler import StoredValues
from agent_core.knowledge.values.samples import Samples
from agent_core.language.words import stems
from agent_core.settings.root import Settings
from agent_core.sql.policy import Policy
from agent_core.types.catalog import Catalog, Table

__all__ = ["Join", "KnowledgeView", "SchemaContext", "StoredValues", "ValueMatch"]

_SAMPLED_WHOLE = 60
"""A catalog with more tables than this is sampled as questions come to need them."""
_VALUES_SHOWN = 12


@dataclass(frozen=True)
class SchemaContext:
    """What a model is told about the data, for one question."""

    stable: str
    """The same for every question of this audience, so that it can be cached."""
    specific: str
    tables: list[Table]
    values: list[ValueMatch]


class KnowledgeView:
    def __init__(
        self,
        policy: Policy,
        team: TeamKnowledge,
        dbt: dict[str, Any],
        samples: Samples,
        semantics: Vectors | KnowledgeBase,
        settings: Settings,
    ) -> None:
        """Takes seconds on a large catalog, so it is called in a thread."""
        self.policy = policy
        self.team = team
        """Unfiltered. Check an entry against `catalog`, or its text with `may_show`, before showing it."""
        self.dbt = dbt
        """The manifest's `semantic_models` and `metrics`, unfiltered as well."""
        notes = Notes(team, policy.everything)
        self.mistakes = notes.mistakes
        """For operators only, as they may name hidden tables."""
        described = notes.over(policy.catalog)
        redactor = Redactor(notes.over(policy.everything), described, policy.credentials.masked)
        redactor.withhold_terms(team.terms)
        self.may_show = redactor.allows
        tables = (censored(table, redactor) for table in described) if policy.roles else described
        self.catalog = Catalog(described.sources.values(), tables)
        self.joins = all_joins(self.catalog, notes.joins)
        self.guidance = Guidance(team, redactor, {source.dialect for source in self.catalog.sources.values()})
        names = (
            name for table in self.catalog for name in (table.name, *(each.name for each in table.columns))
        )
        vocabulary = {word for name in names for word in stems(name)}
        dimensions = dimension_columns(team, dbt, policy.everything)
        self.values = AudienceValues(samples, policy, dimensions, vocabulary.__contains__)
        self.retriever = TableRetriever(self.catalog, self.joins, notes.aliases, vocabulary, semantics)
        self._text = SchemaText(self.catalog, self.joins, self.values.shown)
        self._tokens = settings.limits.schema_tokens
        self._wait_seconds = settings.search.wait_seconds
        self._most_tables = settings.search.tables
        self._whole = lru_cache(1)(lambda revision: self._text.whole(self._tokens))
        self.fits = self._whole(self.values.index.revision) is not None
        """Whether a prompt holds the whole schema, so that a question needs no search."""

    async def context(self, question: str, earlier: Sequence[str] = ()) -> SchemaContext:
        """`earlier` holds the keys of the tables that the thread has used."""
        tables = list(self.catalog) if self.fits else await self._likeliest(question, earlier)
        await self.values.sample(tables[:_SAMPLED_WHOLE], self._wait_seconds)
        matches = self.values.index.find(question)
        if self.fits:
            stable, specific = f"Tables:\n{self._whole(self.values.index.revision)}", ""
        else:
            texts = await self._texts(tables, question, matches)
            tables = [table for table in tables if table.key in texts]
            heading = f"The {len(texts)} likeliest of {len(self.catalog):,} tables:\n"
            stable, specific = "", heading + "\n\n".join(texts.values())
        place = {table.key: number for number, table in enumerate(tables)}
        matches = [match for match in matches if match.table.key in place]
        matches = sorted(matches, key=lambda match: (not match.exact, place[match.table.key]))[:_VALUES_SHOWN]
        return SchemaContext(
            _paragraphs(stable, self.guidance.stable),
            _paragraphs(specific, self.guidance.relevant(question), self._value_lines(matches)),
            tables,
            matches,
        )

    async def search(self, question: str, k: int, after: Sequence[str] = ()) -> list[Table]:
        """At most `k` tables, best first. Those whose keys are in `after` lead, and draw in what joins to them."""
        if not self.fits:
            await self.retriever.prepare(self._wait_seconds)
        if len(self.catalog) <= _SAMPLED_WHOLE:
            await self.values.sample(self.catalog, self._wait_seconds)
        return await self.retriever.find(
            self._spelt_out(question), k, self.values.index.find(question), after
        )

    async def describe(self, tables: Sequence[Table], question: str = "") -> str:
        """The tables as a prompt shows them. Any that the audience may not see are left out."""
        own = [self.catalog.tables[table.key] for table in tables if table.key in self.catalog.tables]
        await self.values.sample(own[:_SAMPLED_WHOLE], self._wait_seconds)
        return "\n\n".join((await self._texts(own, question, self.values.index.find(question))).values())

    async def find_values(self, text: str) -> list[ValueMatch]:
        """The stored values that the text mentions or misspells, exact ones first."""
        small = self.fits or len(self.catalog) <= _SAMPLED_WHOLE
        tables = list(self.catalog) if small else await self.search(text, self._most_tables)
        await self.values.sample(tables[:_SAMPLED_WHOLE], self._wait_seconds)
        return self.values.index.find(text)

    async def stored_values(self, table: Table, column: str) -> StoredValues | None:
        """The column's values, for matching only: a prompt gets them through `values.shown`.

        None for a column that is hidden, masked, personal or not text, or too slow or costly to read.
        """
        own = self.catalog.tables.get(table.key)
        found = own and own.column(column)
        return await self.values.distinct(own, found) if own and found else None

    async def _likeliest(self, question: str, earlier: Sequence[str]) -> list[Table]:
        most = self._most_tables
        used = [key for key in dict.fromkeys(reversed(earlier)) if key in self.catalog.tables]
        if found := await self.search(question, most, used[: most // 2]):
            return found
        # "What data is there?" points nowhere, and is best met with the tables that most others join to.
        joined = Counter(join.one.key for join in self.joins)
        return sorted(self.catalog, key=lambda table: -joined[table.key])[:most]

    async def _texts(self, tables: list[Table], question: str, matches: list[ValueMatch]) -> dict[str, str]:
        return await asyncio.to_thread(
            self._text.within, tables, self._tokens, self._spelt_out(question), matches
        )

    def _spelt_out(self, question: str) -> str:
        return " ".join([question, *self.guidance.meanings(question)])

    def _value_lines(self, matches: list[ValueMatch]) -> str:
        lines = [
            f"{self._text.name(match.table, match.column)} = {literal(match.value)}" for match in matches
        ]
        return "\n".join(["Stored values that the question may mean:", *lines]) if lines else ""


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
