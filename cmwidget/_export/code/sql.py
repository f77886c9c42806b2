"""A policy as a SQL expression. It is NULL where a row abstains."""

import math
from numbers import Real
from typing import Any

from ..._model.shipping import Shipped
from ..._read.scores import as_compared

_MOST_COLUMNS = 200
# EXP overflows a little above this, which some databases refuse.
_MOST_EXPONENT = 700
_SHORT_DIGITS = 15
_ROUNDED = "-- The scores are {}, so each threshold is rounded to that type, as NumPy does it.\n"


def as_sql(shipped: Shipped) -> str:
    if len(shipped.scored) > _MOST_COLUMNS:
        raise ValueError(f"SQL is written for up to {_MOST_COLUMNS} score columns.")
    if shipped.needs_labels and shipped.scored:
        raise ValueError(
            "This classifier’s top class does not follow from its scores, as SQL needs."
        )
    writer, rule, precision = _Writer(shipped), shipped.cut.rule, shipped.scoring.precision
    if shipped.scoring.stacked:
        written = writer.each_label()
    elif not shipped.scored:
        written = writer.confident_label()
    elif rule.positive is None:
        written = writer.top_class()
    else:
        written = writer.one_class() if rule.picks else writer.two_classes()
    return f"{_ROUNDED.format(precision) if precision.itemsize < 8 else ''}{written}\n"


class _Writer:
    def __init__(self, shipped: Shipped) -> None:
        self.shipped, self.scoring, self.policy = shipped, shipped.scoring, shipped.cut.policy
        self.columns = [_identifier(name) for name in _column_names(shipped)]
        self.labels = _literals(shipped.classes.values)

    def _label(self, place: int) -> str:
        return self.labels[self.scoring.columns[place]]

    def _number(self, threshold: float) -> str:
        return _double(float(as_compared(threshold, self.scoring.precision)))

    def _score(self, *places: int) -> str:
        if len(places) > 1:
            return _greatest([self._score(place) for place in places])
        own, transform = self.columns[places[0]], self.scoring.transform
        if transform != "from_logits":
            return f"{own} - {self.columns[1 - places[0]]}" if transform else own
        is_lone = len(self.scoring.columns) <= 1
        others = ["0"] if is_lone else [each for each in self.columns if each != own]
        odds = (f"EXP(LEAST({each} - {_widened(own)}, {_MOST_EXPONENT}))" for each in others)
        return f"1 / (1 + {' + '.join(odds)})"

    def _unscored(self, columns: list[str]) -> list[str]:
        """Databases hold NaN to be above every number."""
        tests = [f"{each} IS NULL OR {_widened(each)} = 'NaN'" for each in columns]
        if self.scoring.skips_empty_rows:
            tests.append(" AND ".join(f"{each} = 0" for each in self.columns))
        return [f"WHEN {test} THEN NULL" for test in tests]

    def _best_of(self, outcomes: dict[int, str]) -> str:
        """The first of the highest columns decides, as in `argmax`."""
        highest = _greatest([self.columns[place] for place in outcomes])
        branches = [f"WHEN {self.columns[place]} THEN {then}" for place, then in outcomes.items()]
        return _case(branches, f" {highest}", "  ") if branches else "NULL"

    def two_classes(self) -> str:
        rule, own = self.shipped.cut.rule, self.shipped.cut.rule.reading.own
        used = self.columns if self.scoring.transform else [self.columns[place] for place in own]
        score = self._score(*own)
        positive, negative = (self.labels[code or 0] for code in (rule.positive, rule.negative))
        return _case(
            [
                *self._unscored(used),
                f"WHEN {score} >= {self._number(self.policy.threshold)} THEN {positive}",
                f"WHEN {score} < {self._number(self.policy.low)} THEN {negative}",
            ]
        )

    def one_class(self) -> str:
        reading = self.shipped.cut.rule.reading
        passes = f"{self._score(*reading.own)} >= {self._number(self.policy.threshold)}"
        return _case(
            [
                *self._unscored(self.columns),
                f"WHEN {passes} THEN {self._label(reading.own[0])}",
                f"ELSE {self._best_of({place: self._label(place) for place in reading.rivals})}",
            ]
        )

    def top_class(self) -> str:
        outcomes = {
            place: f"CASE WHEN {self._score(place)} >= {self._number(threshold)} "
            f"THEN {self._label(place)} END"
            for place, threshold in enumerate(self.shipped.thresholds)
        }
        return _case([*self._unscored(self.columns), f"ELSE {self._best_of(outcomes)}"])

    def confident_label(self) -> str:
        name = self.shipped.label_column
        column = _identifier(name if isinstance(name, str) else "label")
        thresholds = self.policy.of_classes(len(self.labels)).tolist()
        branches = [
            f"WHEN {column} = {label} AND {self._score(0)} >= {self._number(at)} THEN {label}"
            for label, at in zip(self.labels, thresholds, strict=False)
        ]
        return _case([*self._unscored(self.columns), *branches])

    def each_label(self) -> str:
        return ",\n".join(
            f"CASE WHEN {_widened(self.columns[place])} <> 'NaN' AND {self._score(place)} >= "
            f"{self._number(threshold)} THEN TRUE ELSE FALSE END AS {_identifier(f'is_{label}')}"
            for place, (label, threshold) in enumerate(
                zip(self.shipped.scored, self.shipped.thresholds, strict=True)
            )
        )


def _column_names(shipped: Shipped) -> list[Any]:
    """The user's own, or else `score`, or `score_` and each class."""
    scored = shipped.scored
    if names := shipped.column_names:
        return names
    if len(scored) <= 1:
        return ["score"]
    is_merged = len(set(scored)) < len(scored)
    return [f"score_{each}" for each in (range(len(scored)) if is_merged else scored)]


def _case(branches: list[str], subject: str = "", indent: str = "") -> str:
    return f"\n{indent}".join([f"CASE{subject}", *(f"  {each}" for each in branches), "END"])


def _greatest(values: list[str]) -> str:
    return values[0] if len(values) == 1 else f"GREATEST({', '.join(values)})"


def _widened(value: str) -> str:
    return f"CAST({value} AS DOUBLE PRECISION)"


def _identifier(name: Any) -> str:
    return '"' + str(name).replace('"', '""') + '"'


def _double(value: float) -> str:
    """Without an exponent, many digits are a decimal, which may not become the nearest double."""
    if math.isinf(value):
        return _widened("'Infinity'" if value > 0 else "'-Infinity'")
    digits = repr(value)
    return digits if "e" in digits or len(digits) <= _SHORT_DIGITS else f"{digits}e0"


def _literals(labels: tuple[Any, ...]) -> list[str]:
    """All of one type, as the branches of a CASE must be."""
    if all(isinstance(label, bool) for label in labels):
        return [str(label).upper() for label in labels]
    if all(isinstance(label, Real) and math.isfinite(label) for label in labels):
        return [repr(label) for label in labels]
    return ["'" + str(label).replace("'", "''") + "'" for label in labels]
