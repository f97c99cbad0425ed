"""What a sync did."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from agent_core.common.text import pluralize

ProgressCallback = Callable[[str], None]

_NAMED = 10


def some_of(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more


@dataclass
class SyncReport:
    tables: int = 0
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    embedded: int = 0
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """What needs an operator. The rest of the sync still took effect."""

    def lines(self) -> Iterator[str]:
        yield from self.notes
        changes = {"Added": self.added, "Changed": self.changed, "Removed": self.removed}
        yield from (f"{verb} {len(names):,}: {some_of(names)}" for verb, names in changes.items() if names)
        if self.embedded:
            yield f"Embedded {pluralize(self.embedded, 'text')} for search."
        unchanged = "" if any(changes.values()) else " Nothing changed."
        yield f"The catalog holds {pluralize(self.tables, 'table')}.{unchanged}"
