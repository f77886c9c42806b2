"""Figures about results rather than speed: clustering, and how well intervals hold."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from cmwidget import ConfusionMatrix
from tests.simulations import coverage, false_alarms, floor_misses

_TRIALS = 2000


def clustering() -> Iterator[list[str]]:
    frame = pd.read_parquet(Path(os.environ["CMWIDGET_REFERENCE_DATA"], "cifar100.parquet"))
    model = ConfusionMatrix.from_frame(frame, "y_true", "y_pred")
    errors, reaches = model.confusions(), (1, 5, 10)
    yield ["Order", *(f"Within {reach}" for reach in reaches)]
    # CIFAR-100 numbers its classes alphabetically.
    for name, order in {"Alphabetical": model.labels, "Clustered": model.cluster_order()}.items():
        place = np.argsort(order)
        apart = np.abs(place[errors.actual] - place[errors.predicted])
        yield [
            name,
            *(f"{np.average(apart <= reach, weights=errors['count']):.1%}" for reach in reaches),
        ]


def intervals() -> Iterator[list[str]]:
    plain, weighted = (coverage(_TRIALS, is_weighted) for is_weighted in (False, True))
    yield ["Weights", *(f"`{name}`" for name in plain)]
    for name, shares in {"None": plain, "Fractional": weighted}.items():
        yield [name, *(f"{share:.1%}" for share in shares.values())]


def floors() -> Iterator[list[str]]:
    yield ["Floor of 0.9 on", "Missed without `confidence`", "Missed with `confidence=0.95`"]
    for metric in ("recall", "precision"):
        yield [metric, *(f"{share:.1%}" for share in floor_misses(_TRIALS, metric))]


def notices() -> Iterator[list[str]]:
    yield ["Input", "False alarms"]
    yield from ([name, f"{share:.2%}"] for name, share in false_alarms(_TRIALS).items())
