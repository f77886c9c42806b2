"""Tables of counts in the view, and back from the file that it saves."""

import io

import pandas as pd
import pytest

from cmwidget import ConfusionMatrix, InputNotice
from cmwidget import ConfusionMatrixWidget as W

from .screen import Screen
from .test_export import download


def shown(w, page, folder):
    w.to_html(folder / "page.html")
    page.goto((folder / "page.html").as_uri())
    return Screen(page.locator(".cmw").first)


@pytest.mark.parametrize("transpose", [False, True])
@pytest.mark.parametrize(("a", "b"), [(-1, 2), ("+", "None")])
def test_the_saved_matrix_is_the_same_model(page, tmp_path, transpose, a, b):
    w = W([a, a, a, a, b, b], [a, b, b, None, b, b], transpose=transpose)
    file = io.BytesIO(download(shown(w, page, tmp_path), "Matrix CSV"))
    back = ConfusionMatrix.from_counts(pd.read_csv(file, index_col=0))
    assert back.matrix.equals(w.model.matrix)


def test_shares_show_a_dash_for_what_needs_class_sizes(page, tmp_path):
    with pytest.warns(InputNotice):
        w = W.from_counts([[0.8, 0.2], [0.1, 0.9]], ["ill", "well"])
    screen = shown(w, page, tmp_path)
    assert screen.metric("recall") == ["0.800", "0.900"]
    assert screen.metric("precision") == ["–", "–"]
    assert "NaN" not in screen.text()
