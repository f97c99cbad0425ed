"""`genbi sql`: runs or checks one statement through the gate."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.common import Config, Db, Jsonl, Role, State, answer_lines, required, roles_of, with_app

if TYPE_CHECKING:
    from bot.wiring.app import App


@dataclass
class SqlRequest:
    """One input line of `genbi sql --jsonl`."""

    sql: str
    role: str | None = None
    dialect: str | None = None


def sql(
    statement: Annotated[str | None, typer.Argument(metavar="SQL")] = None,
    role: Role = None,
    dialect: Annotated[str | None, typer.Option(help="Only check the statement, in this dialect.")] = None,
    full_scan: Annotated[bool, typer.Option("--full-scan", help="Allow a scan of every partition.")] = False,
    jsonl: Jsonl = False,
    config: Config = None,
    db: Db = None,
    state: State = None,
) -> None:
    """Run one statement through the gate."""
    from agent_core import Caller, Refused

    async def each_line(app: "App") -> None:
        async def handle(request: SqlRequest) -> dict[str, Any]:
            roles = roles_of(role, request.role)
            try:
                if checked_as := request.dialect or dialect:
                    await app.gate.check(request.sql, roles, checked_as)
                    return _outcome("ok")
                result = (await app.gate.run(request.sql, Caller(roles=roles), full_scan=full_scan)).result
            except Refused as refusal:
                return _outcome("refused", str(refusal))
            return _outcome("ok") | {
                "columns": result.columns,
                "rows": result.plain_rows(),
                "truncated": result.truncated,
                "bytes_scanned": result.bytes_scanned,
                "dollars": result.dollars,
            }

        await answer_lines(SqlRequest, handle, lambda reason: _outcome("failed", reason))

    async def once(app: "App") -> None:
        from agent_core import choose_formats
        from bot.cli.terminal import show_result

        text = required(statement, "a statement")
        if dialect:
            await app.gate.check(text, roles_of(role), dialect)
            typer.echo("The gate would run this.")
        else:
            executed = await app.gate.run(text, Caller(roles=roles_of(role)), full_scan=full_scan)
            result = executed.result
            show_result(result, choose_formats(executed, await app.knowledge.view(roles_of(role))))
            if executed.query.restricted:
                typer.echo("Access rules applied.")
            if result.hidden_credentials:
                typer.echo(f"Credentials are hidden in: {', '.join(result.hidden_credentials)}.")
            if result.bytes_scanned is not None:
                typer.echo(f"Scanned {result.bytes_scanned / 1e6:,.0f} MB, about ${result.dollars or 0:.4f}.")

    with_app(each_line if jsonl else once, config, db=db, state=state)


def register(cli: typer.Typer) -> None:
    cli.command()(sql)


def _outcome(status: str, reason: str | None = None) -> dict[str, Any]:
    return {"status": status, "reason": reason, "columns": [], "rows": [], "truncated": False}
