import io
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image

from cmwidget import ConfusionMatrix

from ..samples import families

HOSTILE = ["<img src=x onerror=alert(1)>", "$x^$", "=1+1", "שלום 🙂"]
TEXTBOOK = ConfusionMatrix.from_counts([[50, 10], [5, 100_000]], ["ill", "well"], pos_label="ill")


class Bare(HTMLParser):
    """What is left of some HTML with no styles."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.rows = set(), [[""]]
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag in ("tr", "p"):
            self.rows.append([] if tag == "tr" else [""])
        elif tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_data(self, text):
        self.rows[-1][-1] += text


def test_text():
    assert repr(TEXTBOOK).splitlines() == [
        "100,065 rows, 2 classes. The positive class is ill.",
        "Accuracy >0.999 (baseline 0.999) · Balanced accuracy 0.917 · Macro F1 0.935 · MCC 0.870",
        "",
        "Actual \\ Predicted  ill     well",
        "ill                  50       10",
        "well                  5  100,000",
        "",
        "Class             Precision  Recall  Specificity      F1  Support",
        "ill                   0.909   0.833       >0.999   0.870       60",
        "well                 >0.999  >0.999        0.833  >0.999  100,005",
        "Macro average         0.954   0.917        0.917   0.935",
        "Weighted average     >0.999  >0.999        0.833  >0.999",
    ]


def test_html_reads_well_bare_and_labels_stay_text():
    assert ["ill", "50", "10"] in Bare(TEXTBOOK._repr_html_()).rows
    bare = Bare(ConfusionMatrix(HOSTILE, HOSTILE, labels=HOSTILE)._repr_html_())
    assert ["Actual ↓ Predicted →", *HOSTILE] in bare.rows
    assert bare.tags <= {"div", "p", "span", "table", "tr", "th", "td"}


def test_many_classes_show_their_largest_confusions():
    cm = ConfusionMatrix(*families()[:2])
    worst = [str(each) for each in cm.confusions().iloc[0, :3].astype(int)]
    assert worst in [row[:3] for row in Bare(cm._repr_html_()).rows]
    assert worst in [line.split()[:3] for line in repr(cm).splitlines()]
    assert len(cm._repr_html_()) < 20_000


def test_the_figure_follows_order_normalization_and_axes():
    ax = Figure().add_subplot()
    figure = TEXTBOOK.reordered(["well"]).to_figure(ax, normalize="true", transpose=True)
    assert figure is ax.figure
    assert (ax.get_xlabel(), [each.get_text() for each in ax.get_yticklabels()]) == (
        "Actual",
        ["well", "ill"],
    )
    texts = {each.get_position(): each.get_text() for each in ax.texts}
    assert texts[1, -0.22] == "False negative"
    assert {place: texts[place] for place in np.ndindex(2, 2)} == {
        (0, 0): ">99.9%",
        (0, 1): "<0.1%",
        (1, 0): "16.7%",
        (1, 1): "83.3%",
    }


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_the_figure_saves_with_any_labels(kind, start):
    saved = io.BytesIO()
    ConfusionMatrix(HOSTILE, HOSTILE).to_figure().savefig(saved, format=kind)
    assert saved.getvalue().startswith(start)


def test_numbers_are_text_in_a_vector_file():
    saved = io.StringIO()
    with rc_context({"svg.fonttype": "none"}):
        TEXTBOOK.to_figure().savefig(saved, format="svg")
    assert {"50", "10", "5", "100,000"} <= set(re.findall(r">([^<>]+)</text>", saved.getvalue()))


@pytest.mark.parametrize("settings", [{}, {"font.size": 22, "figure.constrained_layout.use": True}])
def test_long_names_and_the_caption_fit_on_the_figure(settings):
    names = ["W" * 40, "short", "other"]
    cm = ConfusionMatrix(
        names, y_score=np.eye(3) * 0.3 + 0.1 * np.arange(3), score_labels=names, threshold=0.5
    )
    with rc_context(settings):
        figure = cm.to_figure(normalize="pred")
        figure.draw_without_rendering()
        drawn = figure.axes[0].get_tightbbox()
    assert figure.bbox.contains(*drawn.p0)
    assert figure.bbox.contains(*drawn.p1)


def test_outcome_names_fit_their_cells_beside_an_abstained_column():
    ax = ConfusionMatrix([0, 1, 1, 0], [0, 1, None, 1]).to_figure().axes[0]
    widths = [each.get_window_extent().width for each in ax.texts if " " in each.get_text()]
    assert len(widths) == 4
    assert max(widths) < 0.9 * ax.bbox.width / 3


def test_tight_layout_makes_room_for_later_edits():
    figure = TEXTBOOK.to_figure()
    title = figure.axes[0].set_title("One\ntwo\nthree")
    figure.tight_layout()
    assert title.get_window_extent().y1 < figure.bbox.y1


def test_one_large_error_shows_among_thousands_of_classes():
    labels = np.arange(3000)
    cm = ConfusionMatrix(np.append(labels, [7] * 50), np.append(labels, [2500] * 50))
    pixels = np.array(Image.open(io.BytesIO(cm.to_figure()._repr_png_()))).astype(int)
    assert (pixels[..., 0] - pixels[..., 2] > 150).any()
