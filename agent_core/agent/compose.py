"""Makes the Answer out of an inquiry and the agent's reply."""

from agent_core.agent.inquiry import Finding, Inquiry, Reply
from agent_core.answer import Answer
from agent_core.present.chart_spec import choose_chart, wish_in
from agent_core.present.counted import what_was_counted
from agent_core.present.formats import choose_formats
from agent_core.present.sentence import plain_sentence

_FOLLOWED = 3


def compose(inquiry: Inquiry, reply: Reply, currency: str) -> Answer:
    question = inquiry.question
    answer = Answer(
        id=question.id,
        question=question.text,
        follows=[turn.question for turn in inquiry.turns[-_FOLLOWED:]],
        today=question.today,
        status=reply.status,
        text=reply.text,
        rules=inquiry.view.policy.marks,
        steps=list(inquiry.steps),
        usage=inquiry.usage,
        wants_full_scan=inquiry.wants_full_scan and reply.status != "answered",
    )
    if reply.status == "answered" and (finding := inquiry.finding):
        query, result = finding.executed.query, finding.executed.result
        wish = wish_in(question.text)[0]
        answer.sql, answer.source, answer.result, answer.trust = (
            query.shown,
            query.source,
            result,
            finding.trust,
        )
        answer.tables = [table.key for table in query.tables]
        answer.formats = choose_formats(result, query.written, currency)
        answer.chart = choose_chart(result, answer.formats, finding.chart if wish == "auto" else wish)
        answer.text = reply.text or plain_sentence(question.text, result, answer.formats)
        answer.counted = what_was_counted(query)
        answer.notes = _notes(finding, inquiry)
    return answer


def _notes(finding: Finding, inquiry: Inquiry) -> list[str]:
    notes, result = list(finding.warnings), finding.executed.result
    if result.truncated:
        notes.append(
            f"The result was cut at {len(result.rows):,} rows. Narrow the question to get all of it."
        )
    if result.hidden_credentials:
        notes.append(f"Credentials are hidden in: {', '.join(result.hidden_credentials)}.")
    if inquiry.restricted:
        notes.append("Access rules applied: some rows or columns may be left out.")
    if scans := [each for each in inquiry.results if each.bytes_scanned is not None]:
        size, dollars = (
            sum(each.bytes_scanned or 0 for each in scans),
            sum(each.dollars or 0 for each in scans),
        )
        scanned = f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
        notes.append(
            f"Scanned {scanned}, for {f'about ${dollars:,.2f}' if dollars >= 0.01 else 'under $0.01'}."
        )
    return notes
