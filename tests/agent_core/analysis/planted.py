"""A seeded table of sales with a cause planted in it, and a team's metrics for it."""

import csv
import random
from datetime import date, timedelta

import duckdb

COUNTRIES = {"Peru": 35, "Chile": 25, "Côte d'Ivoire": 20, "Nepal": 12, None: 8}
CHANNELS = {"Web": 50, "App": 30, "Store": 20}
TABLE = (
    "CREATE TABLE sales (sold_on DATE, country VARCHAR(20), channel VARCHAR(9), buyer INTEGER, "
    "amount DECIMAL(12, 2), refunded INTEGER)"
)
KNOWLEDGE = """
metrics:
  revenue: {table: sales, agg: sum, of: amount, time: sold_on, synonyms: [销售额]}
  orders: {table: sales, agg: count, time: sold_on}
  buyers: {table: sales, agg: count_distinct, of: buyer, time: sold_on}
  basket: {table: sales, agg: average, of: amount, time: sold_on}
  largest: {table: sales, agg: max, of: amount, time: sold_on}
  refunds: {table: sales, agg: count, time: sold_on, filter: refunded = 1}
  refund rate: {numerator: refunds, denominator: orders}
dimensions:
  country: {column: sales.country, synonyms: [国家]}
  channel: {column: sales.channel}
"""
FEBRUARY, MARCH, TODAY = date(2025, 2, 1), date(2025, 3, 1), date(2025, 4, 15)


def sales(cause=lambda row: None, *, first=date(2024, 10, 1), a_day=60, seed=1):
    """Returns rows as mappings. `cause` may change a row, and returns the chance that it is kept, or None."""
    chance, rows = random.Random(seed), []
    for offset in range((TODAY - first).days):
        for _ in range(round(chance.gauss(a_day, a_day**0.5))):
            row = {
                "sold_on": first + timedelta(offset),
                "country": chance.choices([*COUNTRIES], [*COUNTRIES.values()])[0],
                "channel": chance.choices([*CHANNELS], [*CHANNELS.values()])[0],
                "buyer": chance.randrange(20_000),
                "amount": chance.lognormvariate(3, 0.5),
                "refunded": 0.1,
            }
            kept = cause(row)
            if kept is None or chance.random() < kept:
                rows.append(
                    row
                    | {"amount": round(row["amount"], 2), "refunded": int(chance.random() < row["refunded"])}
                )
    return rows


def when(kept=None, *, since=MARCH, times=None, **where):
    """A cause in the rows that match, from a day on: only some are `kept`, or their fields grow by `times`."""

    def cause(row):
        if row["sold_on"] >= since and where.items() <= row.items():
            row.update({name: row[name] * factor for name, factor in (times or {}).items()})
            return kept
        return None

    return cause


def write(folder, rows, knowledge=KNOWLEDGE, more_sql=""):
    """Returns the settings of a DuckDB warehouse that holds the rows."""
    with (folder / "sales.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(row.values() for row in rows)
    with duckdb.connect(folder / "sales.duckdb") as db:
        db.execute(f"{TABLE}; COPY sales FROM '{folder / 'sales.csv'}' (HEADER false); {more_sql}")
    return {"db": f"duckdb:///{folder / 'sales.duckdb'}", "knowledge": write_knowledge(folder, knowledge)}


def write_knowledge(folder, knowledge=KNOWLEDGE):
    (folder / "knowledge").mkdir()
    (folder / "knowledge/sales.yaml").write_text(knowledge, "utf-8")
    return folder / "knowledge"


def total(rows, month, **where):
    matching = (
        row for row in rows if row["sold_on"].replace(day=1) == month and where.items() <= row.items()
    )
    return round(sum(row["amount"] for row in matching), 2)


def drivers(answer):
    return [(driver.where, driver.effect) for driver in answer.drivers]
