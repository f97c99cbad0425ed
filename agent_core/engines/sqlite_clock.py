"""Sets SQLite's clock to the team's zone. SQLite itself knows only UTC and the host's zone."""

from datetime import datetime

import sqlglot
from sqlglot import TokenType

_DATE_FUNCTIONS = {"date", "time", "datetime", "julianday", "strftime"}


def on_local_clock(sql: str, now: datetime) -> str:
    """Returns the SQL with `'now'` and `'localtime'` at the offset of `now`. A Unix time is left as it is."""
    if not any(word in sql.lower() for word in ("'now'", "'localtime'")):
        return sql
    offset = now.utcoffset()
    shift = f"'{offset.total_seconds() if offset else 0:+.0f} seconds'"
    tokens = sqlglot.tokenize(sql, "sqlite")
    texts = [token.text.lower() for token in tokens]
    calls: list[list[int]] = []  # for each open bracket, its position and those of the strings within it
    edits = {}
    for position, token in enumerate(tokens):
        if token.token_type is TokenType.L_PAREN:
            calls.append([position])
        elif token.token_type is TokenType.STRING and calls:
            calls[-1].append(position)
        elif token.token_type is TokenType.R_PAREN and calls:
            bracket, *strings = calls.pop()
            arguments = {texts[each]: each for each in strings}
            if texts[bracket - 1] not in _DATE_FUNCTIONS:
                continue
            if "localtime" in arguments:
                edits[arguments["localtime"]] = shift
            elif "now" in arguments and not arguments.keys() & {"%s", "utc"}:
                edits[arguments["now"]] = f"'now', {shift}"
    for position in sorted(edits, reverse=True):
        sql = sql[: tokens[position].start] + edits[position] + sql[tokens[position].end + 1 :]
    return sql
