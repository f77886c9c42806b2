"""The shares of the classes that a model is reweighted to."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self, final

import numpy as np

from .._core.chunks import Array
from .._core.messages import listed, quoted
from .classes import Classes

# Shares in single precision, or written to seven digits, still add up.
_ROUNDING = 1e-6
_MOST_NAMED = 3


@final
@dataclass(frozen=True)
class Prevalence:
    """A share for each class, by label. Or for one, and the others keep their proportions."""

    shares: tuple[tuple[Any, float], ...]

    @classmethod
    def of(cls, classes: Classes, shares: Array) -> Self:
        pairs = zip(classes.values, shares.tolist(), strict=True)
        return cls(tuple((label, share) for label, share in pairs if share))

    @property
    def is_of_one(self) -> bool:
        return len(self.shares) == 1 and self.shares[0][1] < 1

    def among(self, classes: Classes, totals: Array) -> Array:
        """Each class's share, where they have these totals. It raises if it does not fit them."""
        shares = np.zeros(len(classes))
        for label, share in self.shares:
            shares[classes.code(label, "prevalence")] = share
        if (lacking := (shares > 0) & (totals == 0)).any():
            raise ValueError(
                f"No row actually is {_named(classes, lacking)}, so none can be reweighted to "
                "stand for that share. Leave it out, and let the other shares sum to 1."
            )
        if self.is_of_one:
            return with_share(totals, shares > 0, shares.sum())
        if (dropped := (shares == 0) & (totals > 0)).any():
            raise ValueError(
                f"prevalence has no share for {_named(classes, dropped)}, whose rows would "
                "vanish. Give each class that has rows a share above 0."
            )
        return shares / shares.sum()

    def as_given(self, classes: Classes, shares: Array, pos_label: Any) -> Any:
        """The argument that means this, with `pos_label` as the positive class."""
        (label, share), *_ = self.shares
        if not self.is_of_one:
            return dict(self.shares)
        if label == pos_label:
            return share
        if len(classes) == 2 and pos_label in classes:
            return round(1 - share, 15)
        return dict(self.of(classes, shares).shares)

    def words(self, classes: Classes) -> str:
        largest = sorted(self.shares, key=lambda pair: -pair[1])
        if len(largest) > 2 and np.isclose(largest[0][1], largest[-1][1], rtol=1e-9, atol=0):
            return "equal class shares"
        named = [
            f"{_percent(share)} {classes.names[classes.codes[label]]}"
            for label, share in (self.shares if len(largest) <= _MOST_NAMED else largest[:2])
        ]
        rest = len(largest) - len(named)
        return ", ".join(named) + f" and {rest:,} more" * bool(rest)


def _percent(share: float) -> str:
    digits = 4 + int(-np.log10(max(1 - share, 1e-12)))
    return np.format_float_positional(100 * share, digits, fractional=False, trim="-") + "%"


def _named(classes: Classes, marked: Array) -> str:
    labels = [classes.values[code] for code in np.flatnonzero(marked)]
    return listed(labels) if len(labels) > 1 else quoted(labels[0])


def with_share(totals: Array, marked: Array, share: float) -> Array:
    """Shares in which the marked classes have `share`. Each side keeps its proportions."""
    own, rest = totals[marked].sum(), totals[~marked].sum()
    if not own or not rest:
        raise ValueError("Reweighting needs actual rows of that class, and of some other.")
    return totals * np.where(marked, share / own, (1 - share) / rest)


def read_share(given: Any, argument: str = "prevalence") -> float:
    share = _number(given, argument)
    if not 0 < share < 1:
        hint = f" For {share:g}%, pass {share / 100:g}." if 1 <= share < 100 else ""
        raise ValueError(f"{argument} lies between 0 and 1, but it is {share:g}.{hint}")
    return share


def _number(given: Any, argument: str) -> float:
    given = given.item() if getattr(given, "ndim", None) == 0 else given
    if isinstance(given, bool) or not isinstance(given, Real):
        advice = ", or {label: share}" * (argument == "prevalence")
        raise TypeError(f"{argument} is a share such as 0.01{advice}, not {quoted(given)}.")
    return float(given)


def read_shares(given: Any, classes: Classes) -> Prevalence:
    """From `{label: share}`, or a Series."""
    shares = np.zeros(len(classes))
    for label, share in given.items():
        argument = f"The share of {quoted(label)}"
        own = _number(share, argument)
        if not 0 <= own < np.inf:
            raise ValueError(f"{argument} lies between 0 and 1, but it is {own:g}.")
        shares[classes.code(label, "prevalence")] = own
    if abs(shares.sum() - 1) > _ROUNDING:
        advice = (
            "Give every class its share, or pass a number alone for the positive class."
            if np.count_nonzero(shares) < 2
            else "Divide each by their sum, if they are percentages or counts."
        )
        raise ValueError(f"The shares sum to {shares.sum():.7g}, and must sum to 1. {advice}")
    return Prevalence.of(classes, shares)
