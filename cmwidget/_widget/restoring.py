"""The Python that restores a view."""

from .._export.code import literal, with_imports
from .._inputs.costs import NamedCosts
from .setting import is_same
from .settings import SETTINGS
from .view import View

_PASSING = ("tab", "theme", "slice_by")
# The widget that runs the code may have been opened with other values for these.
_ALWAYS = ("model_name", "groups", "pos_label", "costs", "labels", "threshold")


def restoring_code(view: View) -> str:
    """Assignments that take a new widget `w` of the same data to this view."""
    plain = View(view.models, view.models, view.model_name)
    lines = []
    for name, setting in SETTINGS.items():
        value = setting.read(view)
        is_stated = name in _ALWAYS and value is not None
        is_stated |= name == "pos_label" and view.whole.threshold is not None
        if name in _PASSING or (not is_stated and is_same(value, setting.read(plain))):
            continue
        if name == "threshold":
            lines += _rival_threshold(view)
        costs = view.whole.costs
        if name == "costs" and isinstance(costs, NamedCosts) and costs.per_row:
            rates = {outcome: cost for outcome, cost in value.items() if isinstance(cost, float)}
            lines.append(f"w.costs = w.costs | {literal(rates)}")
        else:
            lines.append(f"w.{name} = {literal(value)}")
    return with_imports("\n".join(lines) + "\n")


def _rival_threshold(view: View) -> list[str]:
    if view.rival is None or view.rival.threshold is None:
        return []
    there, back = (f"w.model_name = {literal(name)}" for name in (view.compare_to, view.model_name))
    return [there, f"w.threshold = {literal(view.rival.threshold)}", back]
