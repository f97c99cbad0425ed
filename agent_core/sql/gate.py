"""The only way to an engine: guard, access rules, limits, engine, audit record."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from agent_core.engines.base import Engine, Run
from agent_core.engines.collect import collect
from agent_core.errors import GenbiError, QueryFailed, QueryTooCostly, Refused
from agent_core.knowledge.catalog import Catalog
from agent_core.result import Result
from agent_core.settings import Settings
from agent_core.sql.analysis import find_name_mistake
from agent_core.sql.policy import Policy
from agent_core.sql.prepare import Prepared, prepare
from agent_core.sql.verbatim import dialect_named
from agent_core.store.audit import AuditLog, AuditRecord

log = logging.getLogger(__name__)

_CANCEL_SECONDS = 5


@dataclass(frozen=True)
class Caller:
    """On whose behalf a statement runs. With no roles it is the operator's, and no rule applies."""

    person: str = "operator"
    place: str = "cli"
    roles: tuple[str, ...] = ()
    question: str = ""


@dataclass(frozen=True)
class Executed:
    query: Prepared
    result: Result


class Gate:
    def __init__(
        self,
        engines: Mapping[str, Engine],
        catalog: Callable[[], Awaitable[Catalog]],
        audit: AuditLog,
        settings: Settings,
    ) -> None:
        self._engines = engines
        self._catalog = catalog
        self._audit = audit
        self._limits = settings.limits
        self._roles = settings.access.roles if settings.access else {}
        self._functions = frozenset(name.lower() for name in settings.functions)
        self._policies: dict[frozenset[str], Policy] = {}
        self._slots = {name: asyncio.Semaphore(self._limits.queries_at_once) for name in engines}
        self._threads = {
            name: ThreadPoolExecutor(self._limits.queries_at_once, f"genbi-{name}") for name in engines
        }

    async def policy(self, roles: tuple[str, ...]) -> Policy:
        """What these roles may see of today's catalog. The same object until the catalog changes."""
        if unknown := set(roles) - self._roles.keys():
            raise Refused(f"There is no role `{min(unknown)}` under `access.roles`.")
        catalog, key = await self._catalog(), frozenset(roles)
        if key not in self._policies or self._policies[key].everything is not catalog:
            self._policies[key] = Policy({name: self._roles[name] for name in key}, catalog, self._functions)
        return self._policies[key]

    async def check(self, sql: str, roles: tuple[str, ...] = (), dialect: str | None = None) -> Prepared:
        """Raise `Refused` for what the guard or the rules would refuse. Runs nothing."""
        dialect = dialect and dialect_named(dialect)
        return prepare(sql, await self.policy(roles), self._limits, dialect=dialect)

    async def run(self, sql: str, caller: Caller, *, full_scan: bool = False) -> Executed:
        """Cancelling the task that awaits this cancels the query on the server."""
        storable = sql[: self._limits.sql_characters].encode(errors="replace").decode()
        record = AuditRecord(**vars(caller), sql=storable)
        billed = [name for name, engine in self._engines.items() if engine.bills_by_scan and not full_scan]
        try:
            policy = await self.policy(caller.roles)
            query = prepare(sql, policy, self._limits, billed=billed)
            record.source = query.source
            result = await self._execute(query, policy, record)
            record.outcome, record.rows = "ok", len(result.rows)
            return Executed(query, result)
        except GenbiError as error:
            record.outcome, record.reason = "refused" if isinstance(error, Refused) else "failed", str(error)
            raise
        finally:
            await self._audit.add(record)

    async def _execute(self, query: Prepared, policy: Policy, record: AuditRecord) -> Result:
        async with self._slots[query.source]:
            run = Run(self._limits.query_seconds)
            work = self._threads[query.source].submit(
                collect, self._engines[query.source], query.executable, run, self._limits
            )
            try:
                async with asyncio.timeout(run.seconds):
                    return await asyncio.wrap_future(work)
            except TimeoutError:
                raise run.timeout() from None
            except QueryFailed as error:
                if query.restricted and not isinstance(error, QueryTooCostly):
                    raise QueryFailed(_without_data(query, policy)) from None
                raise
            finally:
                if not work.done():
                    await _cancel(run, work)
                record.seconds, record.bytes_scanned, record.dollars = (
                    run.elapsed,
                    run.bytes_scanned,
                    run.dollars,
                )


async def _cancel(run: Run, work: Future[Result]) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_CANCEL_SECONDS):
            while not work.done():
                try:
                    await asyncio.to_thread(run.cancel)
                except Exception:
                    log.warning(
                        "Couldn't cancel a query; the server's own time limit will end it", exc_info=True
                    )
                    return
                await asyncio.sleep(0.1)


def _without_data(query: Prepared, policy: Policy) -> str:
    """An engine's error can quote a hidden value or a rule. This one is worked out from the query alone."""
    mistake = (
        find_name_mistake(query, policy.catalog) or "Check its functions, casts, divisions and GROUP BY."
    )
    return f"The query failed, and access rules withhold the engine's own message. {mistake}"
