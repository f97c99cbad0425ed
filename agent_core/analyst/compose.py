"""Makes the Answer out of an inquiry and the agent's reply."""

from agent_core.agent.run import AgentRun, ProposedResult, Reply
from agent_core.present.chart_spec import choose_chart, wish_in
from agent_core.present.counted import what_was_counted
from agent_core.present.formats import choose_formats
from agent_core.present.sentence import plain_sentence
from agent_core.types.answer import Answer

_FOLLOWED = 3


def compose(run: AgentRun, reply: Reply, currency: str) -> Answer:
    question = run.question
    answer = Answer(
        id=question.id,
        question=question.text,
        follows=[turn.question for turn in run.turns[-_FOLLOWED:]],
        today=question.today,
        status=reply.status,
        text=reply.text,
        rules=run.view.policy.marks,
        steps=list(run.steps),
        usage=run.usage,
        wants_full_scan=run.wants_full_scan and reply.status != "answered",
    )
    if reply.status == "answered" and (proposal := run.proposal):
        query, result = proposal.executed.query, proposal.executed.result
        wish = wish_in(question.text)[0]
        answer.sql, answer.source, answer.result, answer.trust = (
            query.shown,
            query.source,
            result,
            proposal.trust,
        )
        answer.tables = [table.key for table in query.tables]
        answer.formats = choose_formats(result, query.written, currency)
        answer.chart = choose_chart(result, answer.formats, proposal.chart if wish == "auto" else wish)
        answer.text = reply.text or plain_sentence(question.text, result, answer.formats)
        answer.counted = what_was_counted(query)
        answer.notes = _notes(proposal, run)
    return answer


def _notes(proposal: ProposedResult, run: AgentRun) -> list[str]:
    notes, result = list(proposal.warnings), proposal.executed.result
    if result.truncated:
        notes.append(
            f"The result was cut at {len(result.rows):,} rows. Narrow the question to get all of it."
        )
    if result.hidden_credentials:
        notes.append(f"Credentials are hidden in: {', '.join(result.hidden_credentials)}.")
    if run.restricted:
        notes.append("Access rules applied: some rows or columns may be left out.")
    if scans := [each for each in run.results if each.bytes_scanned is not None]:
        size, dollars = (
            sum(each.bytes_scanned or 0 for each in scans),
            sum(each.dollars or 0 for each in scans),
        )
        scanned = f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
        notes.append(
            f"Scanned {scanned}, for {f'about ${dollars:,.2f}' if dollars >= 0.01 else 'under $0.01'}."
        )
    return notes
