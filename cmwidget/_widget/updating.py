"""New data under a view. The choices stay as they are, and apply wherever they fit."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from .._core.messages import check_keywords, listed
from .._model.combining import on_same_classes
from .._model.history import History, read_step
from .._model.opening import Arguments, from_arrays
from .._model.pairing import check_alike
from .._model.run import Run
from .._model.structured import read_again
from .._read.arrays import column_names
from .._read.indicators import has_columns
from .._read.model_output import holds_records
from .._read.score_columns import are_default_names
from .._read.structured.box_forms import are_models
from .._sources.same_rows import with_columns_of
from .building import aligned, each_by_name, for_scores, pictures_for
from .features import SETTINGS
from .options import MODEL_OPTIONS, SHOWN_OPTIONS, given_runs, taken, with_options
from .sharing import can_share, in_step, usual_sharers
from .view import Change, Runs, View


def updating(before: View, y_true: Any, y_pred: Any, options: dict[str, Any]) -> Change:
    """What `update` does with these arguments. They are read at once, before anything changes."""
    old, given, is_same = before.run, set(options), False
    images, step = options.pop("images", None), options.pop("step", None)
    step = None if step is None else read_step(step)
    if step is not None and not before.histories and SETTINGS["tab"].get(before) is None:
        options.setdefault("tab", "runs")
    if (runs := given_runs(y_true, y_pred, options)) is None:
        own = taken(options, MODEL_OPTIONS)
        # These are for what is on screen, which may be a group or another positive class.
        options |= taken(own, ["costs"] * (not isinstance(own.get("costs"), pd.DataFrame)))
        if own.get("pos_label") in old.whole.merges.values():
            options["pos_label"] = own.pop("pos_label")
        y_score = own.pop("y_score", None)
        if old.source.unit.holder:
            own |= taken(options, ["tokens"]) | {"images": images}
        if old.source.iou and not are_models(y_pred):
            y_pred = {None: y_pred}
        check_keywords(options, list(SHOWN_OPTIONS))
        runs = each_by_name(y_pred, y_score, partial(read_like, old, own, y_true))
        same = {
            name: on_rows_of(before.runs.get(name, old), run, given) for name, run in runs.items()
        }
        is_same, runs = all(same.values()), {name: same[name] or runs[name] for name in runs}
    new = with_earlier(before, runs, step)
    fresh = {name: run for name, run in new.items() if name in runs or None in runs}

    def change(view: View) -> View:
        pictures = {name: own for name, own in view.pictures.items() if name not in fresh}
        if is_same and "images" not in given:
            kept = {name: view.pictures.get(name, view.images) for name in fresh}
            pictures |= {name: own for name, own in kept.items() if own}
        pictures |= pictures_for(images, fresh)
        histories = histories_after(view, fresh, step)
        batch = view.batch + (not is_same or "data" in given)
        return replace(
            updated(view, new, given),
            pictures=pictures,
            histories=histories,
            step=None,
            batch=batch,
        )

    return lambda view: with_options(view.after(change), options)


def read_like(old: Run, options: dict[str, Any], y_true: Any, y_pred: Any, y_score: Any) -> Run:
    """A new batch, read as the last one was."""
    if old.source.unit.holder:
        return read_again(old, options, y_true, y_pred, y_score)
    before, source, values = old.options, old.source, old.source.classes.values
    kept = {"ignore_label": before.ignore_label, "zero_division": old.choices.zero_division}
    kept |= {"from_logits": before.from_logits, "y_score": y_score}
    are_records = holds_records(y_pred if y_score is None else y_score)
    has_matrix = y_score is not None and y_pred is None and not are_records
    is_unnamed = has_matrix and are_default_names(column_names(y_score) or [])
    if are_records if isinstance(before.score_labels, Mapping) else is_unnamed:
        kept["score_labels"] = before.score_labels
    # A lone column is the positive class's only where the last one was too.
    columns = source.scoring.columns if source.scoring else ()
    is_lone = has_matrix and not has_columns(y_score)
    owner = old.whole.pos_label if is_lone and len(columns) == 1 else None
    chosen = {"labels": before.labels, "pos_label": owner}
    # The batch may lack some of the classes, or have others altogether.
    lacking: dict[str, Any] = {"known": values}
    if is_unnamed and columns and not is_lone and not source.is_multilabel:
        lacking = {"score_labels": [values[code] for code in columns]}
    errors = []
    for more in (chosen, chosen | lacking, {}):
        try:
            return from_arrays(
                y_true, y_pred, Arguments(**for_scores(kept | more | options, y_pred, y_score))
            )
        except (ValueError, TypeError) as error:
            errors.append(error)
    raise errors[0]


def on_rows_of(old: Run, new: Run, given: Collection[str]) -> Run | None:
    """The new run with the old one's weights, data and amounts. None if its rows are others."""
    source = with_columns_of(new.source, old.source, given)
    if source is None and old.source.observed.weighted and "sample_weight" not in given:
        raise ValueError(
            "These are other rows than before, and those had weights. Pass sample_weight for "
            "the new rows, or sample_weight=None to count each once."
        )
    needs_cluster = old.source.is_clustered and not old.source.unit.holder
    if source is None and needs_cluster and "cluster" not in given:
        raise ValueError(
            "These are other rows than before, and those came in clusters. Pass cluster for "
            "the new rows, or cluster=None if they are independent."
        )
    if source and new.options.weight_kind:
        source = source.with_weight_kind(new.options.weight_kind)
    return None if source is None else replace(new, source=source)


