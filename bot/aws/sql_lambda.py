"""The Lambda behind a Bedrock agent's `executeSql` action."""

import asyncio
from functools import cache
from typing import Any

from pydantic import ValidationError

from agent_core import GenbiError, load_settings
from agent_core.backends.aws import PATH, ActionResult, Attributes, ResultMailbox, execute_sql, properties_of
from bot.aws.agreement import check_agreement
from bot.aws.secrets import resolve_secrets
from bot.wiring.app import App


class SqlAction:
    """Runs an `executeSql` event through the gate, and builds the response for Bedrock."""

    def __init__(self, app: App) -> None:
        self._app = app

    async def reply_to(self, event: dict[str, Any]) -> dict[str, Any]:
        try:
            attributes = Attributes.model_validate(event.get("sessionAttributes") or {})
        except ValidationError:
            outcome = ActionResult(status="refused", reason="The session's attributes can't be read.")
        else:
            outcome = await self._execute(event, attributes)
            # The bot collects one for each query, so any other would be taken for the next query's.
            if attributes.ticket and event.get("apiPath") == PATH:
                await ResultMailbox(self._app.store, attributes.ticket).leave(outcome)
        echoed = {name: event.get(name) for name in ("actionGroup", "apiPath", "httpMethod")}
        body = {"application/json": {"body": outcome.body()}}
        return {"messageVersion": "1.0", "response": echoed | {"httpStatusCode": 200, "responseBody": body}}

    async def _execute(self, event: dict[str, Any], attributes: Attributes) -> ActionResult:
        gate = self._app.gate
        if self._app.settings.access and not attributes.roles:
            return ActionResult(
                status="refused", reason="Access rules are set, and this session names no role."
            )
        try:
            if attributes.ticket:  # the bot is calling, and will show the rows as its own
                await check_agreement(
                    self._app, "Lambda", attributes.warehouses, attributes.roles, attributes.rules
                )
            return await execute_sql(
                gate, attributes.caller, attributes.full_scan, event.get("apiPath", ""), properties_of(event)
            )
        except GenbiError as error:
            return ActionResult.of_error(error)


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    """The Lambda's entry point."""
    runner, action = _initialize()
    return runner.run(action.reply_to(event))


@cache
def _initialize() -> tuple[asyncio.Runner, SqlAction]:
    """Returns the event loop and the action. All invocations share them, as connections belong to a loop."""
    resolve_secrets()
    return asyncio.Runner(), SqlAction(App(load_settings()))
