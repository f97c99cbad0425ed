"""Checks the verified queries against the current catalog and one audience's access rules."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.knowledge.view import KnowledgeView
from agent_core.language.words import keywords
from agent_core.sql import verbatim
from agent_core.sql.analysis import find_name_mistake
from agent_core.sql.gate import Gate
from agent_core.sql.prepare import Prepared
from agent_core.trusted.shortcut.templates import Template
from agent_core.trusted.verified.store import VerifiedQuery, VerifiedQueryStore

_MAX_EXAMPLES = 3
_MIN_SIMILARITY = 0.15


@dataclass(frozen=True)
class IndexedQuery:
    """A verified query, and how one audience may use it."""

    verified: VerifiedQuery
    template: Template | None = None
    problem: str = ""
    """Why it is suspended."""
    quotable: bool = False
    """Whether its text may be shown to this audience unasked."""


class VerifiedQueryIndex:
    """Caches an `IndexedQuery` for each verified query, for one audience."""

    def __init__(self, verified_store: VerifiedQueryStore, gate: Gate, view: KnowledgeView) -> None:
        self._verified_store = verified_store
        self._gate = gate
        self._view = view
        self._entries: dict[tuple[str, str, float], IndexedQuery] = {}

    async def entries(self, withheld: Collection[str] = ()) -> list[IndexedQuery]:
        """Returns every entry whose SQL is not in `withheld`.

        Suspended and example-only queries are included, with no template.
        """
        current = {(each.question, each.sql, each.at): each for each in await self._verified_store.all()}
        self._entries = {
            key: self._entries.get(key) or await self._entry(each) for key, each in current.items()
        }
        left_out = set(map(_comparable_sql, withheld))
        return [
            entry for entry in self._entries.values() if _comparable_sql(entry.verified.sql) not in left_out
        ]

    async def _entry(self, verified: VerifiedQuery) -> IndexedQuery:
        view = self._view
        try:
            query = await self._gate.check(verified.sql, view.policy.roles)
        except Refused as refusal:
            return IndexedQuery(verified, problem=str(refusal))
        if mistake := find_name_mistake(query, view.catalog) or masked_column(query):
            return IndexedQuery(verified, problem=mistake)
        # Its values may come from rows that this audience can't see.
        quotable = (not query.restricted or view.policy.may_see(verified.rules)) and view.may_show(
            verified.question
        )
        template = Template(verified.question, query, view.catalog) if verified.reusable else None
        return IndexedQuery(verified, template, quotable=quotable)


def masked_column(query: Prepared) -> str | None:
    """Returns a message if the query names a masked column or a fully masked table, otherwise None.

    A masked column reads as NULL, so the query would give a wrong number.
    """
    masked = {column.name.lower() for table in query.tables for column in table.columns if column.masked}
    if not masked:
        return None
    if fully_masked := [
        table.name for table in query.tables if all(column.masked for column in table.columns)
    ]:
        return f"`{fully_masked[0]}` isn't available here."
    named = {
        node.name.lower() for node in verbatim.parse(query.written, query.dialect)[0].find_all(exp.Column)
    }
    return f"`{min(masked & named)}` isn't available here." if masked & named else None


def nearest(question: str, entries: Sequence[IndexedQuery]) -> list[VerifiedQuery]:
    """Returns the verified queries most similar to the question, closest last, as examples for a prompt."""
    asked = set(keywords(question))

    def similarity(verified: VerifiedQuery) -> float:
        words = set(keywords(verified.question))
        return len(asked & words) / (len(asked | words) or 1)

    ranked = sorted((entry.verified for entry in entries if entry.quotable), key=similarity)
    return [each for each in ranked[-_MAX_EXAMPLES:] if similarity(each) >= _MIN_SIMILARITY]


def _comparable_sql(sql: str) -> str:
    return "".join(sql.lower().split()).rstrip(";")
