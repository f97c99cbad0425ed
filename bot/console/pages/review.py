"""The answers that people voted on, for a reviewer to verify, correct or reject."""

import streamlit as st

from agent_core import GenbiError, Review, choose_formats, clip, pluralize
from bot.console import literal
from bot.console.session import Session
from handlers.delivery.tables import lay_out_table


def show(session: Session) -> None:
    st.title("Review")
    if outcome := st.session_state.pop("review-outcome", ""):
        st.container(border=True).text(outcome)
    queue = {each.id: each for each in session.backend.run(session.service.reviews.queue(session.caller))}
    if not queue:
        st.info(
            "Nothing is waiting. An answer comes here when it gets a 👎, or when a generated one gets a 👍."
        )
        return
    label = f"{pluralize(len(queue), 'answer')} waiting"
    review = queue[st.selectbox(label, queue, format_func=lambda id: _title(queue[id]), key="review")]
    with st.container(border=True):
        st.caption("The answer given")
        st.text(review.answer)
        for person, vote in review.votes.items():
            literal.note(
                f"{'👍' if vote.up else '👎'} {person}" + (f": {vote.comment}" if vote.comment else "")
            )
    try:
        _show_editor(session, review)
    except GenbiError as error:
        literal.problem(str(error))


def _title(review: Review) -> str:
    # The id keeps apart two reviews of one question, which Streamlit would otherwise confuse.
    return f"{'👎' if review.disputed else '👍'} {clip(review.question, 120)} ({review.id[:8]})"


def _show_editor(session: Session, review: Review) -> None:
    run, reviews = session.backend.run, session.service.reviews
    with st.form(f"editor-{review.id}"):
        question = st.text_input("The question, as anyone would ask it", review.question)
        if "→" in review.question:
            st.caption(
                "This was a follow-up. Reword it as one question, so that the next asker can match it."
            )
        sql = st.text_area("The SQL that answers it", review.sql, height=140)
        billed = any(engine.bills_by_scan for engine in session.app.engines.values())
        full_scan = billed and st.checkbox("Allow a scan of every partition")
        with st.container(horizontal=True):
            trying = st.form_submit_button("Run")
            verifying = st.form_submit_button("Verify", type="primary")
            rejecting = st.form_submit_button("Reject")
        st.caption("Verify makes this SQL everyone's answer to the question. Reject changes nothing.")
    if trying:
        with st.spinner("Running"):
            executed = run(reviews.try_query(sql, session.caller, full_scan=full_scan))
            formats = choose_formats(executed, run(session.app.knowledge.view(session.caller.roles)))
        result = executed.result
        literal.table(lay_out_table(result, formats, literal.TABLE_LIMITS))
        literal.note(
            pluralize(len(result.rows), "row") + (", cut off at the limit" if result.truncated else "")
        )
    elif verifying:
        _, message = run(reviews.verify(review.id, session.caller, sql, question, full_scan=full_scan))
        _finish(f"✅ {message}")
    elif rejecting:
        _finish(run(reviews.reject(review.id, session.caller)))


def _finish(outcome: str) -> None:
    st.session_state["review-outcome"] = outcome
    st.rerun()
