"""Takes messages from the inbox, and keeps hold of each until it is answered."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from agent_core.errors import StateUnavailable, Unavailable
from agent_core.pacing import Turnstile
from agent_core.settings import Limits
from agent_core.store.base import HOUR
from handlers.chat import Undeliverable
from handlers.hold import Hold, TakenOver
from handlers.inbox.base import Inbox, Lease
from handlers.telemetry import RETRIES, working_on

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_OUTAGE_PAUSE_SECONDS = 3
_OUTAGE_PATIENCE_SECONDS = 6 * HOUR


class Worker:
    def __init__(
        self,
        inbox: Inbox,
        surfaces: list[str],
        handle: Callable[[Hold], Awaitable[None]],
        limits: Limits,
    ) -> None:
        self._inbox = inbox
        self._surfaces = surfaces
        self._handle = handle
        self._limits = limits
        self._tasks: set[asyncio.Task[None]] = set()
        self._woken = asyncio.Event()
        self._draining = False
        self._turnstile = Turnstile()

    def wake(self) -> None:
        """Look at the inbox now, not at the next poll."""
        self._woken.set()

    async def run(self) -> None:
        """Returns after `drain`, when each question is either answered or back in the inbox."""
        while not self._draining:
            self._woken.clear()
            if lease := await self._take():
                task = asyncio.create_task(self._hold(lease))
                self._tasks.add(task)
                task.add_done_callback(self._forget)
            else:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._woken.wait(), _POLL_SECONDS)
        if self._tasks:
            for task in (await asyncio.wait(self._tasks, timeout=self._limits.drain_seconds))[1]:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def drain(self) -> None:
        self._draining = True
        self.wake()

    async def _take(self) -> Lease | None:
        if len(self._tasks) >= self._limits.questions_at_once:
            return None
        if self._tasks:
            await self._turnstile.wait()
        try:
            return await self._inbox.take(self._surfaces, self._limits.takeover_seconds)
        except Unavailable as error:
            log.warning("%s", error)
            await asyncio.sleep(1)
            return None

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self.wake()

    async def _hold(self, lease: Lease) -> None:
        seconds = self._limits.takeover_seconds
        hold = Hold(self._inbox, lease, seconds)
        work = asyncio.create_task(self._attempt(hold))
        try:
            while not (await asyncio.wait([work], timeout=seconds / 4))[0]:
                with suppress(StateUnavailable):  # nobody else can take it over meanwhile either
                    await hold.confirm()
        except TakenOver as error:
            log.warning("%s", error)
        finally:
            if work.cancel():
                await asyncio.wait([work])
                with suppress(StateUnavailable):
                    await self._inbox.release(lease, 0, counts=False)

    async def _attempt(self, hold: Hold) -> None:
        lease = hold.lease
        # If the inbox can't be told the outcome, the lease runs out, and the retry finds what is already done.
        with working_on(lease.message), suppress(StateUnavailable):
            RETRIES.inc(lease.attempt > 1)
            try:
                await self._handle(hold)
            except TakenOver:
                return
            except Undeliverable as error:
                log.error("The reply can't be delivered: %s", error)
            except Unavailable as error:
                log.warning("%s", error)
                if time.time() - lease.message.at < _OUTAGE_PATIENCE_SECONDS:
                    await self._inbox.release(lease, _OUTAGE_PAUSE_SECONDS, counts=False)
                    return
            except Exception:
                log.exception("Attempt %d failed", lease.attempt)
                if not hold.is_last_word:
                    await self._inbox.release(lease, lease.attempt / 2, counts=True)
                    return
            await self._inbox.finish(lease)
