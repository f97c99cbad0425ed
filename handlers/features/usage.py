"""Sums up how the bot was used, over the questions that a viewer may see."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from agent_core import Caller, Gate, Reviews, Trust, UsageLog, UsageRecord


@dataclass(frozen=True)
class UsageSummary:
    """The usage figures for one period."""

    questions: int
    people: int
    answered: Counter[Trust | None]
    """The answered questions, by their trust."""
    dollars: float
    unpriced: int
    """How many questions used a model with no known price."""
    votes_up: int
    votes_down: int
    by_day: Counter[date]
    unanswered: list[UsageRecord]
    """The newest first."""


@dataclass
class UsageService:
    """Builds usage summaries from the usage log and the votes."""

    log: UsageLog
    reviews: Reviews
    gate: Gate

    async def summary(self, viewer: Caller, since: date) -> UsageSummary:
        policy = await self.gate.policy(viewer.roles)
        asked = [each for each in await self.log.since(since) if policy.may_see(each.rules)]
        votes = [vote.up for each in asked for vote in (await self.reviews.votes(each.id)).values()]
        return UsageSummary(
            questions=len(asked),
            people=len({each.person for each in asked}),
            answered=Counter(each.trust for each in asked if each.status == "answered"),
            dollars=sum(each.usage.dollars or 0 for each in asked),
            unpriced=sum(1 for each in asked if each.usage.model_calls and each.usage.dollars is None),
            votes_up=votes.count(True),
            votes_down=votes.count(False),
            by_day=Counter(each.at.date() for each in asked),
            unanswered=[each for each in reversed(asked) if each.status not in ("answered", "silent")],
        )
