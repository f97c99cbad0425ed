"""Hides the credentials in a result that no column mask covers: nested ones, and those known by their form."""

import re
from typing import Any

from agent_core.sql.credential_names import is_credential_name
from agent_core.sql.credentials import CredentialOutputs
from agent_core.types.result import Result, Value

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
    | (?<=(?i:password)=)[^\s;&]+ | (?<=;(?i:pwd)=)[^\s;&]+                      # in a connection string
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_JSON_PAIR = re.compile(r'("([\w .-]{1,60})"\s*:\s*)("(?:[^"\\]|\\.)+"?|\d{4,})')
_RANDOM_TEXT = re.compile(r"(?!0x)(?=.*\d)(?=.*[A-Za-z])[\w+/=.-]{20,}", re.ASCII)
_SHORTEST = 10


def redact_text(text: str) -> str:
    if len(text) < _SHORTEST:
        return text
    text = _KNOWN_FORMAT.sub(REDACTED, text)
    if '"' in text:
        text = _JSON_PAIR.sub(
            lambda pair: f'{pair[1]}"{REDACTED}"' if is_credential_name(pair[2]) else pair[0], text
        )
    return text


def redact(result: Result, outputs: CredentialOutputs) -> None:
    """Redacts the result's cells in place, and records which columns hold hidden credentials."""
    hidden = []
    for index, name in enumerate(result.columns):
        key = name.lower()
        if key in outputs.exempt and key not in outputs.masked:
            continue
        before = result.column(index)
        is_credential = key in outputs.nested or is_credential_name(name)
        for row in result.rows:
            cell = row[index]
            if not isinstance(cell, str | list | dict) or not cell:
                continue
            is_random = key in outputs.possible and isinstance(cell, str) and _RANDOM_TEXT.fullmatch(cell)
            is_setting = key == "value" and _names_a_credential(row[:index])
            row[index] = REDACTED if is_credential or is_random or is_setting else _redacted(cell)
        if key in outputs.masked or result.column(index) != before:
            hidden.append(name)
    result.hidden_credentials = tuple(hidden)


def _names_a_credential(cells: list[Value]) -> bool:
    """Whether a row of a key-value table, such as `smtp_password`, is about one."""
    return any(isinstance(cell, str) and " " not in cell and is_credential_name(cell[:60]) for cell in cells)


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
