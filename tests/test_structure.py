import ast
import graphlib
import inspect
from importlib.util import resolve_name
from pathlib import Path

import pytest

import cmwidget
from cmwidget import ConfusionMatrix, ConfusionMatrixWidget, MultilabelMatrix
from cmwidget._widget.features import SETTINGS

PACKAGE = Path(cmwidget.__file__).parent
LAYERS = [
    "_core",
    "_read",
    "_count",
    "_metrics",
    "_sources",
    "_model",
    "_export",
    "_api",
    "_widget",
    "_command",
]


def imports():
    """For each module, those of the package that it imports, also inside functions."""
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for path in PACKAGE.glob("_*/**/*.py")
    }
    graph = {}
    for name, path in paths.items():
        graph[name] = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = resolve_name(
                    "." * node.level + (node.module or ""), name.rpartition(".")[0]
                )
                inside = {f"{module}.{each.name}" for each in node.names} & paths.keys()
                graph[name] |= inside or {module if module in paths else f"{module}.__init__"}
    return graph


def test_imports_run_one_way():
    graph = imports()
    assert {name.split(".")[1] for name in graph} == set(LAYERS)
    # A model's page and its figures by fold or time are views, imported only when asked for.
    upwards = {
        "cmwidget._api.confusion_matrix": {"cmwidget._widget.page", "cmwidget._widget.run_figures"}
    }
    for name, imported in graph.items():
        own = imported - upwards.get(name, set())
        highest = max((LAYERS.index(each.split(".")[1]) for each in own), default=0)
        assert highest <= LAYERS.index(name.split(".")[1]), name
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(graph)


def test_multilabel_is_the_same_product():
    tags = [{"cat"}, {"cat", "dog"}]
    w = ConfusionMatrixWidget(tags, tags)
    assert isinstance(w, ConfusionMatrixWidget)
    assert type(w.model) is type(ConfusionMatrix(tags, tags)) is MultilabelMatrix
    assert isinstance(w.model, ConfusionMatrix)
    w.close()


@pytest.mark.parametrize("kind", [ConfusionMatrix, MultilabelMatrix, ConfusionMatrixWidget])
@pytest.mark.parametrize("name", [None, "from_counts", "from_estimator", "from_frame"])
def test_signatures_show_every_argument(kind, name):
    arguments = inspect.signature(getattr(kind, name) if name else kind).parameters
    assert all(
        each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL) for each in arguments.values()
    )
    assert {"pos_label", "costs"} <= set(arguments)
    assert ("y_score" in arguments) == (name in (None, "from_frame"))
    assert (set(SETTINGS) - {"weight_kind"} <= set(arguments)) == (kind is ConfusionMatrixWidget)
