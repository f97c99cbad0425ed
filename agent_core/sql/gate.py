"""The only way to an engine: guard, access rules, limits, engine, audit record."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache

from agent_core.common.errors import (
    GenbiError,
    QueryFailed,
    QueryTooCostly,
    Refused,
    Unavailable,
    UnreadableFile,
)
from agent_core.dialects import get_dialect
from agent_core.engines.base import Engine, QueryRun
from agent_core.engines.collect import collect
from agent_core.settings.root import Settings
from agent_core.sql.analysis import find_name_mistake
from agent_core.sql.credentials import Credentials
from agent_core.sql.policy import Policy
from agent_core.sql.prepare import Prepared, prepare
from agent_core.sql.redact import redact, redact_text
from agent_core.store.audit import AuditLog, AuditRecord
from agent_core.types.catalog import Catalog
from agent_core.types.question import Caller
from agent_core.types.result import Result

log = logging.getLogger(__name__)

_CANCEL_SECONDS = 5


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
        self._credentials = lru_cache(1)(
            lambda catalog: Credentials(catalog, settings.unmask, self._functions)
        )
        self._policies: dict[frozenset[str], Policy] = {}
        self._slots = {name: asyncio.Semaphore(self._limits.queries_at_once) for name in engines}
        self._threads = {
            name: ThreadPoolExecutor(self._limits.queries_at_once, f"genbi-{name}") for name in engines
        }

    async def policy(self, roles: tuple[str, ...]) -> Policy:
        """What these roles may see of today's catalog. The same object until the catalog changes."""
        if unknown := set(roles) - self._roles.keys():
            raise Refused(f"There is no role `{min(unknown)}` under `access.roles`.")
        with _file_errors_withheld(roles):
            catalog = await self._catalog()
        key = frozenset(roles)
        if key not in self._policies or self._policies[key].everything is not catalog:
            rules = {name: self._roles[name] for name in key}
            self._policies[key] = Policy(rules, catalog, self._credentials(catalog), self._functions)
        return self._policies[key]

    async def check(self, sql: str, roles: tuple[str, ...] = (), dialect: str | None = None) -> Prepared:
        """Raise `Refused` for what the guard or the rules would refuse. Runs nothing."""
        dialect = dialect and get_dialect(dialect).name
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
            with _file_errors_withheld(caller.roles):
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
            run = QueryRun(self._limits.query_seconds)
            work = self._threads[query.source].submit(self._collect, query, policy, run)
            try:
                async with asyncio.timeout(run.seconds):
                    return await asyncio.wrap_future(work)
            except TimeoutError:
                raise run.timeout() from None
            except QueryFailed as error:
                if isinstance(error, QueryTooCostly):
                    raise
                message = _without_data(query, policy) if query.restricted else redact_text(str(error))
                raise QueryFailed(message) from None
            finally:
                if not work.done():
                    await _cancel(run, work)
                record.seconds, record.bytes_scanned, record.dollars = (
                    run.elapsed,
                    run.bytes_scanned,
                    run.dollars,
                )

    def _collect(self, query: Prepared, policy: Policy, run: QueryRun) -> Result:
        result = collect(self._engines[query.source], query.executable, run, self._limits)
        unmasked = [name for table in query.tables for name in policy.credentials.unmasked.get(table.key, ())]
        result.hidden_credentials = tuple(dict.fromkeys((*query.credentials, *redact(result, unmasked))))
        return result


@contextmanager
def _file_errors_withheld(roles: tuple[str, ...]) -> Iterator[None]:
    """A file that can't be loaded has no table yet, so no rule can say whether a role may hear of it."""
    try:
        yield
    except UnreadableFile:
        if not roles:
            raise
        raise Unavailable(
            "A data file can't be read. The data team can see why with `genbi doctor`."
        ) from None


async def _cancel(run: QueryRun, work: Future[Result]) -> None:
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
