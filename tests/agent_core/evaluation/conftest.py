import pytest

from agent_core.evaluation.compare import Comparer
from agent_core.evaluation.verdict import Pair


@pytest.fixture
def compare(make_app):
    """Compares two queries with no judge, on the shop unless `db` is given."""

    async def run(gold, candidate, question="A question?", roles=(), **settings):
        app = make_app(**settings)
        return await Comparer(app.gate, app.knowledge).compare(Pair(question, gold, candidate, roles=roles))

    return run
