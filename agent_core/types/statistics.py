"""What a warehouse's own catalog knows about a table's data, with no scan."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Statistics:
    rows: int | None = None
    """An estimate."""
    partitions: dict[str, list[str]] = field(default_factory=dict)
    """For each partition column, its distinct values, or at least its first and its last."""
    partition_formats: dict[str, str] = field(default_factory=dict)
    """The date patterns that projected partition columns declare."""
    is_open_ended: bool = False
    """The partitions are projected, or not all were read, so they don't tell where the data starts or ends."""
