"""The `executeSql` action, shared by the Lambda and by return of control.

Keep its imports light, because the Lambda loads it.
"""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from agent_core.common.errors import FullScan, GenbiError, QueryFailed, Refused
from agent_core.common.record import Record
from agent_core.common.text import clip
from agent_core.common.yaml_file import describe_errors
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
    """The id of the `ResultMailbox` for the results. Only the bot sets this field and those below."""
    rules: Annotated[list[str], _FROM_JSON] = []
    """The bot's `Policy.marks`."""
    warehouses: str = ""
    """The bot's `deployment_digest`."""

    @property
    def caller(self) -> Caller:
        return Caller(self.person, self.place, self.roles, self.question)

    def as_text(self) -> dict[str, str]:
        """Returns the attributes as strings, the only type that Bedrock accepts."""
        return {name: value if isinstance(value, str) else json.dumps(value) for name, value in self}


class _Arguments(BaseModel):
    sql: str = Field(alias="sqlCommand")
    final: bool = True


class ActionResult(Record):
    """The outcome of one call of the action, with all its rows."""

    status: Literal["ok", "refused", "failed", "unavailable"]
    sql: str = ""
    final: bool = True
    result: Result | None = None
    reason: str = ""
    wants_full_scan: bool = False

    @classmethod
    def of_error(cls, error: GenbiError, sql: str = "", final: bool = True) -> Self:
        status: Literal["refused", "failed", "unavailable"]
        if isinstance(error, Refused):
            status = "refused"
        elif isinstance(error, QueryFailed):
            status = "failed"
        else:
            status = "unavailable"
        return cls(
            status=status,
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
        """Returns the JSON response body for the agent, cut to Bedrock's size limit."""
        data, cuts = _truncate(self.result) if self.result else (None, [])
        message = clip(" ".join(filter(None, [*cuts, self.reason, advice])), _MESSAGE_CHARACTERS)
        body = {"status": self.status, "data": data, "message": message}
        return json.dumps({name: value for name, value in body.items() if value}, ensure_ascii=False)


async def execute_sql(
    gate: Gate, caller: Caller, full_scan: bool, path: str, properties: list[dict[str, str]]
) -> ActionResult:
    """Runs one call of the action through the gate. A refusal or failure is returned, not raised."""
    if path != PATH:
        return ActionResult(status="refused", reason=f"The only action is POST {PATH}.", final=False)
    try:
        call = _Arguments.model_validate({each.get("name"): each.get("value") for each in properties})
    except ValidationError as error:
        return ActionResult(status="refused", reason=f"Error in the arguments: {describe_errors(error)}")
    try:
        executed = await gate.run(call.sql, caller, full_scan=full_scan)
    except (Refused, QueryFailed) as error:
        return ActionResult.of_error(error, call.sql, call.final)
    return ActionResult(status="ok", sql=call.sql, final=call.final, result=executed.result)


def properties_of(call: dict[str, Any]) -> list[dict[str, str]]:
    """Returns a call's arguments, from either a Lambda event or a return of control."""
    content = (call.get("requestBody") or {}).get("content", {})
    return list(content.get("application/json", {}).get("properties", ()))


def _truncate(result: Result) -> tuple[dict[str, Any], list[str]]:
    """Returns as much of the result as fits in a response, and a note for each kind of truncation."""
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
        total = f"more than {len(result.rows):,}" if result.truncated else f"{len(result.rows):,}"
        cuts.append(f"Cut: you see the first {len(rows)} of {total} rows, so claim nothing about the rest.")
    if lines != whole[: len(lines)]:
        cuts.append("Cut: long cells end in …")
    columns = lines[0] if lines else []
    return {"columns": columns, "rows": rows, "rowCount": len(result.rows), "truncated": bool(cuts)}, cuts
