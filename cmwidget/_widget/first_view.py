"""The view that some runs open on."""

from .._metrics.clustering import cluster
from .sharing import usual_sharers
from .view import Runs, View

# More classes than this are drawn small, where only their order can show any structure.
_MANY_CLASSES = 24


def opening_view(runs: Runs) -> View:
    view = View(runs, model_name=next(iter(runs)), same_threshold=usual_sharers(runs))
    run, classes = view.run, view.whole.classes
    is_unordered = not classes.ordered and not run.choices.order
    if len(classes) > _MANY_CLASSES and is_unordered and not run.source.is_multilabel:
        order = tuple(classes.values[code] for code in cluster(view.whole.table).order.tolist())
        view = view.with_each(lambda each: each.choosing(order=order))
    return view
