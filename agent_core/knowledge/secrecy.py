"""Tells whether a text names something that an audience may not see."""

from collections.abc import Iterator

from agent_core.knowledge.catalog import Catalog, Table
from agent_core.knowledge.words import STOP_WORDS, phrase, stem, words

# Hidden tables have columns of these names too, and "the year starts in April" gives none of them away.
_EVERYDAY = """active amount average category code count current data date day description end first group hour id
key kind last level month name new note number order period quarter rate row source start state status table text
time title total type unit use value week year"""
_HARMLESS = {(stem(word),) for word in (*_EVERYDAY.split(), *STOP_WORDS)}


class Secrecy:
    def __init__(self, everything: Catalog, visible: Catalog) -> None:
        hidden = [table for table in everything if table.key not in visible.tables]
        masked = [(table, column) for table in visible for column in table.columns if column.masked]
        columns = [
            *(column.name for table in hidden for column in table.columns),
            *(name for _, column in masked for name in (column.name, *column.synonyms)),
        ]
        names = [
            *(name for table in hidden for name in _table_names(table)),
            *(f"{table.name}.{column.name}" for table, column in masked),
        ]
        self._secrets = {_run_together(name): name for name in columns if phrase(name) not in _HARMLESS}
        self._secrets |= {_run_together(name): name for name in names}
        for table in visible if self._secrets else ():
            for name in (*_table_names(table), *(each.name for each in table.columns if not each.masked)):
                self._secrets.pop(_run_together(name), None)
        self._longest = max((len(phrase(name)) for name in self._secrets.values()), default=0)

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


def _table_names(table: Table) -> Iterator[str]:
    yield from (table.name, f"{table.schema}.{table.name}", *table.synonyms)


def _run_together(name: str) -> str:
    return stem("".join(words(name)))
