"""A source, and every choice made about it. This is the state behind a model."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import groupby
from numbers import Real
from typing import Any, final

import numpy as np

from .._chunks import Array
from .._counts.opening import usual_threshold
from .._counts.sweep import Sweep
from .._counts.tables import Summable, Tables
from .._inputs.classes import Classes, check_one_type, natural_key, sort_key
from .._inputs.costs import Costs, NamedCosts, read_costs
from .._inputs.factor import plain_label
from .._inputs.messages import Undecided, listed, quoted
from .._inputs.problem import ClassOptions
from .._inputs.scores import Rule, Scoring, read_threshold
from .._metrics.counts import Counts
from .._sentinels import ABSTAINED, OTHER
from .._sources.in_memory import InMemory
from .._sources.pooling import with_classes
from .._sources.slicing import alone
from .._sources.source import Cut, Source
from .subject import Subject

NO_SCORES = "This model has no scores, and so no threshold. Build it from y_score."
_STARTING_POINT = (
    "This threshold is only a starting point: it flags as many rows as there are positives."
)
_NEGATIVE_AND_POSITIVE = [
    tuple(pair.split())
    for pair in (
        "no yes",
        "n y",
        "false true",
        "f t",
        "negative positive",
        "neg pos",
        "- +",
        "absent present",
        "0 1",
        "-1 1",
        "0.0 1.0",
        "label_0 label_1",
    )
]


@final
@dataclass(frozen=True, eq=False)
class Evaluation:
    """Classes are given by their codes. Each `with_` method returns a changed copy."""

    source: Source
    order: Array
    positive: int | None = None
    # Whether nobody chose the positive class.
    assumed: bool = False
    threshold: float | None = None
    zero_division: float = 0.0
    costs: Costs | None = None
    # The classes that keep a row and a column of their own. The rest are folded into OTHER.
    focus: tuple[int, ...] | None = None
    # How the input was read, so that a later batch can be read the same way.
    options: ClassOptions = ClassOptions()  # noqa: RUF009
    subject: Subject = Subject()  # noqa: RUF009
    notices: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        own = self
        if self.subject.slice and isinstance(self.source, InMemory):
            rows, costs = alone(self.source.predictions, self.costs)
            own = replace(self, source=InMemory(rows), costs=costs, notices=())
        return Evaluation, tuple(getattr(own, field.name) for field in fields(own))

    @property
    def classes(self) -> Classes:
        return self.source.classes

    @property
    def scoring(self) -> Scoring:
        if self.source.scoring is None:
            raise ValueError(NO_SCORES)
        return self.source.scoring

    @property
    def rule(self) -> Rule:
        return self.scoring.rule(self.positive)

    @property
    def cut(self) -> Cut | None:
        return None if self.threshold is None else Cut(self.rule, self.threshold)

    @property
    def sweep(self) -> Sweep:
        return self.source.sweep(self.rule)

    @cached_property
    def table(self) -> Tables:
        return self.source.table(self.cut)

    @cached_property
    def counts(self) -> Counts:
        return self.counts_of(self.table)

    def counts_of(self, tables: Summable) -> Counts:
        return Counts(tables, self.zero_division, self.costs, self.classes.scale)

    @property
    def labels(self) -> list[Any]:
        return [self.classes.values[code] for code in self.order.tolist()]

    @property
    def pos_label(self) -> Any:
        return None if self.positive is None else self.classes.values[self.positive]

    @property
    def is_at_opening(self) -> bool:
        return self.threshold == self.source.opening(self.rule).threshold

    @property
    def positive_choices(self) -> list[int]:
        """The classes that can be made positive."""
        scoring = self.source.scoring
        if scoring is None or not scoring.columns:
            return list(range(len(self.classes)))
        return list(dict.fromkeys(scoring.columns)) if len(self.classes) > 1 else []

    @property
    def weight_kind(self) -> str | None:
        return self.source.weight_kind if self.source.weighted else None

    @property
    def undecided(self) -> list[str]:
        """The arguments that the data cannot tell, and that nobody has given."""
        words = {str(label).strip().casefold() for label in self.classes.values[:3]}
        is_plain = isinstance(self.pos_label, Real) or words in map(set, _NEGATIVE_AND_POSITIVE)
        needs = {"pos_label": self.assumed and not is_plain}
        needs["weight_kind"] = self.source.weight_kind is None
        return [argument for argument, is_needed in needs.items() if is_needed]

    def check_positive_is_known(self, what: str) -> None:
        if "pos_label" in self.undecided:
            raise Undecided(
                "pos_label",
                f"{what} on which of {listed(self.labels)} is the positive class, the one to be "
                "found. Pass pos_label, or use with_pos_label().",
            )

    @property
    def opening_note(self) -> str | None:
        """Why the threshold is where it is, if that is only a starting point."""
        scoring = self.source.scoring
        if scoring is None or usual_threshold(scoring, self.rule) is not None:
            return None
        return _STARTING_POINT if self.is_at_opening else None

    def codes(self, label: Any, argument: str) -> list[int] | None:
        """The classes behind a row or column of the matrix. None stands for any."""
        if label is None:
            return None
        if label is ABSTAINED:
            return [len(self.classes)]
        if label is OTHER and self.focus is not None:
            return sorted(set(range(len(self.classes))) - set(self.focus))
        return [self.classes.code(label, argument)]

    def at(self, threshold: Any) -> "Evaluation":
        _ = self.scoring
        return replace(self, threshold=read_threshold(threshold))

    def with_order(self, labels: Any) -> "Evaluation":
        return replace(self, order=self.classes.order(labels, self.order.tolist()))

    def with_focus(self, labels: Any) -> "Evaluation":
        codes = None if labels is None else tuple(self.classes.codes_of(labels, "focus_labels"))
        if codes == ():
            raise ValueError("focus_labels is empty. Pass some classes, or None for all.")
        return replace(self, focus=None if codes and len(codes) == len(self.classes) else codes)

    def with_positive(self, label: Any) -> "Evaluation":
        """A binary problem keeps its predictions. Any other opens the new rule afresh."""
        positive, assumed = _read_positive(self.source, label)
        if (
            positive != self.positive
            and isinstance(self.costs, NamedCosts)
            and len(self.classes) > 2
        ):
            # "fp" would come to mean another class's errors.
            return self.with_costs(self.costs.by_cell(self.classes)).with_positive(label)
        if self.cut is None or self.scoring.rule(positive) == self.rule:
            return replace(self, positive=positive, assumed=assumed)
        rule = self.scoring.rule(positive)
        if self.scoring.is_binary:
            threshold = self.source.matching(rule, self.cut)
        else:
            threshold = self.source.opening(rule).threshold
        return replace(self, positive=positive, assumed=assumed, threshold=threshold)

    def with_costs(self, given: Any) -> "Evaluation":
        if isinstance(given, Mapping):
            self.check_positive_is_known("Costs by name depend")
        costs = None if given is None else read_costs(given, self.classes, self.positive)
        named = costs if isinstance(costs, NamedCosts) and costs.per_row else None
        if named and self._has_amounts(named):
            return replace(self, costs=named)
        source, snapshot = self.source.with_row_costs(named)
        return replace(self, source=source, costs=snapshot or costs)

    def with_weight_kind(self, kind: Any) -> "Evaluation":
        return replace(self, source=self.source.with_weight_kind(kind))

    def _has_amounts(self, costs: NamedCosts) -> bool:
        """Whether the source already holds these very amounts, as when only a rate is edited."""
        own = self.costs
        return (
            isinstance(own, NamedCosts)
            and own.positive == costs.positive
            and own.per_row.keys() == costs.per_row.keys()
            and all(own.per_row[name] is costs.per_row[name] for name in own.per_row)
        )

    @property
    def given_costs(self) -> Any:
        return self.costs and self.costs.as_given(self.classes, self.positive)

    def with_classes(self, classes: Classes) -> "Evaluation":
        """The same numbers, among these classes, which include the present ones."""
        source = with_classes(self.source, classes)
        if source is self.source:
            return self
        new_code = classes.recoding(self.classes.values)
        costs = self.costs
        if isinstance(costs, NamedCosts):
            costs = replace(costs, positive=int(new_code[costs.positive]))
        elif costs:
            costs = read_costs(costs.given, classes, None)
        is_own_order = np.array_equal(self.order, np.arange(len(self.order)))
        return replace(
            self,
            source=source,
            order=classes.order(None if is_own_order else self.labels),
            positive=None if self.positive is None else int(new_code[self.positive]),
            costs=costs,
            focus=None,
        )

    def merged(self, groups: Any) -> "Evaluation":
        if not isinstance(groups, Mapping):
            raise TypeError(f"Pass {{label: group}} to merge classes, not {quoted(groups)}.")
        targets = list(self.classes.values)
        for label, group in groups.items():
            if group is None or group != group:
                raise ValueError(f"The group of {quoted(label)} is missing. Leave it out instead.")
            targets[self.classes.code(label, "The mapping")] = plain_label(group)
        classes = _merged_classes(self.classes, targets)
        new_code = classes.recoding(targets)
        if self.source.scoring and self.scoring.is_binary and len(classes) < 2:
            raise ValueError(
                "Merging both classes would leave nothing for the threshold to decide."
            )
        source = self.source.with_row_costs(None)[0].recoded(new_code, classes)
        order = np.array(list(dict.fromkeys(new_code[self.order].tolist())), np.intp)
        self = replace(self, notices=())
        positive, assumed = self.positive, self.assumed
        if len(classes) < 2:
            return replace(
                self.with_positive(None),
                source=source,
                order=order,
                positive=None,
                costs=None,
                focus=None,
            )
        has_columns = bool(source.scoring and source.scoring.columns)
        if positive is not None and (has_columns or not assumed):
            positive = int(new_code[positive])
        elif not has_columns:
            positive, assumed = _read_positive(source, None)
        return replace(
            self,
            source=source,
            order=order,
            positive=positive,
            assumed=assumed,
            costs=None,
            focus=None,
        )


def _merged_classes(classes: Classes, targets: list[Any]) -> Classes:
    values = list(dict.fromkeys(targets))
    # Groups of neighbours on a scale are a scale too, unless they are numbers with their own.
    are_runs = sum(1 for _ in groupby(targets)) == len(values)
    are_numbers = all(isinstance(value, Real) for value in values)
    has_scale = len(classes) > 2 and classes.scale is not None and not are_numbers
    ordered = are_runs and (classes.ordered or has_scale)
    try:
        check_one_type({"groups": values})
        values = values if ordered else sorted(values, key=natural_key)
    except TypeError:
        pass  # Named groups beside numbered classes stay in the order of their first members.
    kept = {value for value, target in zip(classes.values, targets, strict=True) if value == target}
    display = {value: name for value, name in classes.display.items() if value in kept}
    display |= {value: str(value[-1]) for value in values if isinstance(value, tuple) and value}
    return Classes(tuple(values), display, ordered)


def _read_positive(source: Source, label: Any) -> tuple[int | None, bool]:
    """The positive class, and whether it is assumed."""
    classes, scoring = source.classes, source.scoring
    scoring = scoring if scoring and scoring.columns else None
    is_lone = scoring is not None and len(scoring.columns) == 1
    if label is None:
        codes = range(len(classes)) if scoring is None else scoring.columns
        if len(codes) > 2 or len(classes) < 2:
            return None, False
        words = [str(classes.values[code]).strip().casefold() for code in codes]
        for pair in _NEGATIVE_AND_POSITIVE:
            if set(words) == set(pair):
                return codes[words.index(pair[1])], True
        return max(codes, key=lambda code: _comparable(classes.values[code])), not is_lone
    code = classes.code(label, "pos_label")
    if scoring is not None and not is_lone and len(set(scoring.columns)) < 2:
        raise ValueError(f"pos_label cannot be {quoted(label)}: no other class has a score.")
    if scoring is not None and code not in scoring.columns:
        scored = [classes.values[column] for column in scoring.columns]
        raise ValueError(
            f"pos_label cannot be {quoted(label)}: the scores are those of {listed(scored)}. "
            "Pass a column of scores for each class to switch between them."
        )
    return code, False


def _comparable(value: Any) -> tuple[bool, Any]:
    return (False, sort_key(value)) if not isinstance(value, str | tuple) else (True, str(value))


def read_zero_division(value: Any) -> float:
    if not isinstance(value, Real) or not (value in (0, 1) or value != value):
        raise ValueError(f"zero_division must be 0, 1 or NaN, but it is {quoted(value)}.")
    return float(value)


def evaluate(
    source: Source, options: ClassOptions, threshold: Any, zero_division: Any, costs: Any
) -> Evaluation:
    positive, assumed = _read_positive(source, options.pos_label)
    order = source.classes.order(options.labels)
    evaluation = Evaluation(
        source, order, positive, assumed, None, read_zero_division(zero_division), options=options
    )
    if costs is not None:
        evaluation = evaluation.with_costs(costs)
    if threshold is not None:
        return evaluation.at(threshold)
    if source.scoring is None:
        return evaluation
    if source.scoring.is_binary:
        # Whoever names no threshold is about to look for one.
        _ = evaluation.sweep
    return evaluation.at(evaluation.source.opening(evaluation.rule).threshold)
