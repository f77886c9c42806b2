"""A source and the choices made about it. This is the state behind a model."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, final

import numpy as np

from .._core.messages import listed, quoted
from .._count.policies import Cut, PerClass, Policy
from .._read.classes import Classes
from .._read.codes import plain_label
from .._read.costs import NamedCosts, read_costs, read_found_costs
from .._read.prevalence import Prevalence, read_share, read_shares
from .._read.problem import ClassOptions
from .._read.structured.boxes import read_iou
from .._sources.pooling import with_classes
from .._sources.slicing import bins_behind
from .._sources.source import Source
from .choices import Choices, usual_positive
from .corrections import Corrections, read_labels
from .evaluation import Evaluation, evaluate, fitted_mix
from .groups import Groups, Path
from .subject import Subject


@final
@dataclass(frozen=True, eq=False)
class Run:
    """Each `with_` method checks what the user gave, and returns the run with that choice."""

    source: Source
    choices: Choices
    subject: Subject = Subject()  # noqa: RUF009
    notices: tuple[str, ...] = ()
    # How the input was read, so that a later batch can be read the same way.
    options: ClassOptions = ClassOptions()  # noqa: RUF009
    # Those made in a view. The source keeps the truth that it was given.
    corrections: Corrections | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        own = self
        if self.subject.slice:
            own = replace(self, source=self.source.alone(), notices=())
            own = own.choosing(costs=own.whole.costs)
        return Run, tuple(getattr(own, field.name) for field in fields(own))

    @cached_property
    def whole(self) -> Evaluation:
        """On all rows."""
        if self.corrections:
            return self._corrected(self.corrections).whole
        evaluation = evaluate(self.source, self.choices)
        notices = () if evaluation.merges else self.notices
        return replace(evaluation, subject=self._subject_of(evaluation), notices=notices)

    def _subject_of(self, evaluation: Evaluation) -> Subject:
        if iou := evaluation.source.iou:
            return replace(self.subject, iou=iou)
        if mix := evaluation.mix:
            return replace(self.subject, mix=mix.words)
        return self.subject if evaluation.source.is_reweighted else replace(self.subject, mix="")

    @cached_property
    def evaluation(self) -> Evaluation:
        """On the chosen slice."""
        whole = self.whole
        if self.choices.slice is None:
            return whole
        if isinstance(self.choices.slice, dict):
            return whole.where(self.choices.slice)
        column, value = self.choices.slice
        bins = bins_behind(value)
        return whole.on(
            whole.source.split(column, bins)[value], whole.subject.within(column, value)
        )

    @cached_property
    def as_given(self) -> "Run":
        return replace(self, corrections=None) if self.corrections else self

    def _corrected(self, corrections: Corrections) -> "Run":
        """The run whose source has these truths. Its predictions stay as they are."""
        given, count = self.as_given, len(corrections.changes(self.source)[0])
        subject = replace(self.subject, corrected=self.subject.corrected + count)
        run = replace(given, source=corrections.applied(self.source), subject=subject)
        # A threshold that nobody has moved may follow the number of positives.
        policy = given.whole.policy
        return run if run.whole.policy == policy else run.choosing(policy=policy)

    def relabelled(self, given: Any) -> "Run":
        labels = read_labels(given, self.source, "relabel")
        return self._corrected(Corrections.on(self.source).after(labels))

    def settled(self, evaluation: Evaluation) -> "Run":
        """The run that is one of this one's evaluations for good: merged, sliced and cut so."""
        values, source = evaluation.classes.values, evaluation.source
        is_usual = evaluation.assumed and evaluation.positive == usual_positive(source)
        policy = evaluation.policy
        choices = Choices(
            policy and replace(policy, owner=evaluation.new_policy(0).owner),
            None if is_usual else evaluation.pos_label,
            tuple(evaluation.labels) if self.choices.order or evaluation.merges else (),
            focus=tuple(values[code] for code in evaluation.focus or ()),
            costs=evaluation.costs,
            zero_division=evaluation.zero_division,
        )
        if evaluation.mix and evaluation.merges:
            shares = evaluation.counts.support[:, 0] / evaluation.counts.n
            choices = replace(choices, prevalence=Prevalence.of(evaluation.classes, shares))
        elif evaluation.mix:
            choices = replace(choices, prevalence=evaluation.mix.prevalence)
            source = source if source is self.source else source.observed
        return Run(source, choices, evaluation.subject, evaluation.notices, self.options)

    def choosing(self, **choices: Any) -> "Run":
        return replace(self, choices=replace(self.choices, **choices))

    def _behind(self, labels: Any, argument: str) -> list[Any]:
        """The classes that these labels on screen stand for, in their present order."""
        whole = self.whole
        shown = [whole.classes.values[code] for code in whole.classes.codes_of(labels, argument)]
        return self.members(shown, whole.merges) if whole.merges else shown

    def members(self, shown: list[Any], merges: Mapping[Any, Any]) -> list[Any]:
        members: dict[Any, list[Any]] = {label: [] for label in shown}
        for label in self.unmerged_order:
            members.get(merges.get(label, label), []).append(label)
        return [label for own in members.values() for label in own]

    @property
    def unmerged_order(self) -> list[Any]:
        classes = self.source.classes
        every = dict.fromkeys([*self.choices.order, *classes.values])
        return [label for label in every if label in classes.codes]

    def at(self, threshold: Any) -> "Run":
        whole, positive = self.whole, self.choices.positive
        policy = whole.chosen or whole.new_policy(0)
        if hasattr(threshold, "items") and whole.policy:
            policy = whole.policy
        # A class that stays positive inside its closed group keeps the threshold when that opens.
        if policy.owner is not None and whole.merges.get(positive) == policy.owner:
            policy = replace(policy, owner=positive)
        return self.choosing(policy=policy.moved(threshold, whole.rule, whole.classes))

    def at_only(self, threshold: Any) -> "Run":
        """With no class at a threshold of its own, but for those named."""
        policy = self.whole.policy
        return self.choosing(policy=policy and policy.plain).at(threshold)

    def with_slice_if_any(self) -> "Run":
        """Without its slice, if these rows have no such slice."""
        try:
            _ = self.choices.slice and self.evaluation
        except (KeyError, TypeError, ValueError):
            return self.choosing(slice=None)
        return self

    def _check_one_matrix(self, what: str, given: Any) -> None:
        if given is not None and self.source.is_multilabel:
            raise ValueError(f"A multilabel model has no {what}. Use binary(label) for one label.")

    def with_order(self, labels: Any) -> "Run":
        first = self._behind(labels, "labels")
        return self.choosing(order=tuple(dict.fromkeys([*first, *self.choices.order])))

    def with_focus(self, labels: Any) -> "Run":
        self._check_one_matrix("focus", labels)
        focus = () if labels is None else tuple(self._behind(labels, "focus_labels"))
        if labels is not None and not focus:
            raise ValueError("focus_labels is empty. Pass some classes, or None for all.")
        return self.choosing(focus=focus if len(focus) < len(self.source.classes) else ())

    def with_groups(self, groups: Groups | None, expanded: frozenset[Path]) -> "Run":
        self._check_one_matrix("groups", groups)
        if groups is None:
            return self.choosing(groups=None, expanded=frozenset())
        order = tuple(groups.together(self.unmerged_order))
        return self.choosing(groups=groups, expanded=expanded & set(groups.labels), order=order)

    def with_positive(self, label: Any) -> "Run":
        """A binary problem keeps its predictions. Any other opens the new rule afresh."""
        before = self.whole
        if label is not None:
            label = before.classes.values[_positive_code(before.source, label)]
        own = self.choices.positive
        if label is not None and label == before.pos_label == before.merges.get(own, own):
            return self
        run = self.choosing(positive=label)
        after = run.whole
        if after.positive == before.positive:
            return run
        if isinstance(before.costs, NamedCosts) and len(before.classes) > 2:
            # "fp" would come to mean another class's errors.
            run = run.with_costs(before.costs.by_cell())
        if before.source.scoring is None or after.rule == before.rule:
            return run
        if (chosen := before.chosen) is None or not before.scoring.is_binary:
            return run.choosing(policy=None)
        ends = [
            before.source.matching(
                after.rule, Cut(before.rule, replace(chosen.plain, threshold=end))
            )
            for end in np.atleast_1d(chosen.level).tolist()
        ]
        return run.at(tuple(sorted(ends)) if len(ends) > 1 else ends[0])

    def for_score_of(self, label: Any) -> Evaluation:
        whole = self.whole
        if label is not None and whole.unit.has_background:
            return whole.for_class(whole.classes.code(label, "label"))
        return whole if label is None else whole.for_class(_positive_code(whole.source, label))

    def with_costs(self, given: Any) -> "Run":
        whole, held = self.whole, self.source.amounts
        if whole.merges and given is not None:
            raise ValueError("Costs are for the classes themselves. Expand every group first.")
        self._check_one_matrix("costs", given)
        if given is not None and whole.unit.has_background:
            return self.choosing(costs=read_found_costs(given, whole.classes, whole.unit.many))
        if isinstance(given, Mapping):
            whole.check_positive_is_known("Costs by name depend")
        costs = None if given is None else read_costs(given, whole.classes, whole.positive)
        amounts = costs if isinstance(costs, NamedCosts) and costs.per_row else None
        # Where only a rate is edited, the source holds these very amounts already.
        is_held = (
            amounts and held and amounts.label == held.label and held.has_amounts(amounts.per_row)
        )
        source = self.source if is_held else self.source.with_amounts(amounts)
        if amounts and source.amounts:
            costs = replace(amounts, per_row=source.amounts.per_row)
        return replace(self, source=source).choosing(costs=costs)

    def with_prevalence(self, given: Any) -> "Run":
        observed = replace(self, source=self.source.observed).choosing(prevalence=None)
        if given is None:
            return observed
        if self.source.is_multilabel:
            raise ValueError(
                "A row may have several labels, so no weight for it gives each label its share. "
                "Use binary(label).with_prevalence(share) for one label."
            )
        if not self.source.can_reweight:
            many = self.source.unit.many
            raise ValueError(f"A prevalence reweights rows by their class, and these are {many}.")
        if hasattr(given, "items"):
            run = observed.choosing(prevalence=read_shares(given, self.source.classes))
        else:
            run = observed.choosing(prevalence=self._with_positive_at(read_share(given)))
        fitted_mix(run.source, run.choices)
        return run

    def _with_positive_at(self, share: float) -> Prevalence:
        whole = self.whole
        whole.check_positive_is_known("A lone share depends")
        if whole.positive is None or whole.pos_label not in self.source.classes:
            raise ValueError(
                "A lone share is that of the positive class, and no class is. Pass "
                "{label: share} for every class, or use with_pos_label() first."
            )
        return Prevalence(((whole.pos_label, share),))

    def with_iou(self, iou: Any) -> "Run":
        if self.source.iou is None:
            raise ValueError(f"iou is for boxes, and this model counts {self.source.unit.many}.")
        return self.choosing(iou=read_iou(iou))

    def with_weight_kind(self, kind: Any) -> "Run":
        return replace(self, source=self.source.with_weight_kind(kind))

    def with_classes(self, classes: Classes) -> "Run":
        """The same numbers, among these classes, which include the present ones."""
        source = with_classes(self.source, classes)
        if source is self.source:
            return self
        run = replace(self, source=source)
        if self.whole.costs and not run.whole.costs:
            read_costs(self.whole.given_costs, classes, None)
        return run

    def merged(self, groups: Any) -> "Run":
        self._check_one_matrix("groups", groups)
        if not isinstance(groups, Mapping):
            raise TypeError(f"Pass {{label: group}} to merge classes, not {quoted(groups)}.")
        classes, merges = self.source.classes, {}
        for label, group in groups.items():
            if group is None or group != group:
                raise ValueError(f"The group of {quoted(label)} is missing. Leave it out instead.")
            merges[classes.values[classes.code(label, "The mapping")]] = plain_label(group)
        policy = _merged_policy(self.whole, merges) or self.choices.policy
        whole = evaluate(self.source, replace(self.choices, focus=(), policy=policy), merges)
        return self.settled(replace(whole, subject=self._subject_of(whole)))


