"""The tables that the visitor's roles may read, found as the agent would find them."""

from itertools import islice

import streamlit as st

from agent_core import Column, KnowledgeView, Table, clip, pluralize
from bot.console import literal
from bot.console.session import Session

_MOST_TABLES = 20


def show(session: Session) -> None:
    st.title("Catalog")
    view = session.backend.run(session.app.knowledge.view(session.caller.roles))
    words = st.text_input("Search", placeholder="A table, a column, a value or a whole question").strip()
    tables = (
        session.backend.run(view.search(words, _MOST_TABLES))
        if words
        else list(islice(view.catalog, _MOST_TABLES))
    )
    if words and not tables:
        st.info("No table matches.")
    else:
        st.caption(
            f"{len(tables)} of {pluralize(len(view.catalog), 'table')}{', best first' if words else ''}"
        )
    for table in tables:
        with st.container(border=True, gap="xsmall"):
            _show_table(view, table)


def _show_table(view: KnowledgeView, table: Table) -> None:
    st.text(view.catalog.short_name(table) + (" (view)" if table.is_view else ""))
    for line in filter(None, (table.description, *table.caveats)):
        literal.note(line)
    literal.note(clip(", ".join(column.name for column in table.columns), 300))
    with st.expander(pluralize(len(table.columns), "column"), type="compact"):
        literal.grid(
            ["Column", "Type", "About"],
            [[each.name, each.type, _describe_column(table, each)] for each in table.columns],
        )


def _describe_column(table: Table, column: Column) -> str:
    facts = {
        "Primary key.": column.name in table.primary_key,
        "Partition key.": column.name in table.partitions,
        "Masked for your role.": column.masked,
    }
    return " ".join([*(fact for fact, holds in facts.items() if holds), column.description])
