"""Checks a model's closing text against the results, and turns it into a reply."""

from agent_core.agent.run import AgentRun, Reply
from agent_core.checks.sentence import unfounded_number
from agent_core.types.answer import Step


def challenge(run: AgentRun, sentence: str) -> str | None:
    """Returns what to send back, once, when the sentence holds a number that no result supports."""
    if "sentence" in run.state.challenged or not (objection := _objection(run, sentence)):
        return None
    run.state.challenged.add("sentence")
    run.state.steps.append(Step(kind="check", text=objection))
    return f"Sent back: {objection} Write the answer again, with the result's own numbers."


def conclude(run: AgentRun, text: str) -> Reply:
    """Returns the reply that a model's closing text amounts to."""
    if objection := _objection(run, text):
        run.state.steps.append(Step(kind="check", text=f"Replaced the model's sentence: {objection}"))
        return Reply("answered")
    if run.state.proposals:
        return Reply("answered", text)
    if not text:
        return Reply("failed", "The model gave no answer. Ask again, perhaps in other words.")
    if text.endswith(("?", "？")):
        return Reply("clarify", text)
    question, turns = run.context.question, run.context.turns
    earlier = [f"{turn.question} {turn.text}" for turn in turns]
    earlier += [f"{part.sql} {part.first_rows}" for turn in turns for part in turn.parts]
    if unfounded_number(text, [], " ".join([question.text, str(question.today), *earlier])):
        return Reply(
            "failed", "I couldn't back an answer with a query, so I won't give a number. Try other words."
        )
    return Reply("declined", text)


def _objection(run: AgentRun, sentence: str) -> str | None:
    question, state = run.context.question, run.state
    if not state.proposals:
        return None
    quotable = [question.text, str(question.today), *(step.sql for step in state.steps if not step.error)]
    results = [each for each in state.results if not any(each is other for other in state.sent_back)]
    if not (number := unfounded_number(sentence, results, " ".join(quotable))):
        return None
    return f"{number} is neither in the result nor computed from it."
