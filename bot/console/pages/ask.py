"""A conversation, which lasts as long as the browser tab's session."""

from concurrent.futures import wait
from dataclasses import dataclass, field
from datetime import datetime
from queue import SimpleQueue
from uuid import uuid4

import streamlit as st

from agent_core import DAY, Listener, Preview, Progress, Question
from bot.console import literal
from bot.console.reply import ShownAnswer, show_reply
from bot.console.session import PLACE, Session
from bot.wiring.app import App
from handlers.delivery.layout import lay_out
from handlers.features.commands import command_in

_POLL_SECONDS = 0.2
_EMBEDDED_MODEL = (
    "A question that fits no metric or verified query goes to an embedded model, which is downloaded on first "
    "use and is often wrong. Start with `--model bedrock:ID` for better answers."
)


@dataclass
class _Conversation:
    thread: str = field(default_factory=lambda: f"{PLACE}:{uuid4().hex}")
    replies: list[ShownAnswer] = field(default_factory=list)


def show(session: Session) -> None:
    conversation: _Conversation = st.session_state.setdefault("conversation", _Conversation())
    prompt = "Follow up, or ask something new" if conversation.replies else "Ask a question about your data"
    text = st.chat_input(prompt, key="question", submit_mode="stop") or st.session_state.pop("suggested", "")
    if text and command_in(text) == "reset":
        _start_over()
        st.rerun()
    with st.container():
        if not conversation.replies and not text:
            _show_welcome(session)
        for reply in conversation.replies:
            st.chat_message("user").text(reply.answer.question)
            if reply.answer.status != "silent":
                with st.chat_message("assistant"):
                    show_reply(session, reply)
        if conversation.replies and not text:
            _show_suggestions(conversation.replies[-1].answer.next_questions)
    if conversation.replies:
        st.sidebar.button("New conversation", on_click=_start_over, icon=":material/add:")
    last = conversation.replies[-1].answer if conversation.replies else None
    if text:
        _ask(session, conversation, text)
    elif last and last.wants_full_scan and st.button("Scan it all"):
        _ask(session, conversation, last.question, full_scan=True)


def _start_over() -> None:
    st.session_state["conversation"] = _Conversation()


def _show_welcome(session: Session) -> None:
    st.title("Ask your data")
    st.write("Ask in plain words, then follow up, as in “now only last year”.")
    _show_suggestions(session.backend.run(session.service.responder.suggestions(session.caller.roles)))
    if session.app.settings.model == "local":
        st.caption(_EMBEDDED_MODEL)


def _show_suggestions(questions: list[str]) -> None:
    for number, question in enumerate(questions):
        row = st.container(horizontal=True, vertical_alignment="center", wrap=False)
        row.button("Try", f"try-{number}", on_click=st.session_state.update, kwargs={"suggested": question})
        row.text(question)


def _ask(session: Session, conversation: _Conversation, text: str, full_scan: bool = False) -> None:
    caller = session.caller
    question = Question(
        text,
        datetime.now(session.app.settings.timezone).date(),
        caller.person,
        caller.place,
        caller.roles,
        conversation.thread,
        memory_seconds=DAY,
        full_scan=full_scan,
    )
    st.chat_message("user").text(text)
    with st.chat_message("assistant"):
        conversation.replies.append(_show_progress(session, question))
    st.rerun()


def _show_progress(session: Session, question: Question) -> ShownAnswer:
    events: SimpleQueue[Progress | Preview] = SimpleQueue()
    future = session.backend.start(_reply(session.app, question, events.put))
    status, table, progress_text = st.empty(), st.empty(), "Looking into it"
    try:
        while not wait([future], _POLL_SECONDS).done:
            while not events.empty():
                if isinstance(event := events.get(), Progress):
                    progress_text = event.text
                else:
                    with table.container():
                        for section in lay_out(event.answer, literal.TABLE_LIMITS).sections:
                            if section.table:
                                literal.table(section.table)
            status.text(
                f"{progress_text}…"
            )  # on each round, since only a call to Streamlit can raise its Stop
        return future.result()
    finally:
        future.cancel()


async def _reply(app: App, question: Question, listener: Listener) -> ShownAnswer:
    answer = await app.service.responder.respond(question, listener)
    return ShownAnswer(answer, [await app.charts.png(part) for part in answer.parts])
