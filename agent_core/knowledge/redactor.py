"""Tells whether a text names something that an audience may not see."""

from collections.abc import Iterator, Mapping

from agent_core.language.words import STOP_WORDS, stem, stems, words
from agent_core.types.catalog import Catalog, Table

# Too common to be secret: "the year starts in April" reveals nothing about a hidden column named `year`.
_COMMON_WORDS = """active amount average category code count current data date day description end first group hour id
key kind last level month name new note number order period quarter rate row source start state status table text
time title total type unit use value week year"""
_HARMLESS = {(stem(word),) for word in (*_COMMON_WORDS.split(), *STOP_WORDS)}


class Redactor:
    """Finds the names of hidden tables, and of hidden or masked columns, in free text."""

    def __init__(self, everything: Catalog, visible: Catalog, credentials: Mapping[str, set[str]]) -> None:
        """Collects the secret names, except those of `credentials` columns, which are masked for all."""
        hidden = [table for table in everything if table.key not in visible.tables]
        masked = [
            (table, column)
            for table in visible
            for column in table.columns
            if column.masked and column.name not in credentials.get(table.key, ())
        ]
        columns = {
            *(column.name for table in hidden for column in table.columns),
            *(name for _, column in masked for name in (column.name, *column.synonyms)),
        }
        names = [
            *(name for name in sorted(columns) if stems(name) not in _HARMLESS),
            *(name for table in hidden for name in _table_names(table)),
            *(f"{table.name}.{column.name}" for table, column in masked),
        ]
        shown = _shown_names(visible, {column.name for _, column in masked}) if names else set()
        self._visible = set(map(_match_key, shown))
        self._secrets = {key: name for name in names if (key := _match_key(name)) not in self._visible}
        self._max_words = max((len(stems(name)) for name in self._secrets.values()), default=0)

    def withhold_terms(self, terms: Mapping[str, str]) -> None:
        """Marks as secret each term whose definition names a secret, transitively."""
        while new_secrets := [
            name for name, text in terms.items() if self._can_become_secret(name) and not self.allows(text)
        ]:
            self._secrets |= {_match_key(name): name for name in new_secrets}
            self._max_words = max(self._max_words, *(len(stems(name)) for name in new_secrets))

    def named_in(self, text: str) -> str | None:
        """Returns the first secret name in the text, ignoring case, plurals and word breaks."""
        found = words(text) if self._secrets else []
        for start in range(len(found)):
            for end in range(start + 1, min(start + self._max_words + 1, len(found)) + 1):
                if secret := self._secrets.get(stem("".join(found[start:end]))):
                    return secret
        return None

    def allows(self, text: str) -> bool:
        return self.named_in(text) is None

    def _can_become_secret(self, name: str) -> bool:
        """Returns whether the name is not already secret, visible, or a common word."""
        key = _match_key(name)
        return key not in self._secrets and key not in self._visible and stems(name) not in _HARMLESS


def _shown_names(visible: Catalog, masked: set[str]) -> set[str]:
    """Returns the names of visible tables and columns, which are never secret.

    A view's column doesn't count if it has a masked column's name, as it may just select that column.
    """
    return {name for table in visible for name in _table_names(table)} | {
        column.name
        for table in visible
        for column in table.columns
        if not (column.masked or (table.is_view and column.name in masked))
    }


def _table_names(table: Table) -> Iterator[str]:
    yield from (table.name, f"{table.schema}.{table.name}", *table.synonyms)


def _match_key(name: str) -> str:
    return stem("".join(words(name)))