def _merged_policy(whole: Evaluation, merges: Mapping[Any, Any]) -> Policy | None:
    """Where classes have thresholds of their own, each group takes that of its members."""
    if not (own := whole.own_thresholds) or whole.policy is None:
        return None
    thresholds: dict[Any, float] = {}
    for label in whole.classes.values:
        group, threshold = merges.get(label, label), own.get(label, whole.policy.threshold)
        if thresholds.setdefault(group, threshold) != threshold:
            raise ValueError(
                f"The classes of {quoted(group)} have different thresholds, and a merged class has "
                "one. Merge first, and then set the thresholds."
            )
    shared = whole.policy.threshold
    kept = tuple(each for each in thresholds.items() if each[1] != shared)
    return PerClass(shared, None, whole.policy.is_probability, kept)


def _positive_code(source: Source, label: Any) -> int:
    code = source.classes.code(label, "pos_label")
    if code in source.positive_choices:
        return code
    scored = [source.classes.values[each] for each in source.positive_choices]
    why = (
        f"the scores are those of {listed(scored)} alone"
        if scored
        else "no other class has a score"
    )
    if source.is_multilabel:
        why = "each label has a table of its own"
    if source.unit.has_background:
        why = f"among {source.unit.many}, each class is found against the background"
    raise ValueError(f"pos_label cannot be {quoted(label)}: {why}.")
