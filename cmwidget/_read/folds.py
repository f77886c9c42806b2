"""The result of scikit-learn's `cross_validate`, as one classifier that never saw a row's truth."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .alignment import check_length, index_of, shared_index
from .arrays import as_array, as_numbers, is_sparse
from .classes import Classes, arrange
from .codes import plain_label
from .estimator import SCORE_METHODS, check_is_fitted, final_step
from .images import read_images
from .multilabel import ask_multilabel
from .row_data import read_data

FOLD = "fold"
_NEEDED = {"estimator": "return_estimator=True", "indices": "return_indices=True"}


@dataclass(frozen=True, eq=False)
class Folds:
    """Each row is there once for each time that it was tested, in the caller's order."""

    estimators: list[Any]
    trained: list[Array]
    tested: list[Array]
    length: int

    @cached_property
    def _times_before(self) -> Array:
        rows = pd.Series(np.concatenate(self.tested))
        return rows.groupby(rows).cumcount().to_numpy()

    @cached_property
    def _order(self) -> Array:
        return np.lexsort((np.concatenate(self.tested), self._times_before))

    def joined(self, by_fold: list[Any]) -> Array:
        return np.concatenate(by_fold)[self._order]

    @cached_property
    def rows(self) -> Array:
        return self.joined(self.tested)

    @property
    def has_repeats(self) -> bool:
        return bool(self._times_before.any())

    def take(self, values: Any, name: str) -> Any:
        """An argument with a value for each of the caller's rows. A column's name stays."""
        if values is None or np.isscalar(values):
            return values
        check_length(name, _length(values), self.length)
        return _taken(values, self.rows)

    def images(self, given: Any) -> Any:
        """Without copying any."""
        own, rows = read_images(given, self.length), self.rows
        return lambda position: own.load(int(rows[position]))

    def data(self, given: Any, X: Any, y: Any) -> pd.DataFrame:
        """The fold of each row, and then its own columns."""
        if given is None and not is_sparse(X) and getattr(X, "ndim", 1) <= 2:
            given = X
        folds = [np.full(len(rows), fold) for fold, rows in enumerate(self.tested)]
        frame = pd.DataFrame({FOLD: self.joined(folds)})
        if self.has_repeats and len(set(np.bincount(self.rows).tolist())) == 1:
            frame["repeat"] = self._times_before[self._order]
        if given is not None:
            check_length("data", len(data := read_data(given)), self.length)
            own = data.take(self.rows).rename(columns={name: f"{name} (data)" for name in frame})
            frame = pd.concat([frame, own], axis=1)
        index = shared_index({"y": index_of(y), "data": index_of(given)})
        return frame.set_axis(pd.Index(self.rows) if index is None else index.take(self.rows))

    def inputs(self, X: Any) -> list[tuple[Any, Any]]:
        """Each estimator with the rows that it was tested on."""
        from sklearn.utils import get_tags

        found = []
        for estimator, train, test in zip(self.estimators, self.trained, self.tested, strict=True):
            is_kernel = get_tags(estimator).input_tags.pairwise
            own = _taken(X, test)
            found.append((estimator, own[:, train] if is_kernel else own))
        return found

    def label_outputs(self, X: Any, threshold: Any) -> dict[str, Any]:
        """As `ask_multilabel`."""
        asked = [ask_multilabel(*each, threshold) for each in self.inputs(X)]
        name = "y_pred" if "y_pred" in asked[0] else "y_score"
        joined = self.joined(
            [each[name].toarray() if is_sparse(each[name]) else each[name] for each in asked]
        )
        thresholds = [each["threshold"] for each in asked]
        return {
            name: joined,
            "threshold": max(thresholds) if threshold is None and name == "y_score" else threshold,
        }


