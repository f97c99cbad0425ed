"""Shortens SQL for a chat message, without changing what it says."""

import re

_WIDTH = 100
_STARTS_A_CLAUSE = re.compile(
    r"(SELECT|FROM|WHERE|GROUP|HAVING|QUALIFY|ORDER|UNION|EXCEPT|INTERSECT|JOIN|LEFT|RIGHT|FULL|INNER|CROSS)\b",
    re.IGNORECASE,
)
_BREAKS_MAY_MATTER = re.compile(r"--|#|//|/\*|\\|\$")
_QUOTED = re.compile(r"""'[^'\n]*'|"[^"\n]*"|`[^`\n]*`""")


def compact_sql(sql: str) -> str:
    """Puts each clause on one line where it fits. SQL with a comment, or with a string that spans lines, is kept."""
    if _BREAKS_MAY_MATTER.search(sql) or re.search("['\"`]", _QUOTED.sub("", sql)):
        return sql
    lines: list[str] = []
    for line in filter(str.strip, sql.strip().split("\n")):
        text = line.strip(" \t\r")
        # Two strings with only a line break between them are one string.
        if not lines or _STARTS_A_CLAUSE.match(text) or text[0] == lines[-1][-1] == "'":
            lines.append(line.rstrip(" \t\r"))
        elif len(lines[-1]) + len(text) < _WIDTH:
            lines[-1] += text if lines[-1].endswith("(") or text.startswith(")") else f" {text}"
        else:
            lines.append(line.rstrip(" \t\r"))
    return "\n".join(lines)
