"""Tables of counts as people and other tools save them."""

import io
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from cmwidget import ConfusionMatrix as CM
from cmwidget import ConfusionMatrixWidget, InputNotice, register_metric, unregister_metric

pl = pytest.importorskip("polars")
pa = pytest.importorskip("pyarrow")

READERS = {
    "pandas": lambda text: pd.read_csv(io.StringIO(text), index_col=0),
    "pandas with no index": lambda text: pd.read_csv(io.StringIO(text)),
    "Polars": lambda text: pl.read_csv(io.StringIO(text)),
    "Arrow": lambda text: pl.read_csv(io.StringIO(text)).to_arrow(),
}
each_reader = pytest.mark.parametrize("read", READERS.values(), ids=READERS)
CELLS = [[50, 10], [5, 100]]


def each(cases):
    return pytest.mark.parametrize("case", cases.values(), ids=cases)


def cells(model):
    return model.matrix.to_numpy().tolist()


PLAIN = {
    "bare": (",a,b\na,50,10\nb,5,100", ["a", "b"]),
    "integers": ("actual,0,1\n0,50,10\n1,5,100", [0, 1]),
    "integers with no corner": (",0,1\n0,50,10\n1,5,100", [0, 1]),
    "integers from one": ("x,1,2\n1,50,10\n2,5,100", [1, 2]),
    "booleans": (",FALSE,TRUE\nFALSE,50,10\nTRUE,5,100", [False, True]),
    "Spark's crosstab": ("y_z,1.0,0.0\n0.0,10,50\n1.0,100,5", [0, 1]),
    "yes and no by letter": (",y,n\ny,50,10\nn,5,100", ["y", "n"]),
    "a class that pandas reads as missing": (",Mild,None\nMild,50,10\nNone,5,100", ["Mild", "None"]),
    "a class called error": (",error,ok\nerror,50,10\nok,5,100", ["error", "ok"]),
    "a last class called error": (",ok,error\nok,50,10\nerror,5,100", ["ok", "error"]),
    "a header in capitals": ("x,CAT,E\u0301MEU\ncat,50,10\némeu,5,100", ["cat", "émeu"]),
    "spaces after commas": ("x, a, b\na, 50, 10\nb, 5, 100", ["a", "b"]),
    "empty lines around": (",a,b,\na,50,10,\nb,5,100,\n,,,", ["a", "b"]),
    "sums": (",a,b,Row sum\na,50,10,60\nb,5,100,105\nCol sum,55,110,165", ["a", "b"]),
    "sums in German": (",a,b,Zeile\na,50,10,60\nb,5,100,105\nSpalte,55,110,", ["a", "b"]),
    "totals of integers": ("y,0,1,All\n0,50,10,60\n1,5,100,105\nAll,55,110,165", [0, 1]),
    "totals first": (",Total,a,b\nTotal,165,55,110\na,60,50,10\nb,105,5,100", ["a", "b"]),
    "a row of totals": (",0,1\n0,50,10\n1,5,100\nTotal,55,110", [0, 1]),
    "roles in the labels": (
        ",Predicted yes,Predicted no\nActual yes,50,10\nActual no,5,100", ["yes", "no"]),
    "roles in the labels, turned": (",true_0,true_1\npred_0,50,5\npred_1,10,100", [0, 1]),
    "roles after the labels": (",a (actual),b (actual)\na,50,5\nb,10,100", ["a", "b"]),
    "classes that begin with a role": (
        ",true_a,true_b\ntrue_a,50,10\ntrue_b,5,100", ["true_a", "true_b"]),
    "saved from the view": (
        '\ufeff"Actual \\ Predicted","\'+","\'-"\r\n"\'+",50,10\r\n"\'-",5,100\r\n', ["+", "-"]),
    "saved from a transposed view": (
        '"Predicted \\ Actual · Only a/b: actual","0","1"\r\n"0",50,5\r\n"1",10,100\r\n', [0, 1]),
}  # fmt: skip


@each_reader
@each(PLAIN)
def test_a_saved_table(read, case):
    text, labels = case
    cm = CM.from_counts(read(text))
    assert list(map(repr, cm.labels)) == list(map(repr, labels))
    assert cells(cm) == CELLS


