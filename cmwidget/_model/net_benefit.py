"""Decision curves: what acting on the scores gains, at each risk from which one would act."""

from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import quoted
from .._metrics.counts import Outcomes
from .evaluation import Evaluation
from .label_frames import binary_run
from .run import Run

USUAL_RISKS = np.arange(1, 100) / 100


def net_benefits(outcomes: Outcomes, thresholds: Array) -> dict[str, Array]:
    """True positives per row, less false positives weighed by the threshold's odds."""
    tp, fp, fn, tn = outcomes
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = np.where((thresholds >= 0) & (thresholds < 1), thresholds / (1 - thresholds), np.nan)
        rows = tp + fp + fn + tn
        return {
            "net_benefit": (tp - fp * odds) / rows,
            "treat_all": (tp + fn - (fp + tn) * odds) / rows,
        }


def why_no_net_benefit(evaluation: Evaluation) -> str | None:
    if evaluation.unit.has_background:
        return f"Net benefit needs true negatives, and there are none among {evaluation.unit.many}."
    if not evaluation.scoring.are_mostly_probabilities:
        return (
            "Net benefit is for probabilities, and these scores are not in [0, 1]. "
            "For logits, pass from_logits=True."
        )
    if not evaluation.scoring.columns:
        return "Net benefit needs the probability of a class, not a prediction's confidence."
    if evaluation.rule.positive is None:
        return "Net benefit is for one class against the rest. Pass label."
    return None


def check_net_benefit(evaluation: Evaluation) -> None:
    if reason := why_no_net_benefit(evaluation):
        raise ValueError(reason)


def decision_frame(run: Run, thresholds: Any, label: Any) -> pd.DataFrame:
    if run.source.is_multilabel:
        if label is None:
            raise ValueError("Net benefit is for one label. Pass label.")
        run, label = binary_run(run, run.source.classes.code(label, "label")), None
    evaluation = run.for_score_of(label)
    check_net_benefit(evaluation)
    if label is None:
        evaluation.check_positive_is_known("Net benefit depends")
    risks, rule = _read_risks(thresholds), evaluation.rule
    assert rule.positive is not None
    outcomes = evaluation.counts_of(evaluation.source.tables(rule, risks)).of_class(rule.positive)
    return pd.DataFrame({"threshold": risks, **net_benefits(outcomes, risks)})


def _read_risks(given: Any) -> Array:
    if given is None:
        return USUAL_RISKS
    try:
        risks = np.array(given, np.float64, ndmin=1)
    except (TypeError, ValueError):
        raise TypeError(
            f"thresholds must be numbers, but it is {quoted(given)}. For a class, pass label=."
        ) from None
    if risks.ndim != 1 or not len(risks):
        raise ValueError(f"thresholds must be a list of numbers, but it is {quoted(given)}.")
    if len(outside := risks[~((risks >= 0) & (risks <= 1))]):
        raise ValueError(f"thresholds are probabilities from 0 to 1, but one is {outside[0]:g}.")
    return risks
