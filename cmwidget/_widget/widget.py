"""The widget that users hold."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from .._api.confusion_matrix import ConfusionMatrix
from .._api.multilabel_matrix import MultilabelMatrix
from .._export.html_table import as_html
from .._inputs.messages import check_keywords
from .._inputs.multilabel import is_multilabel
from .._inputs.row_data import read_data
from .._model.comparison import Comparison
from .._model.frames import rows_frame
from .._payload.packing import Json
from .answers import ANSWERS
from .building import (
    MODEL_OPTIONS,
    as_evaluations,
    build_like,
    build_models,
    each_by_name,
    images_for,
    is_ready,
    on_rows_of,
)
from .drawing import Drawing
from .face import HOST_OPTIONS, ModelWidget, taken
from .rebuilding import opening_view, unmerged, updated
from .saving import saved_page
from .settings import SETTINGS
from .view import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_VIEW_OPTIONS = [name for name in (*SETTINGS, "images", *HOST_OPTIONS) if name not in MODEL_OPTIONS]


class ConfusionMatrixWidget(ModelWidget[View]):
    """An interactive confusion matrix.

    It takes a `ConfusionMatrix`, or the same arguments. A dict of models, predictions or scores
    by name adds a switch between them. Any trait is also a keyword, and so is `images`: an
    array, a sequence of PIL images or paths, or a function of a row's position.

    Traits, which sync both ways: `threshold`, `labels`, `pos_label`, `selected_class`,
    `selected_cell`, `normalize`, `transpose`, `theme`, `score_axis`, `pinned_threshold`, `costs`,
    `shown_metrics`, `show_intervals`, `tab`, `slice_by`, `selected_slice`, `model_name`,
    `compare_to`, `focus_labels`, `groups` and `expanded_groups`.

    >>> w = ConfusionMatrixWidget([0, 1, 1, 1], y_score=[0.2, 0.4, 0.6, 0.9])
    >>> w.threshold = 0.3
    >>> w.matrix.to_numpy().tolist()
    [[1, 0], [0, 3]]
    """

    _settings = SETTINGS
    _answers = ANSWERS

    def __new__(cls, y_true: Any = None, y_pred: Any = None, **options: Any) -> Any:
        declared = options.get("multilabel")
        if not isinstance(y_true, MultilabelMatrix) and not is_multilabel(
            y_true, y_pred, declared, options.get("ignore_label")
        ):
            return super().__new__(cls)
        # That widget holds one of these for the opened label, so it cannot be imported first.
        from .multilabel import MultilabelWidget

        return MultilabelWidget(y_true, y_pred, **options)

    def __init__(self, y_true: Any, y_pred: Any = None, **options: Any) -> None:
        check_keywords(options, [*MODEL_OPTIONS, *_VIEW_OPTIONS])
        if is_ready(y_true):
            _check_only_settings(y_pred, options)
            models = y_true
        else:
            models = build_models(y_true, y_pred, taken(options, MODEL_OPTIONS))
        view = opening_view(as_evaluations(models))
        view = replace(view, images=images_for(options.pop("images", None), view.whole))
        self._drawing = Drawing()
        host_options = taken(options, HOST_OPTIONS)
        given = {name: value for name, value in options.items() if value is not None}
        super().__init__(self._with_options(view, given), **host_options)

    def _with_options(self, view: View, options: dict[str, Any]) -> View:
        """A threshold given as an argument is for every model with scores, or is one by name."""
        view = self._with_settings(
            view, {name: options[name] for name in options.keys() - {"threshold"}}
        )
        threshold = options.get("threshold")
        return view if threshold is None else view.with_thresholds(threshold)

    @classmethod
    def from_counts(cls, counts: Any, labels: Any = None, **options: Any) -> Self:
        """See `ConfusionMatrix.from_counts`."""
        own = taken(options, _VIEW_OPTIONS)
        return cls(ConfusionMatrix.from_counts(counts, labels, **options), **own)

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any, **options: Any) -> Self:
        """See `ConfusionMatrix.from_estimator`. It also takes a dict of estimators by name."""
        own = taken(options, _VIEW_OPTIONS)
        return cls(
            each_by_name(
                estimator, lambda each: ConfusionMatrix.from_estimator(each, X, y, **options)
            ),
            **own,
        )

    @classmethod
    def from_frame(
        cls, frame: Any, y_true: Any, y_pred: Any = None, *, y_score: Any = None, **options: Any
    ) -> Self:
        """See `ConfusionMatrix.from_frame`. `images` may name a column of paths."""
        own = taken(options, _VIEW_OPTIONS)
        if isinstance(own.get("images"), str):
            own["images"] = read_data(frame).column(own["images"], "images")

        def build(pred: Any, score: Any) -> ConfusionMatrix:
            return ConfusionMatrix.from_frame(frame, y_true, pred, y_score=score, **options)

        if isinstance(y_pred, Mapping) or isinstance(y_score, Mapping):
            models = each_by_name(y_pred or {}, lambda pred: build(pred, None))
            return cls(
                models | each_by_name(y_score or {}, lambda score: build(None, score)), **own
            )
        return cls(build(y_pred, y_score), **own)

    @property
    def model(self) -> ConfusionMatrix:
        """The model as it is shown: at this threshold, in this order, on this slice."""
        return ConfusionMatrix._of(self._view.evaluation)

    @property
    def selected_rows(self) -> pd.DataFrame:
        """The rows of the selected cell or class, if any, on the caller's index."""
        view = self._view
        evaluation, query = view.evaluation, view.selection
        if query.actual is None:
            query = replace(query, actual=[])
        return rows_frame(evaluation, evaluation.source.rows(evaluation.cut, query))

    @property
    def comparison(self) -> Comparison | None:
        """What changes from the model `compare_to` to the one shown."""
        view = self._view
        return view.rival and Comparison(view.rival, view.evaluation)

    def update(self, y_true: Any, y_pred: Any = None, **options: Any) -> None:
        """Show new data, given as to the constructor. The view stays, where it still applies."""
        check_keywords(options, [*MODEL_OPTIONS, *SETTINGS, "images"])
        images, given = options.pop("images", None), set(options)
        if is_ready(y_true):
            _check_only_settings(y_pred, options)
            models = y_true
        else:
            view, own = self._view, taken(options, MODEL_OPTIONS)
            if view.groups and own.get("pos_label") in view.groups.labels.values():
                options["pos_label"] = own.pop("pos_label")
            models = build_like(unmerged(view)[view.model_name], y_true, y_pred, own)
        evaluations = as_evaluations(models)
        if not is_ready(y_true):
            evaluations, is_same = on_rows_of(evaluations, unmerged(view)[view.model_name], given)
            images = view.images.source if is_same and view.images and images is None else images

        def change(view: View) -> View:
            view = updated(view, evaluations, given)
            return self._with_options(replace(view, images=images_for(images, view.whole)), options)

        self._change(change)

    def _saved(self, examples_per_cell: int) -> Json:
        return saved_page(self, self._view, examples_per_cell)

    def to_figure(self, ax: "Axes | None" = None) -> "Figure":
        """The matrix as it is shown, as a Matplotlib figure, drawn on `ax` if given."""
        return self.model.to_figure(ax, normalize=self.normalize, transpose=self.transpose)

    def _prepare(self, view: View) -> None:
        view.prepare()

    def _drawn(self, view: View) -> Json:
        return self._drawing.of(view)

    def _static_html(self) -> str:
        return as_html(self._view.evaluation, self.normalize, self.transpose)

    def close(self) -> None:
        """Remove the widget from the page and free its data."""
        super().close()
        self._drawing = Drawing()


def _check_only_settings(y_pred: Any, options: dict[str, Any]) -> None:
    stray = [name for name in options if name in MODEL_OPTIONS and name not in SETTINGS]
    if y_pred is not None or stray:
        raise TypeError(
            f"A model already holds its data. Pass {(stray or ['y_pred'])[0]} when building it."
        )
