"""Finds the columns that hold passwords, keys and tokens. The gate masks them for everyone."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache

from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.common.text import name_words
from agent_core.sql.references import Reference
from agent_core.sql.views import columns_computed_from, read_view
from agent_core.types.catalog import Catalog, Column, Table

# The patterns read a name in snake case. A credential ends the name, so `token_count` isn't one.
_CREDENTIAL = re.compile(
    r"""(
      pass_?(word|wd|phrase|code|wort) | (^|_)(pwd?|pswd|otp|totp|cvv|cvc) | (^|_)pass(?=_hash)
    | secret | credential | \w_token | (access|auth|api|refresh)token
    | (api|access|secret|private|auth|encryption|signing|ssh)_?key
    | (recovery|backup|card_security|verification|reset)_code | connection_string
    | kennwort | contrase[nñ]a | mot_de_passe | senha | 密码 | 密钥 | 口令 | 令牌
    )((?<!token)s)?
    (_?(hash|hashed|digest|salt|enc|encrypted|ciphertext|plain|plaintext|clear|value|text|md|sha|bcrypt|b|\d+))*$
    """,
    re.VERBOSE,
)
# Elsewhere these are ordinary: a coin's `token`, a setting's `key`, a commit's `hash`.
_CREDENTIAL_BY_TABLE = re.compile(
    r"""(^|_)(
      (user|account|login|auth|oauth|session|credential|secret|(api|auth|access)_?(key|token))s?
        \.(token|token_hash|hash|salt|pass|pin)
    | (credential|secret|(api|auth|access)_?(key|token))s? \.(key|key_hash|hashed_key|value)
    )$""",
    re.VERBOSE,
)
_FLAG = re.compile(r"(has|is|uses|needs|requires|use|require|must|force)_")
_NOT_TEXT = re.compile(r"bool|bit\b|date|time|(tiny|small|big|u)?int|real|double|float|num|decimal", re.I)
_NUMERIC_CREDENTIAL = re.compile(r"(^|_)(pin|cvv|cvc|passcode|password)$")


def is_credential_name(name: str) -> bool:
    snake = _snake_case(name)
    return bool(_CREDENTIAL.search(snake)) and not _FLAG.match(snake)


class Credentials:
    """The credential columns of a catalog, less those that `unmask` names."""

    def __init__(
        self, catalog: Catalog, unmask: Collection[str] = (), functions: Collection[str] = ()
    ) -> None:
        self.masked: dict[str, set[str]] = {}
        """Column names, by table key."""
        self.unmasked: dict[str, set[str]] = {}
        self.unknown: list[str] = []
        """The entries of `unmask` that name no single column."""
        for name in unmask:
            self._unmask(name, catalog)
        for table in catalog:
            self._mask(table, {column.name for column in table.columns if _is_credential(table, column)})
        self._follow_views(catalog, functions)

    def of(self, table: Table) -> set[str]:
        return self.masked.get(table.key, set())

    def _unmask(self, name: str, catalog: Catalog) -> None:
        table_name, _, column_name = name.rpartition(".")
        tables = catalog.find(table_name.split("."))
        column = tables[0].column(column_name) if len(tables) == 1 else None
        if column:
            self.unmasked.setdefault(tables[0].key, set()).add(column.name)
        else:
            self.unknown.append(name)

    def _mask(self, table: Table, columns: set[str]) -> bool:
        """Returns whether any of the columns is new."""
        new = columns - self.unmasked.get(table.key, set()) - self.of(table)
        if new:
            self.masked[table.key] = self.of(table) | new
        return bool(new)

    def _follow_views(self, catalog: Catalog, functions: Collection[str]) -> None:
        """Masks what views pass on under other names. Only views that mention a masked table are parsed."""
        views = [table for table in catalog if table.definition]
        changed = {catalog.tables[key].name.lower() for key in self.masked}
        while changed:
            readers = [view for view in views if any(name in view.definition.lower() for name in changed)]
            changed = set()
            for view in readers:
                with suppress(Refused):
                    derived = columns_computed_from(view, *read_view(view, catalog, functions), self.of)
                    texts = {column.name for column in view.columns if not _NOT_TEXT.match(column.type)}
                    if self._mask(view, derived & texts):
                        changed.add(view.name.lower())


def credentials_selected(
    tree: exp.Expr, references: list[Reference], masked: Mapping[str, set[str]]
) -> tuple[str, ...]:
    """The masked credential columns that the query selects, by name or through a star.

    Refuses a query that filters, groups or computes on one: NULLs would give it a wrong figure.
    """
    names = {name.lower(): name for each in references for name in masked.get(each.table.key, ())}
    if not names:
        return ()
    ordinary = {
        column.name.lower() for each in references for column in each.table.columns if not column.masked
    }
    named = [column for column in tree.find_all(exp.Column) if column.name.lower() in names]
    for column in named:
        if column.name.lower() not in ordinary and not _is_plain_output(column):
            raise Refused(
                f"`{column.name}` holds credentials, so no query may filter, group or compute on it. "
                "The data team can allow that with `unmask`."
            )
    if any(select.is_star for select in tree.find_all(exp.Select)):
        return tuple(sorted(names.values()))
    return tuple(sorted({names[column.name.lower()] for column in named}))


def _is_plain_output(column: exp.Column) -> bool:
    output = column.parent if isinstance(column.parent, exp.Alias) else column
    select = output.parent
    return isinstance(select, exp.Select) and not (select.args.get("group") or select.args.get("distinct"))


def _is_credential(table: Table, column: Column) -> bool:
    name = _snake_case(column.name)
    is_named = is_credential_name(column.name) or _CREDENTIAL_BY_TABLE.search(
        f"{_snake_case(table.name)}.{name}"
    )
    if not is_named or column.type.lower().startswith("bool"):
        return False
    return not _NOT_TEXT.match(column.type) or bool(_NUMERIC_CREDENTIAL.search(name))


@lru_cache(maxsize=50_000)
def _snake_case(name: str) -> str:
    return "_".join(name_words(name))
