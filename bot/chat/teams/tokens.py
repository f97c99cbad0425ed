"""Checks Microsoft's tokens and fetches ours. botbuilder blocks while doing either, so it gets its own threads."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from botframework.connector.auth import ChannelValidation, MicrosoftAppCredentials, SimpleCredentialProvider
from msal.exceptions import MsalServiceError  # type: ignore[import-untyped]
from requests import RequestException

from agent_core import Unavailable
from bot.chat.teams.account import Account
from handlers.contract import SignInRejected

log = logging.getLogger(__name__)
T = TypeVar("T")

_TIMEOUT_SECONDS = 10
_THREADS = 16


class Tokens:
    """Validates incoming tokens, and fetches the bot's own."""

    def __init__(self, account: Account) -> None:
        self._audience = SimpleCredentialProvider(account.app_id, account.password)
        self._credentials = MicrosoftAppCredentials(account.app_id, account.password, account.tenant)
        self._threads = ThreadPoolExecutor(_THREADS, "genbi-teams")

    async def is_valid(self, header: str, service_url: str, channel: str) -> bool:
        """Returns whether the header holds a valid Bot Connector token.

        Emulator and skill tokens are rejected, because they aren't bound to a service URL.
        """

        def check() -> None:
            asyncio.run(
                ChannelValidation.authenticate_channel_token_with_service_url(
                    header, self._audience, service_url, channel
                )
            )

        try:
            await self._in_thread(check)
        except Unavailable:
            raise
        except Exception as error:  # the library refuses with anything from IndexError to a bare Exception
            log.warning("Refused a request's token: %s", type(error).__name__)
            return False
        return True

    async def access_token(self) -> str:
        """Returns the bot's token. Raises `SignInRejected` if Microsoft rejects its credentials."""
        try:
            return str(await self._in_thread(self._credentials.get_access_token))
        except (PermissionError, ValueError) as error:
            log.error("%s", error)
            raise SignInRejected(
                "Microsoft rejected the bot's sign-in. Check MICROSOFT_APP_ID, MICROSOFT_APP_TENANT_ID and "
                "MICROSOFT_APP_PASSWORD, which is the secret's value and expires."
            ) from None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        try:
            return await asyncio.wait_for(asyncio.wrap_future(self._threads.submit(work)), _TIMEOUT_SECONDS)
        except (RequestException, TimeoutError, MsalServiceError) as error:
            raise Unavailable("Microsoft's sign-in service isn't answering.") from error