def updated(view: View, runs: Runs, given: Collection[str]) -> View:
    """The view of new runs. `given` names the arguments that the caller passed with them."""
    name = view.model_name if view.model_name in runs else next(iter(runs))
    rival = view.compare_to if view.compare_to in runs and view.compare_to != name else None
    runs = {key: _carried(view.runs.get(key, view.run), new, given) for key, new in runs.items()}
    if view.detail and not runs[name].source.is_multilabel:
        view = replace(view.detail, selected_class=None, selected_cell=None)
    sharers = view.same_threshold
    if runs.keys() != view.runs.keys() or not all(
        can_share(runs[sharers[0]], runs[each]) for each in sharers
    ):
        sharers = usual_sharers(runs, view.paired)
    # The first of the sharers leads, so that a threshold that nobody moved opens afresh.
    runs |= in_step(runs, sharers, None) if sharers else {}
    view = replace(view, runs=runs, model_name=name, compare_to=rival, same_threshold=sharers)
    try:
        _ = view.comparison
    except ValueError:
        return replace(view, compare_to=None)
    return view


def with_earlier(view: View, new: Runs, step: float | None) -> Runs:
    """A step leaves the runs that it does not name, and a history keeps all of its classes."""
    named = {name: run for name, run in view.runs.items() if name is not None}
    if step is not None and named and None in new:
        if len(named) > 1:
            raise ValueError(
                f"This widget has the runs {listed(named)}. Say whose step this is, as "
                f"update({{{next(iter(named))!r}: model}}, step={step})."
            )
        new = dict.fromkeys(named, new[None])
    runs = aligned(new if step is None else named | new)
    earlier = [view.runs[name] for name in runs if view.histories.get(name)]
    if not earlier:
        return runs
    check_alike(earlier[0].source, next(iter(runs.values())).source)
    return dict(zip(runs, on_same_classes([*runs.values(), earlier[0]]), strict=False))


def histories_after(view: View, names: Collection[Any], step: float | None) -> dict[Any, History]:
    """`names` are the runs that have new rows, which are those of `step`."""
    kept = {name: own for name, own in view.histories.items() if name is not None or None in names}
    moved = {
        name: view.histories.get(name, History()).moved_on(view.runs.get(name, view.run), step)
        for name in names
    }
    return {name: own for name, own in (moved if step is None else kept | moved).items() if own}


def _carried(old: Run, new: Run, given: Collection[str]) -> Run:
    # Names are kept for classes that this batch lacks too, for when they come back.
    names, classes = old.source.classes.display, new.source.classes
    if not classes.display and any(label in classes for label in names):
        new = new.with_classes(replace(classes, display=names))
    if new.source.weight_kind is None and (before := old.source.observed).weighted and before.whole:
        new = new.with_weight_kind(before.weight_kind)
    own, kept = new.choices, old.choices
    is_top = old.whole.policy is not None and old.whole.pos_label is None
    run = replace(new, choices=kept).choosing(
        order=own.order if "labels" in given else kept.order,
        costs=own.costs if own.costs or "costs" in given else kept.costs,
        prevalence=own.prevalence or kept.prevalence,
        zero_division=own.zero_division,
    )
    # The new model's own choices fill in for those that were passed, never made or do not fit.
    if "pos_label" in given or (not is_top and (kept.positive is None or run.whole.assumed)):
        run = run.choosing(positive=own.positive)
    if own.policy and run.whole.chosen is None:
        run = run.choosing(policy=own.policy)
    return run.with_slice_if_any()
