"""Choices applied to a source. Every result follows from this."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, final

import numpy as np

from .._core.chunks import Array
from .._core.messages import listed
from .._core.sentinels import OTHER
from .._core.units import Unit
from .._count.policies import Cut, Level, Policy
from .._count.rules import Rule
from .._count.sweep import Sweep
from .._count.tables import Summable, Tables
from .._metrics.counts import Counts, MixKind
from .._read.classes import Classes
from .._read.conditions import Where, read_where
from .._read.costs import Costs, NamedCosts
from .._read.scores import Scoring
from .._sources.source import Source
from .choices import Choices, is_plainly_positive, usual_positive
from .groups import Groups, merged
from .mix import Mix, mix_of
from .subject import Subject, where_name

NO_SCORES = "This model has no scores, and so no threshold. Build it from y_score."
_STARTING_POINT = (
    "This threshold is only a starting point: it flags as many rows as there are positives."
)


@final
@dataclass(frozen=True, eq=False)
class Evaluation:
    """Closed groups are merged in `source`, and classes are given by their codes there."""

    source: Source
    order: Array
    positive: int | None
    # Whether nobody chose the positive class.
    assumed: bool
    # None unless somebody has moved it, on scores like these.
    chosen: Policy | None
    zero_division: float
    costs: Costs | None = None
    focus: tuple[int, ...] | None = None
    groups: Groups | None = None
    # What stands for each label inside a closed group.
    merges: Mapping[Any, Any] = field(default_factory=dict)
    subject: Subject = Subject()  # noqa: RUF009
    notices: tuple[str, ...] = ()
    # The prevalence that these very rows were reweighted to. A slice of them has none.
    mix: Mix | None = None

    @property
    def classes(self) -> Classes:
        return self.source.classes

    @property
    def unit(self) -> Unit:
        return self.source.unit

    @property
    def scoring(self) -> Scoring:
        if self.source.scoring is None:
            raise ValueError(NO_SCORES)
        return self.source.scoring

    @cached_property
    def rule(self) -> Rule:
        _ = self.scoring
        return self.source.rule(self.positive)

    @cached_property
    def policy(self) -> Policy | None:
        if self.chosen or self.source.scoring is None:
            return self.chosen
        return self.new_policy(self.source.opening(self.rule).threshold)

    @cached_property
    def cut(self) -> Cut | None:
        return Cut(self.rule, self.policy.among(self.classes)) if self.policy else None

    @property
    def threshold(self) -> Level | None:
        return self.policy.level if self.policy else None

    @property
    def own_thresholds(self) -> Mapping[Any, float]:
        """Of the classes that do not use the shared one."""
        return self.cut.policy.handles if self.cut else {}

    @property
    def sweep(self) -> Sweep:
        return self.source.sweep(self.rule)

    @cached_property
    def table(self) -> Tables:
        return self.source.table(self.cut)

    @cached_property
    def counts(self) -> Counts:
        return self.source.counts(self.cut, self.counts_of)

    def counts_of(self, tables: Summable) -> Counts:
        mix: MixKind = "set" if self.mix else "part" if self.source.is_reweighted else None
        scale = self.classes.scale
        return Counts(tables, self.zero_division, self.costs, scale, unit=self.unit, mix=mix)

    @property
    def labels(self) -> list[Any]:
        return [self.classes.values[code] for code in self.order.tolist()]

    @property
    def pos_label(self) -> Any:
        return None if self.positive is None else self.classes.values[self.positive]

    @property
    def is_at_opening(self) -> bool:
        opening = self.source.opening(self.rule).threshold
        return self.threshold == opening and not self.own_thresholds

    @property
    def given_costs(self) -> Any:
        return self.costs and self.costs.as_given(self.positive)

    @property
    def weight_kind(self) -> str | None:
        observed = self.source.observed
        return observed.weight_kind if observed.weighted else None

    @property
    def prevalence(self) -> Any:
        """As `with_prevalence` takes it."""
        is_known = "pos_label" not in self.undecided
        return self.mix.as_given(self.pos_label if is_known else None) if self.mix else None

    @property
    def undecided(self) -> list[str]:
        """The arguments that the data cannot tell, and that nobody has given."""
        is_guessed = self.assumed and not is_plainly_positive(self.source, self.positive or 0)
        needs = {"pos_label": is_guessed, "weight_kind": self.source.weight_kind is None}
        return [argument for argument, is_needed in needs.items() if is_needed]

    def check_positive_is_known(self, what: str) -> None:
        if "pos_label" in self.undecided:
            raise ValueError(
                f"{what} on which of {listed(self.labels)} is the positive class, the one to be "
                "found. Pass pos_label, or use with_pos_label().",
            )

    @property
    def opening_note(self) -> str | None:
        """Why the threshold is where it is, if that is only a starting point."""
        scoring = self.source.scoring
        if scoring is None or self.rule.usual_threshold(scoring) is not None:
            return None
        return _STARTING_POINT if self.is_at_opening else None

    def codes(self, label: Any, argument: str) -> list[int] | None:
        """The classes behind a row or column of the matrix. None stands for any."""
        if label is None:
            return None
        if label is self.unit.no_class:
            return [len(self.classes)]
        if label is OTHER and self.focus is not None:
            return sorted(set(range(len(self.classes))) - set(self.focus))
        return [self.classes.code(label, argument)]

    def for_class(self, code: int | None) -> "Evaluation":
        """For the curves of another class's score than the one that is thresholded."""
        if code is not None and self.unit.has_background:
            return self.on(self.source.of_class(code), self.subject)
        return self if code in (None, self.positive) else replace(self, positive=code, chosen=None)

    def on(self, part: Source, subject: Subject) -> "Evaluation":
        """On some of the rows, at the threshold of all."""
        return replace(self, source=part, chosen=self.policy, subject=subject, mix=None)

    def where(self, given: Where) -> "Evaluation":
        """On the rows that meet every condition."""
        if not (where := read_where(given, self.source.columns)):
            return self
        source = self.source.keep("where", repr(where), lambda: self.source.where(where), most=12)
        part = self.on(source, self.subject.narrowed(where_name(where)))
        if not np.nansum(part.counts.classes):
            raise ValueError(f"There are no {self.unit.many} where {where_name(where)}.")
        return part

    def new_policy(self, threshold: float) -> Policy:
        owner = None if self.rule.positive is None else self.pos_label
        return self.source.policy_kind(threshold, owner, self.scoring.are_mostly_probabilities)


