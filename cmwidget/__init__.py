"""An interactive confusion matrix for notebooks."""

from typing import TYPE_CHECKING, Any

from . import samples as samples
from ._api.confusion_matrix import ConfusionMatrix, MultilabelMatrix
from ._api.leaderboard import leaderboard
from ._core.messages import InputNotice
from ._core.sentinels import ABSTAINED, BACKGROUND, OTHER, OVERALL
from ._metrics.registry import register_metric, unregister_metric
from ._model.comparison import Comparison
from ._model.slices import Slices
from ._sources.engine.running import EngineError

if TYPE_CHECKING:
    from ._widget.widget import ConfusionMatrixWidget

__all__ = [
    "ABSTAINED",
    "BACKGROUND",
    "OTHER",
    "OVERALL",
    "Comparison",
    "ConfusionMatrix",
    "ConfusionMatrixWidget",
    "EngineError",
    "InputNotice",
    "MultilabelMatrix",
    "Slices",
    "leaderboard",
    "register_metric",
    "unregister_metric",
]


def __getattr__(name: str) -> Any:
    # On first use, so that a script with only the model never imports the widget libraries.
    if name == "ConfusionMatrixWidget":
        from ._widget.widget import ConfusionMatrixWidget

        return ConfusionMatrixWidget
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
