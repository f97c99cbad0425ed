"""How much the bot is used, how far its answers are trusted, and what it couldn't answer."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta

import streamlit as st

from agent_core.history.usage import UsageRecord
from bot.console import literal
from bot.console.session import Session
from bot.wiring.app import App

_PERIODS = {"7 days": 7, "30 days": 30, "90 days": 90}
_OUTCOMES = {"declined": "Declined", "failed": "Failed", "clarify": "Asked back"}


def show(session: Session) -> None:
    st.title("Usage")
    period = st.segmented_control("Period", list(_PERIODS), default="30 days", required=True)
    today, policy = datetime.now(UTC).date(), session.policy
    days = [today - timedelta(days=back) for back in reversed(range(_PERIODS[period]))]
    asked = [
        each for each in session.backend.run(session.app.usage.since(days[0])) if policy.may_see(each.rules)
    ]
    if not asked:
        st.info("Nobody has asked a question in this period.")
        return
    _show_figures(asked, session.backend.run(_votes(session.app, asked)))
    _show_days(asked, days)
    _show_unanswered(asked)


async def _votes(app: App, asked: list[UsageRecord]) -> Counter[bool]:
    return Counter([vote.up for each in asked for vote in (await app.reviews.votes(each.id)).values()])


def _show_figures(asked: list[UsageRecord], votes: Counter[bool]) -> None:
    trust = Counter(each.trust for each in asked if each.status == "answered")
    answered = trust.total()
    figures = {
        "Questions": f"{len(asked):,}",
        "People": f"{len({each.person for each in asked}):,}",
        "Answered": f"{answered / len(asked):.0%}",
        "Model cost": f"${sum(each.usage.dollars or 0 for each in asked):,.2f}",
        "Verified answers": f"{trust['verified'] / (answered or 1):.0%}",
        "From metrics": f"{trust['metric'] / (answered or 1):.0%}",
        "👍 Votes": f"{votes[True]:,}",
        "👎 Votes": f"{votes[False]:,}",
    }
    for cell, (label, value) in zip([*st.columns(4), *st.columns(4)], figures.items(), strict=True):
        cell.metric(label, value, border=True)
    if unpriced := sum(bool(each.usage.model_calls) and each.usage.dollars is None for each in asked):
        st.caption(f"The cost leaves out {unpriced:,} of the questions, whose model has no known price.")


def _show_days(asked: list[UsageRecord], days: list[date]) -> None:
    st.subheader("Questions a day (UTC)")
    counts = Counter(each.at.date() for each in asked)
    data = {"Day": [f"{day:%b %d}" for day in days], "Questions": [counts[day] for day in days]}
    st.bar_chart(data, x="Day", y="Questions", x_label="", y_label="", sort=False, height=200)


def _show_unanswered(asked: list[UsageRecord]) -> None:
    st.subheader("Unanswered")
    rows = [
        [f"{each.at:%b\u00a0%d}", each.question, _OUTCOMES[each.status], each.reason]
        for each in reversed(asked)
        if each.status != "answered"
    ]
    if rows:
        literal.grid(["Day", "Question", "Outcome", "Why"], rows)
    else:
        st.write("Every question was answered.")
