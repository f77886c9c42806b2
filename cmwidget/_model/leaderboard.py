"""Many models side by side, and which of them cannot be told from the best."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._metrics.differences import TEST_CONFIDENCE
from .._metrics.metric import Metric
from .._metrics.observed import table_bounds
from .differences import differences_between
from .evaluation import Evaluation
from .frames import summary_series
from .score_measures import AUC, MEAN_AP, OF_SCORES, any_metric, has_mean_ap, score_value
from .uncertainty import auc_bounds, check_counts_are_rows, dependence_in, has_interval


class Standing(NamedTuple):
    values: Array
    # For each model against the best. NaN where there is no test.
    chances: Array

    # The places of the models, best first.
    order: Array

    @property
    def like_best(self) -> Array:
        is_tested = not np.isnan(self.chances).all()
        return ~(self.chances < 1 - TEST_CONFIDENCE) & ~np.isnan(self.values) & is_tested

    def columns(self, metric: Metric) -> dict[str, Array]:
        tests = {"p_value": self.chances, "like_best": self.like_best}
        return {metric.name: self.values} | ({} if np.isnan(self.chances).all() else tests)


def summary_of(evaluation: Evaluation) -> pd.Series:
    return summary_series(evaluation.counts, evaluation.source.left_out)


def summaries(models: Mapping[Any, Evaluation]) -> pd.DataFrame:
    index = pd.Index(list(models), name="model", tupleize_cols=False)
    frame = pd.DataFrame([summary_of(each) for each in models.values()], index)
    if any(map(has_mean_ap, models.values())):
        frame[MEAN_AP.name] = [value_of(each, MEAN_AP, None) for each in models.values()]
    return frame


def _can_test(metric: Metric) -> bool:
    return metric is AUC or (has_interval(metric) and metric not in OF_SCORES)


def value_of(evaluation: Evaluation, metric: Metric, code: int | None) -> float:
    if metric.per_class and code is None:
        raise ValueError(f"{metric.name} belongs to one class. Pass label, or use an average.")
    if metric in OF_SCORES:
        return score_value(evaluation, metric, code)
    if metric.name == "cost" and evaluation.costs is None:
        return np.nan
    return float(metric.of(evaluation.counts).ravel()[code if metric.per_class else 0])


def bounds_of(
    evaluation: Evaluation, metric: Metric, code: int | None, confidence: float
) -> tuple[float, float]:
    """NaN where there is no interval, as for an amount or for weights of an unknown kind."""
    if not _can_test(metric) or np.isnan(value_of(evaluation, metric, code)):
        return np.nan, np.nan
    try:
        check_counts_are_rows(evaluation)
        if metric is AUC and code is not None:
            return auc_bounds(evaluation, code, confidence)
        dependence = dependence_in(evaluation)
        low, high = table_bounds([metric], evaluation.counts, code, confidence, dependence)[metric]
    except ValueError:
        return np.nan, np.nan
    return float(low[0]), float(high[0])


def standing(
    models: list[Evaluation],
    metric: Metric,
    code: int | None,
    paired: bool | None = None,
    is_tested: bool = True,
) -> Standing:
    """The best was picked by its result, so each p-value allows for every pair of models."""
    values = np.array([value_of(each, metric, code) for each in models])
    sizes = [each.counts.n[0] for each in models]
    if is_tested and metric.is_amount and not np.allclose(sizes, sizes[0]):
        raise ValueError(
            f"{metric.title} grows with the rows, and these models have different numbers of "
            "them. Rank them by a rate."
        )
    order = np.argsort(values if metric.better == "lower" else -values, kind="stable")
    best, is_tested = order[0], is_tested and _can_test(metric) and metric.better is not None

    def chance(place: int) -> float:
        if not is_tested or np.isnan(values[place]):
            return np.nan
        if place == best:
            return 1.0
        between = differences_between(models[place], models[best], paired)
        if metric is AUC and code is not None:
            return between.of_auc(code, TEST_CONFIDENCE).p_value[0]
        found = between.of([metric], TEST_CONFIDENCE)[metric.name]
        return float(found.p_value[code if metric.per_class and code else 0])

    pairs = max(1, len(models) * (len(models) - 1) // 2)
    chances = np.array([chance(place) for place in range(len(models))])
    return Standing(values, np.minimum(chances * pairs, 1), order)


def ranked(models: Mapping[Any, Evaluation], name: Any, label: Any) -> pd.DataFrame:
    """The models must be on the same classes."""
    metric, first = any_metric(name), next(iter(models.values()))
    if metric.better is None:
        raise ValueError(f"No value of {metric.name} is better than another. Name another metric.")
    if metric.per_class and label is None:
        first.check_positive_is_known(f"The ranking by {metric.name} depends")
    code = first.positive if label is None else first.classes.code(label, "label")
    found = standing(list(models.values()), metric, code)
    return summaries(models).assign(**found.columns(metric)).iloc[found.order]
