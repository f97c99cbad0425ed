"""The report of a sync."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from agent_core import pluralize

ProgressCallback = Callable[[str], None]

_MAX_NAMES = 10


def abbreviate_names(names: list[str]) -> str:
    """Joins the first few names with commas, and counts the rest."""
    more = f" and {len(names) - _MAX_NAMES:,} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more


@dataclass
class SyncReport:
    """What a sync changed, with its warnings and failures."""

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
        """Yields the summary lines, without the warnings and failures."""
        yield from self.notes
        changes = {"Added": self.added, "Changed": self.changed, "Removed": self.removed}
        yield from (
            f"{verb} {len(names):,}: {abbreviate_names(names)}" for verb, names in changes.items() if names
        )
        if self.embedded:
            yield f"Embedded {pluralize(self.embedded, 'text')} for search."
        unchanged = "" if any(changes.values()) else " Nothing changed."
        yield f"The catalog holds {pluralize(self.tables, 'table')}.{unchanged}"
