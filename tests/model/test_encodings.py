"""Views, iterators, narrow floats and Arrow's encodings, each read as its plain values."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

from cmwidget import ConfusionMatrix as CM
from cmwidget import ConfusionMatrixWidget

pa = pytest.importorskip("pyarrow")
compute = pytest.importorskip("pyarrow.compute")

VIEWS = {
    "keys": lambda values: dict.fromkeys(values).keys(),
    "values": lambda values: dict(enumerate(values)).values(),
    "iterator": iter,
}
each_view = pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)


def cells(model):
    return model.matrix.to_numpy().tolist()


@each_view
def test_classes_may_be_listed_by_a_view_or_an_iterator(view):
    cm = CM(list("aab"), list("abb"), labels=view("ba"), display_labels=view("BA"))
    for model in (cm, pickle.loads(pickle.dumps(cm))):
        assert (model.display_labels, cells(model)) == (["B", "A"], [[1, 0], [1, 1]])
    assert ConfusionMatrixWidget(list("ab"), list("ab"), labels=view("ba")).labels == ["b", "a"]
    assert CM.from_counts([[1, 2], [3, 4]], view("ba")).matrix.loc["b", "a"] == 2
    assert cells(CM(list("ab"), y_score=np.eye(2), score_labels=view("ba"))) == [[0, 1], [1, 0]]
    assert CM([{"a"}, {"a", "b"}], [{"a"}, {"b"}], labels=view("ba")).labels == ["b", "a"]


@pytest.mark.parametrize("listing", [VIEWS["keys"], VIEWS["values"], np.array])
def test_score_columns_may_be_listed_by_a_view_or_an_array(listing):
    frame = pd.DataFrame({"y": list("aab"), "a": [0.9, 0.2, 0.3], "b": [0.1, 0.8, 0.7]})
    assert cells(CM.from_frame(frame, "y", y_score=listing(["b", "a"]))) == [[1, 1], [0, 1]]


@pytest.mark.parametrize("kind", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
@pytest.mark.parametrize("library", ["jax.numpy", "torch"])
@pytest.mark.parametrize("hold", [lambda array: array, list])
def test_floats_that_numpy_lacks(library, kind, hold):
    module = pytest.importorskip(library)
    truth, scores = (
        hold(module.asarray(values, dtype=getattr(module, kind)))
        for values in ([0.0, 0, 1], [0.25, 0.5, 0.75])
    )
    assert cells(CM(truth, y_score=scores, sample_weight=scores)) == [[0.25, 0.5], [0, 0.75]]


def with_repeated_entries(values):
    return pa.DictionaryArray.from_arrays(np.arange(len(values)), pa.array(values))


ENCODINGS = {
    "run ends": lambda values: compute.run_end_encode(pa.array(values)),
    "a slice of run ends": lambda values: compute.run_end_encode(pa.array(values * 2))[4:],
    "null places": lambda values: pa.array(values).dictionary_encode(),
    "a null entry": lambda values: pa.array(values).dictionary_encode("encode"),
    "repeated entries": with_repeated_entries,
    "two dictionaries": lambda values: pa.chunked_array(
        [pa.array(values)[part].dictionary_encode("encode") for part in (slice(2), slice(2, 4))]
    ),
}
HOLDERS = {
    "table": pa.table,
    "pandas": lambda columns: pd.DataFrame(
        {name: pd.arrays.ArrowExtensionArray(column) for name, column in columns.items()}
    ),
}


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_an_arrow_encoding(encode, hold):
    columns = {"y": list("aabb"), "guess": ["a", None, "a", "b"], "p": [0.1, None, 0.2, 0.9]}
    frame = hold({name: encode(values) for name, values in columns.items()})
    for guess in ({"y_pred": "guess"}, {"y_score": "p", "pos_label": "b"}):
        cm = CM.from_frame(frame, "y", **guess)
        assert cells(cm) == [[1, 0, 1], [1, 1, 0]]


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_an_arrow_encoding_in_rows_and_slices(encode):
    table = pa.table({"y": list("aabb"), "guess": encode(["a", None, "a", "b"])})
    cm = CM.from_frame(table, "y", "guess")
    assert cm.rows()["guess"].isna().tolist() == [False, True, False, False]
    assert cells(cm.by("guess")["a"]) == [[1, 0], [1, 0]]


def test_an_ordered_dictionary_with_a_null_entry_keeps_its_order():
    truth = pa.DictionaryArray.from_arrays([0, 1, 2], ["low", None, "high"], ordered=True)
    cm = CM(truth, ["low", "low", "high"])
    assert (cm.labels, cm.summary["left_out"]) == (["low", "high"], 1)


def test_a_list_of_arrow_scalars():
    assert cells(CM(["a", "b"], list(pa.array(["a", None])))) == [[1, 0, 0], [0, 0, 1]]


def test_a_file_read_as_one_column_names_its_separator():
    with pytest.raises(ValueError, match="sep=';'"):
        CM.from_frame(pd.read_csv(io.StringIO("y;p\n0;1\n1;1")), "y", "p")
