"""What rows keep of how they were observed, once they are reweighted to another class mix."""

from dataclasses import dataclass, replace

from .._core.chunks import Array
from .weights import WeightKind


@dataclass(frozen=True, eq=False)
class Reweighting:
    # What each row's own weight was multiplied by.
    factors: Array
    weights: Array | None
    weight_kind: WeightKind

    def take(self, rows: Array) -> "Reweighting":
        weights = None if self.weights is None else self.weights.take(rows)
        return replace(self, factors=self.factors.take(rows), weights=weights)

    @property
    def squares(self) -> Array:
        """What each row adds to a variance. A repeated row adds as so many rows would."""
        own = 1 if self.weights is None else self.weights
        return self.factors**2 * (own**2 if self.weight_kind == "sampling" else own)
