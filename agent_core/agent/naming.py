"""Names a metric query's filters, metrics and dimensions as the asker would."""

from dataclasses import replace

from agent_core.agent.run import AgentRun
from agent_core.language.periods import Period
from agent_core.metrics.query import MetricQuery
from agent_core.present.finding import Scope
from agent_core.present.messages import Messages
from agent_core.present.outline import Condition


def metric_scope(query: MetricQuery, synonyms: dict[str, str], say: Messages) -> Scope:
    """Reads what the SQL was compiled from, since a metric's own filters are part of what its name means."""
    conditions = []
    for name, values in query.where.items():
        subject = synonyms.get(column_name(name), name.rpartition("__")[2].replace("_", " "))
        text = say("is", subject=subject, value=say.join(values, "or"))
        conditions.append(Condition(text, all(values), subject, tuple(values), is_implied=True))
    return replace(
        Scope.of(conditions), period=Period(query.start, query.end) if query.start or query.end else None
    )


def askers_words(run: AgentRun, columns: list[str]) -> dict[str, str]:
    """Returns the word that the asker used for each metric and dimension, by its column's name."""
    layer = run.context.trusted_queries.metrics
    asked = " ".join([*(turn.question for turn in run.context.turns), run.context.question.text])
    names = {
        name: term.synonyms for terms in (layer.metrics, layer.dimensions) for name, term in terms.items()
    }
    used = {
        column_name(name): word
        for name, synonyms in names.items()
        for word in synonyms
        if not word.isascii() and word in asked
    }
    return used | {column: used[column_name(column)] for column in columns if column_name(column) in used}


def column_name(name: str) -> str:
    return name.lower().replace(" ", "_")
