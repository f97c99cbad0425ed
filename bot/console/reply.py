"""One answer on the page, with its downloads and votes."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from agent_core.present.spreadsheet import to_csv
from agent_core.types.answer import TRUST_LABELS, Answer
from bot.console import literal
from bot.console.session import Session


@dataclass
class ShownAnswer:
    answer: Answer
    chart: bytes | None = None
    vote: bool | None = None
    commented: bool = False


def show_reply(session: Session, reply: ShownAnswer) -> None:
    answer = reply.answer
    st.text(answer.text)
    if reply.chart:
        st.image(reply.chart, alt="A chart of the table below")
    if answer.result and answer.result.rows:
        literal.result(answer.result, answer.formats)
    for note in answer.notes:
        st.text(f"⚠️ {note}")
    if answer.trust:
        literal.note(f"{TRUST_LABELS[answer.trust]}. {answer.counted}")
    details = st.container(gap="xxsmall")
    if answer.sql:
        with details.expander("SQL", type="compact"):
            literal.sql(answer.sql)
    if answer.steps:
        with details.expander("Steps", type="compact"):
            _show_steps(answer)
    if answer.steps and answer.status in ("answered", "declined"):
        _show_buttons(session, reply)
        _show_thanks(session, reply)


def _show_steps(answer: Answer) -> None:
    for number, step in enumerate(answer.steps, 1):
        st.text(f"{number}. {step.text}" + (f" ({step.seconds:.2f} s)" if step.seconds else ""))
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
    if result := answer.result:
        csv, name = partial(to_csv, result.columns, result.rows), f"genbi-{answer.id[:8]}.csv"
        row.download_button(
            "CSV", csv, name, "text/csv", f"csv-{answer.id}", on_click="ignore", icon=":material/download:"
        )


def _show_thanks(session: Session, reply: ShownAnswer) -> None:
    if reply.vote:
        st.caption("Thanks! Your vote is in.")
    elif reply.commented:
        st.caption("Thanks. It's in the data team's review queue.")
    elif reply.vote is False:
        with st.form(f"comment-{reply.answer.id}"):
            comment = st.text_input("What was wrong, or what did you expect?")
            if st.form_submit_button("Send"):
                _vote(session, reply, up=False, comment=comment)


def _vote(session: Session, reply: ShownAnswer, up: bool, comment: str | None = None) -> None:
    session.backend.run(
        session.backend.chat_service.feedback.vote(reply.answer, session.caller.person, up, comment or "")
    )
    reply.vote, reply.commented = up, comment is not None
    st.rerun()
