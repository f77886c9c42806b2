"""Python that ships a model's threshold."""

import math
from typing import Any

import pandas as pd

from .._inputs.factor import plain_label
from .._model.evaluation import Evaluation

_IMPORTS = {
    "datetime.": "import datetime",
    "Decimal(": "from decimal import Decimal",
    "pd.": "import pandas as pd",
    "ABSTAINED": "from cmwidget import ABSTAINED",
    "OTHER": "from cmwidget import OTHER",
}


def literal(value: Any) -> str:
    """Source code for a value. `repr` escapes text, so a label can never become code."""
    if isinstance(value, float) and math.isinf(value):
        return f'float("{value}")'
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{literal(key)}: {literal(item)}' for key, item in value.items())}}}"
    if isinstance(value, pd.Interval):
        left, right = (literal(plain_label(bound)) for bound in (value.left, value.right))
        return f"pd.Interval({left}, {right}, {value.closed!r})"
    if isinstance(value, pd.Timestamp):
        return f"pd.Timestamp({value.isoformat()!r})"
    if isinstance(value, pd.Timedelta | pd.Period):
        return f"pd.{value!r}"
    if isinstance(value, pd.DataFrame):
        parts = (value.to_numpy().tolist(), list(value.index), list(value.columns))
        return f"pd.DataFrame({', '.join(map(literal, parts))})"
    return str(value) if hasattr(type(value), "__members__") else repr(value)


def with_imports(code: str) -> str:
    """The code, after the imports that its literals need."""
    lines = [line for used, line in _IMPORTS.items() if used in code]
    return "\n\n".join(filter(None, ["\n".join(lines), code]))


def shipping_code(evaluation: Evaluation) -> str:
    """It leaves new rows' predictions in `y_pred`, from their `y_score` or from `clf` and `X`."""
    scoring, threshold = evaluation.scoring, literal(evaluation.threshold)
    positive, values = literal(evaluation.pos_label), evaluation.classes.values
    if scoring.method and scoring.is_binary and not scoring.transform:
        return (
            "from sklearn.frozen import FrozenEstimator\n"
            "from sklearn.model_selection import FixedThresholdClassifier\n\n"
            "shipped = FixedThresholdClassifier(\n"
            "    FrozenEstimator(clf),\n"
            f"    threshold={threshold},\n"
            f"    pos_label={positive},\n"
            f'    response_method="{scoring.method}",\n'
            ")\n"
            "y_pred = shipped.predict(X)\n"
        )
    lines = ["import numpy as np", "", *_scores_code(evaluation)]
    rule = evaluation.rule
    if rule.negative is not None:
        own = (
            "scores"
            if len(scoring.columns) == 1
            else f"scores[:, {scoring.columns.index(rule.positive)}]"
        )
        lines.append(
            f"y_pred = np.where({own} >= {threshold}, {positive}, {literal(values[rule.negative])})"
        )
    elif not scoring.columns:
        lines.append(f"y_pred = np.where(scores >= {threshold}, y_pred, None)  # None abstains")
    else:
        lines.append(
            f"classes = np.array({literal([values[code] for code in scoring.columns])}, object)"
        )
        if rule.positive is None:
            top = "clf.predict(X)" if scoring.method else "classes[scores.argmax(axis=1)]"
            lines += [
                f"top = {top}",
                "confidence = scores[top[:, None] == classes]",
                f"y_pred = np.where(confidence >= {threshold}, top, None)  # None abstains",
            ]
        else:
            lines += [
                f"own = classes == {positive}",
                "best_other = classes[~own][scores[:, ~own].argmax(axis=1)]",
                f"y_pred = np.where(scores[:, own][:, 0] >= {threshold}, {positive}, best_other)",
            ]
    return "\n".join(lines) + "\n"


def _scores_code(evaluation: Evaluation) -> list[str]:
    """The lines that make `scores` what the threshold is compared with."""
    scoring = evaluation.scoring
    given = f"clf.{scoring.method}(X)" if scoring.method else "np.asarray(y_score)"
    if len(scoring.columns) <= 1:
        lines = [f"scores = {given}.ravel()"]
        return lines + ["scores = 1 / (1 + np.exp(-scores.astype(float)))"] * bool(
            scoring.transform
        )
    lines = [f"scores = {given}"]
    if scoring.transform == "difference":
        lines.append("scores = scores - scores[:, ::-1]")
    elif scoring.transform:
        lines += ["scores = np.c_[0 * scores, scores]"] * bool(scoring.method and scoring.is_binary)
        lines.append("scores = np.exp(scores.astype(float) - scores.max(axis=1, keepdims=True))")
        lines.append("scores /= scores.sum(axis=1, keepdims=True)")
    return lines