WITH_RATES = {
    "randomForest": ",a,b,class.error\na,50,10,0.1666667\nb,5,100,0.04761905",
    "H2O": ",a,b,Error,Rate\na,50,10,0.1667,(10.0/60.0)\nb,5,100,0.0476,(5.0/105.0)\n"
    "Total,55,110,0.0909,(15.0/165.0)",
    "a row of accuracies": ",a,b\na,50,10\nb,5,100\nAccuracy,0.83,0.95",
    "under any name": ",a,b,Treffer\na,50,10,83.3\nb,5,100,95.2",
    "whole percentages": ",a,b,Accuracy\na,50,10,83\nb,5,100,95\nAccuracy,91,91,91",
    "percent signs": ",a,b,Recall\na,50,10,83%\nb,5,100,95%\nPrecision,91%,91%,",
    "remote sensing": ",a,b,Total,Producer's accuracy\na,50,10,60,0.83\nb,5,100,105,0.95\n"
    "Total,55,110,165,\nUser's accuracy,0.91,0.91,,0.91",
}


@each_reader
@each(WITH_RATES)
def test_rates_are_dropped_with_a_notice(read, case):
    with pytest.warns(InputNotice, match="Left out as rates"):
        cm = CM.from_counts(read(case))
    assert (cm.labels, cells(cm)) == (["a", "b"], CELLS)


REFUSED = {
    "a long table": ("actual,predicted,count\na,a,5\na,b,1\nb,b,7", "from_frame.*weight='count'"),
    "a long table of integers": ("y,z,n\n0,0,5\n0,1,1\n1,1,7", "from_frame.*y_true='y'"),
    "R's long table": ("Prediction,Reference,Freq\n0,0,5\n0,1,1", "y_true='Reference'"),
    "thousands": (',a,b\na,"1,500",10\nb,5,100', "thousands.*decimal comma"),
    "semicolons": (";a;b\na;50;10\nb;5;100", "sep=';'"),
    "tabs": ("x\ta\tb\na\t50\t10\nb\t5\t100", r"sep='\\t'"),
    "a title": ("Results,,\n,a,b\na,50,10\nb,5,100", "title above"),
    "no labels at all": ("50,10,3\n5,100,20\n1,2,9", "share no class|Label both|square"),
    "other names across": (",said a,said b\nis a,50,10\nis b,5,100", "share no class"),
    "a spreadsheet's error": (",a,b\na,50,#REF!\nb,5,100", "column 'b' of counts.* '#REF!'"),
    "a wrong total": (",a,b,Total\na,50,10,61\nb,5,100,105\nTotal,55,110,165", "holds no sums"),
    "sums or a class": (",a,b,c\na,1,0,1\nb,0,1,1", "may be totals or a class"),
    "a corner for either axis": ("Predicted,a,b\na,50,10\nb,5,100", "row_axis='predicted'"),
}


@each_reader
@each(REFUSED)
def test_what_cannot_be_read_names_its_cause(read, case):
    with pytest.raises((TypeError, ValueError), match=case[1]):
        CM.from_counts(read(case[0]))


def test_an_answer_called_error_is_counted():
    cm = CM.from_counts(READERS["pandas"](",a,b,error\na,50,10,3\nb,5,100,1"))
    assert cm.summary["n"] == 169


@pytest.mark.filterwarnings("ignore:These are shares")
@pytest.mark.parametrize("last", ["error", "c"])
@pytest.mark.parametrize("scale", [1, 100])
def test_a_class_whose_counts_look_like_error_rates_stays(last, scale):
    table, labels = np.array([[90, 5, 5], [4, 92, 4], [4, 5, 91]]) / scale, ["a", "b", last]
    for frame in (whole := pd.DataFrame(table, labels, labels), whole[:2]):
        assert cells(CM.from_counts(frame))[:2] == table[:2].tolist()


def test_rows_that_pandas_numbered_are_not_taken_for_classes():
    for axis in ("index", "columns"):
        with pytest.raises(ValueError, match="pandas' own"):
            CM.from_counts(pd.DataFrame(CELLS, **{axis: [1, 2]}))


