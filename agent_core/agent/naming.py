"""Names a query's filters, metrics and dimensions as the asker would."""

from dataclasses import replace

from agent_core.agent.run import AgentRun
from agent_core.agent.state import ProposedResult
from agent_core.language.periods import Period
from agent_core.metrics.query import MetricQuery
from agent_core.present.finding import Scope
from agent_core.present.messages import Messages
from agent_core.present.outline import Condition, Outline
from agent_core.present.outline.phrases import Phrase, is_kind, of_values
from agent_core.trusted.queries import QuerySpec


def scope_of(proposal: ProposedResult, outline: Outline, synonyms: dict[str, str], say: Messages) -> Scope:
    """Returns the period and filters of a part."""
    metrics = QuerySpec.model_validate_json(proposal.query_spec).metrics if proposal.query_spec else None
    if metrics and metrics.share:  # the total is of every group, whichever are shown
        metrics.where = {name: values for name, values in metrics.where.items() if name not in metrics.by}
    columns = proposal.executed.result.columns
    scope = metric_scope(metrics, synonyms, say) if metrics else Scope.of_query(outline, columns)
    comparison = proposal.derived and proposal.derived.comparison
    return replace(scope, period=comparison.period, comparison=comparison) if comparison else scope


def metric_scope(query: MetricQuery, synonyms: dict[str, str], say: Messages) -> Scope:
    """Reads what the SQL was compiled from, since a metric's own filters are part of what its name means."""
    conditions = []
    for name, values in query.where.items():
        subject = synonyms.get(column_name(name), name.rpartition("__")[2].replace("_", " "))
        text = say("is", subject=subject, value=say.join(values, "or"))
        phrase = (
            of_values(subject, tuple(values), "", say, is_negated=False) if is_kind(subject) else Phrase()
        )
        conditions.append(
            Condition(text, all(values), subject, tuple(values), is_implied=True, phrase=phrase)
        )
    return replace(
        Scope.of(conditions), period=Period(query.start, query.end) if query.start or query.end else None
    )


def askers_words(run: AgentRun, columns: list[str]) -> dict[str, str]:
    """Returns the word that the asker used for each metric and dimension, by its column's name.

    In English there are none, since the columns' own names serve.
    """
    if run.context.say.language == "en":
        return {}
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
