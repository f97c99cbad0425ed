"""A summary of one question and its answer, as a thread remembers it."""

import time

from pydantic import Field

from agent_core.common.record import Record
from agent_core.types.answer import Answer, Status, Trust

_ROWS_KEPT = 10

_COLUMNS_KEPT = 12

_CELL_KEPT = 60


class Turn(Record):
    at: float = Field(default_factory=time.time)
    question: str
    status: Status
    text: str
    sql: str | None = None
    tables: list[str] = []
    columns: list[str] = []
    first_rows: list[list[str]] = []
    row_count: int = 0
    trust: Trust | None = None
    recipe: str = ""
    """An `expertise.Recipe`, as JSON."""
    rules: list[str] = []

    @classmethod
    def of(cls, answer: Answer, recipe: str = "") -> "Turn":
        turn = cls(
            **answer.model_dump(include={"question", "status", "text", "sql", "tables", "trust", "rules"})
        )
        turn.recipe = recipe
        if result := answer.result:
            turn.columns, turn.row_count = result.columns[:_COLUMNS_KEPT], len(result.rows)
            turn.first_rows = [
                ["NULL" if value is None else str(value)[:_CELL_KEPT] for value in row[:_COLUMNS_KEPT]]
                for row in result.rows[:_ROWS_KEPT]
            ]
        return turn
