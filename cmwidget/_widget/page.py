"""A widget as one HTML file that needs no network and no Python."""

import base64
import hashlib
import json
from html import escape
from pathlib import Path
from typing import Any

from .packing import Json
from .synced import BUNDLE

_START = """
const saved = JSON.parse(document.getElementById("cmwidget-state").textContent);
globalThis.cmwidgetPage(document.getElementById("cmwidget"), saved);
"""

_THINNING = "This page has few thresholds, so that no row’s weight or amount can be worked out."

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title>
<style>
:root {{ color-scheme: {scheme}; font-family: system-ui, sans-serif; }}
main {{ max-width: 1040px; margin: 24px auto; padding: 0 8px; }}
h1 {{ font-size: 18px; font-weight: 600; }}
</style>
</head>
<body>
<main>
<h1>{title}</h1>
<p>{note}</p>
<div id="cmwidget"></div>
<p><small>{thinning}</small></p>
<noscript>{fallback}</noscript>
</main>
<script type="application/json" id="cmwidget-state">{state}</script>
<script type="module">{script}</script>
</body>
</html>
"""


def write_page(path: Any, saved: Json, fallback: str, title: str, note: str | None) -> None:
    script = BUNDLE + _START
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    theme = saved["state"]["_state"]["settings"]["theme"]
    scene = saved["state"]["_scene"]
    subject = scene.get("subject")
    page = _PAGE.format(
        policy=f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data: blob:",
        title=escape(f"{title} · {subject}" if subject else title),
        note=escape(note or ""),
        thinning=_THINNING if scene.get("isThinned") else "",
        scheme="light dark" if theme == "auto" else theme,
        fallback=fallback,
        # With no "<" in it, no label can end the script element.
        state=json.dumps(saved, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
    )
    Path(path).write_text(page, encoding="utf-8", errors="replace", newline="\n")
