"""`--require`: limits on metrics, which set the exit status."""

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .._api.confusion_matrix import ConfusionMatrix
from .._core.messages import quoted, suggestion
from .._core.sentinels import OVERALL
from .._export.markup import Table
from .._export.numbers import UNDEFINED
from .._export.report_choices import RANKS
from .._metrics.registry import find_metric, of_scores
from .flags import Refusal
from .values import as_one_of, read_number

_SIGNS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
_FORM = re.compile(r"\s*([^[<>=]+?)\s*(?:\[(.*)\])?\s*(>=|<=|==|>|<)\s*([^<>=\s]+)\s*")


@dataclass(frozen=True)
class Requirement:
    text: str
    metric: str
    # None for the positive class or an overall metric, and * for every class.
    label: str | None
    sign: str
    limit: float
    # "low" or "high" for an end of the metric's interval.
    end: str | None

    @classmethod
    def read(cls, text: str) -> "Requirement":
        found = _FORM.fullmatch(text.replace("≥", ">=").replace("≤", "<="))
        if not found:
            raise Refusal(
                f'--require {quoted(text)} is not of the form "recall>=0.9". It needs those '
                "quotes, or the shell takes the > for itself."
            )
        metric, _, end = found[1].rpartition("_")
        name, bound = (metric, end) if metric and end in ("low", "high") else (found[1], None)
        return cls(
            text.strip(), name, found[2], found[3], read_number(found[4], "--require"), bound
        )

    def _check_limit(self) -> None:
        """A rate is never above 1, so such a limit would always hold, or never."""
        try:
            is_rate = find_metric(self.metric).range[1] == 1
        except ValueError:
            is_rate = of_scores(self.metric) in RANKS
        if is_rate and self.limit > 1:
            raise Refusal(
                f"--require {quoted(self.text)}: {self.metric} is at most 1. For a percentage, "
                f"write {self.limit:g}%."
            )

    def _found(self, model: ConfusionMatrix, confidence: float) -> pd.Series | float:
        if self.end is None:
            return model.metric(self.metric)
        ends = model.intervals(confidence, metrics=self.metric)[self.end].droplevel("metric")
        return ends.iloc[0] if ends.index[0] is OVERALL else ends

    def values(self, model: ConfusionMatrix, confidence: float) -> dict[Any, float]:
        """By class, or under None for an overall metric."""
        self._check_limit()
        found = self._found(model, confidence)
        if not isinstance(found, pd.Series):
            if self.label is not None:
                raise Refusal(f"--require {quoted(self.text)}: {self.metric} is not of one class.")
            return {None: found}
        if self.label == "*":
            return found.to_dict()
        if self.label is not None:
            label = as_one_of(model.labels)(self.label)
        elif model.pos_label is None:
            raise Refusal(
                f"--require {quoted(self.text)} does not say of which class. Write "
                f"{self.metric}[{model.labels[0]}], {self.metric}[*] for each, or pass --pos-label."
            )
        else:
            model._evaluation.check_positive_is_known(f"--require {quoted(self.text)} depends")
            label = model.pos_label
        by_label = found.to_dict()
        if label not in by_label:
            raise Refusal(
                f"--require {quoted(self.text)} names no class. {suggestion(label, by_label)}"
            )
        return {label: by_label[label]}


@dataclass(frozen=True)
class Outcome:
    requirement: Requirement
    label: Any
    slice: str | None
    value: float

    @property
    def is_met(self) -> bool:
        """Undefined meets nothing. An average's last digits depend on the order of adding."""
        return _SIGNS[self.requirement.sign](float(f"{self.value:.13g}"), self.requirement.limit)

    @property
    def subject(self) -> str:
        is_unsaid = self.label is not None and self.requirement.label in (None, "*")
        words = self.requirement.text + f" of {self.label}" * is_unsaid
        return words + f" in {self.slice}" * (self.slice is not None)

    @property
    def shown(self) -> str:
        """With as many digits as tell it from the limit."""
        if self.value != self.value:
            return UNDEFINED
        texts = [f"{self.value:.{digits}f}" for digits in range(3, 14)]
        apart = (text for text in texts if float(text) != self.requirement.limit)
        return next(apart, texts[0]).removesuffix(".000" * (abs(self.value) > 1))


def outcomes(
    requirements: list[Requirement],
    models: list[tuple[str | None, ConfusionMatrix]],
    confidence: float,
) -> Iterator[Outcome]:
    """`models` is the whole under None, and any slices by name."""
    for requirement in requirements:
        for name, model in models:
            for label, value in requirement.values(model, confidence).items():
                yield Outcome(requirement, label, name, float(value))


def outcome_table(found: list[Outcome]) -> Table:
    rows = ([each.subject, each.shown, "met" if each.is_met else "NOT MET"] for each in found)
    return [["Requirement", "Value", "Result"], *rows]
