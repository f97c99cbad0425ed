"""Finds a filter that a part's title or reading claims, and that its query lacks."""

import re

from agent_core.knowledge.values.index import ValueMatch
from agent_core.knowledge.view import KnowledgeView
from agent_core.language.calendar import units_in
from agent_core.language.words import stems
from agent_core.sql.gate import Executed

_TERM_DEFINED = re.compile(r"^.{1,40}? means? ")
_NO_FILTER = re.compile(
    r"(?i)\b(includ(es?|ing)|regardless|whether|whatever|or not|alike)\b|包[括含]|无论|不论"
)


def unfiltered_value(caption: str, executed: Executed, view: KnowledgeView) -> str:
    """Returns a stored value that the caption names, if the query reads neither it nor its column.

    “Active means…” defines a word, and “including refunded orders” claims no filter.
    """
    if not caption or _NO_FILTER.search(caption):
        return ""
    text = _TERM_DEFINED.sub("", caption)
    matches = [each for each in view.values.index.find(text) if each.exact]
    if not matches:
        return ""
    read = set(stems(executed.query.written))
    backed = {
        each.written for each in matches if read >= set(stems(each.value)) or read >= set(stems(each.column))
    }
    claims = (each for each in matches if each.written not in backed and _is_claim(each, text, executed))
    return next((each.written for each in claims), "")


def _is_claim(match: ValueMatch, text: str, executed: Executed) -> bool:
    """A value of another table counts only as a proper name. `Monthly` and `2025` are left to the period checks."""
    if units_in(match.written.lower()) or not any(map(str.isalpha, match.written)):
        return False
    is_proper = match.written[0].isupper() and not text.startswith(match.written) and not text.istitle()
    return is_proper or any(table.key == match.table.key for table in executed.query.tables)
