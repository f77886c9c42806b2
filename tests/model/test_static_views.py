import io
from html.parser import HTMLParser

import numpy as np
import pytest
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
    assert texts.pop((1, -0.22)) == "False negative"
    assert {at: text for at, text in texts.items() if at[1] in (0, 1)} == {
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


def test_one_large_error_shows_among_thousands_of_classes():
    labels = np.arange(3000)
    cm = ConfusionMatrix(np.append(labels, [7] * 50), np.append(labels, [2500] * 50))
    pixels = np.array(Image.open(io.BytesIO(cm.to_figure()._repr_png_()))).astype(int)
    assert (pixels[..., 0] - pixels[..., 2] > 150).any()
