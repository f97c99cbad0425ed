"""The tools that end a question without a result."""

from pydantic import Field

from agent_core.agent.conclusion import reject, vet
from agent_core.agent.entries import Entry, find_entries
from agent_core.agent.passages import quotations, shares_content
from agent_core.agent.run import AgentRun, Reply
from agent_core.agent.tools.base import Line, Tool
from agent_core.language.words import keywords
from agent_core.present.messages.asker import is_request
from agent_core.types.answer import Step

_MOST_CHOICES = 4
_LONGEST_CHOICE = 70


class Ending(Tool):
    """A tool that replies to the asker. It can't be called beside a query."""


class Explain(Ending):
    """Answer from the knowledge shown, with no query: what a term or metric means, where a number comes from, \
what data there is and how far back it goes. Never for a count, a total or any other figure from the data."""

    name = "explain"
    text: str = Field(min_length=1, description="The answer, in a few plain sentences and no SQL.")
    cites: list[Line] = Field(
        min_length=1,
        description="What it rests on, each by its name: a table, table.column, metric, term or page heading, "
        "or `rules` or `calendar`. Every number and date must be in one of them.",
    )

    async def run(self, run: AgentRun) -> str | Reply:
        if run.state.proposals:
            return "Error: the answer has a result, so write your reply as plain text."
        entries: list[Entry] = []
        for name in self.cites:
            found = await find_entries(name, run.context.trusted_queries, run.context.question.today)
            if not found:
                return (
                    f"Sent back: nothing here is called “{name}”. Cite only what you were shown, or decline."
                )
            entries += found
        names = tuple(dict.fromkeys(each.name for each in entries))
        passages = [line for each in entries for line in each.text.splitlines()]
        if not shares_content(self.text, entries):
            return reject(run, "Nothing in the sources that it cites bears the answer out.", "failed")
        notes = quotations(self.text, entries, run.context.say)
        reply = await vet(run, Reply("answered", self.text, cites=names, notes=notes), passages)
        if isinstance(reply, Reply) and reply.cites:
            run.state.steps.append(
                Step(kind="lookup", text=f"Answered with no query, from: {', '.join(names)}")
            )
        return reply


class AskUser(Ending):
    """Ask the person one short question, when theirs has no usual reading."""

    name = "ask_user"
    question: str = Field(min_length=1)
    choices: list[Line] = Field(
        default=[],
        description=f"Up to {_MOST_CHOICES} likely replies, of a few words each. They become buttons.",
    )

    async def run(self, run: AgentRun) -> str | Reply:
        short = dict.fromkeys(each for each in self.choices if 0 < len(each) <= _LONGEST_CHOICE)
        return await vet(run, Reply("clarify", self.question, choices=tuple(short)[:_MOST_CHOICES]))


class Decline(Ending):
    """Say why the data can't answer this, and what it can tell instead."""

    name = "decline"
    reason: str = Field(min_length=1)

    async def run(self, run: AgentRun) -> str | Reply:
        reply = await vet(run, Reply("declined", self.reason))
        open_slots = [slot for slot in run.state.slots if slot.is_open]
        if isinstance(reply, str) or len(open_slots) in (0, len(run.state.slots)):
            return reply
        # Only the parts that didn't work are declined.
        for slot in open_slots:
            slot.proposal = None
        run.state.proposals[-1].warnings.append(reply.text)
        return Reply("answered")


class StaySilent(Ending):
    """Post nothing. Only for chatter that asks nothing of you, such as “brb lunch” or a word to a colleague."""

    name = "stay_silent"

    async def run(self, run: AgentRun) -> str | Reply:
        if run.state.slots:
            return "Error: you have begun an answer. Finish it, or decline."
        question = run.context.question
        if is_request(question.text) or (not question.is_overheard and _names_data(run)):
            return "Error: this asks something of you. Answer it, ask what is meant, or decline."
        return Reply("silent")


def _names_data(run: AgentRun) -> bool:
    """Whether the message names a table or a metric, as a bare “revenue by country” does."""
    names = [
        *(table.name for table in run.context.view.catalog),
        *run.context.trusted_queries.metrics.metrics,
    ]
    said = set(keywords(run.context.question.text))
    return any(words and said.issuperset(words) for words in map(keywords, names))
