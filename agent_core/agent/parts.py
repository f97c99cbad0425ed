"""Keeps the parts of an answer as a model's final queries add, correct and replace them."""

from collections.abc import Callable

from agent_core.agent.captions import unfiltered_value
from agent_core.agent.conclusion import objection_to_caption
from agent_core.agent.naming import askers_words, scope_of
from agent_core.agent.run import AgentRun
from agent_core.agent.state import PartSlot, ProposedResult
from agent_core.agent.sub_questions import shares_a_period, sub_question
from agent_core.present.finding import Table, can_word
from agent_core.present.outline import read_outline

MOST_PARTS = 4


def place(slots: list[PartSlot], incoming: list[PartSlot], *, is_compound: bool = False) -> list[PartSlot]:
    """Returns the answer's slots once one response's final queries have taken their places.

    A query replaces the part that has the same query or title, or else one that awaits a correction. Without
    titles to tell by, it replaces a sound part only if the response restates the whole answer, which one query
    doesn't for a compound question. Any other is added.
    """
    restates_all = len(incoming) >= max(len(slots), 2 if is_compound else 1)
    rules: list[Callable[[PartSlot, PartSlot], bool]] = [
        lambda old, new: bool(new.request) and old.request == new.request,
        lambda old, new: bool(new.title) and old.title.casefold() == new.title.casefold(),
        lambda old, new: old.is_open,
        lambda old, new: restates_all and not (old.title and new.title),
    ]
    placed, waiting = list(slots), list(incoming)
    for replaces in rules:
        for new in list(waiting):
            if old := next((each for each in placed if each in slots and replaces(each, new)), None):
                placed[placed.index(old)] = new
                waiting.remove(new)
    return placed + waiting


async def propose(run: AgentRun, slot: PartSlot, proposal: ProposedResult) -> str:
    """Checks a result and puts it in its slot, with its warnings. Returns what to tell the model of them.

    A kind of fault that is new to this part sends it back. It stays the part's result if the model only replies.
    """
    if not proposal.executed.query.tables:
        return "Error: that query reads no table, so it can't be an answer. Query the data, or decline."
    position, titles = run.state.slots.index(slot), [each.title for each in run.state.slots]
    question = run.context.question
    is_whole = len(titles) == 1 or shares_a_period(question.text, question.today, run.context.view.calendar)
    proposal.question = question.text if is_whole else sub_question(question.text, titles, position)
    proposal.model_call = run.state.usage.model_calls
    issues = await run.check(proposal.executed, proposal.question)
    proposal.warnings += [issue.warning for issue in issues if issue.warning]
    faults = {f"{position}:{issue.kind}" for issue in issues if issue.is_fault}
    proposal.is_sent_back = not faults <= run.state.challenged
    run.state.challenged |= faults
    told = await _check_captions(run, proposal)
    slot.proposal = proposal
    advice = " ".join(issue.advice for issue in issues)
    if proposal.is_sent_back:
        return (
            f"Sent back: {advice} Send a corrected query or, if this one is right, just write your reply: "
            f"it will carry a warning. {told}"
        ).rstrip()
    return f"The answer will carry a warning: {advice} {told}".rstrip() if issues else told


def is_complete(run: AgentRun) -> bool:
    """Whether the answer has parts, and none awaits a correction."""
    return bool(run.state.slots) and not any(slot.is_open for slot in run.state.slots)


def code_can_word(run: AgentRun) -> bool:
    """Whether the answer's text can be written without another model call."""
    question, view, say = run.context.question.text, run.context.view, run.context.say
    names: list[tuple[str, ...]] = []
    for each in run.state.proposals:
        result, formats = each.executed.result, run.formats(each.executed)
        outline = read_outline(each.executed.query, view.catalog, say, view.timezone)
        synonyms = askers_words(run, result.columns)
        table = Table(result, formats, outline, outline.may_be_cut(len(result.rows)))
        scope, is_derived = scope_of(each, outline, synonyms, say), bool(each.derived)
        if each.look or not can_word(
            question, table, scope, say, synonyms=synonyms, reading=each.reading, is_derived=is_derived
        ):
            return False
        names += [one.values for one in scope.filters if one.is_own_name and len(result.rows) == 1]
    return len(set(names)) == len(names)  # several one-row parts about one thing are better told as one


def describe_slots(slots: list[PartSlot]) -> str:
    """Tells the model how the answer stands. Says nothing of a lone part that its next query would replace."""
    if len(slots) == 1 and (slots[0].is_open or not slots[0].title):
        return ""
    states = (
        f"“{slot.title or f'part {number}'}” is "
        + ("missing" if not slot.proposal else "sent back" if slot.is_open else "kept")
        for number, slot in enumerate(slots, 1)
    )
    return (
        f"In the answer, {', '.join(states)}. A final query with the same title replaces a part, and a new title "
        "adds one. Don't send a kept part again."
    )


async def missing_part_notes(run: AgentRun) -> list[str]:
    """Returns a note for the asker on each part whose query never worked."""
    say, notes = run.context.say, []
    for number, slot in enumerate(run.state.slots, 1):
        if slot.proposal:
            continue
        if slot.title and not await objection_to_caption(run, slot.title):
            name = f"“{slot.title}”"
        else:
            name = say("reply.part", number=number)
        notes.append(say("reply.missing_part", name=name))
    return notes


async def _check_captions(run: AgentRun, proposal: ProposedResult) -> str:
    """Drops a title or a reading that the query doesn't bear out. Returns what to tell the model of that.

    The asker needs to know how a word was read, so the model must then say it in a reply of its own.
    """
    if await _objection(run, proposal.title, proposal):
        proposal.title = ""
    if objection := await _objection(run, proposal.reading, proposal):
        proposal.reading, proposal.look = "", True
        return f"Your `reading` isn't shown: {objection} Say in your reply how you read the question."
    return ""


async def _objection(run: AgentRun, caption: str, proposal: ProposedResult) -> str:
    if value := unfiltered_value(caption, proposal.executed, run.context.view):
        return f"It names “{value}”, which the query neither filters on nor returns."
    return await objection_to_caption(run, caption, proposal.executed)
