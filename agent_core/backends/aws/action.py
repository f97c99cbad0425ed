"""The `executeSql` action, the same in the Lambda and by return of control. The Lambda needs this light."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from agent_core.common.errors import FullScan, GenbiError, QueryFailed, Refused
from agent_core.common.record import Record
from agent_core.common.text import clip
from agent_core.common.yaml_file import describe
from agent_core.sql.gate import Gate
from agent_core.types.question import Caller
from agent_core.types.result import Result

PATH = "/executeSql"
# Bedrock has refused replies over 25 KB. The rest is left for the message and the envelope.
_DATA_BYTES = 16_000
_MESSAGE_CHARACTERS = 600
_ROWS = 100
_CELL_CHARACTERS = 200
_FROM_JSON = BeforeValidator(lambda value: json.loads(value) if isinstance(value, str) else value)


class Attributes(BaseModel):
    """The session's attributes, which the caller sets and the model never sees."""

    person: str = "unknown"
    place: str = "bedrock-agent"
    question: str = ""
    roles: Annotated[tuple[str, ...], _FROM_JSON] = ()
    full_scan: bool = False
    ticket: str = ""
    """Under which to leave each outcome in the store. Only the bot sets this and what follows."""
    rules: Annotated[list[str], _FROM_JSON] = []
    """Its `Policy.marks`."""
    warehouses: str = ""
    """Its `warehouses_digest`."""

    @property
    def caller(self) -> Caller:
        return Caller(self.person, self.place, self.roles, self.question)

    def as_text(self) -> dict[str, str]:
        """Bedrock takes nothing else."""
        return {name: value if isinstance(value, str) else json.dumps(value) for name, value in self}


class _Arguments(BaseModel):
    sql: str = Field(alias="sqlCommand")
    final: bool = True


class ActionResult(Record):
    """What came of one call, with all its rows."""

    status: Literal["ok", "refused", "failed", "unavailable"]
    sql: str = ""
    final: bool = True
    result: Result | None = None
    reason: str = ""
    wants_full_scan: bool = False

    @classmethod
    def of_error(cls, error: GenbiError, sql: str = "", final: bool = True) -> Self:
        return cls(
            status="refused"
            if isinstance(error, Refused)
            else "failed"
            if isinstance(error, QueryFailed)
            else "unavailable",
            sql=sql,
            final=final,
            reason=str(error),
            wants_full_scan=isinstance(error, FullScan),
        )

    def as_error(self) -> Refused | QueryFailed:
        if self.status == "failed":
            return QueryFailed(self.reason)
        return FullScan(self.reason) if self.wants_full_scan else Refused(self.reason)

    def body(self, advice: str = "") -> str:
        """What the agent is told."""
        data, cuts = _fitted(self.result) if self.result else (None, [])
        message = clip(" ".join(filter(None, [*cuts, self.reason, advice])), _MESSAGE_CHARACTERS)
        body = {"status": self.status, "data": data, "message": message}
        return json.dumps({name: value for name, value in body.items() if value}, ensure_ascii=False)


async def execute_sql(
    gate: Gate, caller: Caller, full_scan: bool, path: str, properties: list[dict[str, str]]
) -> ActionResult:
    if path != PATH:
        return ActionResult(status="refused", reason=f"The only action is POST {PATH}.", final=False)
    try:
        call = _Arguments.model_validate({each.get("name"): each.get("value") for each in properties})
    except ValidationError as error:
        return ActionResult(status="refused", reason=f"Error in the arguments: {describe(error)}")
    try:
        executed = await gate.run(call.sql, caller, full_scan=full_scan)
    except (Refused, QueryFailed) as error:
        return ActionResult.of_error(error, call.sql, call.final)
    return ActionResult(status="ok", sql=call.sql, final=call.final, result=executed.result)


def properties_of(call: dict[str, Any]) -> list[dict[str, str]]:
    """A Lambda's event and a return of control hold them in the same place."""
    content = (call.get("requestBody") or {}).get("content", {})
    return list(content.get("application/json", {}).get("properties", ()))


def _fitted(result: Result) -> tuple[dict[str, Any], list[str]]:
    """As much of the result as a reply can hold, and a word on each kind of cut."""
    whole = [result.columns, *result.model_copy(update={"rows": result.rows[:_ROWS]}).plain_rows()]
    lines, size = [], 0
    for line in whole:
        clipped = [clip(cell, _CELL_CHARACTERS) if isinstance(cell, str) else cell for cell in line]
        size += len(json.dumps(json.dumps(clipped, ensure_ascii=False)))  # the body is JSON inside JSON
        if size > _DATA_BYTES:
            break
        lines.append(clipped)
    rows, cuts = lines[1:], []
    if result.truncated or len(rows) < len(result.rows):
        total = f"{'more than ' * result.truncated}{len(result.rows):,}"
        cuts.append(f"Cut: you see the first {len(rows)} of {total} rows, so claim nothing about the rest.")
    if lines != whole[: len(lines)]:
        cuts.append("Cut: long cells end in …")
    columns = lines[0] if lines else []
    return {"columns": columns, "rows": rows, "rowCount": len(result.rows), "truncated": bool(cuts)}, cuts
