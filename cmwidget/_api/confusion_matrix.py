"""The model that users hold."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from .._core.signatures import with_keywords
from .._count.policies import Level
from .._export.code.python import as_numpy
from .._export.code.sql import as_sql
from .._export.full_report import full_report
from .._export.html_table import as_html
from .._export.kinds import KINDS, check_kind, curves_figure, matrix_figure, named
from .._export.markup import writer_of
from .._export.report_choices import Style
from .._export.text import as_text
from .._metrics.clustering import cluster
from .._metrics.registry import find_metric, of_scores
from .._model import frames, label_frames, opening, score_frames, structured
from .._model.class_thresholds import best_thresholds
from .._model.combining import check_one_mix, on_same_classes, pooled
from .._model.comparison import Comparison
from .._model.evaluation import Evaluation
from .._model.folds import from_cv_results
from .._model.found_slices import find_slices
from .._model.net_benefit import decision_frame
from .._model.opening import Arguments
from .._model.pairing import check_alike
from .._model.run import Run
from .._model.shipping import Shipped
from .._model.slices import Slices, read_bins, sliced
from .._model.suspects import suspects_frame
from .._model.thresholds import best_band, best_threshold
from .._model.uncertainty import intervals_frame, named_intervals
from .._read.scores import read_threshold
from .._sources.source import RowQuery

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class ConfusionMatrix:
    """A confusion matrix with its metrics. It is a snapshot: immutable, and picklable.

    Parameters
    ----------
    y_true
        The actual class of each row.
    y_pred, y_score
        Predicted classes, or scores (one column, or a column per class). Both, for a label with
        one column of confidence. Either may be a record for each row, as pipelines give.
    from_logits
        True to turn logits into probabilities: a softmax, or the sigmoid of one column.
    threshold
        A row is positive when `score >= threshold`. Anything that `at` takes.
    pos_label
        The positive class. With more than two classes, the class whose score is thresholded.
    labels
        The classes in order. If it names every actual class, other predictions abstain.
    display_labels
        Names to show: a dict by label, or a list that follows `labels`.
    score_labels
        The class of each score column, where their names or order do not say.
    sample_weight
        A weight for each row.
    weight_kind
        What whole weights mean to intervals and tests: "repeats" of a row, or "sampling" weights.
    cluster
        The patient, user or other group of each row, or a column of `data` that has it, where
        such rows are not independent. Intervals, tests and `confidence` then allow for that.
    ignore_label
        A truth that marks rows to leave out, such as 255. Padding with -100 needs none.
    zero_division
        What an undefined value counts as in an average: 0, 1, or NaN to skip it.
    costs
        `{"fp": 5, "fn": amounts}`, or a DataFrame of actual by predicted classes.
    data
        A table with a row for each row, for `rows()` and `by()`.
    multilabel
        True to read one-hot rows as multilabel. Other multilabel input is recognised.

    >>> cm = ConfusionMatrix([0, 1, 1, 1], y_score=[0.2, 0.4, 0.6, 0.9])
    >>> cm.matrix.to_numpy().tolist()
    [[1, 0], [1, 2]]
    >>> float(cm.at(0.3).metrics.loc[1, "recall"])
    1.0
    """

    _run: Run

    def __init__(
        self,
        y_true: Any,
        y_pred: Any = None,
        *,
        y_score: Any = None,
        from_logits: bool = False,
        threshold: Any = None,
        pos_label: Any = None,
        labels: Any = None,
        display_labels: Any = None,
        score_labels: Any = None,
        sample_weight: Any = None,
        weight_kind: str | None = None,
        cluster: Any = None,
        ignore_label: Any = None,
        zero_division: float = 0,
        costs: Any = None,
        data: Any = None,
        multilabel: bool | None = None,
    ) -> None:
        given = {name: value for name, value in locals().items() if name in opening.KEYWORDS}
        if isinstance(self, MultilabelMatrix):
            given["multilabel"] = True
        self._become(opening.from_arrays(y_true, y_pred, Arguments(**given)))

    def _become(self, run: Run) -> Self:
        self._run = run
        if run.source.is_multilabel:
            self.__class__ = MultilabelMatrix  # type: ignore[assignment]
        return self

    @classmethod
    def _of(cls, run: Run) -> Self:
        return object.__new__(cls)._become(run)

    @property
    def _evaluation(self) -> Evaluation:
        return self._run.evaluation

    @classmethod
    @with_keywords(
        __init__, only=("pos_label", "display_labels", "zero_division", "costs", "cluster")
    )
    def from_counts(
        cls, counts: Any, labels: Any = None, *, row_axis: str | None = None, **options: Any
    ) -> Self:
        """From a table of counts. Totals and rates beside them are dropped.

        Its rows are the actual classes, unless its axes' names or `row_axis="predicted"` say not.

        >>> cm = ConfusionMatrix.from_counts([[50, 10], [5, 100]], ["ill", "well"], pos_label="ill")
        >>> round(float(cm.metrics.loc["ill", "recall"]), 3)
        0.833
        """
        return cls._of(opening.from_counts(counts, row_axis, Arguments(labels, **options)))

    @classmethod
    @with_keywords(__init__, only=set(opening.KEYWORDS) - {"y_score", "score_labels", "multilabel"})
    def from_estimator(cls, estimator: Any, X: Any, y: Any, **options: Any) -> Self:
        """From a fitted classifier. It opens on the decisions of `predict`, and `X` is its data.

        >>> from sklearn.linear_model import LogisticRegression
        >>> clf = LogisticRegression().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
        >>> cm = ConfusionMatrix.from_estimator(clf, [[0], [1], [3]], [0, 1, 1])
        >>> cm.matrix.to_numpy().tolist()
        [[1, 0], [1, 1]]
        """
        return cls._of(opening.from_estimator(estimator, X, y, Arguments(**options)))

    @classmethod
    @with_keywords(__init__, only=set(opening.KEYWORDS) - {"y_score", "score_labels", "multilabel"})
    def from_cv_results(cls, results: Any, X: Any, y: Any, **options: Any) -> Self:
        """The out-of-fold predictions of `cross_validate`, with a `fold` column for `by`.

        Where splits are repeated, a row counts once for each time that it was tested, and
        intervals and tests take those for one cluster.

        >>> from sklearn.model_selection import cross_validate
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = [[0], [1], [2], [3], [7], [8], [9], [10]], [0, 0, 0, 0, 1, 1, 1, 1]
        >>> kept = {"return_estimator": True, "return_indices": True}
        >>> results = cross_validate(GaussianNB(), X, y, cv=2, **kept)
        >>> ConfusionMatrix.from_cv_results(results, X, y).by("fold").summary["n"].tolist()
        [4, 4]
        """
        return cls._of(from_cv_results(results, X, y, Arguments(**options)))

    @classmethod
    @with_keywords(__init__)
    def from_frame(
        cls, frame: Any, y_true: Any, y_pred: Any = None, *, y_score: Any = None, **options: Any
    ) -> Self:
        """From a data frame's columns, by name. Weights, `cluster` and costs may be names too.

        A pandas, Polars or Arrow frame becomes `data`. A Polars LazyFrame, a DuckDB relation, a
        Dask or Spark DataFrame or a Parquet path is counted where it is, and only counts return.

        >>> from cmwidget import samples
        >>> payments = samples.fraud()
        >>> cm = ConfusionMatrix.from_frame(payments, "label", y_score="score", pos_label="fraud")
        >>> cm.matrix.loc["fraud"].to_dict()
        {'fraud': 450, 'ok': 289}
        """
        return cls._of(opening.from_frame(frame, y_true, y_pred, y_score, options))

    @classmethod
    @with_keywords(__init__, only=structured.MASK_KEYWORDS)
    def from_masks(
        cls,
        y_true: Any,
        y_pred: Any = None,
        *,
        y_score: Any = None,
        stops: Any = (),
        images: Any = None,
        **options: Any,
    ) -> Self:
        """From segmentation masks, read one image at a time. It counts pixels.

        Each side is an array, or any iterable of masks. A prediction has a class for each pixel, a
        channel of scores for each class, or for two classes one score. Those are counted at fixed
        thresholds, to which `stops` adds. `data`, `sample_weight`, `cluster` and `images` have a
        value for each image.

        >>> cm = ConfusionMatrix.from_masks([[[0, 0], [1, 1]]], [[[0, 1], [1, 1]]])
        >>> cm.metric("IoU").round(2).tolist()
        [0.5, 0.67]
        """
        given = Arguments(**options, y_score=y_score)
        return cls._of(structured.from_masks(y_true, y_pred, given, stops=stops, images=images))

    @classmethod
    @with_keywords(__init__, only=structured.FOUND_KEYWORDS)
    def from_spans(
        cls, y_true: Any, y_pred: Any, *, tokens: Any = None, tag_names: Any = None, **options: Any
    ) -> Self:
        """From each sentence's tags, or its `(start, end, label)` spans. It counts entities.

        `tag_names` has the tag of each id, where tags are ids. `tokens` has each sentence's tokens,
        or its text where spans count characters. `data`, `sample_weight` and `cluster` have a
        value for each sentence.

        >>> cm = ConfusionMatrix.from_spans([["B-PER", "O", "B-LOC"]], [["B-PER", "O", "O"]])
        >>> cm.matrix.loc["LOC"].to_dict()
        {'LOC': 0, 'PER': 0, BACKGROUND: 1}
        """
        given = Arguments(**options)
        return cls._of(
            structured.from_spans(y_true, y_pred, given, tokens=tokens, tag_names=tag_names)
        )

    @classmethod
    @with_keywords(__init__, only=structured.FOUND_KEYWORDS)
    def from_boxes(
        cls,
        y_true: Any,
        y_pred: Any,
        *,
        iou: float = 0.5,
        box_format: str = "xyxy",
        images: Any = None,
        **options: Any,
    ) -> Self:
        """From true and detected boxes, matched as in COCO and then across classes.

        Each side is a DataFrame (`image label x1 y1 x2 y2`, and `score`), a dict of `boxes`,
        `labels` and `scores` for each image, or a COCO file. `box_format` is for those dicts.
        `data`, `sample_weight`, `cluster` and `images` have a value for each image.

        >>> truth = [{"boxes": [[0, 0, 10, 10]], "labels": ["cat"]}]
        >>> found = [{"boxes": [[1, 0, 10, 10]], "labels": ["dog"], "scores": [0.8]}]
        >>> ConfusionMatrix.from_boxes(truth, found).matrix.loc["cat"].to_dict()
        {'cat': 0, 'dog': 1, BACKGROUND: 0}
        """
        own = {"iou": iou, "box_format": box_format, "images": images}
        return cls._of(structured.from_boxes(y_true, y_pred, Arguments(**options), **own))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._run,)

    @property
    def labels(self) -> list[Any]:
        """The classes, in order.

        >>> ConfusionMatrix(["dog", "cat"], ["dog", "fox"]).labels
        ['cat', 'dog', 'fox']
        """
        return self._evaluation.labels

    @property
    def display_labels(self) -> list[str]:
        """The name shown for each of `labels`.

        >>> ConfusionMatrix([0, 1], [0, 1], display_labels={1: "fraud", 0: "ok"}).display_labels
        ['ok', 'fraud']
        """
        return [self._evaluation.classes.names[code] for code in self._evaluation.order]

    @property
    def threshold(self) -> Level | None:
        """A number, or `(low, high)` for a band. None for a model without scores.

        >>> ConfusionMatrix([0, 1], y_score=[0.2, 0.7]).threshold
        0.5
        """
        return self._evaluation.threshold

    @property
    def thresholds(self) -> pd.Series:
        """The threshold in use for each class: its own, or else the shared `threshold`.

        >>> scores = [[0.9, 0.1, 0], [0.2, 0.8, 0], [0, 0.3, 0.7]]
        >>> ConfusionMatrix([0, 1, 2], y_score=scores).at(0.5).at({2: 0.75}).thresholds.to_dict()
        {0: 0.5, 1: 0.5, 2: 0.75}
        """
        return frames.thresholds_series(self._evaluation)

    @property
    def iou(self) -> float | None:
        """The least overlap at which a box matches a truth. None for a model without boxes.

        >>> boxes = [{"boxes": [[0, 0, 10, 10]], "labels": ["cat"]}]
        >>> ConfusionMatrix.from_boxes(boxes, boxes).iou
        0.5
        """
        return self._evaluation.source.iou

    @property
    def pos_label(self) -> Any:
        """The class to be found. With more than two classes it is None, unless you chose one.

        >>> ConfusionMatrix(["no", "yes"], ["no", "no"]).pos_label
        'yes'
        """
        return self._evaluation.pos_label

    @property
    def weight_kind(self) -> str | None:
        """Whether weights are "repeats" or "sampling". None without any, or until it is known.

        >>> ConfusionMatrix([0, 1], [0, 1], sample_weight=[0.5, 2]).weight_kind
        'sampling'
        """
        return self._evaluation.weight_kind

    @property
    def costs(self) -> Any:
        """The costs that were given, or None. Their total is `summary["cost"]`.

        >>> ConfusionMatrix([0, 1], [1, 0], costs={"fp": 1, "fn": 20}).costs["fn"]
        20.0
        """
        return self._evaluation.given_costs

    @property
    def prevalence(self) -> Any:
        """The share or shares that `with_prevalence` set. None for the classes as observed.

        >>> ConfusionMatrix([0, 1], [0, 1]).with_prevalence(0.01).prevalence
        0.01
        """
        return self._evaluation.prevalence

    @property
    def notices(self) -> list[str]:
        """What looked odd about the input. Each was also a warning, an `InputNotice`.

        >>> ConfusionMatrix([0, 1], [0, 1]).notices
        []
        """
        return list(self._evaluation.notices)

    @property
    def matrix(self) -> pd.DataFrame:
        """Counts, with actual classes as rows and predicted ones as columns.

        If any row abstains, there is a last column, `ABSTAINED`. It is sparse above 2,000 classes.

        >>> cm = ConfusionMatrix(["cat", "cat", "dog"], ["cat", "dog", "dog"])
        >>> int(cm.matrix.loc["cat", "dog"])  # cats that were taken for dogs
        1
        """
        return frames.matrix_frame(self._evaluation)

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each class, against the rest. What is undefined is NaN.

        >>> cm = ConfusionMatrix(["cat", "cat", "dog"], ["cat", "dog", "dog"])
        >>> cm.metrics.loc["cat", ["precision", "recall"]].to_dict()
        {'precision': 1.0, 'recall': 0.5}
        """
        return frames.class_metrics(self._evaluation)

    @property
    def summary(self) -> pd.Series:
        """The metrics of the whole matrix, and the averages over its classes.

        >>> cm = ConfusionMatrix([0, 0, 0, 1], [0, 0, 0, 0])
        >>> cm.summary[["accuracy", "balanced_accuracy"]].to_dict()
        {'accuracy': 0.75, 'balanced_accuracy': 0.5}
        """
        return frames.summary_series(self._evaluation.counts, self._evaluation.source.left_out)

    def metric(self, name: Any) -> pd.Series | float:
        """One metric by any of its names: a Series by class, or a float for an overall one.

        >>> cm = ConfusionMatrix([0, 0, 1, 1], y_score=[0.1, 0.45, 0.4, 0.9])
        >>> cm.metric("sensitivity").to_dict(), cm.metric("accuracy")
        ({0: 1.0, 1: 0.5}, 0.75)
        >>> cm.metric("AUC").to_dict()
        {1: 0.75}
        """
        evaluation, name = self._evaluation, of_scores(name) or name
        if name == "roc_auc" and (unit := evaluation.unit).has_background:
            raise ValueError(f"roc_auc needs true negatives, and there are none among {unit.many}.")
        if name in ("roc_auc", "average_precision"):
            return self.score_metrics[name]
        if (value := score_frames.score_metric(evaluation, name)) is not None:
            return value
        metric = find_metric(name).checked_for(evaluation.unit)
        if metric.per_class:
            return frames.class_metrics(evaluation, [metric]).iloc[:, 0]
        return float(metric.of(evaluation.counts)[0])

    def confusions(self) -> pd.DataFrame:
        """The error cells, largest first. `share` is of the actual class's rows.

        >>> cm = ConfusionMatrix(["cat", "cat", "dog"], ["cat", "dog", "dog"])
        >>> cm.confusions().to_dict("records")
        [{'actual': 'cat', 'predicted': 'dog', 'count': 1, 'share': 0.5}]
        """
        return frames.confusions_frame(self._evaluation)

    def rows(self, actual: Any = None, predicted: Any = None) -> pd.DataFrame:
        """The rows in a cell, row or column of the matrix, on the caller's index.

        >>> cm = ConfusionMatrix([1, 1, 0], [1, 0, 0], data={"amount": [20, 950, 35]})
        >>> cm.rows(actual=1, predicted=0).to_dict("index")
        {1: {'actual': 1, 'predicted': 0, 'amount': 950}}
        """
        evaluation = self._evaluation
        query = RowQuery(
            evaluation.codes(actual, "actual"), evaluation.codes(predicted, "predicted")
        )
        return frames.rows_frame(evaluation, evaluation.source.rows(evaluation.cut, query))

    def at(self, threshold: Any) -> Self:
        """The model at another threshold. It shares this one's sorted scores.

        `(low, high)` is a review band between two classes: negative below `low`, positive from
        `high`, and abstained between. `{label: threshold}` gives classes thresholds of their own.

        >>> cm = ConfusionMatrix([0, 0, 1, 1], y_score=[0.1, 0.4, 0.6, 0.9])
        >>> cm.at((0.3, 0.7)).matrix.to_numpy().tolist()
        [[1, 0, 1], [0, 1, 1]]
        """
        moved = self._run.at(threshold)
        if not moved.source.is_multilabel:
            _ = moved.whole.sweep
        return self._of(moved)

    def predict(self, y_score: Any, y_pred: Any = None) -> "np.ndarray[Any, Any]":
        """This model's decisions on new scores, given as its own were. None where it abstains.

        `y_pred` is for a model of labels with their confidence. Multilabel gives a matrix of
        booleans, whose columns are those of the model's scores.

        >>> cm = ConfusionMatrix([0, 0, 1, 1], y_score=[0.1, 0.4, 0.6, 0.9])
        >>> cm.at((0.3, 0.7)).predict([0.05, 0.5, 0.8]).tolist()
        [0, None, 1]
        """
        return self._shipped.predict(y_score, y_pred)

    @cached_property
    def _shipped(self) -> Shipped:
        return Shipped.of(self._run)

    def to_estimator(self, estimator: Any) -> Any:
        """A scikit-learn classifier that puts a fitted one's scores through `predict`.

        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
        >>> clf = LogisticRegression().fit(X, y)
        >>> cm = ConfusionMatrix.from_estimator(clf, X, y).at((0.3, 0.7))
        >>> cm.to_estimator(clf).predict(X).tolist()
        [0, None, None, 1]
        """
        from .._export.estimator import as_estimator

        return as_estimator(self._shipped, estimator)

    def to_code(self, language: str = "python") -> str:
        """`predict` as code that needs only NumPy, or with "sql" as a CASE expression.

        >>> cm = ConfusionMatrix([0, 0, 1, 1], y_score=[0.1, 0.4, 0.6, 0.9])
        >>> print(cm.at((0.3, 0.7)).to_code("sql"))
        CASE
          WHEN "score" IS NULL OR CAST("score" AS DOUBLE PRECISION) = 'NaN' THEN NULL
          WHEN "score" >= 0.7 THEN 1
          WHEN "score" < 0.3 THEN 0
        END
        <BLANKLINE>
        """
        if language not in ("python", "sql"):
            raise ValueError(f'language is "python" or "sql", not {language!r}.')
        return (as_sql if language == "sql" else as_numpy)(self._shipped)

    def with_pos_label(self, pos_label: Any) -> Self:
        """The model with another positive class. A binary one keeps its predictions.

        >>> cm = ConfusionMatrix([0, 1], y_score=[[0.8, 0.2], [0.4, 0.6]], threshold=0.3)
        >>> cm.with_pos_label(0).threshold
        0.7
        """
        return self._of(self._run.with_positive(pos_label))

    def with_iou(self, iou: float) -> Self:
        """The model with its boxes matched at another overlap.

        >>> truth, found = ([{"boxes": [[x, 0, 10, 10]], "labels": [1]}] for x in (0, 4))
        >>> cm = ConfusionMatrix.from_boxes(truth, found)
        >>> [int(cm.with_iou(iou).metrics.tp[1]) for iou in (0.5, 0.75)]
        [1, 0]
        """
        moved = self._run.with_iou(iou)
        return self._of(moved.settled(moved.whole))

    def with_costs(self, costs: Any) -> Self:
        """The model with these costs, given as to the constructor, or with None without any.

        >>> cm = ConfusionMatrix([0, 1, 1], [1, 0, 1])
        >>> cm.with_costs({"fp": 1, "fn": 20}).metric("cost")
        21.0
        """
        return self._of(self._run.with_costs(costs))

    def with_prevalence(self, share: Any) -> Self:
        """The model reweighted to another class mix, or with None as it was observed.

        Pass the positive class's share, or `{label: share}` for every class. The total and the
        threshold stay, and intervals go by the rows that were observed.

        >>> cm = ConfusionMatrix.from_counts([[90, 10], [20, 80]]).with_prevalence(0.01)
        >>> cm.metrics.loc[1, ["recall", "precision"]].round(3).tolist()
        [0.8, 0.075]
        """
        return self._of(self._run.with_prevalence(share))

    def reordered(self, labels: Any) -> Self:
        """The model with these classes first. No metric changes.

        >>> ConfusionMatrix(["a", "b", "c"], ["a", "b", "b"]).reordered(["c"]).labels
        ['c', 'a', 'b']
        """
        return self._of(self._run.with_order(labels))

    def focused(self, labels: Any) -> Self:
        """The model whose matrix has only these classes and OTHER. No metric changes.

        >>> cm = ConfusionMatrix(["a", "a", "b", "c"], ["a", "c", "b", "b"])
        >>> cm.focused(["a"]).matrix.loc["a"].to_dict()
        {'a': 1, OTHER: 1}
        """
        return self._of(self._run.with_focus(labels))

    def cluster_order(self) -> list[Any]:
        """The labels, with classes that are confused with each other side by side.

        >>> cm = ConfusionMatrix(["cat", "dog", "owl", "wolf"], ["cat", "wolf", "owl", "dog"])
        >>> cm.reordered(cm.cluster_order()).labels
        ['dog', 'wolf', 'cat', 'owl']
        """
        order = cluster(self._evaluation.table).order
        return [self._evaluation.classes.values[code] for code in order]

    def families(self) -> list[list[Any]]:
        """Sets of classes that are confused with each other, those with most errors first.

        >>> cm = ConfusionMatrix(["cat", "dog", "owl", "wolf"], ["cat", "wolf", "owl", "dog"])
        >>> cm.families()
        [['dog', 'wolf']]
        """
        labels = self._evaluation.classes.values
        found = cluster(self._evaluation.table).families
        return [[labels[code] for code in family.codes] for family in found]

    def merge_classes(self, groups: Any) -> Self:
        """The model with each label in `{label: group}` counted as its group.

        >>> cm = ConfusionMatrix(["dog", "owl", "wolf"], ["wolf", "owl", "wolf"])
        >>> cm.merge_classes({"dog": "canine", "wolf": "canine"}).matrix.loc["canine"].to_dict()
        {'canine': 2, 'owl': 0}
        """
        return self._of(self._run.merged(groups))

    @cached_property
    def _score_metrics(self) -> pd.DataFrame:
        return score_frames.score_metrics_frame(self._evaluation)

    @property
    def score_metrics(self) -> pd.DataFrame:
        """ROC AUC and average precision for each scored class, against the rest.

        >>> cm = ConfusionMatrix([0, 0, 1, 1], y_score=[0.1, 0.45, 0.4, 0.9])
        >>> cm.score_metrics.loc[1].round(3).to_dict()
        {'roc_auc': 0.75, 'average_precision': 0.833}
        """
        return self._score_metrics.copy()

    @property
    def score_summary(self) -> pd.Series:
        """The means of `score_metrics`, with the Brier score, the log loss and top-k accuracy.

        >>> cm = ConfusionMatrix([0, 1], y_score=[0.2, 0.8])
        >>> cm.score_summary[["brier", "log_loss"]].round(3).to_dict()
        {'brier': 0.04, 'log_loss': 0.223}
        """
        return score_frames.score_summary_series(self._evaluation, self._score_metrics)

    def curve(self, label: Any = None) -> pd.DataFrame:
        """`threshold tp fp fn tn` at every distinct score, of `label` or the positive class.

        >>> curve = ConfusionMatrix([0, 1, 1], y_score=[0.2, 0.4, 0.9]).curve()
        >>> curve[["threshold", "tp", "fp"]].to_dict("list")
        {'threshold': [0.2, 0.4, 0.9], 'tp': [2, 2, 1], 'fp': [1, 0, 0]}
        """
        return score_frames.curve_frame(self._run.for_score_of(label))

    def calibration(self, label: Any = None, *, bins: Any = 10) -> pd.DataFrame:
        """`low high n score observed`: each bin's rows, mean score and share that came true.

        `bins` is a number of equal bins from 0 to 1, or their edges.

        >>> cm = ConfusionMatrix([0, 0, 0, 1], y_score=[0.1, 0.3, 0.7, 0.9])
        >>> cm.calibration(bins=2)[["score", "observed"]].to_dict("list")
        {'score': [0.2, 0.8], 'observed': [0.0, 0.5]}
        """
        return score_frames.calibration_frame(self._run.for_score_of(label), bins)

    def decision_curve(self, thresholds: Any = None, *, label: Any = None) -> pd.DataFrame:
        """`threshold net_benefit treat_all`: the gain per row from acting at each risk.

        Net benefit is `(tp - fp * threshold / (1 - threshold)) / n`, and treating none gains 0.
        The thresholds are 0.01 to 0.99 unless given.

        >>> cm = ConfusionMatrix([0, 0, 1, 1], y_score=[0.1, 0.3, 0.6, 0.9])
        >>> cm.decision_curve([0.2, 0.5]).to_numpy().tolist()
        [[0.2, 0.4375, 0.375], [0.5, 0.5, 0.0]]
        """
        return decision_frame(self._run, thresholds, label)

    def best_threshold(
        self,
        metric: Any = None,
        *,
        at_least: dict[str, float] | None = None,
        at_most: dict[str, float] | None = None,
        confidence: float | None = None,
    ) -> float:
        """The shortest decimal that gives the best `metric` within the limits.

        The metric is F1 unless given, or coverage for a threshold on the top score. With
        `confidence`, a limit must be met by the bound of its interval.

        >>> cm = ConfusionMatrix([0, 1, 0, 1, 1], y_score=[0.1, 0.35, 0.4, 0.7, 0.9])
        >>> cm.best_threshold("precision", at_least={"recall": 1})
        0.2
        """
        return best_threshold(self._evaluation, metric, at_least, at_most, confidence)

    def best_band(
        self,
        metric: Any = None,
        *,
        at_least: dict[str, Any] | None = None,
        at_most: dict[str, Any] | None = None,
        confidence: float | None = None,
    ) -> tuple[float, float]:
        """`(low, high)` with the best `metric`, which is coverage unless given, within the limits.

        A limit on a metric of a class is a number for both classes, or `{label: number}`.

        >>> cm = ConfusionMatrix([0, 0, 1, 0, 1, 1], y_score=[0.1, 0.2, 0.4, 0.6, 0.8, 0.9])
        >>> cm.best_band(at_least={"precision": 1})
        (0.3, 0.7)
        """
        return best_band(self._evaluation, metric, at_least, at_most, confidence)

    def best_thresholds(
        self,
        metric: Any = None,
        *,
        at_least: dict[str, Any] | None = None,
        at_most: dict[str, Any] | None = None,
        confidence: float | None = None,
        otherwise: float | None = None,
    ) -> dict[Any, float]:
        """For `at`: each class's threshold with its best `metric`, F1 unless given, within limits.

        A limit is a number for every class, or `{label: number}`. Classes that cannot meet the
        limits are named in an error, unless they are to get `otherwise`, such as `math.inf`.

        >>> scores = [[0.9, 0.1, 0], [0.5, 0.4, 0.1], [0.2, 0.8, 0], [0, 0.3, 0.7]]
        >>> ConfusionMatrix([0, 1, 1, 2], y_score=scores).best_thresholds(at_least={"precision": 1})
        {0: 0.7, 1: 0.0, 2: 0.0}
        """
        found = best_thresholds(self._run, metric, at_least, at_most, confidence)
        if found.unmet and otherwise is None:
            raise ValueError(
                f"{found.why()} Ease their limits, or pass otherwise=math.inf to give them up."
            )
        rest = {label: read_threshold(otherwise, "otherwise") for label in found.unmet}
        every = found.met | rest
        return {label: every[label] for label in self.labels}

    def intervals(
        self, confidence: float = 0.95, *, metrics: str | list[str] | None = None
    ) -> pd.DataFrame:
        """`low` and `high` by (class, metric). Overall metrics are under OVERALL.

        >>> cm = ConfusionMatrix.from_counts([[8, 2], [5, 85]], ["ill", "well"])
        >>> cm.intervals().loc[("ill", "recall")].round(2).to_dict()
        {'low': 0.49, 'high': 0.94}
        """
        if metrics is None:
            return intervals_frame(self._evaluation, confidence)
        names = [metrics] if isinstance(metrics, str) else list(metrics)
        return named_intervals(self._evaluation, confidence, names)

    def by(
        self,
        column: Any,
        *,
        bins: int | None = None,
        every: str | None = None,
        time_zone: Any = None,
    ) -> "Slices[Self]":
        """A model for each value of a column of `data`, or of an array with a value per row.

        With `every`, such as "D", "W" or "M", there is one for each calendar period, in time
        order and with the empty ones. Days are those of the column's zone, or of `time_zone`.

        >>> days = ["2024-01-30", "2024-01-31", "2024-03-01"]
        >>> cm = ConfusionMatrix([0, 1, 1], [0, 0, 1], data={"day": days})
        >>> cm.by("day", every="M").summary["accuracy"].tolist()
        [0.5, nan, 1.0]
        """
        slices = sliced(self._evaluation, column, read_bins(bins, every, time_zone))
        return Slices(slices, lambda part: self._of(self._run.settled(part)))

    def where(self, conditions: dict[Any, Any]) -> Self:
        """The model on the rows that meet every condition, at the same threshold.

        A column of `data` is given a value, a `pandas.Interval`, None for missing, or a list of
        those.

        >>> import pandas as pd
        >>> data = {"age": [20, 35, 50, 65], "city": ["Oslo", "Rome", "Rome", "Rome"]}
        >>> cm = ConfusionMatrix([0, 1, 1, 0], [0, 1, 0, 0], data=data)
        >>> cm.where({"city": "Rome", "age": pd.Interval(30, 60)}).matrix.to_numpy().tolist()
        [[0, 0], [1, 1]]
        """
        return self._of(self._run.settled(self._evaluation.where(conditions)))

    def find_slices(
        self,
        metric: Any = "accuracy",
        *,
        label: Any = None,
        columns: Any = None,
        depth: int = 2,
        top: int = 10,
    ) -> pd.DataFrame:
        """The slices in which `metric` is worse than chance explains, the worst first.

        It tries every column of `data`, or those in `columns`, up to `depth` at a time. A
        per-class metric is that of `label`, or else of the positive class. The columns are
        `where n value gap low high p_value`, and `p_value` allows for the number of slices tried.
        `attrs["skipped"]` says which columns were passed over, and why.

        >>> from cmwidget import samples
        >>> cm = ConfusionMatrix.from_frame(samples.animals(), "label", y_score=samples.ANIMALS)
        >>> cm.find_slices()["where"].tolist()
        [{'light': 'night'}]
        """
        return find_slices(self._evaluation, metric, label, columns, depth, top)

    def suspects(self) -> pd.DataFrame:
        """The rows that the model disagrees with, the likeliest wrong label first.

        The scores must be held out, as from a test set or `cross_val_predict`. `chance` is how
        likely `actual` is wrong, and `suggested` the likeliest class in its place.
        `attrs["estimate"]` is how many of these labels are wrong.

        >>> from cmwidget import samples
        >>> cm = ConfusionMatrix.from_frame(samples.animals(), "label", y_score=samples.ANIMALS)
        >>> cm.suspects().columns[:4].tolist()
        ['actual', 'suggested', 'chance', 'predicted']
        """
        return suspects_frame(self._evaluation)

    def relabel(self, corrections: Any) -> Self:
        """The model with other truths for some rows, and the same predictions.

        It takes `{index value: label}`, a Series such as a widget's `corrections`, or the path of
        a CSV file of those. Where the input had no index, rows go by their positions.

        >>> cm = ConfusionMatrix(["cat", "dog", "dog"], ["cat", "cat", "dog"])
        >>> cm.relabel({1: "cat"}).matrix.to_numpy().tolist()
        [[2, 0], [0, 1]]
        """
        return self._of(self._run.relabelled(corrections))

    def compare(self, other: "ConfusionMatrix", *, paired: bool | None = None) -> Comparison:
        """What changes from this model to another, on the same rows or on different ones.

        Rows with the same truth, in the same order, are taken for the same. `paired=False` says
        that they are not, and `paired=True` refuses models whose rows do not line up.

        >>> old, new = ConfusionMatrix([0, 1, 1], [0, 0, 0]), ConfusionMatrix([0, 1, 1], [0, 1, 1])
        >>> old.compare(new).fixed
        2
        """
        if not isinstance(other, ConfusionMatrix):
            raise TypeError(f"compare takes a ConfusionMatrix, not {type(other).__name__}.")
        check_alike(self._run.source, other._run.source)
        old, new = on_same_classes([self._run, other._run])
        check_one_mix(old.whole, new.whole)
        return Comparison(old.evaluation, new.evaluation, paired)

    def __add__(self, other: "ConfusionMatrix") -> Self:
        """Folds or batches pooled. Their classes may differ."""
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        return self._of(pooled(self._run, other._run))

    def __radd__(self, other: int) -> Self:
        # `sum` starts from 0.
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def report(
        self,
        format: str = "text",
        *,
        intervals: bool | float = False,
        metrics: str | list[str] | None = None,
        by: Any = None,
        compare_to: Any = None,
        digits: int = 3,
    ) -> str:
        """The matrix and the metrics of every class, as "text", "markdown" or "latex".

        `intervals` is True for 95% intervals, or another confidence. `metrics` names those to give,
        and `by` adds a table of slices: a column, or what `by()` returns. `compare_to` adds a
        table of the change from an earlier model.

        >>> cm = ConfusionMatrix(["cat", "cat", "dog"], ["cat", "dog", "dog"], pos_label="cat")
        >>> print(cm.report(metrics="recall", digits=2))
        3 rows, 2 classes. The positive class is cat.
        <BLANKLINE>
        Actual \\ Predicted  cat  dog
        cat                   1    1
        dog                   0    1
        <BLANKLINE>
        Class             Recall
        cat                 0.50
        dog                 1.00
        Macro average       0.75
        Weighted average    0.67
        """
        write, style = writer_of(format), Style.read(digits, intervals)
        slices = None if by is None else (by if isinstance(by, Slices) else self.by(by))._sliced
        if compare_to is None:
            return write(full_report(self._evaluation, style, metrics, slices))
        if not isinstance(compare_to, ConfusionMatrix):
            raise TypeError(f"compare_to is a ConfusionMatrix, not {type(compare_to).__name__}.")
        change = self.compare(compare_to)
        return write(full_report(change._old, style, metrics, slices, change._new))

    def to_figure(
        self,
        ax: "Axes | None" = None,
        *,
        kind: str = "matrix",
        label: Any = None,
        name: str | None = None,
        normalize: str | None = None,
        transpose: bool = False,
        score_axis: str = "linear",
        intervals: bool | float = False,
    ) -> "Figure":
        """A Matplotlib figure, drawn on `ax` if given.

        `kind` is "matrix", or a curve with the threshold marked: "roc", "pr", "calibration",
        "threshold", "decision", "cost" or "coverage". A curve is of `label`'s score, or else of
        the one that is thresholded. To overlay models, draw each on one `ax` under its own `name`.
        "folds" and "time" draw a metric by the `fold` column or by period.
        `normalize` and `transpose` are for the matrix, and `score_axis="logit"` is for curves.
        `intervals` adds that of the AUC to "roc", at 95% or the confidence given.

        >>> cm = ConfusionMatrix([0, 0, 1, 1], y_score=[0.2, 0.7, 0.6, 0.9])
        >>> cm.to_figure(kind="roc").axes[0].get_legend().get_texts()[0].get_text()
        'AUC 0.750'
        """
        check_kind(ax, kind, [*KINDS, "folds", "time"])
        run = self._run if name is None else named(self._run, name)
        if kind in ("folds", "time"):
            from .._widget.run_figures import figure_along

            return figure_along(run, ax, kind, label)
        if kind == "matrix":
            return matrix_figure(run, ax, label, normalize, transpose)
        confidence = Style.read(3, intervals).confidence
        return curves_figure([run], ax, kind, label, score_axis, confidence)

    def to_html(
        self,
        path: Any = None,
        *,
        examples_per_cell: int = 0,
        title: str = "Confusion matrix",
        note: str | None = None,
    ) -> str | None:
        """The interactive view as one file that works without Python or a network.

        It is written to `path`, or returned as a string without one. `note` is a line under the
        title. It holds no rows, unless `examples_per_cell` asks for some, with their data.

        >>> ConfusionMatrix([0, 1], [0, 1]).to_html()[:15]
        '<!doctype html>'
        """
        # Only now, and a page needs none of the widget libraries.
        from .._widget.page import delivered, page_of, view_of

        return delivered(page_of(view_of(self._run), examples_per_cell, title, note), path)

    def __repr__(self) -> str:
        return as_text(self._evaluation)

    def _repr_html_(self) -> str:
        return as_html(self._evaluation)