def test_sums_with_no_names_need_labels():
    table = [[50, 10, 60], [5, 100, 105], [55, 110, 165]]
    for counts in (table, pd.DataFrame(table)):
        with pytest.raises(ValueError, match="labels with 2 classes"):
            CM.from_counts(counts)
        for labels in (["a", "b"], [0, 1]):
            assert cells(CM.from_counts(counts, labels)) == CELLS
        assert cells(CM.from_counts(counts, [0, 1, 2])) == table
    assert cells(CM.from_counts([[5, 5], [5, 5]])) == [[5, 5], [5, 5]]


@pytest.mark.parametrize(
    "names",
    [("Classified", "Reference"), ("Prediction", "Reference"), (None, "actual"), ("x", "y_true")],
)
def test_axes_are_read_by_their_names(names):
    frame = pd.DataFrame(CELLS, ["a", "b"], ["a", "b"]).T
    frame = frame.rename_axis(index=names[0], columns=names[1])
    assert cells(CM.from_counts(frame)) == CELLS
    assert cells(ConfusionMatrixWidget.from_counts(frame).model) == CELLS
    with pytest.raises(ValueError, match="Pass row_axis='predicted'"):
        CM.from_counts(frame, row_axis="actual")


NAMED = pd.DataFrame(CELLS, ["b", "a"], ["b", "a"])
IN_MEMORY = {
    "Polars with a header alone": pl.DataFrame({"b": [50, 5], "a": [10, 100]}),
    "Polars with other rows first": pl.DataFrame({"y": ["b", "a"], "b": [50, 5], "a": [10, 100]}),
    "Arrow from pandas": pa.table(NAMED),
    "a header alone": NAMED.reset_index(drop=True),
    "an index alone": pd.DataFrame(CELLS, ["b", "a"]),
    "titles above the labels": pd.DataFrame(
        np.transpose(CELLS),
        pd.MultiIndex.from_product([["Predicted"], ["b", "a"]]),
        pd.MultiIndex.from_product([["Actual"], ["b", "a"]]),
    ),
}


@each(IN_MEMORY)
def test_a_frame_is_aligned_by_its_labels(case):
    assert cells(CM.from_counts(case)) == CELLS
    assert cells(CM.from_counts(case, ["a", "b"])) == [[100, 5], [10, 50]]


CLASSES = st.sampled_from([[0, 1, 2], [-1, 3, 10], ["x", "y, z", "é"], [False, True]])


@each_reader
@given(st.data())
def test_our_own_matrix_is_read_back(read, data):
    classes = data.draw(CLASSES)
    pair = st.tuples(st.sampled_from(classes), st.sampled_from([*classes, None]))
    truth, guess = zip(
        *data.draw(st.lists(pair, max_size=20)), *zip(classes, classes, strict=True), strict=True
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputNotice)
        cm = CM(truth, guess)
        back = CM.from_counts(read(cm.matrix.to_csv()))
    if not any("margins" in notice for notice in back.notices):
        assert back.matrix.equals(cm.matrix)
        assert back.summary.equals(cm.summary)


@each_reader
@pytest.mark.parametrize(
    "text",
    [
        '"Actual \\ Predicted","a","b","abstained"\n"a",50,10,60\n"b",5,100,105',
        '"Predicted \\ Actual","a","b"\n"a",50,5\n"b",10,100\n"abstained",60,105',
    ],
)
def test_abstained_rows_in_a_file_saved_from_the_view(read, text):
    cm = CM.from_counts(read(text))
    assert (cm.labels, cm.summary["coverage"]) == (["a", "b"], 0.5)


def test_a_focused_matrix_is_refused():
    with pytest.raises(ValueError, match="without its focus"):
        CM.from_counts(CM(list("abc"), list("acb")).focused(["a"]).matrix)


def test_a_table_has_its_own_order_unless_it_is_only_sorted():
    order = ["low", "mid", "high"]
    truth, guess = np.repeat(order, 2), np.array(order)[[0, 1, 1, 2, 2, 1]]
    frame = pd.DataFrame(confusion_matrix(truth, guess, labels=order), order, order)
    cm = CM.from_counts(frame)
    assert cm.labels == order
    expected = cohen_kappa_score(truth, guess, labels=order, weights="quadratic")
    assert cm.summary["quadratic_kappa"] == pytest.approx(expected)
    crosstab = CM.from_counts(pd.crosstab(truth, guess))
    assert crosstab.summary.equals(CM(truth, guess).summary)


