"""A classifier with a policy, for scikit-learn. Only `to_estimator` imports this."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from .._core.chunks import Array
from .._core.messages import listed
from .._model.shipping import Shipped
from .._read.codes import plain_label
from .._read.estimator import both_margins, check_is_fitted


class PolicyClassifier(ClassifierMixin, BaseEstimator):
    """A fitted classifier whose `predict` follows a policy, and gives None where that abstains.

    It holds no rows. It is frozen: `fit` changes nothing, and cloning gives the same object.
    """

    def __init__(self, estimator: Any, policy: Shipped, response_method: str) -> None:
        self.estimator, self.policy, self.response_method = estimator, policy, response_method

    @property
    def classes_(self) -> Array:
        return self.estimator.classes_

    @property
    def n_features_in_(self) -> int:
        return self.estimator.n_features_in_

    def fit(self, X: Any, y: Any = None, **ignored: Any) -> Self:
        return self

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        policy = self.policy
        words = policy.cut.policy.describe(policy.cut.rule, policy.scoring, policy.classes)
        return f"<{self.estimator!r}: {words}>"

    def predict(self, X: Any) -> Array:
        scores, policy = getattr(self.estimator, self.response_method)(X), self.policy
        if policy.scoring.stacked:
            return policy.predict(scores)
        if scores.ndim == 1:
            is_logit = policy.scoring.transform == "from_logits" and len(policy.scored) == 2
            scores = both_margins(scores, is_logit)
        classes = [plain_label(label) for label in self.classes_]
        labels = self.estimator.predict(X) if policy.needs_labels else None
        if not policy.scored:
            return policy.predict(scores.max(axis=1), labels)
        return policy.predict(scores[:, [classes.index(label) for label in policy.scored]], labels)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, in which a row that abstains is not correct."""
        is_correct = (self.predict(X) == np.asarray(y)).reshape(len(y), -1).all(axis=1)
        return float(np.average(is_correct, weights=sample_weight))

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        return self.estimator.predict_proba(X)

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Array:
        return self.estimator.decision_function(X)


def as_estimator(policy: Shipped, estimator: Any) -> PolicyClassifier:
    check_is_fitted(estimator)
    scoring, name = policy.scoring, type(estimator).__name__
    are_probabilities = scoring.are_mostly_probabilities and not scoring.transform
    method = scoring.method or ("predict_proba" if are_probabilities else "decision_function")
    if not hasattr(estimator, method):
        raise TypeError(f"The thresholds are for scores from {method}, which {name} lacks.")
    if scoring.transform == "difference" and not scoring.method:
        raise ValueError(
            "The threshold is on the difference of two columns, which a classifier does not give. "
            "Build the model with from_estimator(clf, X, y), or use predict(y_score)."
        )
    if not scoring.stacked:
        own = [plain_label(label) for label in estimator.classes_]
        used = policy.scored if len(policy.scored) > 1 else policy.classes.values
        if not set(policy.scored) <= set(own) <= set(used):
            raise ValueError(
                f"{name} has the classes {listed(own)}, and this model has {listed(used)}."
            )
    return PolicyClassifier(estimator, policy, method)
