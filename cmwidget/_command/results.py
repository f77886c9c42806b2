"""Everything that one run of the command has found."""

from argparse import Namespace
from dataclasses import dataclass, replace
from functools import cached_property

from .._api.confusion_matrix import ConfusionMatrix
from .._export.full_report import Style, full_report
from .._export.markup import Document, Table
from .._model.slices import Slices
from .._model.subject import slice_name
from .flags import in_flags
from .requirements import Outcome, Requirement, outcome_table, outcomes
from .values import parts


@dataclass(frozen=True, eq=False)
class Results:
    given: Namespace
    model: ConfusionMatrix
    style: Style
    requirements: list[Requirement]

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
        return list(outcomes(self.requirements, [(None, self.model), *parts]))

    @cached_property
    def document(self) -> Document:
        metrics = parts(self.given.metrics) if self.given.metrics else None
        sliced = self.slices._sliced if self.slices else None
        report = full_report(self.model._evaluation, self.style, metrics, sliced)
        more = [outcome_table(self.outcomes)] if self.outcomes else []
        return replace(report, tables=report.tables + more, notes=list(map(in_flags, report.notes)))

    @property
    def appendices(self) -> list[Table]:
        """The slices and the requirements, which the report ends with and the view lacks."""
        tables = self.document.tables
        return tables[len(tables) - bool(self.slices) - bool(self.outcomes) :]
