"""The one place that builds objects from settings. Each is made when it is first needed."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Self

from agent_core.backends.aws import open_managed
from agent_core.catalog.cache import CatalogCache
from agent_core.engines import open_engine
from agent_core.engines.base import Engine
from agent_core.settings.models import is_managed
from agent_core.settings.root import Settings
from agent_core.sql.gate import Gate
from agent_core.store import open_store
from agent_core.store.audit import AuditLog

if TYPE_CHECKING:
    from agent_core.agent.models.base import ChatModel
    from agent_core.agent.run import Agent
    from agent_core.analyst.analyst import Analyst
    from agent_core.history.reviews import Reviews
    from agent_core.history.threads import Threads
    from agent_core.history.usage import UsageLog
    from agent_core.knowledge.service import KnowledgeService
    from agent_core.knowledge.team import TeamKnowledge
    from agent_core.present.charts import Charts
    from agent_core.trusted.verified.store import VerifiedQueryStore
    from handlers.contract import Surface
    from handlers.queue.inbox.base import Inbox
    from handlers.service import ChatService


class App:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = open_store(settings.state)
        self.engines: dict[str, Engine] = {
            name: open_engine(name, url) for name, url in settings.sources.items()
        }
        self.audit = AuditLog(self.store, settings.retention.audit_days)
        self.catalog_cache = CatalogCache(self.engines, self.store, settings)
        self.gate = Gate(self.engines, self.catalog_cache.current, self.audit, settings)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if "knowledge" in vars(self):
            await self.knowledge.close()
        if "charts" in vars(self):
            self.charts.close()
        await self.catalog_cache.close()
        for engine in self.engines.values():
            engine.close()
        await self.store.close()

    @cached_property
    def knowledge(self) -> "KnowledgeService":
        from agent_core.knowledge.service import KnowledgeService

        return KnowledgeService(self.gate, self.catalog_cache, self.store, self.settings)

    @cached_property
    def threads(self) -> "Threads":
        from agent_core.history.threads import Threads

        return Threads(self.store, self.settings.retention.thread_days)

    @cached_property
    def analyst(self) -> "Analyst":
        from agent_core.analyst.analyst import Analyst

        return Analyst(
            self.gate,
            self.knowledge,
            self.verified,
            self.threads,
            self.usage,
            self.audit,
            lambda: self.agent,
            self.settings,
        )

    @cached_property
    def charts(self) -> "Charts":
        from agent_core.present.charts import Charts

        return Charts()

    @cached_property
    def usage(self) -> "UsageLog":
        from agent_core.history.usage import UsageLog

        return UsageLog(self.store, self.settings.retention.audit_days)

    @cached_property
    def verified(self) -> "VerifiedQueryStore":
        from agent_core.trusted.verified.store import VerifiedQueryStore

        async def team() -> "TeamKnowledge":
            return (await self.knowledge.view()).team

        return VerifiedQueryStore(self.store, team)

    @cached_property
    def reviews(self) -> "Reviews":
        from agent_core.history.reviews import Reviews

        return Reviews(self.store, self.verified, self.gate, self.settings.retention.audit_days)

    @cached_property
    def agent(self) -> "Agent | None":
        if is_managed(self.settings.model):
            return open_managed(self.settings, self.store)
        if not self.model:
            return None
        from agent_core.agent.loop import ToolAgent
        from agent_core.agent.voting import VotingAgent
        from agent_core.backends.local.agent import SmallAgent
        from agent_core.backends.local.model import LocalModel

        if isinstance(self.model, LocalModel):
            return SmallAgent(self.model)
        agent = ToolAgent(self.model, self.settings.limits)
        if self.settings.candidates > 1:
            return VotingAgent(agent, self.settings.candidates, self.settings.limits.question_seconds)
        return agent

    @cached_property
    def inbox(self) -> "Inbox":
        from handlers.queue.inbox import open_inbox

        return open_inbox(self.store, self.settings.limits.waiting_questions)

    @cached_property
    def service(self) -> "ChatService":
        """The service for a front end with no chat platform. What it would post waits in the inbox for a server."""
        return self.service_for({})

    def service_for(self, surfaces: "Mapping[str, Surface]") -> "ChatService":
        from bot.wiring.chat import build_chat_service

        return build_chat_service(self, surfaces)

    def for_database(self, url: str) -> "App":
        """An App on another warehouse, as a benchmark needs. It shares this one's model, which may be large."""
        other = App(self.settings.model_copy(update={"db": url, "knowledge": None, "access": None}))
        other.model = self.model
        return other

    @cached_property
    def model(self) -> "ChatModel | None":
        from agent_core.backends import open_model

        return open_model(self.settings.model, self.settings)
