"""What the Runs tab follows a metric along: steps, models, folds or time."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..._core.chunks import Array
from ..._core.messages import quoted, suggestion
from ..._export.spacing import FEWEST_ROWS
from ..._metrics.metric import Metric
from ..._metrics.registry import find_metric
from ..._model.history import History, history_frame
from ..._model.leaderboard import bounds_of, value_of
from ..._model.score_measures import AUC, MEAN_AP, OF_SCORES, has_mean_ap, score_entry
from ..._model.slices import Sliced, sliced
from ..._model.subject import slice_name
from ..._model.uncertainty import codes_with_auc
from ..._read.folds import FOLD
from ..._read.periods import Calendar, read_calendar
from ..._sources.slicing import DEFAULT_BINS, Bins
from ..contract import CONFIDENCE, Feature, Setting, Shown, Wire, code_of, here, item
from ..packing import Json, numbers, rates, text
from ..view import View
from .metrics import metric_named
from .slices import set_slice

STEPS, MODELS = "step", "model"
_MOST_POINTS = 1000
# The longest periods of which a stretch of more than so many months still has a dozen or so.
_PERIOD_FOR_MONTHS = {180: "Y", 60: "Q", 14: "M", 2: "W"}


def offered(view: View) -> list[Any]:
    source, chosen = view.whole.source, view.looks.get("runs_by")
    own = [STEPS] * any(view.histories.values()) + [MODELS] * (len(view.runs) > 1)
    columns = [name for name in (FOLD, chosen, *source.time_columns) if name in source.columns]
    # Times come last, and keep their places whichever is chosen.
    columns = [name for name in columns if name not in source.time_columns] + source.time_columns
    return list(dict.fromkeys(own + columns))


def along(view: View) -> Any:
    names, chosen = offered(view), view.looks.get("runs_by")
    return chosen if chosen in names else next(iter(names), None)


def kind_of(view: View, name: Any) -> str:
    if name == STEPS and any(view.histories.values()):
        return "steps"
    if name == MODELS and len(view.runs) > 1:
        return "models"
    return "time" if name in view.whole.source.time_columns else "folds"


def _set_along(view: View, name: Any) -> View:
    known = [*offered(view), *view.whole.source.columns]
    if name is not None and name not in known:
        advice = suggestion(name, known) if known else "This widget has no steps, models or data."
        raise ValueError(f"runs_by is {quoted(name)}. {advice}")
    return view.with_look("runs_by", name)


def _set_every(view: View, every: Any) -> View:
    _ = every is None or read_calendar(every)
    return view.with_look("every", every)


def _set_metric(view: View, name: Any) -> View:
    if name is None:
        return view.with_look("runs_metric", None)
    if score_entry(name) and not any(run.source.scoring for run in view.runs.values()):
        raise ValueError(f"runs_metric is {quoted(name)}, which needs scores. Pass y_score.")
    metric = score_entry(name) or metric_named(view, name).checked_for(view.whole.unit)
    return view.with_look("runs_metric", metric.name)


def class_in_view(view: View) -> int | None:
    """The class that a per-class metric is of."""
    label = view.selected_cell[0] if view.selected_cell else view.selected_class
    whole = view.whole
    is_fixed = whole.positive is not None and view.selected_class is None
    return whole.positive if is_fixed else whole.classes.codes.get(label)


def usual_metrics(view: View) -> list[Metric]:
    whole, code = view.whole, class_in_view(view)
    if whole.positive is None or whole.unit.holder:
        leading = [find_metric(name) for name in whole.unit.leading if name != "n"]
        return leading + [MEAN_AP] * has_mean_ap(whole)
    # A band is judged by how few rows it leaves to review.
    first = "coverage" if isinstance(whole.threshold, tuple) else "f1"
    usual = list(map(find_metric, [first, "precision", "recall"] + ["cost"] * bool(whole.costs)))
    return usual + [AUC] * (code in codes_with_auc(whole))


def metric_in_view(view: View, name: str | None, code: int | None) -> Metric:
    """The usual one, unless another is named that can be had."""
    metric = name and (score_entry(name) or metric_named(view, name))
    is_usable = metric and (code is not None or not metric.per_class)
    is_usable = is_usable and (name != "cost" or view.whole.costs is not None)
    return (
        metric
        if metric and is_usable and (metric in OF_SCORES or metric.exists_for(view.whole.unit))
        else usual_metrics(view)[0]
    )


def chosen_metric(view: View) -> tuple[Metric | None, int | None]:
    """`runs_metric`, if somebody has chosen one that can be had, and the class that it is of."""
    name, code = view.looks.get("runs_metric"), class_in_view(view)
    metric = metric_in_view(view, name, code)
    return metric if metric.name == name else None, code


def history_of(view: View) -> pd.DataFrame:
    more = chosen_metric(view)
    frames = {
        name: history_frame(view.histories[name], run, *more)
        for name, run in view.runs.items()
        if view.histories.get(name)
    }
    if None in view.runs or not frames:
        return frames[None] if frames else history_frame(History(), view.run, *more)
    return pd.concat(frames, names=["run"])


def _bins(view: View, column: Any) -> Bins:
    source = view.whole.source
    if kind_of(view, column) != "time":
        return DEFAULT_BINS if column != FOLD else None

    def usual() -> str:
        months = len(source.split(column, read_calendar("M")))
        if months > min(_PERIOD_FOR_MONTHS):
            return next(every for most, every in _PERIOD_FOR_MONTHS.items() if months > most)
        return "D" if len(source.split(column, read_calendar("D"))) > 3 else "h"

    return read_calendar(view.looks.get("every") or source.keep("every", column, usual))


def points_of(view: View, column: Any) -> Sliced:
    """The folds or periods. Rows that have none are in no point."""
    found = sliced(view.whole, column, _bins(view, column))
    if len(found.parts) > _MOST_POINTS:
        raise ValueError(
            f"That makes {len(found.parts):,} points, and the limit is {_MOST_POINTS:,}. "
            "Choose longer periods, or another column."
        )
    parts = {value: part for value, part in found.parts.items() if value is not None}
    if not parts:
        raise ValueError(f"{quoted(column)} is missing in every row.")
    return Sliced(found.whole, parts)


def along_points(slices: Sliced, metric: Metric, code: int | None) -> tuple[Array, float]:
    """Each point's value, low and high bound, and the value of all the rows."""
    if metric not in OF_SCORES:
        found = [slices.values(metric, code), *slices.bounds(metric, code, CONFIDENCE)]
        return np.array(found), slices.of_whole(metric, code)[0]
    each = [
        [value_of(part, metric, code), *bounds_of(part, metric, code, CONFIDENCE)]
        for part in slices.parts.values()
    ]
    return np.transpose(each), value_of(slices.whole, metric, code)


