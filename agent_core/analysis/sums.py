"""The sums over a group of rows from which its value, and the noise in that value, follow."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Sums:
    """Each field is a number for one group, or an array for many. A field that wasn't queried is 0."""

    records: Any = 0.0
    """The rows that add something to the measure, or to a ratio's denominator."""
    total: Any = 0.0
    squares: Any = 0.0
    losses: Any = 0.0
    """The size of the negative values alone."""
    loss_squares: Any = 0.0
    positives: Any = 0.0
    logs: Any = 0.0
    log_squares: Any = 0.0
    denominator: Any = 0.0
    denominator_squares: Any = 0.0
    products: Any = 0.0
    """Of each row's numerator and denominator."""

    @classmethod
    def stack(cls, groups: Iterable[Self]) -> Self:
        table = np.array([each.values for each in groups], float).reshape(-1, len(fields(cls)))
        return cls(*table.T)

    @property
    def values(self) -> list[Any]:
        return list(vars(self).values())

    @property
    def gross(self) -> Any:
        """The total with every value taken as positive."""
        return self.total + 2 * self.losses

    @property
    def residual(self) -> Any:
        """The sum of squares of the rows about the group's own rate."""
        rate = ratio(self.total, self.denominator)
        return np.maximum(self.squares - 2 * rate * self.products + rate**2 * self.denominator_squares, 0)

    @property
    def rate_variance(self) -> Any:
        return ratio(self.residual, self.denominator**2)

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*(a + b for a, b in zip(self.values, other.values, strict=True)))

    def __sub__(self, other: "Sums") -> "Sums":
        return Sums(*(a - b for a, b in zip(self.values, other.values, strict=True)))

    def pooled(self, members: NDArray[Any]) -> "Sums":
        """Adds up the groups that `members` marks. A matrix gives one sum for each of its rows."""
        return Sums(*(members @ each for each in self.values))


def ratio(above: Any, below: Any) -> Any:
    """Divides, giving 0 where there is nothing to divide by."""
    return np.where(below > 0, above / np.where(below > 0, below, 1), 0.0)
