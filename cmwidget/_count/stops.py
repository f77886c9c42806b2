"""The thresholds that the slider can rest on, and the axes that it is drawn on."""

from dataclasses import dataclass

import numpy as np

from .._core.chunks import Array
from .._read.scores import Scoring, as_compared
from .decimals import shortest_between
from .sweep import Sweep
from .tables import run_starts

_LOGIT_REACH = 1e-8
_RARE = 0.05


@dataclass(frozen=True)
class Axis:
    """Scores beyond `low` and `high` are drawn at the ends."""

    is_logit: bool
    low: float
    high: float

    def edges(self, count: int) -> Array:
        """The edges of `count` bins that are equally wide on screen."""
        if not self.is_logit:
            return np.linspace(self.low, self.high, count + 1)
        low, high = (np.log(bound / (1 - bound)) for bound in (self.low, self.high))
        return 1 / (1 + np.exp(-np.linspace(low, high, count + 1)))


def _sides(sweep: Sweep, count: int) -> list[Array]:
    """Samples of the rows that belong above and below, so that a rare class weighs as much."""
    return [
        sweep.sample(side, count, by_weight=True)
        for side in (sweep.belongs_above, ~sweep.belongs_above)
    ]


def axes_for(sweep: Sweep, scoring: Scoring) -> dict[str, Axis]:
    sample = np.sort(np.concatenate(_sides(sweep, 1000))).astype(np.float64)
    if not scoring.are_mostly_probabilities:
        return {"linear": _linear_axis(sample[np.isfinite(sample)])}
    inner = sample[(sample > 0) & (sample < 1)]
    axes = {"linear": Axis(False, 0.0, 1.0)}
    if len(np.unique(inner)) > 2:
        trim = len(inner) // 1000
        low, high = np.clip(inner[[trim, -1 - trim]], _LOGIT_REACH, 1 - _LOGIT_REACH)
        axes["logit"] = Axis(
            True, float(min(low * 0.8, 0.3)), float(max(1 - (1 - high) * 0.8, 0.7))
        )
    return axes


def _linear_axis(sample: Array) -> Axis:
    if not len(sample):
        return Axis(False, -1.0, 1.0)
    low, high = np.clip(sample[[0, -1]], -1e300, 1e300)
    inner_low, inner_high = sample[[len(sample) // 100, -1 - len(sample) // 100]]
    # A few far outliers would squeeze everything else into one bar.
    if 0 < inner_high - inner_low < (high - low) / 8:
        low, high = inner_low, inner_high
    margin = (high - low) / 40 or max(1, abs(high) / 10)
    return Axis(False, float(low - margin), float(high + margin))


def opening_axis(sweep: Sweep, axes: dict[str, Axis]) -> str:
    """Logit for a rare class, or where the scores that tell the sides apart are near an end."""
    above, below = _sides(sweep, 400)
    if "logit" not in axes or not len(above) or not len(below):
        return "linear"
    rows = sweep.split(sweep.starts[:-1, None])[0][:, 0]
    share = rows[sweep.belongs_above].sum() / rows.sum()
    if not sweep.rule.picks and min(share, 1 - share) < _RARE:
        return "logit"
    marks = np.unique(np.concatenate([above, below, [0.1, 0.5, 0.9]]))
    parted = below.searchsorted(marks) / len(below) - above.searchsorted(marks) / len(above)
    useful = marks[parted >= parted.max() - 0.03]
    # Top scores always crowd at 1, and there the slider opens at the other end.
    highest = 0.99 if sweep.rule.positive is None else 0.9
    return "linear" if ((useful >= 0.1) & (useful <= highest)).any() else "logit"


def choose_stops(sweep: Sweep, axes: dict[str, Axis], most: int) -> Array:
    """About `most` short decimals: evenly spread on each axis, and dense where rows are."""
    low, high = sweep.extremes
    past_top = high + (axes["linear"].high - axes["linear"].low) / 100
    lower, upper = [np.array([-np.inf])], [np.array([low])]
    if high < np.inf:
        lower.append(np.array([high]))
        upper.append(np.array([past_top if _apart(high, past_top, sweep) else np.inf]))
    distinct = _few_distinct(sweep, most)
    grids = (
        [np.unique(side) for side in _sides(sweep, most // 4)] if distinct is None else [distinct]
    )
    spare = most // 2 if distinct is None else min(most // 4, most - len(distinct))
    if "logit" in axes:
        grids.append(np.unique(as_compared(axes["logit"].edges(spare // 2), sweep.precision)))
    lower += [grid[:-1] for grid in grids]
    upper += [grid[1:] for grid in grids]
    between = shortest_between(np.concatenate(lower), np.concatenate(upper), sweep.precision)
    return np.unique(np.append(between, _round_numbers(axes["linear"], spare // 2)))


def _apart(score: float, threshold: float, sweep: Sweep) -> bool:
    return bool(as_compared(threshold, sweep.precision) > score)


def _few_distinct(sweep: Sweep, most: int) -> Array | None:
    if len(np.unique(sweep.sample(sweep.scored, 4 * most))) > most:
        return None
    distinct = np.unique(sweep.scores[run_starts(sweep.scores)])
    distinct = distinct[~np.isnan(distinct)]
    return distinct if len(distinct) <= most else None


def _round_numbers(axis: Axis, most: int) -> Array:
    least_step = (axis.high - axis.low) / max(most, 2)
    exponent = int(np.floor(np.log10(least_step)))
    digit = next(digit for digit in (1, 2, 5, 10) if digit * 10.0**exponent >= least_step * 0.999)
    step = digit * 10.0**exponent
    counts = range(int(np.ceil(axis.low / step - 1e-9)), int(axis.high / step + 1e-9) + 1)
    return np.array([float(f"{count * digit}e{exponent}") for count in counts])
