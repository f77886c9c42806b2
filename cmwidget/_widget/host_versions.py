"""What differs between the widget libraries' versions. Colab has ipywidgets 7 and traitlets 5.7."""

from typing import TYPE_CHECKING, Any

import anywidget
import ipywidgets
import traitlets
from ipywidgets.widgets.widget import JUPYTER_WIDGETS_ECHO

if TYPE_CHECKING:
    AnyTrait = traitlets.TraitType[Any, Any]
else:
    # traitlets 5.7 cannot subscript it.
    AnyTrait = traitlets.TraitType


class HostWidget(anywidget.AnyWidget):
    """An anywidget that behaves alike under ipywidgets 7 and 8."""

    if not hasattr(ipywidgets.DOMWidget, "tooltip"):
        # Version 7 draws neither, but a notebook that passes them still runs.
        tabbable = traitlets.Bool(None, allow_none=True)
        tooltip = traitlets.Unicode(None, allow_none=True)

    def _echo(self, state: dict[str, Any]) -> None:
        """Confirm the browser's values, for which version 8's front end waits."""
        if state and JUPYTER_WIDGETS_ECHO:
            self.comm.send({"method": "echo_update", "state": state, "buffer_paths": []})

    def close(self) -> None:
        super().close()
        # Each version turns off only the one that it displays through.
        for method in ("_ipython_display_", "_repr_mimebundle_"):
            setattr(self, method, None)
