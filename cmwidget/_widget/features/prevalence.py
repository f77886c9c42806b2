"""The class mix that the models are reweighted to."""

from typing import Any

import numpy as np

from ..._core.chunks import Array
from ..._model.evaluation import class_totals
from ..._read.prevalence import read_share, with_share
from ..contract import Feature, Setting, Shown
from ..packing import Json, pack, text
from ..view import View


def _set_prevalence(view: View, shares: Any) -> View:
    """The model on show must take it. On other rows that it does not fit, it lies dormant."""
    chosen = view.run.with_prevalence(shares).choices.prevalence
    return view.with_each(lambda run: run.with_prevalence(None).choosing(prevalence=chosen))


def _set_shares(view: View, shares: Array) -> View:
    return _set_prevalence(view, dict(zip(view.run.source.classes.values, shares, strict=True)))


def _set_share(view: View, shown: Shown, code: int | None, share: float | None) -> View:
    """One class's share, and the others keep their proportions. Without a class, equal shares."""
    run, whole = view.run, view.whole
    if share is None:
        return _set_prevalence(view, None)
    totals = whole.mix.shares if whole.mix else class_totals(run.source, run.choices)
    if code is None:
        return _set_shares(view, (totals > 0) / np.count_nonzero(totals))
    label = shown.label(code)
    if len(totals) == 2 and whole.pos_label == label and "pos_label" not in whole.undecided:
        return _set_prevalence(view, share)
    members = set(run.members([label], shown.merges))
    marked = np.array([each in members for each in run.source.classes.values])
    return _set_shares(view, with_share(totals, marked, read_share(share)))


def _shares(view: View) -> Json:
    whole, choices = view.whole, view.run.choices
    sources = {"now": whole.source, "observed": whole.source.observed}
    totals = {name: class_totals(source, choices) for name, source in sources.items()}
    return {name: pack(own / own.sum()) for name, own in totals.items()}


def _scene(view: View) -> Json:
    whole = view.whole
    return {
        "canReweight": whole.source.can_reweight and len(whole.classes) > 1,
        "mix": text(whole.subject.mix, 200) or None,
    }


FEATURE = Feature(
    {
        "prevalence": Setting(
            lambda view: view.whole.prevalence, _set_prevalence, None, of_model=True
        )
    },
    scene=_scene,
    answers={"shares": _shares},
    commands={"set_share": _set_share},
    of_model=True,
)