THREE = np.array([[50, 10, 3], [5, 100, 20], [1, 2, 9]])


def from_shares(table, **options):
    with pytest.warns(InputNotice, match="These are shares"):
        return CM.from_counts(table, **options)


@pytest.mark.parametrize("total", [1, 100])
@pytest.mark.parametrize("counts", [THREE, THREE[1:, 1:]])
@pytest.mark.parametrize(
    ("axis", "known", "unknown"),
    [
        (1, ["recall", "fnr", "balanced_accuracy"], ["accuracy", "precision", "macro_f1", "mcc"]),
        (0, ["precision", "macro_precision"], ["accuracy", "recall"]),
        (None, ["accuracy", "precision", "recall", "mcc"], []),
    ],
)
def test_shares_give_the_true_value_or_none(counts, total, axis, known, unknown):
    costs = pd.DataFrame(1 - np.eye(len(counts)))
    true = CM.from_counts(counts, costs=costs)
    cm = from_shares(total * counts / counts.sum(axis, keepdims=True), costs=costs)
    for own, right in ((cm.metrics, true.metrics), (cm.summary, true.summary)):
        assert (own.isna() | np.isclose(own, right)).all(axis=None)
    assert not any(np.isnan(cm.metric(name)).any() for name in known)
    assert all(np.isnan(cm.metric(name)).all() for name in ["n", "support", "cost", *unknown])
    assert "nan" not in repr(cm)
    assert ConfusionMatrixWidget(cm).model.summary.equals(cm.summary)


def test_rounded_shares_with_merged_classes_and_a_metric_of_ones_own():
    cm = from_shares((THREE / THREE.sum(axis=1, keepdims=True)).round(2))
    register_metric(lambda tp, fp, fn, tn: tp / fn, name="odds")
    register_metric(lambda tp, fp, fn, tn: tp / fp, name="gain")
    try:
        assert cm.metrics["odds"].notna().all()
        assert cm.metrics["gain"].isna().all()
    finally:
        unregister_metric("odds")
        unregister_metric("gain")
    recall = cm.merge_classes({1: 0}).metrics["recall"]
    assert recall.isna().tolist() == [True, False]
    with pytest.raises(ValueError, match="cannot be added"):
        cm + cm


def test_whole_numbers_and_weighted_counts_are_not_shares():
    assert CM.from_counts([[90, 10], [20, 80]]).summary["n"] == 200
    assert CM.from_counts([[9.5, 1], [2, 8.25]]).summary["n"] == 20.75


def test_a_point_that_may_mark_thousands_is_noticed():
    with pytest.warns(InputNotice, match="If it stands for 1234"):
        CM.from_counts(READERS["pandas"](",a,b\na,1.234,10\nb,5,2.500"))


def test_a_sparse_matrix_stays_sparse():
    truth = np.arange(6000)
    cm = CM(truth, truth // 2 * 2)
    matrix = cm.matrix
    tracemalloc.start()
    back = CM.from_counts(matrix)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(truth) ** 2
    assert back.summary.equals(cm.summary)


@pytest.mark.parametrize("size", [2, 3, 5])
def test_a_file_of_numbers_alone_keeps_its_first_column(size):
    for table in np.random.default_rng(size).integers(0, 4, (50, size, size)) + 9 * np.eye(size):
        lines = "\n".join(",".join(f"{count:.0f}" for count in row) for row in table)
        cm = CM.from_counts(pd.read_csv(io.StringIO(lines), header=None))
        assert cm.matrix.to_numpy().tolist() == table.tolist()


def test_the_long_table_that_r_saves_is_sent_to_from_frame():
    lines = ",Prediction,Reference,Freq\n1,a,a,5\n2,b,a,1\n3,a,b,2\n4,b,b,7"
    for index_col in (0, None):
        with pytest.raises(ValueError, match="y_true='Reference', y_pred='Prediction', sample_w"):
            CM.from_counts(pd.read_csv(io.StringIO(lines), index_col=index_col))
