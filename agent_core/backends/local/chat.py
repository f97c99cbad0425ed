"""A small model's prompt. What is stable comes first, because each token that isn't cached costs 45 ms."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from sqlglot import parse_one
from sqlglot.errors import SqlglotError

from agent_core.agent.prompt import examples_for, recent
from agent_core.agent.prompts import prompt_text
from agent_core.backends.local.dates import shorten_grains
from agent_core.backends.local.examples import Pair, metric_definitions, metric_example, schema_examples
from agent_core.backends.local.hints import hints
from agent_core.backends.local.model import Chat
from agent_core.backends.local.request import Request, worded_in_full
from agent_core.dialects import get_dialect
from agent_core.knowledge.schema_text import literal
from agent_core.knowledge.view import KnowledgeView
from agent_core.types.catalog import Column, Table

_HISTORY_TOKENS = 500
_CODES_CHARACTERS = 32


async def chat_for(request: Request, *, worked_examples: bool) -> Chat:
    """A metric's example isn't written as a turn, or a follow-up would build on it."""
    run = request.run
    chat, turns = [("system", await _system(request))], recent(run.context.turns, _HISTORY_TOKENS)
    pairs = list(schema_examples(request.context.tables, run.context.view)) if worked_examples else []
    pairs += [
        (worded_in_full(turns[:at], turn.question), turn.sql) for at, turn in enumerate(turns) if turn.sql
    ]
    for asked, sql in pairs:
        chat += [("user", asked), ("assistant", _as_it_writes(sql, request))]
    examples = [] if request.builds_on else [(each.question, each.sql) for each in await examples_for(run)]
    measured: Sequence[Table] = ()
    if metric := await metric_example(request):
        examples.append(metric)
        measured = (await run.context.gate.check(metric[1], run.context.question.roles)).tables
    notes = "; ".join(hints(request, measured))
    parts = [
        _listed(examples, request),
        _team_notes(request),
        f"Question: {request.text}" if examples else request.text,
        notes and f"({notes})",
    ]
    return [*chat, ("user", "\n".join(filter(None, parts)))]


def _as_it_writes(sql: str, request: Request) -> str:
    with suppress(SqlglotError):
        tree = parse_one(sql, dialect=request.dialect)
        shorten_grains(tree, request.context.tables, request.dialect)
        sql = tree.sql(request.dialect).replace(" NULLS LAST", "")
    return f"{' '.join(sql.split()).rstrip(';')};"


async def _system(request: Request) -> str:
    view, context = request.run.context.view, request.context
    dialect = ", ".join(dict.fromkeys(source.dialect for source in view.catalog.sources.values()))
    schema = "\n".join(_create(table, view) for table in context.tables) if view.fits else context.specific
    examples = await metric_definitions(request.run.context.trusted_queries.metrics)
    return "\n\n".join(
        filter(
            None,
            [prompt_text("small", dialect=dialect), schema, view.guidance.stable, _listed(examples, request)],
        )
    )


def _team_notes(request: Request) -> str:
    """Where the schema doesn't fit, its text holds them."""
    view = request.run.context.view
    return view.guidance.relevant(request.text) if view.fits else ""


def _listed(examples: Iterable[Pair], request: Request) -> str:
    return "\n".join(f"Example: {asked}\n{_as_it_writes(sql, request)}" for asked, sql in examples)


def _create(table: Table, view: KnowledgeView) -> str:
    dialect = view.catalog.sources[table.source].dialect
    targets = {
        join.columns[0].lower(): f" REFERENCES {join.one.name}({join.references[0]})"
        for join in view.joins
        if join.many.key == table.key and len(join.columns) == 1
    }
    columns = [
        get_dialect(dialect).identifier(column.name).sql()
        + (targets.get(column.name.lower()) or _kind(table, column, view))
        for column in table.columns
        if not column.masked
    ]
    return f"CREATE TABLE {view.catalog.short_name(table)} ({', '.join(columns)});"


def _kind(table: Table, column: Column, view: KnowledgeView) -> str:
    """Text has none, but for a column of a few short codes, which can't be guessed."""
    if column.is_time or column.is_number:
        return " DATE" if column.is_time else " INT" if "int" in column.type.lower() else " REAL"
    sample = view.values.index.samples.get(table.key)
    stored = sample.columns.get(column.name) if sample else None
    codes = ", ".join(map(literal, stored.values)) if stored and stored.complete else ""
    return f" /* {codes} */" if 0 < len(codes) <= _CODES_CHARACTERS else ""
