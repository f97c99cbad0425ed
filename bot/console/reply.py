"""One answer on the page, with its downloads and votes."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from agent_core import Answer, to_csv
from bot.console import literal
from bot.console.session import Session
from handlers.delivery.layout import Section, lay_out, step_line


@dataclass
class ShownAnswer:
    """An answer on the page, with its charts and the viewer's vote."""

    answer: Answer
    charts: list[bytes | None] = field(default_factory=list)
    """One for each part."""
    vote: bool | None = None
    thanks: str = ""
    """Shown once the vote is complete. A thumbs down first asks for a comment."""


def show_reply(session: Session, reply: ShownAnswer) -> None:
    answer = reply.answer
    layout = lay_out(answer, literal.TABLE_LIMITS)
    st.text(layout.text)
    details = None
    for section, chart in zip(layout.sections, reply.charts, strict=True):
        _show_section(section, chart)
        details = st.container(gap="xxsmall")
        with details.expander("SQL", type="compact"):
            literal.sql(section.sql)
    _show_notes(layout.notes)
    if layout.source:
        literal.note(layout.source)
    if answer.steps:
        with (details or st.container()).expander("Steps", type="compact"):
            _show_steps(answer)
    if answer.can_be_rated:
        _show_buttons(session, reply)
        _show_thanks(session, reply)


def _show_section(section: Section, chart: bytes | None) -> None:
    if section.title:
        st.text(section.title)
    if chart:
        st.image(chart, alt="A chart of the table below")
    if section.table:
        literal.table(section.table)
    _show_notes(section.notes)
    literal.note(section.label)


def _show_notes(notes: list[str]) -> None:
    for note in notes:
        st.text(f"⚠️ {note}")


def _show_steps(answer: Answer) -> None:
    for number, step in enumerate(answer.steps, 1):
        st.text(step_line(number, step))
        if step.sql:
            literal.sql(step.sql)
        if step.error:
            literal.note(step.error)
    literal.note(answer.effort)


def _show_buttons(session: Session, reply: ShownAnswer) -> None:
    answer, row = reply.answer, st.container(horizontal=True)
    for label, up in (("👍 Right", True), ("👎 Wrong", False)):
        chosen = reply.vote is up
        if row.button(label, f"{up}-{answer.id}", type="primary" if chosen else "secondary") and not chosen:
            _vote(session, reply, up)
    for index, part in enumerate(answer.parts):
        if result := part.result:
            suffix = f"-{index + 1}" if index else ""
            row.download_button(
                f"CSV {index + 1}" if len(answer.parts) > 1 else "CSV",
                partial(to_csv, result.columns, result.rows),
                f"genbi-{answer.id[:8]}{suffix}.csv",
                "text/csv",
                f"csv-{answer.id}{suffix}",
                on_click="ignore",
                icon=":material/download:",
            )


def _show_thanks(session: Session, reply: ShownAnswer) -> None:
    if reply.thanks:
        st.caption(reply.thanks)
    elif reply.vote is False:
        with st.form(f"comment-{reply.answer.id}"):
            comment = st.text_input("What was wrong, or what did you expect?")
            if st.form_submit_button("Send"):
                _vote(session, reply, up=False, comment=comment)


def _vote(session: Session, reply: ShownAnswer, up: bool, comment: str | None = None) -> None:
    voting = session.service.feedback.vote(reply.answer, session.caller.person, up, comment or "")
    thanks = session.backend.run(voting)
    awaits_comment = not up and comment is None
    reply.vote = up
    reply.thanks = "" if awaits_comment else thanks
    st.rerun()
