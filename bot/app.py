"""The one place that builds objects from settings. Each is made when it is first needed."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Self

from agent_core.engines import open_engine
from agent_core.engines.base import Engine
from agent_core.knowledge.keeper import CatalogKeeper
from agent_core.managed import is_managed, open_managed
from agent_core.settings import Settings
from agent_core.sql.gate import Gate
from agent_core.store import open_store
from agent_core.store.audit import AuditLog

if TYPE_CHECKING:
    from agent_core.agent.inquiry import Agent
    from agent_core.agent.models.base import ChatModel
    from agent_core.analyst import Analyst
    from agent_core.knowledge.library import Library
    from agent_core.knowledge.team import TeamKnowledge
    from agent_core.present.charts import Charts
    from agent_core.store.threads import Threads
    from agent_core.store.usage import UsageLog
    from agent_core.verified.book import VerifiedBook
    from agent_core.verified.reviews import Reviews
    from handlers.chat import Surface
    from handlers.desk import Desk
    from handlers.inbox.base import Inbox


class App:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = open_store(settings.state)
        self.engines: dict[str, Engine] = {
            name: open_engine(name, url) for name, url in settings.sources.items()
        }
        self.audit = AuditLog(self.store, settings.retention.audit_days)
        self.keeper = CatalogKeeper(self.engines, self.store, settings)
        self.gate = Gate(self.engines, self.keeper.current, self.audit, settings)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if "library" in vars(self):
            await self.library.close()
        if "charts" in vars(self):
            self.charts.close()
        await self.keeper.close()
        for engine in self.engines.values():
            engine.close()
        await self.store.close()

    @cached_property
    def library(self) -> "Library":
        from agent_core.knowledge.library import Library

        return Library(self.gate, self.keeper, self.store, self.settings)

    @cached_property
    def threads(self) -> "Threads":
        from agent_core.store.threads import Threads

        return Threads(self.store, self.settings.retention.thread_days)

    @cached_property
    def analyst(self) -> "Analyst":
        from agent_core.analyst import Analyst

        return Analyst(
            self.gate,
            self.library,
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
        from agent_core.store.usage import UsageLog

        return UsageLog(self.store, self.settings.retention.audit_days)

    @cached_property
    def verified(self) -> "VerifiedBook":
        from agent_core.verified.book import VerifiedBook

        async def team() -> "TeamKnowledge":
            return (await self.library.view()).team

        return VerifiedBook(self.store, team)

    @cached_property
    def reviews(self) -> "Reviews":
        from agent_core.verified.reviews import Reviews

        return Reviews(self.store, self.verified, self.gate, self.settings.retention.audit_days)

    @cached_property
    def agent(self) -> "Agent | None":
        if is_managed(self.settings.model):
            return open_managed(self.settings, self.store)
        if not self.model:
            return None
        from agent_core.agent.loop import ToolAgent
        from agent_core.agent.models.local import LocalModel
        from agent_core.agent.small.agent import SmallAgent
        from agent_core.agent.voting import VotingAgent

        if isinstance(self.model, LocalModel):
            return SmallAgent(self.model)
        agent = ToolAgent(self.model, self.settings.limits)
        if self.settings.candidates > 1:
            return VotingAgent(agent, self.settings.candidates, self.settings.limits.question_seconds)
        return agent

    @cached_property
    def inbox(self) -> "Inbox":
        from handlers.inbox import open_inbox

        return open_inbox(self.store, self.settings.limits.waiting_questions)

    def desk(self, surfaces: "Mapping[str, Surface]") -> "Desk":
        """With no surfaces, as on the command line, replies wait in the inbox for a server."""
        from bot.chat_wiring import build_desk

        return build_desk(self, surfaces)

    def for_database(self, url: str) -> "App":
        """An App on another warehouse, as a benchmark needs. It shares this one's model, which may be large."""
        other = App(self.settings.model_copy(update={"db": url, "knowledge": None, "access": None}))
        other.model = self.model
        return other

    @cached_property
    def model(self) -> "ChatModel | None":
        from agent_core.agent.models import open_model

        return open_model(self.settings.model, self.settings)
