"""A policy as NumPy. It leaves new rows' predictions in `y_pred`."""

from ..._core.literals import literal, with_imports
from ..._model.shipping import Shipped


def as_numpy(shipped: Shipped) -> str:
    """From `y_score`, or from `clf` and `X` where the model came from an estimator."""
    rule = shipped.cut.rule
    if shipped.scoring.stacked:
        deciding = [*_thresholds(shipped), "y_pred = scores >= thresholds"]
    elif rule.positive is None:
        deciding = _top_class(shipped)
    else:
        deciding = _one_class(shipped) if rule.picks else _two_classes(shipped)
    if shipped.is_of_pixels:
        deciding.append("y_pred = y_pred.reshape(np.shape(y_score))")
    return with_imports("\n".join(["import numpy as np", "", *_scores(shipped), *deciding, ""]))


def _scores(shipped: Shipped) -> list[str]:
    """The lines that make `scores` the matrix that is thresholded."""
    scoring, scored = shipped.scoring, shipped.scored
    lines = [f"y_score = clf.{scoring.method}(X)"] if scoring.method else []
    if scoring.method == "decision_function" and len(scored) == 2:
        lines.append(f"scores = np.c_[{'0 * ' if scoring.transform else '-'}y_score, y_score]")
    elif len(scored) > 1 and (names := shipped.column_names):
        lines.append(f"columns = {literal(names)}  # an array must have them in this order")
        lines.append(
            'scores = np.asarray(y_score[columns] if hasattr(y_score, "columns") else y_score)'
        )
    else:
        held = f"the scores of {literal(scored)}" if scored else "the confidence in y_pred"
        matrix = "reshape(y_score, (-1, 1))" if shipped.is_of_pixels else "column_stack([y_score])"
        lines.append(f"scores = np.{matrix}  # {held}")
    if scoring.skips_empty_rows and not scoring.method:
        lines.append("scores = np.where(scores.any(axis=1, keepdims=True), scores, np.nan)")
    if scoring.transform == "difference":
        lines.append("scores = scores - scores[:, ::-1]")
    elif scoring.transform and len(scoring.columns) <= 1:
        lines.append("scores = 1 / (1 + np.exp(-scores.astype(float)))")
    elif scoring.transform:
        lines.append("scores = np.exp(scores.astype(float) - scores.max(axis=1, keepdims=True))")
        lines.append("scores /= scores.sum(axis=1, keepdims=True)")
    return lines


def _thresholds(shipped: Shipped) -> list[str]:
    """In the scores' own type, as a lone number would be compared."""
    policy, labels = shipped.cut.policy, shipped.classes.values
    each = shipped.thresholds or policy.of_classes(len(labels)).tolist()
    return [f"thresholds = np.array({literal(each)}, np.result_type(scores, 0.0))"]


def _classes(labels: list[object]) -> str:
    return f"classes = np.array({literal([*labels, None])}, object)"


def _score(places: tuple[int, ...]) -> str:
    return f"scores[:, {places[0]}]" if len(places) == 1 else f"scores[:, {[*places]}].max(axis=1)"


def _two_classes(shipped: Shipped) -> list[str]:
    rule, policy, labels = shipped.cut.rule, shipped.cut.policy, shipped.classes.values
    sides = f"score >= {literal(policy.threshold)}, score < {literal(policy.low)}"
    return [
        f"score = {_score(rule.reading.own)}",
        _classes([labels[rule.positive or 0], labels[rule.negative or 0]]),
        f"y_pred = classes[np.select([{sides}], [0, 1], -1)]",
    ]


def _one_class(shipped: Shipped) -> list[str]:
    reading, scored = shipped.cut.rule.reading, shipped.scored
    passes = f"{_score(reading.own)} >= {literal(shipped.cut.threshold)}"
    return [
        _classes([scored[place] for place in (reading.own[0], *reading.rivals)]),
        f"best = np.where({passes}, 0, 1 + scores[:, {[*reading.rivals]}].argmax(axis=1))",
        "y_pred = classes[np.where(np.isnan(scores).any(axis=1), -1, best)]",
    ]


def _top_class(shipped: Shipped) -> list[str]:
    policy, scored = shipped.cut.policy, shipped.scored
    lines = [_classes(scored or [*shipped.classes.values])]
    if not shipped.needs_labels:
        lines.append("top, score = scores.argmax(axis=1), scores.max(axis=1)")
    else:
        lines += [
            "place = {label: place for place, label in enumerate(classes)}",
            f"top = np.array([place.get(label, -1) for label in "
            f"{'clf.predict(X)' if scored else 'y_pred'}], int)",
            f"score = scores[{'np.arange(len(top)), top' if scored else ':, 0'}]",
        ]
    threshold = "thresholds[top]" if policy.coded else literal(policy.threshold)
    return [
        *lines,
        *(_thresholds(shipped) if policy.coded else []),
        f"y_pred = classes[np.where(score >= {threshold}, top, -1)]",
    ]