def evaluate(given: Source, choices: Choices, merges: Mapping[Any, Any] = {}) -> Evaluation:
    """On all rows, with those of the choices that fit them. `merges` take the place of groups."""
    given = given.at_iou(choices.iou)
    if given.is_multilabel:
        choices = replace(choices, groups=None, focus=(), costs=None)
    mix = None
    if choices.prevalence and given.can_reweight:
        with suppress(ValueError):
            mix = fitted_mix(given, choices)
    given = mix.source if mix else given
    groups, source = _among(given, "groups", choices.groups), given
    if merges:
        source = merged(given, merges)
    elif groups and (
        merges := given.keep(
            "merges", (groups, choices.expanded), lambda: groups.merges(choices.expanded)
        )
    ):
        source = given.keep("merged", (groups, choices.expanded), lambda: merged(given, merges))
    size = len(source.classes)

    def codes(labels: tuple[Any, ...]) -> list[int]:
        found = map(source.classes.codes.get, map(merges.get, labels, labels) if merges else labels)
        return [code for code in dict.fromkeys(found) if code is not None]

    order = np.array(codes((*choices.order, *(given.classes.values if merges else ()))), np.intp)
    chosen = [code for code in codes((choices.positive,)) if code in source.positive_choices]
    positive, focus = chosen[0] if chosen else usual_positive(source), tuple(codes(choices.focus))
    if not chosen and merges and given.scoring and given.scoring.is_binary:
        # New names for two scored classes must not turn the threshold around.
        (positive,) = codes((given.classes.values[usual_positive(given) or 0],))
    evaluation = Evaluation(
        source,
        np.append(order, np.delete(np.arange(size), order)) if len(order) else np.arange(size),
        positive,
        assumed=not chosen and positive is not None and len(source.positive_choices) > 1,
        chosen=choices.policy,
        zero_division=choices.zero_division,
        costs=None if merges else _fitting_costs(source, choices.costs, positive),
        focus=focus if 0 < len(focus) < size else None,
        groups=groups,
        merges=merges,
        mix=mix,
    )
    fits = (
        source.scoring
        and choices.policy
        and choices.policy.is_like(evaluation.new_policy(0), merges)
    )
    return evaluation if fits or not choices.policy else replace(evaluation, chosen=None)


def class_totals(source: Source, choices: Choices) -> Array:
    """The weight of each class's actual rows. The choices only say which table is cheapest."""
    plain = Choices(choices.policy, choices.positive)
    return source.keep("totals", 0, lambda: evaluate(source, plain).counts.support[:, 0])


def fitted_mix(source: Source, choices: Choices) -> Mix:
    assert choices.prevalence is not None
    return mix_of(source, choices.prevalence, lambda own: class_totals(own, choices))


def _among(source: Source, kind: str, chosen: Any) -> Any:
    """Groups or costs for the source's classes, as the same object each time."""
    if chosen is None or chosen.classes is source.classes:
        return chosen
    return source.keep(kind, chosen, lambda: chosen.among(source.classes))


def _fitting_costs(source: Source, chosen: Costs | None, positive: int | None) -> Costs | None:
    costs = _among(source, "costs", chosen)
    if source.unit.has_background != (isinstance(costs, NamedCosts) and costs.positive is None):
        return None
    if not isinstance(costs, NamedCosts):
        return costs
    if len(source.classes) > 2 and costs.positive != positive:
        return None
    if not costs.per_row or not (held := source.amounts):
        return None if costs.per_row else costs
    return source.keep("amounts", costs, lambda: replace(costs, per_row=held.per_row))
