"""How labels go wrong, fitted to the scores and the given labels by maximum likelihood (EM).

A row's true class follows the scores, once those are recalibrated. Its label is then right, or
wrong in one of two ways. A slip does not depend on the row, and each pair of classes has its own
rate of them. A mix-up takes another class that the row resembles, in proportion to its score.

Matrices have a row for each class and a column for each row of the data. `logs` are the logs of
the scores, up to a constant for each column.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._core.chunks import Array
from .._count.tables import run_starts

_MOST_ROUNDS = 60
# The fit has settled when a round adds less than this to the log-likelihood.
_SETTLED = 0.01
# Single precision holds e to this power.
_FAINTEST = -80


@dataclass(frozen=True, eq=False)
class Labelled:
    logs: Array
    given: Array
    # For each true class, the chance that a mix-up would give this label.
    resemblance: Array

    @classmethod
    def of(cls, logs: Array, given: Array) -> "Labelled":
        logs = np.maximum(logs - logs.max(axis=0), _FAINTEST, dtype=np.float32)
        scores, is_top, own = np.exp(logs), logs == 0, (given, np.arange(len(given)))
        # The top score is left out of the sum, since taking it off again would leave nothing.
        lesser = (scores * ~is_top).sum(axis=0)
        resemblance = scores[own] / (is_top.sum(axis=0, dtype=np.float32) - scores + lesser)
        resemblance[own] = 0
        return cls(logs, given, resemblance)

    @property
    def own(self) -> tuple[Array, Array]:
        return self.given, np.arange(len(self.given))


class _Ways(NamedTuple):
    """The chance of each true class, and of that class together with the given label."""

    truth: Array
    by_slip: Array
    by_mix_up: Array
    log_right: Array


@dataclass(frozen=True, eq=False)
class LabelNoise:
    # The recalibration: the logs are scaled, and each class's is shifted.
    scale: float
    shifts: Array
    # By true class and then by label.
    slips: Array
    mix_ups: float

    def _ways(self, rows: Labelled) -> _Ways:
        logs = rows.logs * np.float32(self.scale) + self.shifts[:, None]
        logs -= logs.max(axis=0)
        truth = np.exp(np.maximum(logs, _FAINTEST / 2))
        total = truth.sum(axis=0)
        truth /= total
        kept = np.maximum(1 - self.mix_ups - self.slips.sum(axis=1), 1e-6)
        return _Ways(
            truth,
            truth * self.slips.take(rows.given, axis=1),
            truth * rows.resemblance * np.float32(self.mix_ups),
            logs[rows.own] + np.log(kept[rows.given] / total),
        )

    def judge(self, rows: Labelled) -> tuple[Array, Array]:
        """The log of the odds that each label is wrong, and the likeliest class in its place."""
        _, by_slip, by_mix_up, log_right = self._ways(rows)
        wrong = by_slip + by_mix_up
        return np.log(wrong.sum(axis=0)) - log_right, wrong.argmax(axis=0)

    def improved(self, rows: Labelled, weights: Array) -> tuple["LabelNoise", float]:
        """After one more round, with the log-likelihood before it."""
        truth, by_slip, by_mix_up, log_right = self._ways(rows)
        size, right = len(truth), np.exp(log_right)
        believed = by_slip + by_mix_up
        believed[rows.own] = right
        likelihood = believed.sum(axis=0)
        shares = weights / likelihood
        believed *= shares
        slipped, starts = np.zeros((size, size)), run_starts(rows.given)
        slipped[:, rows.given[starts]] = np.add.reduceat(by_slip * shares, starts, axis=1)
        # Laplace's rule: one row of each kind is added, so that neither is ever ruled out.
        total = float(weights.sum()) + 3
        slip_rate, mix_ups = (
            (slipped.sum() + 1) / total,
            (by_mix_up.sum(axis=0) @ shares + 1) / total,
        )
        # Jeffreys' half a row in each cell draws thin ones towards the common rate.
        slips = (slipped + 0.5) / (believed.sum(axis=1) + 0.5 * (size - 1) / slip_rate)[:, None]
        np.fill_diagonal(slips, 0)
        scale, shifts = self._recalibrated(rows.logs, truth, believed, weights)
        noise = LabelNoise(scale, shifts, slips.astype(np.float32), float(mix_ups))
        return noise, float(np.log(likelihood, dtype=np.float64) @ weights)

    def _recalibrated(
        self, logs: Array, truth: Array, believed: Array, weights: Array
    ) -> tuple[float, Array]:
        """A step of Newton's method. A unit normal prior holds what few rows cannot tell."""
        expected, centred = truth * weights, logs - (truth * logs).sum(axis=0)
        pulls = believed.sum(axis=1) - expected.sum(axis=1) - self.shifts
        # Twice the diagonal bounds the curvature from above, and is exact for two classes.
        curvature = 2 * (expected * (1 - truth)).sum(axis=1) + 1
        leaning = expected * centred
        links = leaning.sum(axis=1)
        pull = np.vdot(believed, centred) - (self.scale - 1) - links @ (pulls / curvature)
        step = pull / (np.vdot(leaning, centred) + 1 - links @ (links / curvature))
        step = np.clip(step, -self.scale / 2, self.scale)
        shifts = self.shifts + np.clip((pulls - links * step) / curvature, -1, 1)
        return float(self.scale + step), shifts.astype(np.float32)


def fit_noise(rows: Labelled, weights: Array) -> LabelNoise:
    """The rows are in the order of their labels.

    It starts from a quarter of the disagreements being slips, and a quarter mix-ups.
    """
    size, weights = len(rows.logs), weights.astype(np.float32)
    rate = float((rows.logs[rows.own] < 0) @ weights + 1) / float(weights.sum() + 1) / 4
    slips = (1 - np.eye(size, dtype=np.float32)) * np.float32(rate / (size - 1))
    noise, last = LabelNoise(1, np.zeros(size, np.float32), slips, rate), -np.inf
    for _ in range(_MOST_ROUNDS):
        noise, likelihood = noise.improved(rows, weights)
        if abs(likelihood - last) < _SETTLED:
            break
        last = likelihood
    return noise
