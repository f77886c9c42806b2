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
    """It reads a fitted `clf` and new rows `X`, and leaves their predictions in `y_pred`."""
    scoring, threshold = evaluation.scoring, literal(evaluation.threshold)
    method = "predict_proba" if scoring.are_probabilities else "decision_function"
    positive = literal(evaluation.pos_label)
    if scoring.is_binary:
        return (
            "from sklearn.frozen import FrozenEstimator\n"
            "from sklearn.model_selection import FixedThresholdClassifier\n\n"
            "shipped = FixedThresholdClassifier(\n"
            "    FrozenEstimator(clf),\n"
            f"    threshold={threshold},\n"
            f"    pos_label={positive},\n"
            f'    response_method="{method}",\n'
            ")\n"
            "y_pred = shipped.predict(X)\n"
        )
    start = f"import numpy as np\n\nscores = clf.{method}(X)\n"
    if evaluation.positive is None:
        return (
            f"{start}top = clf.classes_[scores.argmax(axis=1)].astype(object)\n"
            f"y_pred = np.where(scores.max(axis=1) >= {threshold}, top, None)  # None abstains\n"
        )
    return (
        f"{start}own = clf.classes_ == {positive}\n"
        "best_other = clf.classes_[~own][scores[:, ~own].argmax(axis=1)]\n"
        f"y_pred = np.where(scores[:, own][:, 0] >= {threshold}, {positive}, best_other)\n"
    )