class MultilabelMatrix(ConfusionMatrix):
    """A 2 × 2 table for each label. `ConfusionMatrix` is one for multilabel input.

    Truth and predictions are indicator matrices, dense or sparse, or a list of labels for each
    row. `threshold` is shared by the labels, and `at({label: threshold})` gives some their own.

    >>> cm = ConfusionMatrix([["cat"], ["cat", "dog"], []], [["cat"], ["dog"], ["dog"]])
    >>> cm.matrix.loc["cat"].tolist()
    [1, 0, 1, 1]
    """

    @property
    def matrix(self) -> pd.DataFrame:
        """`tp fp fn tn` for each label.

        >>> cm = ConfusionMatrix([{"cat"}, {"cat", "dog"}], [{"cat"}, {"dog"}])
        >>> cm.matrix.loc["cat"].to_dict()
        {'tp': 1, 'fp': 0, 'fn': 1, 'tn': 0}
        """
        return label_frames.outcomes_frame(self._evaluation)

    def curve(self, label: Any = None) -> pd.DataFrame:
        """`threshold tp fp fn tn` at every distinct score, of `label` or of all labels pooled.

        >>> cm = ConfusionMatrix([[1, 1], [0, 1]], y_score=[[0.9, 0.4], [0.4, 0.7]])
        >>> cm.curve().tp.tolist()
        [3, 2, 1]
        """
        return score_frames.curve_frame(label_frames.scores_of(self._run, label))

    def calibration(self, label: Any = None, *, bins: Any = 10) -> pd.DataFrame:
        """For each bin of the scores of `label`, or of all labels pooled: how many came true.

        >>> cm = ConfusionMatrix([[1, 1], [0, 1]], y_score=[[0.9, 0.4], [0.4, 0.7]])
        >>> cm.calibration(bins=2).observed.tolist()
        [0.5, 1.0]
        """
        return score_frames.calibration_frame(label_frames.scores_of(self._run, label), bins)

    def best_threshold(
        self,
        metric: Any = None,
        *,
        at_least: dict[str, float] | None = None,
        at_most: dict[str, float] | None = None,
        confidence: float | None = None,
    ) -> float:
        """The best threshold for the labels to share. Its metrics are micro averages.

        >>> cm = ConfusionMatrix([[1, 1], [0, 1]], y_score=[[0.9, 0.45], [0.2, 0.7]])
        >>> cm.best_threshold("micro_f1")
        0.3
        """
        pooled, read = label_frames.binary_run(self._run, None).whole, label_frames.of_pooled
        limits = (
            {read(name): at for name, at in given.items()} if isinstance(given, dict) else given
            for given in (at_least, at_most)
        )
        return best_threshold(pooled, read(metric or "f1"), next(limits), next(limits), confidence)

    def confusions(self) -> pd.DataFrame:
        """Which label is wrongly predicted when another is missed. `share` is of the misses.

        >>> cm = ConfusionMatrix([{"cat", "owl"}, {"dog"}], [{"dog", "owl"}, {"dog"}])
        >>> cm.confusions().to_numpy().tolist()
        [['cat', 'dog', 1, 1.0]]
        """
        return label_frames.confusions_frame(self._evaluation)

    def binary(self, label: Any) -> ConfusionMatrix:
        """One label as an ordinary model, whose classes are False and True.

        >>> cm = ConfusionMatrix([{"cat"}, {"cat", "dog"}], [{"cat"}, {"dog"}])
        >>> cm.binary("cat").matrix.loc[True].to_dict()
        {False: 1, True: 1}
        """
        code = self._evaluation.classes.code(label, "label")
        return ConfusionMatrix._of(label_frames.binary_run(self._run, code))
