"""Refuses text that would be printed without quotes, where the engine could read it as more SQL.

sqlglot drops the quotes in some positions: `EXTRACT("a FROM b) + f(" FROM c)` would be printed as a call that
the guard never saw. A name can also hold an invisible character that the engine reads as a space.
"""

import re

from sqlglot import exp

from agent_core.common.errors import Refused

_NAME = re.compile(r"[\w$.\x80-\U0010ffff]*")
_NUMBER = re.compile(r"-?[\w.]+([-+]\d+)?")
_KEYWORDS = re.compile(r"[\w ]*")
_ROW_PATTERN = re.compile(r"([\w ()|*+?{},^$]|\{-|-\})*")
_IN_QUOTES = (exp.National, exp.RawString, exp.ByteString, exp.UnicodeString, exp.JSONPathKey)
_NAMED = (exp.Identifier, exp.Var, exp.Anonymous, exp.DataType)
_TAKING_KEYWORDS = (exp.MatchRecognize, exp.WindowSpec, exp.JSONExtract, exp.JSONValue)


def check_bare_text(node: exp.Expr) -> None:
    for text in node.args.values():
        if (
            type(text) is str
            and not (text.isascii() and text.isidentifier())
            and (pattern := _required_pattern(node))
        ):
            spaced = text.replace("\n", " ").replace("\t", " ").replace("\r", " ")
            if not (pattern.fullmatch(spaced) and spaced.isprintable()):
                raise Refused(f"Only a plain word can stand where {text[:40]!r} does.")


def _required_pattern(node: exp.Expr) -> re.Pattern[str] | None:
    """Returns the pattern that the node's text must match, or None if it is printed in quotes."""
    if node.args.get("quoted") or node.args.get("is_string") or isinstance(node, _IN_QUOTES):
        return None
    if isinstance(node, exp.Var) and isinstance(node.parent, _TAKING_KEYWORDS):
        return _ROW_PATTERN if node.arg_key == "pattern" else _KEYWORDS
    if isinstance(node, _NAMED):
        return _NAME
    return _NUMBER if isinstance(node, exp.Literal) else _KEYWORDS
