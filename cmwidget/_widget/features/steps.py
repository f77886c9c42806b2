"""Which step of a training run is shown."""

from dataclasses import replace
from typing import Any

from ..._model.history import History, read_step
from ..contract import Feature, Setting, Wire
from ..packing import Json
from ..steps import step_traits
from ..view import View
from .metrics import metrics_of


def _set_step(view: View, step: Any) -> View:
    if step is None:
        return replace(view, step=None)
    view.history.check_has(number := read_step(step))
    if number != view.history.latest and view.run.source.is_multilabel:
        raise ValueError("A multilabel model keeps only the summary of a past step. See history.")
    return replace(view, step=number)


def _in_full(view: View) -> list[Json]:
    """With the counts that the traits leave out. An answer is a message, and is never saved."""
    traits = step_traits(view, lambda name, key, make: make(), metrics_of(view.table), in_full=True)
    return [block for trait in traits.values() for block in trait["blocks"]]


FEATURE = Feature(
    {
        "step": Setting(
            lambda view: view.history.latest if view.step is None else view.step,
            _set_step,
            # The browser follows the latest step for as long as it names none.
            Wire(lambda view, number: view.step),
            of_model=True,
        )
    },
    state=lambda view: {
        "latestSteps": [view.histories.get(name, History()).latest for name in view.runs]
    },
    answers={"steps": _in_full},
    of_model=True,
)
