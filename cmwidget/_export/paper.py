"""What every figure shares: how it is made, and how text stays text on it."""

from io import BytesIO
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Labels are text, even with dollar signs in them or with TeX switched on.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


def new_figure(width: float, height: float, layout: Any = "compressed") -> "Figure":
    """Not through pyplot, which would hold on to the figure and show it a second time."""
    from matplotlib.figure import Figure

    figure = Figure((width, height), layout=layout)
    figure._repr_png_ = lambda: picture(figure, "png")  # type: ignore[attr-defined]
    return figure


def picture(figure: "Figure", form: str, **options: Any) -> bytes:
    image = BytesIO()
    figure.savefig(image, format=form, **options)
    return image.getvalue()
