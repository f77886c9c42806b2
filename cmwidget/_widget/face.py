"""What every widget offers of its model."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from IPython.display import display

from .._payload.packing import Json, text
from .page import write_page
from .setting import AnyView
from .still import Bundle, Still
from .synced import SyncedWidget

HOST_OPTIONS = ("layout", "tabbable", "tooltip")


def taken(options: dict[str, Any], names: Any) -> dict[str, Any]:
    """The options with these names, which are removed."""
    return {name: options.pop(name) for name in names if name in options}


class ModelWidget(SyncedWidget[AnyView]):
    def __init__(self, view: AnyView, **options: Any) -> None:
        self._still = Still(self._static)
        super().__init__(view, **options)

    @property
    def model(self) -> Any:
        raise NotImplementedError

    @property
    def matrix(self) -> pd.DataFrame:
        return self.model.matrix

    @property
    def metrics(self) -> pd.DataFrame:
        return self.model.metrics

    @property
    def summary(self) -> pd.Series:
        return self.model.summary

    def to_html(
        self,
        path: Any,
        *,
        examples_per_cell: int = 0,
        title: str = "Confusion matrix",
        note: str | None = None,
    ) -> None:
        """Write one file that works without Python or a network, and opens as the widget is now.

        `note` is a line under the title, as for the reason for the threshold.
        It holds no rows, unless `examples_per_cell` asks for some, with their data and images.
        """
        write_page(path, self._saved(examples_per_cell), self._static_html(), title, note)

    def _saved(self, examples_per_cell: int) -> Json:
        """The state, and the answers that an exported page can give."""
        raise NotImplementedError

    def _static_html(self) -> str:
        return self.model._repr_html_()

    def _static(self) -> Bundle:
        """What shows where the widget cannot run."""
        static = {"text/html": self._static_html(), "text/plain": repr(self)}
        return {kind: text(content, 10**7) for kind, content in static.items()}

    def _ipython_display_(self) -> None:
        self.add_class(self._still.key)
        data, metadata = super()._repr_mimebundle_() or ({}, {})
        # The still is the fallback. One here would show beside it, and go out of date.
        display(data | {"text/plain": ""}, metadata=metadata, raw=True)
        self._still.show()

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        """For hosts other than IPython, which take one output."""
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return data | self._static(), metadata

    def _change(self, change: Callable[[AnyView], AnyView]) -> None:
        try:
            super()._change(change)
        finally:
            # An observer that raises does not undo the change.
            self._still.changed()

    def close(self) -> None:
        """Remove the widget from the page and free its data."""
        if self.comm is not None:
            self._still.close()
        super().close()

    def __repr__(self) -> str:
        return f"<closed {type(self).__name__}>" if self._current is None else repr(self.model)
