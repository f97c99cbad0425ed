"""Shows users' text and data literally, never as Markdown.

Most of Streamlit reads Markdown: `write`, `caption`, `error`, `table`, and every label. Give those only our own
words. Anything else goes through here, `st.text` or `st.code`.
"""

from collections.abc import Sequence

import streamlit as st
from jinja2 import Template

from agent_core import clip, pluralize
from handlers.delivery.tables import Table, TableLimits

_MOST_ROWS = 200
_LONGEST_CELL = 400
TABLE_LIMITS = TableLimits(rows=_MOST_ROWS, cell_characters=_LONGEST_CELL)

STYLE = """<style>
.stMainBlockContainer {padding-top: 3rem}
.genbi-grid {max-height: 24rem; overflow: auto; border: 1px solid #8884; border-radius: .5rem}
.genbi-grid table {width: 100%; border-collapse: collapse; font-size: .875rem}
.genbi-grid :is(th, td) {padding: .3rem .7rem; text-align: left; vertical-align: top; white-space: pre-wrap}
.genbi-grid th {background: #8882}
.genbi-grid td {border-top: 1px solid #8883}
.genbi-grid .number {text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap}
textarea[aria-label*=SQL] {font-family: "Source Code Pro", monospace}
.genbi-note {font-size: .875rem; opacity: .7; white-space: pre-wrap}
</style>"""
# Not `st.dataframe`: it would sort formatted numbers as text, and its own download leaves formulas live.
_GRID = Template(
    """<div class="genbi-grid" tabindex="0"><table>
{%- for row in rows %}{% set tag = "th" if loop.first else "td" %}<tr>
{%- for cell in row %}<{{ tag }}{% if loop.index0 in numeric %} class="number"{% endif %}>{{ cell }}</{{ tag }}>
{%- endfor %}</tr>{% endfor -%}
</table></div>""",
    autoescape=True,
)
_NOTE = Template('<div class="genbi-note">{{ text }}</div>', autoescape=True)


def grid(headings: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[int] = ()) -> None:
    """`numeric` holds the positions of the columns to align right."""
    _grid(headings, rows[:_MOST_ROWS], numeric, len(rows))


def table(laid_out: Table) -> None:
    shown = laid_out.grid
    numeric = [position for position, is_numeric in enumerate(shown.numeric) if is_numeric]
    _grid(shown.headings, shown.rows, numeric, len(shown.rows))
    if laid_out.cut:
        note(laid_out.cut)


def note(text: str) -> None:
    st.html(_NOTE.render(text=text))


def problem(text: str) -> None:
    st.container(border=True).text(f"⚠️ {text}")


def sql(text: str) -> None:
    st.code(text, "sql", wrap_lines=True)


def _grid(headings: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[int], total: int) -> None:
    cells = [[clip(cell, _LONGEST_CELL) for cell in row] for row in (headings, *rows)]
    st.html(_GRID.render(rows=cells, numeric=numeric))
    if len(rows) < total:
        note(f"Showing {len(rows)} of {pluralize(total, 'row')}.")