def counts_in(slices: Sliced, cell: Any) -> Any:
    def count(counts: Any) -> Any:
        tables = counts.tables
        return counts.total(
            np.isin(tables.actual, cell.actual) & np.isin(tables.predicted, cell.predicted)
        )

    return slices.sizes if cell.predicted is None else slices.each(count)


def _points(view: View, by: int, metric: str | None, saved: bool = False) -> Json:
    view = view.judged
    column, code = item(offered(view), by), class_in_view(view)
    if kind_of(view, column) not in ("time", "folds"):
        raise ValueError("Choose a column of folds or times first.")
    slices, own, bins = (
        points_of(view, column),
        metric_in_view(view, metric, code),
        _bins(view, column),
    )
    ((values, low, high), whole), chosen = along_points(slices, own, code), view.run.choices.slice
    if saved and own in OF_SCORES and not own.per_class:
        # The loss of a few rows gives away their scores.
        values[slices.sizes < FEWEST_ROWS] = np.nan
    keys, defined = list(slices.parts), pd.Series(values)
    # A point may hold a single row, whose weight or amount is its own.
    is_hidden = saved and (view.whole.source.observed.weighted or bool(view.whole.source.amounts))
    if is_hidden and own.is_amount:
        raise ValueError(
            f"This page has no {own.name} for each, which could give away a row’s own."
        )
    cell = view.selected_cell and [code_of(view, label) for label in view.selected_cell]
    write = numbers if own.is_amount else rates
    return {
        "metric": own.name,
        "code": code,
        "cell": cell,
        "every": re.sub(r"^1(?=\D)", "", bins.frequency) if isinstance(bins, Calendar) else None,
        "names": [text(slice_name(value), 200) for value in keys],
        "values": write(values),
        "low": write(low),
        "high": write(high),
        "whole": write([whole])[0],
        "spread": write([defined.mean(), defined.std()]),
        "counts": None if is_hidden else numbers(counts_in(slices, view.selection)),
        "opened": next((place for place, key in enumerate(keys) if (column, key) == chosen), None),
    }


def _open_point(view: View, shown: Shown, name: str | None) -> View:
    """By its name, which still means the same after an update has added periods."""
    if name is None:
        return set_slice(view, None)
    column = along(view)
    by_name = {text(slice_name(value), 200): value for value in points_of(view, column).parts}
    if name not in by_name:
        raise ValueError(f"{name} is no longer among the points.")
    return set_slice(view, (column, by_name[name]))


def _state(view: View) -> Json:
    along = [{"name": text(name, 200), "kind": kind_of(view, name)} for name in offered(view)]
    return {"along": along}


def _shows_times(view: View) -> bool:
    """Dates are the rows' own values, so a page has them only if somebody asked to see them."""
    is_asked = (
        view.looks.get("tab") == "runs" or view.looks.get("runs_by") or view.looks.get("every")
    )
    return bool(is_asked) and kind_of(view, along(view)) == "time"


def saved_along(view: View, listed: list[Json]) -> list[Json]:
    return [each for each in listed if each["kind"] != "time" or _shows_times(view)]


def saved_metrics(view: View) -> list[str | None]:
    usual = (each.name for each in usual_metrics(view))
    return list(dict.fromkeys([None, view.looks.get("runs_metric"), *usual]))


def _saved(view: View) -> list[Json]:
    columns = [name for name in offered(view) if kind_of(view, name) == "folds"]
    columns += [along(view)] * _shows_times(view)
    places = map(offered(view).index, columns)
    return [
        {"ask": "points", "settings": here(view), "with": {"by": place, "metric": name}}
        for place in places
        for name in saved_metrics(view.judged)
    ]


FEATURE = Feature(
    {
        "runs_by": Setting(
            along,
            _set_along,
            Wire(
                lambda view, name: offered(view).index(name),
                lambda view, shown, place: item(offered(view), place),
            ),
        ),
        "runs_metric": Setting(lambda view: view.looks.get("runs_metric"), _set_metric),
        "every": Setting(lambda view: view.looks.get("every"), _set_every),
    },
    state=_state,
    answers={"points": _points},
    commands={"open_point": _open_point},
    saved=_saved,
)
