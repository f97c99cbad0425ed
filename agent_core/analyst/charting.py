"""Gives each part of an answer its chart, and a note where the asker's wish for one can't be met."""

import logging
import re
from functools import partial

from agent_core.agent.naming import askers_words
from agent_core.agent.run import AgentRun
from agent_core.agent.state import ProposedResult
from agent_core.language.words import keywords, stems
from agent_core.present.charts.arrange import chart_data
from agent_core.present.charts.choice import choose_chart
from agent_core.present.charts.wish import asks_for_another_kind, wish_in
from agent_core.present.finding import Table
from agent_core.present.formats import heading
from agent_core.present.messages import Messages
from agent_core.present.messages.dates import shift_name
from agent_core.present.outline import read_outline
from agent_core.sql.analysis import analyse
from agent_core.sql.disjoint import are_disjoint
from agent_core.types.answer import Answer, Part
from agent_core.types.chart import ChartWish
from agent_core.types.turn import Turn, TurnPart

log = logging.getLogger(__name__)

_SENTENCE_END = re.compile(r"\.(?: |$)|。")
_MOST_WARNINGS = 2


def add_charts(answer: Answer, run: AgentRun) -> None:
    """Changes the answer in place."""
    try:
        _add_charts(answer, run)
    except Exception:  # the rows are still worth showing
        log.exception("Couldn't choose a chart")


def _add_charts(answer: Answer, run: AgentRun) -> None:
    say = Messages(answer.language)
    asked, _ = wish_in(answer.question)
    pairs = list(zip(answer.parts, run.state.proposals, strict=False))
    if len(pairs) > 1 and asked != "none" and any(proposal.chart != "auto" for _, proposal in pairs):
        asked = "auto"  # the model knows which parts the wish was for
    if len(pairs) > 1 and asked != "auto":
        reasons = [_add_chart(part, proposal, asked, run, say, if_it_suits=True) for part, proposal in pairs]
        if all(reasons):
            _explain(answer.parts[0], asked, reasons[0], say)
        return
    for part, proposal in pairs:
        wish = proposal.chart if asked == "auto" else asked
        if wish == "auto":
            # It is kept even where it doesn't suit, since the next follow-up may suit it again.
            wish = _lasting_wish(answer.question, part, run.context.turns)
            _add_chart(part, proposal, wish, run, say, if_it_suits=True)
            part.chart_wish = wish
        elif reason := _add_chart(part, proposal, wish, run, say):
            _explain(part, wish, reason, say)
    if pairs and asked == "auto" and asks_for_another_kind(answer.question):
        answer.parts[0].notes.append(say("chart.other_kind"))


def _add_chart(
    part: Part,
    proposal: ProposedResult,
    wish: ChartWish,
    run: AgentRun,
    say: Messages,
    *,
    if_it_suits: bool = False,
) -> str:
    """Sets the part's chart. Returns why it isn't the kind wished for, or "".

    `if_it_suits` is for a wish that wasn't made for this very part.
    """
    assert part.result
    query = proposal.executed.query
    if wish == "none" or (wish == "auto" and len(part.result.rows) < 2):
        part.chart_wish = wish
        return ""
    view = run.context.view
    outline = read_outline(query, view.catalog, say, view.timezone)
    table = Table(part.result, part.formats, outline, part.is_limited)
    keeps_every_group = table.starts_at_the_top and not part.omits_groups
    choose = partial(
        choose_chart,
        part,
        wanted=proposal.chart_columns,
        keeps_every_group=keeps_every_group,
        are_disjoint=lambda columns: outline.is_read and are_disjoint(analyse(query, view.catalog), columns),
    )
    spec, reason = choose(wish)
    if if_it_suits and spec and spec.kind == "pie" and spec.over_time:
        reason = "over_time"
    if if_it_suits and reason:
        spec, _ = choose("auto")
    part.chart, part.chart_wish = spec, "auto" if reason else wish
    if spec:
        spec.empty_is_zero = keeps_every_group and not (table.is_cut or part.completeness.may_skip_periods)
        is_descending = bool(outline.sort_key and outline.sort_key.is_descending)
        is_ranked = table.sort_column == spec.y[0] and table.starts_at_the_top
        spec.is_top, spec.is_bottom = is_ranked and is_descending, is_ranked and not is_descending
        spec.caveats, spec.language = _caveats(proposal, say), say.language
        spec.headings = askers_words(run, part.result.columns)
        spec.headings |= _baseline_heading(part, proposal, spec.headings, say)
        if not _has_fonts(part, say):
            part.chart = None
            part.notes.append(say("chart.no_font"))
            return ""
    return reason


def _caveats(proposal: ProposedResult, say: Messages) -> list[str]:
    """Returns the first sentence of each warning, after a word on access rules if any applied."""
    warnings = [_SENTENCE_END.split(each)[0] for each in proposal.warnings[:_MOST_WARNINGS]]
    return [say("chart.restricted"), *warnings] if proposal.executed.query.restricted else warnings


def _baseline_heading(
    part: Part, proposal: ProposedResult, headings: dict[str, str], say: Messages
) -> dict[str, str]:
    """Names a comparison's second series for how much earlier it is."""
    derived = proposal.derived
    if not (part.result and derived and derived.comparison):
        return {}
    first, columns = derived.measures[0], part.result.columns
    assert first.baseline is not None
    measure = headings.get(columns[first.value]) or heading(columns[first.value])
    earlier = shift_name(derived.comparison.shift, say)
    return {columns[first.baseline]: say("compare.baseline", measure=measure, earlier=earlier)}


def _explain(part: Part, wish: ChartWish, reason: str, say: Messages) -> None:
    part.notes.append(say("chart.unmet", kind=say(f"chart.kind.{wish}"), reason=say(f"chart.why.{reason}")))


def _has_fonts(part: Part, say: Messages) -> bool:
    assert part.result
    symbols = [form.symbol for form in part.formats]
    texts = part.title, part.scope.replace("·", ""), part.result.columns, symbols, part.result.rows
    if say.language == "en" and repr([texts, part.notes, part.completeness.shortfall]).isascii():
        return True
    from agent_core.present.charts.fonts import can_draw

    data = chart_data(part)
    return bool(data and can_draw([*data.texts, say("chart.total")]))


def _lasting_wish(question: str, part: Part, turns: list[Turn]) -> ChartWish:
    """Returns the wish of the last answer's part that this one follows up, if there is one."""
    assert part.result
    earlier = next((turn.parts for turn in reversed(turns) if turn.parts), [])
    followed = [each for each in earlier if _follows_up(question, part, each)]
    columns = set(part.result.columns)
    return max(followed, key=lambda each: len(columns & set(each.columns))).chart_wish if followed else "auto"


def _follows_up(question: str, part: Part, earlier: TurnPart) -> bool:
    """Whether the part shows the same columns as an earlier one, or keeps one that the question leaves unsaid.

    “And by country?” leaves the measure unsaid. “Orders by country” says everything, so it is a new question.
    """
    assert part.result
    if not set(part.tables) & set(earlier.tables):
        return False
    now, before = ({stems(name) for name in names} for names in (part.result.columns, earlier.columns))
    said = set(keywords(question))
    return now == before or any(not said & set(name) for name in now & before)
