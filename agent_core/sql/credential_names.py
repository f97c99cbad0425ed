"""Tells from a name whether a column or a field holds a password, key or token."""

import re
from functools import lru_cache

from agent_core.common.text import name_words

# The patterns read a name in snake case.
_CREDENTIAL = re.compile(
    r"""(
      pass_?(word|wd|phrase|code|wort) | (^|_)(pwd?|pswd|t?otp|cvv|cvc) | (hashed|encrypted|user|db)_pass | pass_hash
    | secret | credentials | connection_string | session_cookie
    | (access|refresh|auth|oauth|api|bearer|id|session|reset|remember|bot|csrf|security|confirmation)_?token
    | (api|access|private|auth|encryption|signing|ssh)_?key
    | (recovery|backup|card_security|verification|reset)_code
    | kennwort | contrase[nñ]a | mot_de_passe | senha
    )s?(hash|salt)?(_|$) | 密码 | 密钥 | 口令 | 令牌""",
    re.VERBOSE,
)
# A fact about a credential is not the credential: `has_password`, `api_key_id`, `password_changed_at`.
_METADATA = re.compile(
    r"""^(has|is|uses?|needs|requires?|must|force)_
    | _(id|uuid|arn|name|label|type|kind|status|state|scopes?|owner|count|length|strength|policy|algorithm|method
       |prefix|version|at|on|by|date|time|timestamp|expiry|expires|[a-z]+(?<!hash)(?<!encrypt)(?<!se)ed)$""",
    re.VERBOSE,
)
# Elsewhere these are ordinary: a coin's `token`, a setting's `key`, a commit's `hash`.
_CREDENTIAL_BY_TABLE = re.compile(
    r"""(^|_)(
      (user|account|login|auth|oauth|session|card|credential|secret|(api|auth|access)_?(key|token))s?
        \.(token_hash|hash|salt|pass|pin)
    | (session|credential|secret|(api|auth|access)_?(key|token))s? \.token
    | (credential|secret|(api|auth|access)_?(key|token))s? \.(key|key_hash|hashed_key|value)
    )$""",
    re.VERBOSE,
)
_AMBIGUOUS = re.compile(r"(^|_)(token|credential)(_|$)")
_DIGITS_ONLY = re.compile(r"(^|_)(pin|cvv|cvc|passcode|password)$")


def is_credential_name(name: str, table: str = "") -> bool:
    snake = _snake_case(name)
    if _CREDENTIAL.search(snake):
        return not _METADATA.search(snake)
    return bool(table and _CREDENTIAL_BY_TABLE.search(f"{_snake_case(table)}.{snake}"))


def may_be_credential_name(name: str) -> bool:
    """Whether only the values can tell: a `token` may be a coin, and a `credential` a nurse's."""
    snake = _snake_case(name)
    return bool(_AMBIGUOUS.search(snake)) and not _METADATA.search(snake)


def may_be_numeric(name: str) -> bool:
    """Whether a credential of this name can be stored as a number."""
    return bool(_DIGITS_ONLY.search(_snake_case(name)))


@lru_cache(maxsize=50_000)
def _snake_case(name: str) -> str:
    return "_".join(name_words(name))
