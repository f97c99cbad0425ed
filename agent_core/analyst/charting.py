"""Gives each part of an answer its chart, and a note where the asker's wish for one can't be met."""

from contextlib import suppress

from sqlglot import exp
from sqlglot.errors import SqlglotError

from agent_core.agent.run import AgentRun, ProposedResult
from agent_core.common.errors import Refused
from agent_core.language.words import keywords, stems
from agent_core.present.charts.arrange import chart_data
from agent_core.present.charts.choice import choose_chart
from agent_core.present.charts.whole import keeps_every_group, keeps_every_period
from agent_core.present.charts.wish import asks_for_another_kind, wish_in
from agent_core.present.charts.words import say
from agent_core.sql.analysis import analyse
from agent_core.types.answer import Answer, Language, Part
from agent_core.types.chart import ChartWish
from agent_core.types.turn import Turn, TurnPart


def add_charts(answer: Answer, run: AgentRun) -> None:
    """Changes the answer in place."""
    asked, _ = wish_in(answer.question)
    pairs = list(zip(answer.parts, run.state.proposals, strict=False))
    # Of several parts, only the model knows which the asker's wish was for.
    is_assigned = len(pairs) > 1 and asked != "none" and any(each.chart != "auto" for _, each in pairs)
    unmet = []
    for part, proposal in pairs:
        wish = proposal.chart if is_assigned or asked == "auto" else asked
        is_firm = wish != "auto" and (is_assigned or len(pairs) == 1)
        if wish == "auto" and asked == "auto":
            wish = _lasting_wish(answer.question, part, run.context.turns)
        reason = _add_chart(part, proposal, wish, run, answer.language, is_firm=is_firm)
        part.chart_wish = "auto" if reason and (is_firm or asked != "auto") else wish
        if reason and (is_firm or (asked != "auto" and not is_assigned)):
            why = say(
                "unmet", answer.language, kind=say(wish, answer.language), reason=say(reason, answer.language)
            )
            unmet.append((part, why))
    if is_assigned or len(unmet) == len(pairs):
        for part, why in unmet if is_assigned else unmet[:1]:
            part.notes.append(why)
    if pairs and asked == "auto" and asks_for_another_kind(answer.question):
        answer.parts[0].notes.append(say("other kind", answer.language))


def _add_chart(
    part: Part, proposal: ProposedResult, wish: ChartWish, run: AgentRun, language: Language, *, is_firm: bool
) -> str:
    """Sets the part's chart. Returns why it isn't the kind wished for, or "". A firm wish was made for this part."""
    assert part.result
    tree = _tree(proposal, run) if len(part.result.rows) > 1 and wish != "none" else None
    is_whole = bool(tree and keeps_every_group(tree))
    choice = choose_chart(part, wish, proposal.chart_columns, keeps_every_group=is_whole)
    reason = choice.reason if wish != "auto" else ""
    if (
        not is_firm
        and wish != "auto"
        and (reason or (wish == "pie" and choice.spec and choice.spec.over_time))
    ):
        choice = choose_chart(part, "auto", proposal.chart_columns, keeps_every_group=is_whole)
        reason = reason or "over time"
    if spec := choice.spec:
        spec.language = language
        spec.empty_is_zero = bool(tree and spec.is_whole and keeps_every_period(tree, spec.x))
        part.chart = spec
        if not _has_fonts(part, language):
            part.chart = None
            part.notes.append(say("no font", language))
            return ""
    return reason


def _tree(proposal: ProposedResult, run: AgentRun) -> exp.Expr | None:
    with suppress(SqlglotError, Refused):  # the engine ran what sqlglot can't follow
        return analyse(proposal.executed.query, run.context.view.catalog)
    return None


def _has_fonts(part: Part, language: Language) -> bool:
    assert part.result
    cells = (cell for row in part.result.rows for cell in row if isinstance(cell, str | list | dict))
    texts = [
        part.title,
        part.scope,
        *part.result.columns,
        *(form.symbol for form in part.formats),
        *map(str, cells),
    ]
    if language == "en" and all(map(str.isascii, texts)):
        return True
    from agent_core.present.charts.fonts import can_draw

    data = chart_data(part)
    return bool(data and can_draw([*data.texts, say("total", language)]))


def _lasting_wish(question: str, part: Part, turns: list[Turn]) -> ChartWish:
    """Returns the wish of the last answer's part that this one follows up, if there is one."""
    earlier = next((turn.parts for turn in reversed(turns) if turn.parts), [])
    followed = [each for each in earlier if _follows_up(question, part, each)]
    assert part.result
    columns = set(part.result.columns)
    return max(followed, key=lambda each: len(columns & set(each.columns))).chart_wish if followed else "auto"


def _follows_up(question: str, part: Part, earlier: TurnPart) -> bool:
    """Whether the part shows the same columns as an earlier one, or changes some and leaves the rest unsaid.

    “And by country?” leaves the measure unsaid. “Orders by country” says everything, so it is a new question.
    """
    assert part.result
    if not set(part.tables) & set(earlier.tables):
        return False
    now, before = ({stems(name) for name in names} for names in (part.result.columns, earlier.columns))
    said = set(keywords(question))
    return now <= before or any(not said & set(name) for name in now & before)
