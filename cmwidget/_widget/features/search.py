"""Find threshold: the best one for a goal."""

from dataclasses import replace

from ..._metrics.overall import COST
from ..._model.thresholds import best_threshold
from ..contract import CONFIDENCE, Feature, Shown, here
from ..packing import Json, text
from ..view import View
from .goal import with_goal
from .metrics import metric_named


def _search(view: View, shown: Shown, metric: str, limits: Json, confident: bool) -> View:
    goal, confidence = metric_named(view, metric), CONFIDENCE if confident else None
    at_least, at_most = (
        {metric_named(view, name): value for name, value in limits.get(side, {}).items()}
        for side in ("at_least", "at_most")
    )
    threshold = best_threshold(
        view.evaluation, goal, at_least, at_most, confidence, lambda each: each.title
    )
    conditions = " and ".join(
        f"{limit.title} {sign} {value:,.10g}"
        for sign, side in (("≥", at_least), ("≤", at_most))
        for limit, value in side.items()
    )
    sentence = f"{'Best' if goal.better == 'higher' else 'Lowest'} {goal.title}"
    sentence += f" with {conditions}" * bool(conditions) + " (95% confidence)" * confident
    # Costs come last there, and leave a goal that does not name them standing.
    uses_costs = COST in (goal, *at_least, *at_most)
    moved = view.with_run(view.run.at_only(threshold))
    found = here(moved), text(sentence), view.drawn_from[: None if uses_costs else -1]
    return with_goal(replace(moved, found=found), at_least, at_most)


FEATURE = Feature(commands={"search": _search})
