"""Many models in one table."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from .._core.messages import quoted
from .._model.combining import on_same_classes
from .._model.leaderboard import ranked, summaries
from .._model.pairing import check_alike
from .confusion_matrix import ConfusionMatrix


def leaderboard(
    models: Mapping[Any, ConfusionMatrix], metric: Any = None, *, label: Any = None
) -> pd.DataFrame:
    """A row for each model, with the columns of `summary`.

    With a `metric`, the best comes first. `p_value` then tests each model against it, allowing
    for their number, and `like_best` marks those that cannot be told from it. A per-class metric,
    or "roc_auc", is that of `label` or else of the positive class.

    >>> from cmwidget import ConfusionMatrix
    >>> truth = [0, 1] * 20
    >>> models = {"ones": [1] * 40, "near": [1, *truth[1:]], "exact": truth}
    >>> models = {name: ConfusionMatrix(truth, each) for name, each in models.items()}
    >>> leaderboard(models, "accuracy")["like_best"].to_dict()
    {'exact': True, 'near': True, 'ones': False}
    """
    if not isinstance(models, Mapping) or not models:
        raise TypeError(f"leaderboard takes {{name: ConfusionMatrix}}, not {quoted(models)}.")
    for name, model in models.items():
        if not isinstance(model, ConfusionMatrix):
            raise TypeError(f"{quoted(name)} is a {type(model).__name__}, not a ConfusionMatrix.")
    runs = [model._run for model in models.values()]
    for run in runs[1:]:
        check_alike(runs[0].source, run.source)
    if metric is None:
        return summaries({name: model._evaluation for name, model in models.items()})
    evaluations = (run.evaluation for run in on_same_classes(runs))
    return ranked(dict(zip(models, evaluations, strict=True)), metric, label)
