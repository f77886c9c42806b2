"""What every widget offers of its model."""

from typing import Any

import pandas as pd

from .._payload.packing import Json, text
from .page import write_page
from .setting import AnyView
from .synced import SyncedWidget

HOST_OPTIONS = ("layout", "tabbable", "tooltip")


def taken(options: dict[str, Any], names: Any) -> dict[str, Any]:
    """The options with these names, which are removed."""
    return {name: options.pop(name) for name in names if name in options}


class ModelWidget(SyncedWidget[AnyView]):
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

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        """Beside the live widget goes what shows where it cannot run."""
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        static = {"text/html": self._static_html(), "text/plain": repr(self)}
        return data | {kind: text(content, 10**7) for kind, content in static.items()}, metadata

    def __repr__(self) -> str:
        return f"<closed {type(self).__name__}>" if self._current is None else repr(self.model)
