"""What the browser wants. Each intent names the scene that it was made on, and applies to that."""

from .contract import Shown
from .features import ASKED, SETTINGS
from .packing import Json
from .view import Change, View

# These are about one model, one label and one positive class. All else is about the view.
_OF_ONE_SCORE = {"threshold", "pinned_threshold", "search", "set_cost"}


def applied(view: View, shown: Shown, intent: Json) -> View:
    """The view after an intent that is a command, or that has `settings` to change."""
    if name := intent.get("ask", ""):
        feature = ASKED[name]

        def command(own: View) -> View:
            return feature.commands[name](own, shown, **intent.get("with", {}))

        return view.after(command) if feature.of_model else _in_table(view, shown, name, command)
    changes = intent["settings"]
    if changes.get("selected_slice") and intent.get("batch", view.batch) != view.batch:
        raise ValueError("The rows have changed since those slices were listed.")
    for name, setting in SETTINGS.items():
        if name in changes and setting.wire:
            view = _in_table(view, shown, name, _receiving(name, shown, changes[name]))
    return view


def _receiving(name: str, shown: Shown, value: object) -> Change:
    return lambda view: SETTINGS[name].received(view, shown, value)


def _in_table(view: View, shown: Shown, name: str, change: Change) -> View:
    if name not in _OF_ONE_SCORE:
        return view.with_table(change)
    # If the view has moved on since, it goes back for this change.
    subject = {"model_name": shown.model_name, "pos_label": shown.pos_label}
    if view.detail:
        subject = {"selected_class": shown.open_label}
    now = {key: own for key in subject if (own := SETTINGS[key].get(view)) != subject[key]}
    if "pos_label" in now and len(view.whole.classes) > 2:
        raise ValueError("That was for the score of another class, which is no longer shown.")
    there = with_settings(view, {key: subject[key] for key in now}).with_table(change)
    return with_settings(there, now)


def with_settings(view: View, values: Json) -> View:
    """The view with these values of traits."""
    for name, setting in SETTINGS.items():
        if name in values:
            view = setting.set(view, values[name])
    return view


def answer_to(view: View, name: str, arguments: Json) -> object:
    feature = ASKED[name]
    return feature.answers[name](feature.within(view), **arguments)
