import re
from pathlib import Path

import cmwidget

LAYERS = [
    "inputs",
    "counts",
    "metrics",
    "engines",
    "sources",
    "model",
    "export",
    "api",
    "payload",
    "widget",
]


def test_imports_run_one_way():
    package = Path(cmwidget.__file__).parent
    assert {path.name for path in package.glob("_[a-z]*/") if path.is_dir()} == {
        f"_{name}" for name in LAYERS
    }
    for place, layer in enumerate(LAYERS):
        for path in package.glob(f"_{layer}/*.py"):
            imported = re.findall(r"from \.\._(\w+)", path.read_text(encoding="utf-8"))
            assert not set(imported) & set(LAYERS[place:]), path.name
