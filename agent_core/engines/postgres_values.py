"""Reads the PostgreSQL values that psycopg would get wrong or refuse: intervals, infinite dates and money."""

import re
from decimal import Decimal
from functools import cache
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.types.string import TextLoader

MONEY_OID = psycopg.postgres.types["money"].oid


def register_loaders(db: psycopg.Connection) -> None:
    db.adapters.register_loader("interval", TextLoader)  # as a timedelta, a month would become 30 days
    for name in ("date", "timestamp", "timestamptz"):
        usual = db.adapters.get_loader(psycopg.postgres.types[name].oid, psycopg.pq.Format.TEXT)
        assert usual
        db.adapters.register_loader(name, _falling_back_to_text(usual))


def register_money_loader(db: psycopg.Connection) -> None:
    """Reads money as a decimal. Its text follows the server's locale, so the server is asked for the scale."""
    ((places,),) = db.execute("SELECT scale(1::money::numeric)").fetchall()

    class MoneyLoader(Loader):
        def load(self, data: Buffer) -> Decimal:
            text = bytes(data).decode(errors="replace")
            amount = Decimal(re.sub(r"[^0-9]", "", text)).scaleb(-places)
            return -amount if "-" in text or "(" in text else amount

    db.adapters.register_loader("money", MoneyLoader)


@cache
def _falling_back_to_text(usual: type[Any]) -> type[Loader]:
    """Returns a loader that gives the text of a date which Python can't hold, such as `infinity` or one BC."""

    class DateLoader(Loader):
        def __init__(self, oid: int, context: psycopg.abc.AdaptContext | None = None) -> None:
            super().__init__(oid, context)
            self._usual = usual(oid, context)

        def load(self, data: Buffer) -> Any:
            try:
                return self._usual.load(data)
            except psycopg.DataError:
                return bytes(data).decode()

    return DateLoader
