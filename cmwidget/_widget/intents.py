"""What the browser wants. Each intent names the scene that it was made on, and applies to that."""

from dataclasses import replace
from functools import partial

from .contract import Shown
from .features import ASKED, SETTINGS
from .packing import Json
from .view import Change, View

# These are about one model, one label and one positive class. All else is about the view.
_OF_ONE_SCORE = {"threshold", "thresholds", "pinned_threshold", "search", "search_band", "set_cost"}
_SUBJECT = ["model_name", "pos_label"]


def applied(view: View, shown: Shown, intent: Json) -> View:
    """The view after an intent that is a command, or that has `settings` to change."""
    if name := intent.get("ask", ""):
        feature = ASKED[name]
        command = partial(feature.commands[name], shown=shown, **intent.get("with", {}))
        return view.after(command) if feature.of_model else _in_table(view, shown, name, command)
    changes = intent["settings"]
    if changes.get("selected_slice") and intent.get("batch", view.batch) != view.batch:
        raise ValueError("The rows have changed since those slices were listed.")
    for name, setting in SETTINGS.items():
        if name in changes and setting.wire:
            change = partial(setting.received, shown=shown, value=changes[name])
            view = _in_table(view, shown, name, change)
            if name in _SUBJECT:
                # A threshold that comes with it is for the new score.
                shown = replace(shown, **{name: setting.get(view)})
    return view


def _in_table(view: View, shown: Shown, name: str, change: Change) -> View:
    if name not in _OF_ONE_SCORE:
        return view.with_table(change)
    # If the view has moved on since, it goes back for this change.
    subject = ["selected_class", "model_name"] if view.detail else _SUBJECT
    now = {key: own for key in subject if (own := SETTINGS[key].get(view)) != getattr(shown, key)}
    there = with_settings(view, {key: getattr(shown, key) for key in now})
    is_other_class = "pos_label" in now and len(view.whole.classes) > 2
    if is_other_class or there.table.whole.subject.label != shown.label_name:
        raise ValueError("That was for the score of another class, which is no longer shown.")
    back = with_settings(there.with_table(change), now)
    if not now:
        return back
    # Leaving a score drops its pin.
    pin, rival = view.table.pinned_threshold, view.table.compare_to
    return back.with_table(partial(replace, pinned_threshold=pin, compare_to=rival))


def with_settings(view: View, values: Json) -> View:
    """The view with these values of traits."""
    for name, setting in SETTINGS.items():
        if name in values:
            view = setting.set(view, values[name])
    return view


def answer_to(view: View, name: str, arguments: Json) -> object:
    feature = ASKED[name]
    return feature.answers[name](feature.within(view), **arguments)
