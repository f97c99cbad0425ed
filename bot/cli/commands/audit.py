"""`genbi audit`: lists or exports the audit log."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import Config, State, with_app

if TYPE_CHECKING:
    from agent_core import AuditRecord
    from bot.wiring.app import App

_DEFAULT_DAYS = 7


class OutputFormat(StrEnum):
    """The values of `--format`."""

    text = "text"
    csv = "csv"
    jsonl = "jsonl"


def audit(
    since: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"], help=f"The first day, in UTC. [default: {_DEFAULT_DAYS} days ago]"
        ),
    ] = None,
    person: Annotated[str | None, typer.Option(help="Only this person's records.")] = None,
    place: Annotated[str | None, typer.Option(help="Only this channel's records.")] = None,
    outcome: Annotated[str | None, typer.Option(help="Only those that ended so, such as refused.")] = None,
    output_format: Annotated[
        OutputFormat, typer.Option("--format", help="csv and jsonl export every field.")
    ] = OutputFormat.text,
    config: Config = None,
    state: State = None,
) -> None:
    """List or export who asked what, where and under which role, with the SQL and its cost."""
    from agent_core import AUDIT_OUTCOMES

    if outcome and outcome not in AUDIT_OUTCOMES:
        raise typer.BadParameter(f"--outcome must be one of: {', '.join(AUDIT_OUTCOMES)}.")
    first_day = (since or datetime.now(UTC) - timedelta(days=_DEFAULT_DAYS)).date()

    async def read(app: "App") -> list["AuditRecord"]:
        return [
            record
            async for record in app.audit.since(first_day)
            if person in (None, record.person)
            and place in (None, record.place)
            and outcome in (None, record.outcome)
        ]

    records = with_app(read, config, state=state)
    if output_format is OutputFormat.csv:
        _export_csv(records)
    elif output_format is OutputFormat.jsonl:
        _export_lines(records)
    else:
        _list(records)


def register(cli: typer.Typer) -> None:
    cli.command()(audit)


def _list(records: list["AuditRecord"]) -> None:
    from agent_core import pluralize
    from bot.cli.terminal import console, literal

    for record in records:
        facts = [f"{record.at:%Y-%m-%d %H:%M:%S}", record.outcome, f"{record.person} in {record.place}"]
        if record.roles:
            facts.append(f"as {'+'.join(record.roles)}")
        if record.source:
            facts.append(f"{pluralize(record.rows, 'row')} from {record.source} in {record.seconds:.2f} s")
        if record.bytes_scanned is not None:
            facts.append(f"{record.bytes_scanned / 1e6:,.0f} MB scanned, ${record.dollars or 0:.4f}")
        console.print(literal("  ".join(facts), "bold"), soft_wrap=True)
        for text in filter(None, (record.question, record.sql, record.reason)):
            # On one line, so that a question can't pose as another record.
            console.print(literal(f"    {' '.join(text.split())}"), soft_wrap=True)
    dollars = sum(record.dollars or 0 for record in records if record.source)
    console.print(pluralize(len(records), "record") + (f", ${dollars:,.4f} in scans." if dollars else "."))


def _export_csv(records: list["AuditRecord"]) -> None:
    from agent_core import AuditRecord, to_csv

    fields = [name for name in AuditRecord.model_fields if name != "format"]
    rows = (vars(record) | {"roles": " ".join(record.roles)} for record in records)
    typer.echo(to_csv(fields, ([row[name] for name in fields] for row in rows)), nl=False)


def _export_lines(records: list["AuditRecord"]) -> None:
    for record in records:
        typer.echo(record.dump())
