"""The widget that users hold."""

from collections.abc import Mapping
from dataclasses import replace
from functools import wraps
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from IPython.display import display

from .._api.confusion_matrix import ConfusionMatrix
from .._core.signatures import with_keywords
from .._model.comparison import Comparison
from .._model.history import read_step
from .._model.opening import Arguments, from_arrays
from .._read.folds import read_folds
from .._read.row_data import read_data
from .._read.structured.box_forms import are_models
from .building import aligned, each_by_name, for_scores, pictures_for
from .features import SETTINGS
from .features.corrections import save_corrections, warn_if_set_aside
from .features.goal import verdicts_frame
from .features.leaderboard import leaderboard_of
from .features.rows import selected_rows
from .features.runs import history_of
from .features.slice_search import found_slices
from .figures import figure_of
from .first_view import opening_view
from .options import (
    ALL_OPTIONS,
    HOST_OPTIONS,
    MODEL_OPTIONS,
    SHOWN_OPTIONS,
    VIEW_OPTIONS,
    given_runs,
    taken,
    with_options,
)
from .packing import text
from .page import delivered, page_of, static_html
from .still import Bundle, Still
from .synced import SyncedWidget
from .updating import histories_after, updating
from .view import Change, View

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class ConfusionMatrixWidget(SyncedWidget):
    """An interactive confusion matrix.

    It takes a `ConfusionMatrix`, or the same arguments. A dict of models, predictions or scores
    by name, on the same rows or on others, adds a switch between them and a leaderboard.
    Any trait is also a keyword, and so is `images`: an
    array, a sequence of PIL images or paths, or a function of a row's position.

    Whatever can be set in the view is a trait, such as `threshold`, `labels`, `pos_label`,
    `selected_cell` and `costs`. `threshold` is a pair for a review band, and `thresholds` has the
    classes that do not use the shared one. For multilabel input, `selected_class` is the label
    that is open.

    >>> w = ConfusionMatrixWidget([0, 1, 1, 1], y_score=[0.2, 0.4, 0.6, 0.9])
    >>> w.threshold = 0.3
    >>> w.matrix.to_numpy().tolist()
    [[1, 0], [0, 3]]
    """

    @with_keywords(ConfusionMatrix.__init__, more=ALL_OPTIONS)
    def __init__(self, y_true: Any, y_pred: Any = None, **options: Any) -> None:
        if (runs := given_runs(y_true, y_pred, options)) is None:
            own = taken(options, MODEL_OPTIONS)
            has_scores = (y_score := own.pop("y_score", None)) is not None

            def read(labels: Any, scores: Any) -> Any:
                given = for_scores(own, labels, scores) if has_scores else own
                return from_arrays(y_true, labels, Arguments(**given, y_score=scores))

            runs = each_by_name(y_pred, y_score, read)
        view, host_options = opening_view(aligned(runs)), taken(options, HOST_OPTIONS)
        view = replace(view, pictures=pictures_for(options.pop("images", None), view.runs))
        if (step := options.pop("step", None)) is not None:
            view = replace(view, histories=histories_after(view, view.runs, read_step(step)))
            options.setdefault("tab", "runs")
        given = {name: value for name, value in options.items() if value is not None}
        self._open(with_options(view, given), host_options)

    def _open(self, view: View, host_options: dict[str, Any]) -> None:
        self._still = Still(self._static)
        # A multilabel widget and that of its open label, which show each other's changes.
        self._detail: ConfusionMatrixWidget | None = None
        self._owner: ConfusionMatrixWidget | None = None
        super().__init__(view, **host_options)

    @classmethod
    @with_keywords(ConfusionMatrix.from_counts, more=ALL_OPTIONS)
    def from_counts(cls, counts: Any, labels: Any = None, **options: Any) -> Self:
        """From a table of counts, as `ConfusionMatrix.from_counts` reads it. It can be edited.

        >>> w = ConfusionMatrixWidget.from_counts([[8, 2], [5, 85]], ["ill", "well"])
        >>> w.metrics["recall"].round(2).to_dict()
        {'ill': 0.8, 'well': 0.94}
        """
        own = taken(options, VIEW_OPTIONS)
        return cls(ConfusionMatrix.from_counts(counts, labels, **options), **own)

    @classmethod
    @with_keywords(ConfusionMatrix.from_estimator, more=ALL_OPTIONS)
    def from_estimator(cls, estimator: Any, X: Any, y: Any, **options: Any) -> Self:
        """From a fitted classifier, or a dict of them. See `ConfusionMatrix.from_estimator`.

        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
        >>> ConfusionMatrixWidget.from_estimator(LogisticRegression().fit(X, y), X, y).threshold
        0.5
        """
        own = taken(options, VIEW_OPTIONS)
        if isinstance(own.get("threshold"), Real):
            # It says which kind of scores to ask for.
            options["threshold"] = own["threshold"]
        estimators = estimator if isinstance(estimator, Mapping) else {None: estimator}
        models = {
            name: ConfusionMatrix.from_estimator(each, X, y, **options)
            for name, each in estimators.items()
        }
        return cls(models, **own)

    @classmethod
    @with_keywords(ConfusionMatrix.from_cv_results, more=ALL_OPTIONS)
    def from_cv_results(cls, results: Any, X: Any, y: Any, **options: Any) -> Self:
        """From `cross_validate`, or a dict of results. See `ConfusionMatrix.from_cv_results`.

        >>> from sklearn.model_selection import cross_validate
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = [[0], [1], [2], [3], [7], [8], [9], [10]], [0, 0, 0, 0, 1, 1, 1, 1]
        >>> kept = {"return_estimator": True, "return_indices": True}
        >>> results = cross_validate(GaussianNB(), X, y, cv=2, **kept)
        >>> ConfusionMatrixWidget.from_cv_results(results, X, y).runs_by
        'fold'
        """
        own = {"tab": "runs", "runs_by": "fold"} | taken(options, VIEW_OPTIONS)
        if isinstance(own.get("threshold"), Real):
            options["threshold"] = own["threshold"]
        is_named = isinstance(results, Mapping) and all(
            isinstance(each, Mapping) for each in results.values()
        )
        named = results if is_named and results else {None: results}
        models = {
            name: ConfusionMatrix.from_cv_results(each, X, y, **options)
            for name, each in named.items()
        }
        if own.get("images") is not None:
            own["images"] = {
                name: read_folds(each, X, y).images(own["images"]) for name, each in named.items()
            }
        return cls(models, **own)

    @classmethod
    @with_keywords(ConfusionMatrix.from_frame, more=ALL_OPTIONS)
    def from_frame(
        cls, frame: Any, y_true: Any, y_pred: Any = None, *, y_score: Any = None, **options: Any
    ) -> Self:
        """From a data frame's columns or Parquet files. See `ConfusionMatrix.from_frame`.

        `y_pred` or `y_score` may be a dict of columns by model, and `images` a column of paths.

        >>> from cmwidget import samples
        >>> w = ConfusionMatrixWidget.from_frame(samples.animals(), "label", "predicted")
        >>> w.labels
        ['cat', 'dog', 'fox', 'hawk', 'owl', 'wolf']
        """
        own = taken(options, VIEW_OPTIONS)
        if isinstance(own.get("images"), str):
            own["images"] = read_data(frame).column(own["images"], "images")

        def read(labels: Any, scores: Any) -> ConfusionMatrix:
            given = options if y_score is None else for_scores(options, labels, scores)
            return ConfusionMatrix.from_frame(frame, y_true, labels, y_score=scores, **given)

        return cls(each_by_name(y_pred, y_score, read), **own)

    @classmethod
    @with_keywords(ConfusionMatrix.from_masks, more=ALL_OPTIONS)
    def from_masks(cls, y_true: Any, y_pred: Any = None, **options: Any) -> Self:
        """See `ConfusionMatrix.from_masks`. It also takes a dict of predictions by name.

        >>> w = ConfusionMatrixWidget.from_masks([[[0, 0], [1, 1]]], [[[0, 1], [1, 1]]])
        >>> w.shown_metrics[:2]
        ['jaccard', 'f1']
        """
        images, y_score = options.pop("images", None), options.pop("y_score", None)
        own = taken(options, VIEW_OPTIONS)
        if not isinstance(threshold := own.get("threshold"), Mapping | None):
            options["stops"] = [*options.get("stops", ()), *np.ravel(threshold)]

        def read(labels: Any, scores: Any) -> ConfusionMatrix:
            return ConfusionMatrix.from_masks(
                y_true, labels, y_score=scores, images=images, **options
            )

        return cls(each_by_name(y_pred, y_score, read), **own)

    @classmethod
    @with_keywords(ConfusionMatrix.from_spans, more=ALL_OPTIONS)
    def from_spans(cls, y_true: Any, y_pred: Any, **options: Any) -> Self:
        """See `ConfusionMatrix.from_spans`. It also takes a dict of predictions by name.

        >>> w = ConfusionMatrixWidget.from_spans([["B-PER", "O"]], [["B-PER", "B-LOC"]])
        >>> w.labels
        ['LOC', 'PER']
        """
        own = taken(options, VIEW_OPTIONS)
        named = y_pred if isinstance(y_pred, Mapping) else {None: y_pred}
        return cls(
            {
                name: ConfusionMatrix.from_spans(y_true, each, **options)
                for name, each in named.items()
            },
            **own,
        )

    @classmethod
    @with_keywords(ConfusionMatrix.from_boxes, more=ALL_OPTIONS)
    def from_boxes(cls, y_true: Any, y_pred: Any, **options: Any) -> Self:
        """See `ConfusionMatrix.from_boxes`. It also takes a dict of predictions by name.

        >>> truth, found = ([{"boxes": [[x, 0, 10, 10]], "labels": [1]}] for x in (0, 4))
        >>> w = ConfusionMatrixWidget.from_boxes(truth, found)
        >>> w.iou = 0.75
        >>> w.matrix.to_numpy().tolist()
        [[0, 1], [1, 0]]
        """
        own = taken(options, [name for name in VIEW_OPTIONS if name not in ("iou", "images")])
        named = y_pred if are_models(y_pred) else {None: y_pred}
        return cls(
            {
                name: ConfusionMatrix.from_boxes(y_true, each, **options)
                for name, each in named.items()
            },
            **own,
        )

    @property
    def model(self) -> ConfusionMatrix:
        """The model as it is shown: at this threshold, in this order, on this slice.

        >>> w = ConfusionMatrixWidget([0, 1, 1], y_score=[0.2, 0.4, 0.9])
        >>> w.threshold = w.model.best_threshold("f1")
        >>> w.model.predict([0.1, 0.35]).tolist()
        [0, 1]
        """
        return ConfusionMatrix._of(self._view.settled)

    @property
    def matrix(self) -> pd.DataFrame:
        """The counts of `model`, with actual classes as rows, whatever the view's axes and shares.

        >>> ConfusionMatrixWidget([0, 1, 1], [0, 0, 1], normalize="true").matrix.to_numpy().tolist()
        [[1, 0], [1, 1]]
        """
        return self.model.matrix

    @property
    def metrics(self) -> pd.DataFrame:
        """The metrics of each class of `model`.

        >>> ConfusionMatrixWidget([0, 1, 1], [0, 0, 1]).metrics["recall"].to_dict()
        {0: 1.0, 1: 0.5}
        """
        return self.model.metrics

    @property
    def summary(self) -> pd.Series:
        """The overall metrics of `model`.

        >>> float(ConfusionMatrixWidget([0, 0, 1, 1], [0, 0, 0, 1]).summary["accuracy"])
        0.75
        """
        return self.model.summary

    @property
    def selected_rows(self) -> pd.DataFrame:
        """The rows of the selection and of `row_filter`, on the caller's index, as in the tab.

        >>> w = ConfusionMatrixWidget([1, 1, 0], [1, 0, 0], data={"amount": [20, 950, 35]})
        >>> w.selected_cell = (1, 0)
        >>> w.selected_rows["amount"].to_dict()
        {1: 950}
        """
        if self._view.step is not None:
            return self.model.rows()
        return selected_rows(self._view.table)

    @property
    def found_slices(self) -> pd.DataFrame | None:
        """What the search in the Slices tab has found, as `find_slices` gives it.

        >>> from cmwidget import samples
        >>> photos = samples.animals()
        >>> w = ConfusionMatrixWidget.from_frame(photos, "label", y_score=samples.ANIMALS)
        >>> w.slice_search = "accuracy"
        >>> w.found_slices["where"][0]
        {'light': 'night'}
        """
        return found_slices(self._view.table)

    @wraps(ConfusionMatrix.find_slices, assigned=["__doc__"])
    def find_slices(self, *arguments: Any, **options: Any) -> pd.DataFrame:
        return self.model.find_slices(*arguments, **options)

    @wraps(ConfusionMatrix.where, assigned=["__doc__"])
    def where(self, conditions: dict[Any, Any]) -> ConfusionMatrix:
        return self.model.where(conditions)

    @wraps(ConfusionMatrix.suspects, assigned=["__doc__"])
    def suspects(self) -> pd.DataFrame:
        return self.model.suspects()

    @wraps(ConfusionMatrix.relabel, assigned=["__doc__"])
    def relabel(self, corrections: Any) -> ConfusionMatrix:
        return self.model.relabel(corrections)

    def save_corrections(self, path: Any) -> None:
        """Write `corrections` as a CSV file that is safe to open in a spreadsheet.

        Assigning the path to `corrections` reads it back. What the file already says of other rows
        stays in it, and having no corrections never empties it.

        >>> import tempfile
        >>> w = ConfusionMatrixWidget(["cat", "dog"], ["cat", "cat"], corrections={1: "cat"})
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     w.save_corrections(f"{folder}/corrections.csv")
        ...     w.corrections = f"{folder}/corrections.csv"
        >>> w.corrections.to_dict()
        {1: 'cat'}
        """
        save_corrections(self._view.table, path)

    @property
    def comparison(self) -> Comparison | None:
        """What changes from the model `compare_to` to the one shown. None without `compare_to`.

        >>> w = ConfusionMatrixWidget([0, 1, 1], {"old": [0, 0, 0], "new": [0, 1, 1]})
        >>> w.model_name, w.compare_to = "new", "old"
        >>> w.comparison.fixed
        2
        """
        return self._view.comparison

    @property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each model with its `summary`: at its threshold, and on the slice shown.

        Once `runs_metric` is chosen, it has that too, with `p_value` and `like_best`.

        >>> w = ConfusionMatrixWidget([0, 1, 1, 1], {"old": [0, 0, 0, 1], "new": [0, 1, 1, 1]})
        >>> w.leaderboard["accuracy"].to_dict()
        {'old': 0.5, 'new': 1.0}
        """
        return leaderboard_of(self._view)

    @property
    def verdicts(self) -> pd.DataFrame:
        """Whether `goal` holds: `value low high holds` by run and limit.

        >>> w = ConfusionMatrixWidget([0, 1, 1], [0, 1, 0], goal={"at_least": {"recall": 0.9}})
        >>> w.verdicts[["value", "holds"]].iloc[0].to_dict()
        {'value': 0.5, 'holds': False}
        """
        return verdicts_frame(self._view.table)

    @property
    def history(self) -> pd.DataFrame:
        """`summary` by step, or by run and step where the runs have names, and `runs_metric`.

        >>> w = ConfusionMatrixWidget([0, 1], [1, 1], step=0)
        >>> w.update([0, 1], [0, 1], step=1)
        >>> w.history["accuracy"].to_dict()
        {0: 0.5, 1: 1.0}
        """
        return history_of(self._view)

    def clear_history(self) -> None:
        """Forget every step, as before training again. The latest rows stay.

        >>> w = ConfusionMatrixWidget([0, 1], [1, 1], step=0)
        >>> w.clear_history()
        >>> len(w.history)
        0
        """
        self._change(lambda view: view.after(lambda own: replace(own, histories={})))

    @property
    def detail(self) -> "ConfusionMatrixWidget | None":
        """For multilabel input, the binary widget of the open label, `selected_class`.

        >>> w = ConfusionMatrixWidget([{"cat"}, {"cat", "dog"}], [{"cat"}, {"dog"}])
        >>> w.selected_class = "cat"
        >>> w.detail.matrix.loc[True].to_dict()
        {False: 1, True: 1}
        """
        view = self._view
        if view.detail is None or view.selected_class is None:
            return None
        if self._detail is None:
            self._detail = ConfusionMatrixWidget.__new__(ConfusionMatrixWidget)
            self._detail._open(view.detail, {})
            self._detail._owner = self
        return self._detail

    @with_keywords(ConfusionMatrix.__init__, more={**SHOWN_OPTIONS, "tokens": None})
    def update(self, y_true: Any, y_pred: Any = None, **options: Any) -> None:
        """Show new data, given as to the constructor. The view stays, where it still applies.

        With `step`, the counts of each step are kept, and runs that are not named stay.

        >>> w = ConfusionMatrixWidget([0, 1], [1, 1], step=0)
        >>> w.update([0, 1], [0, 1], step=1)
        >>> w.step = 0
        >>> w.matrix.to_numpy().tolist()
        [[0, 1], [0, 1]]
        """
        before = self._view
        self._change(updating(before, y_true, y_pred, options))
        warn_if_set_aside(before, self._view)

    def to_html(
        self,
        path: Any = None,
        *,
        examples_per_cell: int = 0,
        title: str = "Confusion matrix",
        note: str | None = None,
    ) -> str | None:
        """One file that works without Python or a network, and opens as the widget is now.

        It is written to `path`, or returned as a string without one.
        `note` is a line under the title, as for the reason for the threshold.
        It holds no rows, unless `examples_per_cell` asks for some, with their data and images.

        >>> ConfusionMatrixWidget([0, 1], [0, 1]).to_html()[:15]
        '<!doctype html>'
        """
        with self._lock:
            page = page_of(self._view, examples_per_cell, title, note, self._drawing)
        return delivered(page, path)

    def to_figure(
        self, ax: "Axes | None" = None, *, kind: str = "matrix", label: Any = None
    ) -> "Figure":
        """What is shown as a Matplotlib figure, drawn on `ax` if given.

        The kinds are those of `ConfusionMatrix.to_figure`. Curves overlay all the models, and are
        those of `label`, or else of the selected class. "runs" is what the Runs tab shows:
        "steps", "leaderboard", "folds" or "time". "differences" is the Compare tab's table.

        >>> scores = {"old": [0.2, 0.7, 0.6, 0.9], "new": [0.2, 0.4, 0.6, 0.9]}
        >>> figure = ConfusionMatrixWidget([0, 0, 1, 1], y_score=scores).to_figure(kind="roc")
        >>> [text.get_text() for text in figure.axes[0].get_legend().get_texts()][:2]
        ['old (AUC 0.750)', 'new (AUC 1.000)']
        """
        return figure_of(self._view, ax, kind, label)

    @with_keywords(ConfusionMatrix.report)
    def report(self, format: str = "text", **options: Any) -> str:
        """See `ConfusionMatrix.report`. It is that of the model shown, against `compare_to` if set.

        >>> print(ConfusionMatrixWidget([0, 1], y_score=[0.2, 0.4], threshold=0.3).report()[:49])
        2 rows, 2 classes. Predict 1 when its score ≥ 0.3
        """
        view = self._view
        other = options.pop("compare_to", view.compare_to if view.step is None else None)
        if isinstance(other, str):
            rival = SETTINGS["compare_to"].set(view, other).rival
            other = rival and ConfusionMatrix._of(view.runs[other].settled(rival))
        return self.model.report(format, compare_to=other, **options)

    def decision_curve(self, thresholds: Any = None, *, label: Any = None) -> pd.DataFrame:
        """See `ConfusionMatrix.decision_curve`. It is that of the model shown.

        >>> ConfusionMatrixWidget([0, 1], y_score=[0.2, 0.7]).decision_curve(0.5).net_benefit.item()
        0.5
        """
        return self.model.decision_curve(thresholds, label=label)

    def _change(self, change: Change) -> None:
        if self._owner is not None:
            return self._owner._change(lambda view: view.with_table(change))
        return self._show(change)

    def _show(self, change: Change) -> None:
        try:
            super()._change(change)
        finally:
            # An observer that raises does not undo the change.
            self._still.changed()
            if self._detail is not None and self._detail._current is not None:
                self._detail._show(lambda _: self._view.table)

    def _static(self) -> Bundle:
        """What shows where the widget cannot run."""
        return {"text/html": static_html(self._view), "text/plain": text(repr(self), 10**7)}

    def _ipython_display_(self) -> None:
        self.add_class(self._still.key)
        data, metadata = super()._repr_mimebundle_() or ({}, {})
        # The still is the fallback. One here would show beside it, and go out of date.
        display(data | {"text/plain": ""}, metadata=metadata, raw=True)
        self._still.show()

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        """For hosts other than IPython, which take one output."""
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return data | self._static(), metadata

    def close(self) -> None:
        """Remove the widget from the page and free its data. A model taken from it stays.

        >>> w = ConfusionMatrixWidget([0, 1], [0, 1])
        >>> cm = w.model
        >>> w.close()
        >>> w, cm.labels
        (<closed ConfusionMatrixWidget>, [0, 1])
        """
        if self.comm is not None:
            self._still.close()
            if self._detail is not None:
                self._detail.close()
            self._detail = self._owner = None
        super().close()

    def __repr__(self) -> str:
        return "<closed ConfusionMatrixWidget>" if self._current is None else repr(self.model)
