"""How much the bot is used, how far its answers are trusted, and what it couldn't answer."""

from datetime import UTC, date, datetime, timedelta

import streamlit as st

from bot.console import literal
from bot.console.session import Session
from handlers.features.usage import UsageSummary

_PERIODS = {"7 days": 7, "30 days": 30, "90 days": 90}
_OUTCOMES = {"declined": "Declined", "failed": "Failed", "clarify": "Asked back"}


def show(session: Session) -> None:
    st.title("Usage")
    period = st.segmented_control("Period", list(_PERIODS), default="30 days", required=True)
    today = datetime.now(UTC).date()
    days = [today - timedelta(days=back) for back in reversed(range(_PERIODS[period]))]
    summary = session.backend.run(session.service.usage.summary(session.caller, days[0]))
    if not summary.questions:
        st.info("Nobody has asked a question in this period.")
        return
    _show_figures(summary)
    _show_days(summary, days)
    _show_unanswered(summary)


def _show_figures(summary: UsageSummary) -> None:
    answered = summary.answered.total()
    figures = {
        "Questions": f"{summary.questions:,}",
        "People": f"{summary.people:,}",
        "Answered": f"{answered / summary.questions:.0%}",
        "Model cost": f"${summary.dollars:,.2f}",
        "Verified answers": f"{summary.answered['verified'] / (answered or 1):.0%}",
        "From metrics": f"{summary.answered['metric'] / (answered or 1):.0%}",
        "👍 Votes": f"{summary.votes_up:,}",
        "👎 Votes": f"{summary.votes_down:,}",
    }
    for cell, (label, value) in zip([*st.columns(4), *st.columns(4)], figures.items(), strict=True):
        cell.metric(label, value, border=True)
    if unpriced := summary.unpriced:
        st.caption(f"The cost leaves out {unpriced:,} of the questions, whose model has no known price.")


def _show_days(summary: UsageSummary, days: list[date]) -> None:
    st.subheader("Questions a day (UTC)")
    data = {"Day": [f"{day:%b %d}" for day in days], "Questions": [summary.by_day[day] for day in days]}
    st.bar_chart(data, x="Day", y="Questions", x_label="", y_label="", sort=False, height=200)


def _show_unanswered(summary: UsageSummary) -> None:
    st.subheader("Unanswered")
    rows = [
        [f"{each.at:%b\u00a0%d}", each.question, _OUTCOMES[each.status], each.reason]
        for each in summary.unanswered
    ]
    if rows:
        literal.grid(["Day", "Question", "Outcome", "Why"], rows)
    else:
        st.write("Every question was answered.")
