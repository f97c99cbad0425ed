"""Hides credentials that are recognised by their form, whatever column they stand in."""

import re
from collections.abc import Collection
from typing import Any

from agent_core.sql.credentials import is_credential_name
from agent_core.types.result import Result

REDACTED = "[credential]"

_KNOWN_FORMAT = re.compile(
    r"""
      \$(2[abxy]?|argon2\w*|scrypt|pbkdf2[\w-]*|apr1|[156y])\$[\w$./+=,-]{20,}   # crypt(3) password hashes
    | \b(pbkdf2|scrypt|bcrypt|argon2)[\w:]*\$[\w$./+=,-]{20,}                    # Django's and Werkzeug's
    | -----BEGIN[A-Z ]*PRIVATE\ KEY-----.*
    | \beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}                                       # a JSON web token
    | \b(AKIA|ASIA)[A-Z\d]{16}\b
    | \b([sr]k_(live|test)_|sk-(ant|proj)-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|whsec_|AIza)[\w-]{16,}
    | (?<=://)[^\s/:@]{1,100}:[^\s/@]{1,200}(?=@)                                # a URL's user and password
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_JSON_PAIR = re.compile(r'("([\w .-]{1,60})"\s*:\s*")(?:[^"\\]|\\.)+')
_RANDOM_TEXT = re.compile(r"(?!0x)(?=.*\d)(?=.*[A-Za-z])[\w+/=.-]{20,}", re.ASCII)
_SHORTEST = 10


def redact_text(text: str) -> str:
    if len(text) < _SHORTEST:
        return text
    text = _KNOWN_FORMAT.sub(REDACTED, text)
    if '"' in text:
        text = _JSON_PAIR.sub(
            lambda pair: pair[1] + REDACTED if is_credential_name(pair[2]) else pair[0], text
        )
    return text


def redact(result: Result, unmasked: Collection[str]) -> tuple[str, ...]:
    """Redacts the result's cells in place, and returns the names of the columns that changed."""
    exempt = {name.lower() for name in unmasked}
    changed: dict[str, None] = {}
    for index, name in enumerate(result.columns):
        if name.lower() in exempt:
            continue
        is_token = name.lower() == "token"  # it may also be a coin or a word, which only its value tells
        for row in result.rows:
            cell = row[index]
            if not isinstance(cell, str | list | dict):
                continue
            is_random = is_token and isinstance(cell, str) and _RANDOM_TEXT.fullmatch(cell)
            row[index] = REDACTED if is_random else _redacted(cell)
            if row[index] != cell:
                changed[name] = None
    return tuple(changed)


def _redacted(value: Any) -> Any:
    if isinstance(value, str):
        return redact_text(value)
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    if isinstance(value, dict):
        return {
            key: REDACTED if isinstance(item, str) and is_credential_name(key) else _redacted(item)
            for key, item in value.items()
        }
    return value
