"""Gives each part of an answer its chart."""

from agent_core.agent.run import AgentRun
from agent_core.present.chart_spec import choose_chart, wish_in
from agent_core.types.answer import Answer


def add_charts(answer: Answer, run: AgentRun) -> None:
    """Changes the answer in place."""
    wish, _ = wish_in(answer.question)
    for part, proposal in zip(answer.parts, run.state.proposals, strict=False):
        assert part.result
        part.chart_wish = proposal.chart if wish == "auto" else wish
        part.chart = choose_chart(part.result, part.formats, part.chart_wish)
