"""The reports that `genbi eval` has written."""

import streamlit as st

from agent_core import Refused, clip
from agent_core.evaluation import CaseResult, EvaluationReport, Excerpt, figures, render_page
from bot.console import literal
from bot.console.session import Session


def show(session: Session) -> None:
    st.title("Evaluations")
    if not session.policy.may_see(()):
        raise Refused("Reports hold rows that no access rule has filtered, so your role can't see them.")
    paths = sorted(session.backend.reports.glob("*.json"), reverse=True)
    if not paths:
        st.info("There is no report yet. This scores the agent on the verified queries:")
        st.code(
            f"genbi eval --config {session.backend.config}" if session.backend.config else "genbi eval", "sh"
        )
        return
    path = st.selectbox("Report", paths, format_func=lambda path: path.stem)
    report = EvaluationReport.read(path)
    literal.grid(["Suite", report.suite], [("Subject", report.subject), *figures(report.summary)])
    st.download_button(
        "The whole report",
        lambda: render_page(report),
        f"{path.stem}.html",
        "text/html",
        icon=":material/download:",
    )
    if report.baseline and report.baseline.worse:
        st.subheader("Worse than the baseline")
        literal.grid(["Question", "Why"], [[each.question, each.reason] for each in report.baseline.worse])
    if misses := [case for case in report.cases if case.outcome != "right"]:
        st.subheader("Not right")
        _show_case(st.selectbox("Case", misses, format_func=_title))


def _title(case: CaseResult) -> str:
    return f"{case.outcome.capitalize()}: {clip(case.question, 120)} ({case.id}, run {case.run})"


def _show_case(case: CaseResult) -> None:
    st.text(case.reason)
    sides = ("Given", case.sql, case.result), ("Expected", case.gold, case.gold_result)
    for column, (label, sql, excerpt) in zip(st.columns(2), sides, strict=True):
        with column:
            st.caption(label)
            literal.sql(sql or "-- no query")
            if excerpt:
                _show_excerpt(excerpt)


def _show_excerpt(excerpt: Excerpt) -> None:
    literal.grid(
        excerpt.columns, [["NULL" if cell is None else str(cell) for cell in row] for row in excerpt.rows]
    )
    if len(excerpt.rows) < excerpt.row_count:
        literal.note(f"The first {len(excerpt.rows)} of {excerpt.row_count:,} rows.")
