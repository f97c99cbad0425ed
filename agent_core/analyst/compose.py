"""Builds the Answer from an agent's run and its reply."""

from agent_core.agent.run import AgentRun, ProposedResult, Reply, RunState
from agent_core.common.text import CJK
from agent_core.present.counted import what_was_counted
from agent_core.types.answer import Answer, Part

_EARLIER_QUESTIONS = 3


def compose(run: AgentRun, reply: Reply) -> Answer:
    question, state = run.context.question, run.state
    answer = Answer(
        id=question.id,
        question=question.text,
        follows=[turn.question for turn in run.context.turns[-_EARLIER_QUESTIONS:]],
        today=question.today,
        status=reply.status,
        language="zh" if CJK.search(question.text) else "en",
        text=reply.text,
        cites=list(reply.cites),
        next_questions=list(reply.choices),
        rules=run.context.view.policy.marks,
        steps=list(state.steps),
        usage=state.usage,
        wants_full_scan=state.wants_full_scan and reply.status != "answered",
    )
    if reply.status == "answered" and state.proposals:
        answer.parts = [_part(run, proposal) for proposal in state.proposals]
        answer.notes = _answer_notes(state)
    return answer


def _part(run: AgentRun, proposal: ProposedResult) -> Part:
    query, result = proposal.executed.query, proposal.executed.result
    formats = run.formats(proposal.executed)
    notes = list(proposal.warnings)
    if result.truncated:
        notes.append(
            f"The result was cut at {len(result.rows):,} rows. Narrow the question to get all of it."
        )
    if result.hidden_credentials:
        notes.append(f"Credentials are hidden in: {', '.join(result.hidden_credentials)}.")
    return Part(
        title=proposal.title,
        reading=proposal.reading,
        sql=query.shown,
        source=query.source,
        tables=[table.key for table in query.tables],
        result=result,
        formats=formats,
        trust=proposal.trust,
        counted=what_was_counted(query, run.context.view.catalog, run.context.view.timezone),
        notes=notes,
    )


def _answer_notes(state: RunState) -> list[str]:
    notes = ["Access rules applied: some rows or columns may be left out."] if state.restricted else []
    if scans := [result for result in state.results if result.bytes_scanned is not None]:
        size = sum(result.bytes_scanned or 0 for result in scans)
        dollars = sum(result.dollars or 0 for result in scans)
        scanned = f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
        cost = f"about ${dollars:,.2f}" if dollars >= 0.01 else "under $0.01"
        notes.append(f"Scanned {scanned}, for {cost}.")
    return notes
