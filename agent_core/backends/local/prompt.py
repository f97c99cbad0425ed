"""Builds the small model's prompt. The stable part comes first, because the model caches a prompt's prefix."""

from contextlib import suppress

from sqlglot import parse_one
from sqlglot.errors import SqlglotError

from agent_core.agent.prompt import examples_for, recent
from agent_core.agent.prompts import prompt_text
from agent_core.agent.run import AgentRun
from agent_core.backends.local.examples import Example, metric_examples, schema_examples
from agent_core.backends.local.hints import build_hints
from agent_core.backends.local.model import Chat
from agent_core.dialects import get_dialect
from agent_core.knowledge.schema_text import sql_literal
from agent_core.knowledge.view import KnowledgeView, SchemaContext
from agent_core.language.words import keywords, stems
from agent_core.types.catalog import Column, Table

_HISTORY_TOKENS = 500
_STABLE_METRICS = 5
_MAX_CODES_CHARACTERS = 32


async def build_prompt(run: AgentRun, context: SchemaContext, dialect: str) -> Chat:
    """Return the system prompt, the schema's examples and the thread as chat turns, and then the question."""
    turns = recent(run.context.turns, _HISTORY_TOKENS)
    history = [(turn.question, turn.parts[0].sql) for turn in turns if turn.parts]
    chat = [("system", await _system_prompt(run, context, dialect))]
    for question, sql in (*schema_examples(context.tables, run.context.view), *history):
        chat += [("user", question), ("assistant", _one_line(sql, dialect))]
    return [*chat, ("user", await _user_prompt(run, context, dialect))]


async def _system_prompt(run: AgentRun, context: SchemaContext, dialect: str) -> str:
    view, layer = run.context.view, run.context.trusted_queries.metrics
    dialects = ", ".join(dict.fromkeys(source.dialect for source in view.catalog.sources.values()))
    parts = [
        prompt_text("small", dialect=dialects),
        "\n".join(_create_table(table, view) for table in context.tables) if view.fits else context.specific,
        view.guidance.stable,
        _format_examples(await metric_examples(layer, list(layer.metrics)[:_STABLE_METRICS]), dialect),
    ]
    return "\n\n".join(filter(None, parts))


async def _user_prompt(run: AgentRun, context: SchemaContext, dialect: str) -> str:
    view, layer, question = run.context.view, run.context.trusted_queries.metrics, run.context.question.text
    if run.context.turns and run.context.turns[-1].status == "clarify":
        question = f"{run.context.turns[-1].question} {question}"
    named_metrics = [
        metric.name
        for metric in list(layer.metrics.values())[_STABLE_METRICS:]
        if any(set(stems(name)) <= set(keywords(question)) for name in (metric.name, *metric.synonyms))
    ]
    examples = [(each.question, each.sql) for each in await examples_for(run)]
    examples += await metric_examples(layer, named_metrics)
    hints = "; ".join(build_hints(question, run, context))
    parts = [
        _format_examples(examples, dialect),
        view.guidance.relevant(question) if view.fits else "",  # otherwise the schema's text holds it
        f"Question: {question}" if examples else question,
        f"({hints})" if hints else "",
    ]
    return "\n".join(filter(None, parts))


def _format_examples(examples: list[Example], dialect: str) -> str:
    return "\n".join(f"Example: {question}\n{_one_line(sql, dialect)}" for question, sql in examples)


def _one_line(sql: str, dialect: str) -> str:
    with suppress(SqlglotError):
        sql = parse_one(sql, dialect=dialect).sql(dialect).replace(" NULLS LAST", "")
    return f"{' '.join(sql.split()).rstrip(';')};"


def _create_table(table: Table, view: KnowledgeView) -> str:
    dialect = view.catalog.sources[table.source].dialect
    references = {
        join.columns[0].lower(): f" REFERENCES {join.one.name}({join.references[0]})"
        for join in view.joins
        if join.many.key == table.key and len(join.columns) == 1
    }
    columns = [
        get_dialect(dialect).identifier(column.name).sql()
        + (references.get(column.name.lower()) or _column_type(table, column, view))
        for column in table.columns
        if not column.masked
    ]
    return f"CREATE TABLE {view.catalog.short_name(table)} ({', '.join(columns)});"


def _column_type(table: Table, column: Column, view: KnowledgeView) -> str:
    """Return a short type. Text gets none, but a column of a few short codes gets the codes."""
    if column.is_time:
        return " DATE"
    if column.is_number:
        return " INT" if column.is_integer else " REAL"
    shown = view.values.shown(table, column)
    codes = ", ".join(map(sql_literal, shown.values))
    return f" /* {codes} */" if shown.complete and 0 < len(codes) <= _MAX_CODES_CHARACTERS else ""
