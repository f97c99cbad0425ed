"""Writes an answer's text, where no model has."""

from agent_core.agent.run import AgentRun
from agent_core.analyst.coverage import describe_coverage
from agent_core.checks.coverage import Coverage
from agent_core.present.sentence import plain_sentence
from agent_core.types.answer import Answer, Part


def add_text(answer: Answer, run: AgentRun, coverages: list[Coverage | None]) -> None:
    """Changes the answer in place. `coverages` has an entry for each part."""
    text = answer.text or " ".join(
        plain_sentence(answer.question, part.result, part.formats) for part in answer.parts if part.result
    )
    statements: dict[str, None] = {}
    for part, coverage in zip(answer.parts, coverages, strict=True):
        if not coverage:
            continue
        statement = describe_coverage(coverage, answer.language)
        part.counted = f"{part.counted} {statement}".strip()
        statements[statement] = None
        if coverage.is_outside and len(answer.parts) == 1 and _found_nothing(part):
            text = ""  # "0" or "No rows match" would pass for a fact about the period
    answer.text = " ".join(filter(None, [_as_sentence(text) if statements else text, *statements]))


def _found_nothing(part: Part) -> bool:
    return not part.result or not any(cell for row in part.result.rows for cell in row)


def _as_sentence(text: str) -> str:
    return text if not text or text.endswith((".", "!", "?", "。")) else f"{text}."
