"""A frame that is shown with a note under it."""

from html import escape
from typing import Any

import pandas as pd


class NotedFrame(pd.DataFrame):
    """A DataFrame that prints `attrs["note"]` below itself. What is made from it is a plain one."""

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n{self.attrs.get('note', '')}"

    def _repr_html_(self) -> str | None:
        table = super()._repr_html_()
        return table and f"{table}<p>{escape(self.attrs.get('note', ''))}</p>"


def noted(frame: pd.DataFrame, note: str, **facts: Any) -> pd.DataFrame:
    frame = NotedFrame(frame)
    frame.attrs = {"note": note, **facts}
    return frame
