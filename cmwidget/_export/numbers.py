"""Numbers as people read them. `js/ui/format.ts` writes the rounded values the same way."""

import numpy as np

from .._core.chunks import Array

UNDEFINED = "–"
_NEARLY = 0.0004


def rounded_rates(values: Array) -> Array:
    """Rates to the three decimals shown, as `round` gives them.

    A rate that is close to 0 or 1 without being so stays apart from it.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        scaled = values * 1000
        nearest = np.rint(scaled)
        # Scaling can turn a value just off a tie into the tie itself.
        ties = np.abs(scaled - nearest) == 0.5
    rounded = nearest / 1000
    if ties.any():
        distinct, place = np.unique(values[ties], return_inverse=True)
        rounded[ties] = np.array([round(value, 3) for value in distinct.tolist()])[place]
    rounded[(nearest == 0) & (values > 1e-12)] = _NEARLY
    rounded[(nearest == 1000) & (values < 1 - 1e-12)] = 1 - _NEARLY
    return rounded + 0.0


def rate_text(value: float) -> str:
    (rounded,) = rounded_rates(np.array([value], float))
    if not np.isfinite(rounded):
        return UNDEFINED if np.isnan(rounded) else f"{'−' * bool(rounded < 0)}∞"
    special = {_NEARLY: "<0.001", 1 - _NEARLY: ">0.999"}
    return special.get(rounded, f"{rounded:,.3f}")


def count_text(value: float) -> str:
    """Whole counts in full. A weighted one has fewer decimals as it grows."""
    if np.isnan(value):
        return UNDEFINED
    if 0 < abs(value) < 0.1:
        return np.format_float_positional(value, 2, fractional=False, trim="-")
    decimals = int(abs(value) < 100) + int(abs(value) < 10_000)
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def percent_text(share: float) -> str:
    rate = rate_text(share)
    special = {UNDEFINED: UNDEFINED, "<0.001": "<0.1%", ">0.999": ">99.9%", "1.000": "100%"}
    return special.get(rate) or f"{float(rate) * 100:.1f}%"
