"""A run from each way in: arrays, counts, an estimator or a frame."""

from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any

from .._core.messages import check_keywords, quoted, warn
from .._read.clusters import with_clusters
from .._read.count_table import read_counts
from .._read.estimator import check_is_fitted, own_pos_label, read_estimator
from .._read.frame import arguments_from_frame
from .._read.multilabel import ask_multilabel, is_multilabel, read_labelled_rows
from .._read.predictions import read_predictions
from .._read.problem import ClassOptions
from .._sources.counted import Counted
from .._sources.engine.opening import open_on_engine
from .._sources.engine.running import is_on_engine
from .._sources.in_memory import InMemory
from .._sources.label_stack import LabelStack
from .._sources.source import Source
from .choices import Choices
from .notices import notices_for
from .run import Run


@dataclass(frozen=True)
class Arguments(ClassOptions):
    """The constructor's keywords."""

    y_score: Any = None
    sample_weight: Any = None
    cluster: Any = None
    data: Any = None
    multilabel: bool | None = None
    threshold: Any = None
    zero_division: Any = 0
    costs: Any = None

    @property
    def reading(self) -> ClassOptions:
        return ClassOptions(*(getattr(self, field.name) for field in fields(ClassOptions)))


KEYWORDS = [field.name for field in fields(Arguments) if field.name not in ("known", "structure")]


def from_arrays(y_true: Any, y_pred: Any, given: Arguments) -> Run:
    columns = y_true, y_pred, given.y_score, given.sample_weight, given.data
    if is_multilabel(y_true, y_pred, given.multilabel, given.ignore_label):
        sets = read_labelled_rows(*columns, given)
        sets = replace(sets, rows=with_clusters(sets.rows, given.cluster))
        return opened(LabelStack(sets), given)
    return opened(InMemory(with_clusters(read_predictions(*columns, given), given.cluster)), given)


def from_counts(counts: Any, row_axis: str | None, given: Arguments) -> Run:
    if given.cluster is not None:
        raise ValueError(
            "A table of counts does not say which rows belong together, so it takes no cluster. "
            "For counts by cluster, use from_frame with the count as sample_weight, "
            'weight_kind="repeats" and cluster.'
        )
    return opened(Counted.of(*read_counts(counts, row_axis, given)), given)


def from_estimator(estimator: Any, X: Any, y: Any, given: Arguments) -> Run:
    if is_multilabel(y, None, None, given.ignore_label):
        asked = ask_multilabel(estimator, X, given.threshold)
        return from_arrays(y, asked.pop("y_pred", None), replace(given, **asked))
    check_is_fitted(estimator)
    if given.pos_label is None:
        given = replace(given, pos_label=own_pos_label(estimator))
    has_threshold = given.threshold is not None
    rows = read_estimator(estimator, X, y, given.sample_weight, given.data, given, has_threshold)
    return opened(InMemory(with_clusters(rows, given.cluster)), given)


def from_frame(frame: Any, y_true: Any, y_pred: Any, y_score: Any, options: dict[str, Any]) -> Run:
    if not is_on_engine(frame):
        check_keywords(options, KEYWORDS)
        named = arguments_from_frame(frame, y_true, y_pred, y_score, options)
        return from_arrays(named.pop("y_true"), named.pop("y_pred"), Arguments(**named))
    check_keywords(options, [name for name in KEYWORDS if name != "data"])
    given = Arguments(**options)
    roles = y_true, y_pred, y_score, given.sample_weight, given.cluster, given.costs
    return opened(open_on_engine(frame, *roles, given, given.multilabel), given)


def opened(source: Source, given: Arguments) -> Run:
    zero = given.zero_division
    if not isinstance(zero, Real) or not (zero in (0, 1) or zero != zero):
        raise ValueError(f"zero_division must be 0, 1 or NaN, but it is {quoted(zero)}.")
    choices = Choices(order=tuple(given.listed("labels")), zero_division=float(zero))
    run = Run(source, choices, options=given.reading)
    if given.pos_label is not None:
        run = run.with_positive(given.pos_label)
    if given.threshold is not None:
        run = run.at(given.threshold)
    if given.costs is not None:
        run = run.with_costs(given.costs)
    whole = run.whole
    if given.threshold is None and whole.cut and not whole.rule.picks and not source.is_multilabel:
        # Whoever names no threshold is about to look for one.
        _ = whole.sweep
    whole.source.prepare(whole.cut)
    warn(notices := notices_for(whole))
    # The same run still has the sums that the checks made.
    return replace(run, notices=notices) if notices else run
