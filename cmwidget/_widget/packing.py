"""Values as they cross the wire. JSON has no NaN or infinity, and some hosts drop buffers."""

import base64
import zlib
from typing import Any

import numpy as np

from .._core.chunks import Array
from .._export.numbers import rounded_rates
from .._metrics.metric import Metric

Json = dict[str, Any]


def pack(values: Any, single: bool | None = None) -> str:
    """An array as its item size and its deflated floats in base64, for `js/state/packing.ts`."""
    exact = np.ascontiguousarray(values, "<f8")
    with np.errstate(over="ignore"):
        narrow = exact.astype("<f4")
    floats = narrow if single or (single is None and np.array_equal(narrow, exact)) else exact
    deflated = zlib.compress(floats.data, level=1, wbits=-15)
    return f"{floats.itemsize}{base64.b64encode(deflated).decode()}"


def pack_metric(metric: Metric, values: Array) -> str:
    """Rounded here, so that the browser shows the digits that Python prints."""
    if metric.is_amount or not metric.sentence:
        # A step of a formula keeps its digits, so that the formula works out.
        return pack(values, single=None if metric.is_amount else True)
    rounded = rounded_rates(np.asarray(values, np.float64))
    # Single precision keeps three decimals up to a thousand.
    is_small = metric.range[1] <= 1 or not (np.isfinite(rounded) & (np.abs(rounded) > 1000)).any()
    return pack(rounded, single=is_small)


def number(value: Any) -> float | str | None:
    """A float for JSON. JavaScript's `Number` reads each of these texts."""
    if value is None:
        return None
    if np.isfinite(value):
        return float(value)
    return "NaN" if value != value else "Infinity" if value > 0 else "-Infinity"


def level(value: Any) -> Any:
    """A threshold, or the two ends of a band."""
    return numbers(value) if isinstance(value, tuple) else number(value)


def numbers(values: Any) -> list[float | str | None]:
    return [number(value) for value in np.asarray(values, np.float64).tolist()]


def rates(values: Any) -> list[float | str | None]:
    return numbers(rounded_rates(np.array(values, np.float64, ndmin=1)))


def text(value: Any, most: int = 2000) -> str:
    """Text that any host can send. A lone surrogate would break the message."""
    whole = str(value)
    shown = whole if len(whole) <= most else f"{whole[:most]}…"
    return shown.encode(errors="replace").decode()
