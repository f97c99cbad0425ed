"""An agent that answers in two parts, for the tests of whatever shows, stores or scores an answer."""

from agent_core.agent.run import Reply
from agent_core.agent.state import ProposedResult
from bot.wiring.app import App

PARTS = {
    "Orders by status": "SELECT status, COUNT(*) AS orders FROM orders GROUP BY 1 ORDER BY 2 DESC",
    "Every pair": "SELECT a.id AS a_id, b.id AS b_id FROM orders a, orders b ORDER BY 1, 2",
}


class TwoPartAgent:
    async def prepare(self):
        pass

    async def solve(self, run):
        run.state.proposals = [
            ProposedResult(await run.execute(sql), title=title) for title, sql in PARTS.items()
        ]
        return Reply("answered", "Here are both.")


def answer_in_two_parts(monkeypatch):
    monkeypatch.setattr(App, "agent", TwoPartAgent())
