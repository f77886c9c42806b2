"""The front end's script, which a widget and an exported page both carry."""

from pathlib import Path

BUNDLE = (Path(__file__).parents[1] / "static" / "widget.js").read_text(encoding="utf-8")
