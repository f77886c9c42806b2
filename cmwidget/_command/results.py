"""Everything that one run of the command has found."""

from argparse import Namespace
from dataclasses import dataclass, replace
from functools import cached_property

from .._api.confusion_matrix import ConfusionMatrix
from .._export.full_report import full_report, unscored_note
from .._export.markup import Document, Table
from .._export.report_choices import Style
from .._metrics.registry import of_scores
from .._model.slices import Slices
from .._model.subject import slice_name
from .flags import in_flags
from .requirements import Outcome, Requirement, outcome_table, outcomes
from .values import parts


@dataclass(frozen=True, eq=False)
class Results:
    given: Namespace
    style: Style
    requirements: list[Requirement]
    model: ConfusionMatrix
    rival: ConfusionMatrix | None = None

    @cached_property
    def slices(self) -> Slices[ConfusionMatrix] | None:
        if self.given.by is None:
            return None
        return self.model.by(self.given.by, every=self.given.every, time_zone=self.given.time_zone)

    @cached_property
    def parts(self) -> list[tuple[str, ConfusionMatrix]]:
        return [(slice_name(value), part) for value, part in (self.slices or {}).items()]

    @cached_property
    def outcomes(self) -> list[Outcome]:
        parts = self.parts if self.given.each_slice else []
        return list(
            outcomes(self.requirements, [(None, self.model), *parts], self.style.confidence or 0.95)
        )

    @cached_property
    def document(self) -> Document:
        metrics = parts(self.given.metrics) if self.given.metrics else None
        sliced = self.slices._sliced if self.slices else None
        rival = self.rival._evaluation if self.rival else None
        report = full_report(self.model._evaluation, self.style, metrics, sliced, rival)
        title = [self.given.title] if self.given.title else []
        return Document(title + report.lines, report.tables, list(map(in_flags, report.notes)))

    @property
    def checked(self) -> Document:
        """The report, and then how each requirement came out."""
        more = [outcome_table(self.outcomes)] if self.outcomes else []
        return replace(self.document, tables=self.document.tables + more)

    @property
    def appendices(self) -> list[Table]:
        """The tables that the report ends with, and that the view lacks."""
        tables = self.checked.tables
        return tables[len(tables) - sum(map(bool, (self.slices, self.rival, self.outcomes))) :]

    @property
    def doubts(self) -> list[str]:
        """What could let a requirement be met for a wrong reason."""
        own, found = self.model._evaluation, []
        if own.policy and self.given.threshold:
            low, high = own.sweep.extremes
            if high > 1.5 and 0 < own.policy.threshold < 1 and low >= 0:
                found.append(
                    f"The scores run from {low:g} to {high:g}, and so are no probabilities, but "
                    f"--threshold {self.given.threshold} looks like one."
                )
        if own.policy and self.requirements and (note := unscored_note(own)):
            found += [note] * any(of_scores(each.metric) is not None for each in self.requirements)
        return found