class OutOfFold:
    """It answers as an estimator does, for each row from the fold that tested it."""

    def __init__(self, folds: Folds) -> None:
        self._folds, estimators = folds, folds.estimators
        own = [[plain_label(value) for value in each.classes_] for each in estimators]
        self.classes_ = arrange([value for each in own for value in each], max(own, key=len))
        self._columns = [Classes(tuple(self.classes_)).recoding(each)[:-1] for each in own]
        self.get_params = estimators[0].get_params
        for method in SCORE_METHODS:
            # A margin is against the other classes, so margins among fewer are on another scale.
            is_complete = method == "predict_proba" or all(
                len(each) == len(own[0]) == len(self.classes_) for each in own
            )
            if is_complete and all(hasattr(each, method) for each in estimators):
                setattr(self, method, partial(self._scores, method))
        first = final_step(estimators[0])
        for name in ("response_method", "threshold"):
            setattr(self, name, getattr(first, name, None))

    def predict(self, X: Any) -> Array:
        inputs = self._folds.inputs(X)
        self._predicted = [as_array(own.predict(rows), "predict(X)") for own, rows in inputs]
        return self._folds.joined(self._predicted)

    def notices(self, results: Mapping[str, Any], y: Any) -> tuple[str, ...]:
        """After `predict`. On other rows than they were tested on, the folds see training rows."""
        if (reported := results.get("test_accuracy")) is None:
            return ()
        truth, folds = (
            as_array(y, "y").ravel(),
            zip(self._predicted, self._folds.tested, strict=True),
        )
        found = [np.mean(own.ravel() == truth[rows]) for own, rows in folds]
        if np.allclose(found, reported):
            return ()
        return (
            f"The folds' mean accuracy is {np.mean(found):.3f} here, but {np.mean(reported):.3f} "
            "in results. Are X and y those that cross_validate got, in the same order?",
        )

    def _scores(self, method: str, X: Any) -> Array:
        found = []
        for (own, rows), columns in zip(self._folds.inputs(X), self._columns, strict=True):
            scores = as_numbers(getattr(own, method)(rows), "y_score")
            if method == "predict_proba":
                # A fold never predicts a class that it has not seen.
                scores, given = np.zeros((len(scores), len(self.classes_)), scores.dtype), scores
                scores[:, columns] = given
            found.append(scores)
        return self._folds.joined(found)


def read_folds(results: Any, X: Any, y: Any) -> Folds:
    if not isinstance(results, Mapping):
        raise TypeError(
            f"results must be the dict that cross_validate returns, not {type(results).__name__}."
        )
    if "params" in results:
        raise ValueError(
            "A search's cv_results_ keeps no fitted models. Pass cross_validate(search."
            "best_estimator_, X, y, return_estimator=True, return_indices=True)."
        )
    if missing := [name for name in _NEEDED if name not in results]:
        raise ValueError(
            f"results has no {' and no '.join(map(repr, missing))}. Call cross_validate with "
            f"{' and '.join(_NEEDED[name] for name in missing)}."
        )
    trained, tested = (
        [_places(own) for own in results["indices"][side]] for side in ("train", "test")
    )
    length, most = _length(y), max(int(own.max()) for own in (*trained, *tested))
    check_length("X", _length(X), length)
    if most >= length:
        raise ValueError(
            f"The folds use row {most:,}, but y has {length:,} rows. Pass the X and y that "
            "cross_validate was given."
        )
    for fold, estimator in enumerate(results["estimator"]):
        try:
            check_is_fitted(estimator)
        except TypeError as error:
            raise TypeError(f"Fold {fold} has no classifier, or its fit failed. {error}") from None
    return Folds(list(results["estimator"]), trained, tested, length)


def _places(rows: Any) -> Array:
    rows = np.asarray(rows)
    return np.flatnonzero(rows) if rows.dtype == bool else rows


def _length(values: Any) -> int:
    return values.shape[0] if hasattr(values, "shape") else len(values)


def _taken(values: Any, rows: Array) -> Any:
    # It is public, in spite of its name.
    from sklearn.utils import _safe_indexing, indexable

    return _safe_indexing(indexable(values)[0], rows)
