"""Hands out one view of the knowledge for each set of roles."""

from agent_core.knowledge.keeper import CatalogKeeper
from agent_core.knowledge.team import read_folder
from agent_core.knowledge.view import KnowledgeView
from agent_core.settings import Settings
from agent_core.sql.gate import Gate
from agent_core.store.base import Store


class Library:
    def __init__(self, gate: Gate, keeper: CatalogKeeper, store: Store, settings: Settings) -> None:
        self._gate = gate
        self._team = read_folder(settings.knowledge)
        self._views: dict[tuple[str, ...], KnowledgeView] = {}

    async def view(self, roles: tuple[str, ...] = ()) -> KnowledgeView:
        """The same object until the catalog or the team's files change."""
        policy = await self._gate.policy(roles)
        if policy.roles not in self._views or self._views[policy.roles].policy is not policy:
            self._views[policy.roles] = KnowledgeView(policy, self._team)
        return self._views[policy.roles]
