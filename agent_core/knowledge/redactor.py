"""Tells whether a text names something that an audience may not see."""

from collections.abc import Iterator, Mapping

from agent_core.language.words import STOP_WORDS, stem, stems, words
from agent_core.types.catalog import Catalog, Table

# Hidden tables have columns of these names too, and "the year starts in April" gives none of them away.
_EVERYDAY = """active amount average category code count current data date day description end first group hour id
key kind last level month name new note number order period quarter rate row source start state status table text
time title total type unit use value week year"""
_HARMLESS = {(stem(word),) for word in (*_EVERYDAY.split(), *STOP_WORDS)}


class Redactor:
    def __init__(self, everything: Catalog, visible: Catalog, credentials: Mapping[str, set[str]]) -> None:
        """The names of `credentials` columns are no secret, as they are masked for everyone."""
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
        self._visible = set(map(_run_together, shown))
        self._secrets = {key: name for name in names if (key := _run_together(name)) not in self._visible}
        self._longest = max((len(stems(name)) for name in self._secrets.values()), default=0)

    def withhold_terms(self, terms: Mapping[str, str]) -> None:
        """A term that is defined by a secret is a secret too, and so on."""
        while newly := [
            name for name, text in terms.items() if self._is_open(name) and not self.allows(text)
        ]:
            self._secrets |= {_run_together(name): name for name in newly}
            self._longest = max(self._longest, *(len(stems(name)) for name in newly))

    def named_in(self, text: str) -> str | None:
        """The first secret name in the text, in any case, number or spelling of its word breaks."""
        found = words(text) if self._secrets else []
        for start in range(len(found)):
            for end in range(start + 1, min(start + self._longest + 1, len(found)) + 1):
                if secret := self._secrets.get(stem("".join(found[start:end]))):
                    return secret
        return None

    def allows(self, text: str) -> bool:
        return self.named_in(text) is None

    def _is_open(self, name: str) -> bool:
        """Neither a secret yet, nor a name that can never be one."""
        key = _run_together(name)
        return key not in self._secrets and key not in self._visible and stems(name) not in _HARMLESS


def _shown_names(visible: Catalog, masked: set[str]) -> set[str]:
    """A name that something visible also has is no secret. A view, though, may only pass a masked column on."""
    return {name for table in visible for name in _table_names(table)} | {
        column.name
        for table in visible
        for column in table.columns
        if not (column.masked or (table.is_view and column.name in masked))
    }


def _table_names(table: Table) -> Iterator[str]:
    yield from (table.name, f"{table.schema}.{table.name}", *table.synonyms)


def _run_together(name: str) -> str:
    return stem("".join(words(name)))
