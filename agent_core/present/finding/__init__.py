"""The finding: a sentence about a result, written by code."""

from agent_core.types.format import Format
from agent_core.types.result import Result


def can_word(question: str, result: Result, formats: list[Format]) -> bool:
    """Returns whether code can word this result well. If not, a model should."""
    return not result.truncated and len(formats) <= 6
