import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmwidget import ABSTAINED, ConfusionMatrix

from .. import brute
from ..brute import cells_of, table
from ..samples import animals, customers, fraud
from ..strategies import QUIET, TIED, column, labelled, scored

pytestmark = pytest.mark.filterwarnings("ignore:.*(never true|number the classes differently)")

ANY = {
    "list": list,
    "tuple": tuple,
    "iterator": iter,
    "objects": lambda values: np.array(values, object),
    "pandas": pd.Series,
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas nullable": lambda values: pd.Series(pd.array(values)),
    "pandas arrow": lambda values: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values))),
    "pandas index": pd.Index,
    "pandas frame": lambda values: pd.DataFrame({"x": values}),
    "polars": pl.Series,
    "polars frame": lambda values: pl.DataFrame({"x": values}),
    "arrow": pa.array,
    "arrow chunks": lambda values: pa.chunked_array([pa.array(values)[:2], pa.array(values)[2:]]),
}
LABELS = ANY | {
    "categorical": pd.Categorical,
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
}
TEXT = {
    "numpy text": np.array,
    "numpy strings": lambda values: pytest.importorskip("numpy", "2").array(values, "T"),
    "pandas string views": lambda values: pd.Series(
        pd.arrays.ArrowExtensionArray(pa.array(values, pa.string_view()))
    ),
    "polars, sliced from chunks": lambda values: pl.concat(
        [
            pl.Series(["a label from before the slice", *values[:9]]),
            pl.Series(values[9:], dtype=str),
        ]
    )[1:],
    "polars, sliced": lambda values: pl.Series(["before", *values])[1:],
    "polars categorical": lambda values: pl.Series(values, dtype=pl.Categorical),
}


@pytest.mark.parametrize("hold", LABELS.values(), ids=LABELS)
@pytest.mark.parametrize("names", [("a", "b", "c"), (3, 7, 10**15), (-1, 0, 1)])
def test_labels_in_any_container(hold, names):
    a, b, c = names
    cm = ConfusionMatrix(hold([c, a, b, None, a, b, c]), hold([c, a, a, b, None, b, b]))
    assert cm.labels == [a, b, c]
    assert list(map(type, cm.labels)) == list(map(type, names))
    assert table(cm) == [[1, 0, 0, 1], [1, 1, 0, 0], [0, 1, 1, 0]]
    assert cm.summary["left_out"] == 1


@pytest.mark.parametrize("hold", (LABELS | TEXT).values(), ids=LABELS | TEXT)
def test_long_sorted_text_whose_last_class_comes_at_the_end(hold):
    truth = ["a"] * 200_000 + ["é" * 9] * 200_000 + ["z"]
    cm = ConfusionMatrix(hold(truth), hold(truth[::-1]))
    assert cells_of(cm.matrix) == brute.cells(truth, truth[::-1])


@pytest.mark.parametrize("hold", (LABELS | TEXT).values(), ids=LABELS | TEXT)
@pytest.mark.parametrize("classes", [3, 255, 600])
def test_common_rare_and_missing_text_in_a_long_column(hold, classes):
    random = np.random.default_rng(classes)
    names = np.array(["", *(f"{'é' * (n % 20)}x{n}" for n in range(classes))], object)
    truth, guess = names[(random.zipf(1.4, (2, 60_000)) - 1) % classes].tolist()
    can_be_missing = hold not in (TEXT["numpy text"], TEXT["numpy strings"])
    for row in range(7, 60_000, 4999):
        guess[row : row + 2] = f"only in row {row}", None if can_be_missing else ""
    expected = brute.cells(truth, [ABSTAINED if each is None else each for each in guess])
    assert cells_of(ConfusionMatrix(hold(truth), hold(guess)).matrix) == expected


@pytest.mark.parametrize(
    "hold", ["list", "objects", "pandas", "pandas nullable", "polars", "arrow"]
)
@pytest.mark.parametrize("repeats", [1, 20_000])
def test_text_that_differs_only_after_a_nul(hold, repeats):
    labels = ANY[hold](["a\0b", "a\0c", "a"] * repeats)
    assert table(ConfusionMatrix(labels, labels)) == (np.eye(3) * repeats).tolist()


@pytest.mark.parametrize(
    "hold",
    [
        lambda values: pa.array(values, pa.uint64()),
        lambda values: pd.array(values, "UInt64"),
        lambda values: pl.Series(values, dtype=pl.UInt64),
        lambda values: pl.Series(values, dtype=pl.Int128),
    ],
)
def test_the_largest_ids_beside_missing_ones(hold):
    top = 2**64 - 1
    truth = hold([top, top - 1, top])
    cm = ConfusionMatrix(truth, hold([top, None, top - 1]))
    assert (cm.labels, table(cm)) == ([top - 1, top], [[0, 0, 1], [1, 1, 0]])
    assert table(ConfusionMatrix(truth, hold([None] * 3))) == [[0, 0, 1], [0, 0, 2]]


@pytest.mark.parametrize("repeats", [1, 10_000])
def test_the_first_of_equal_values_is_the_label(repeats):
    truth = [True, False] + [1, 0, 0] * repeats
    assert list(map(repr, ConfusionMatrix(truth, truth).labels)) == ["False", "True"]


@pytest.mark.parametrize("kind", [pa.string(), pa.string_view()])
def test_no_rows_of_arrow_text(kind):
    with pytest.raises(ValueError, match="no rows"):
        ConfusionMatrix(pa.array([], kind), [])


@pytest.mark.parametrize("dtype", ["S1", "S3", "U3", "U4", "U40", object])
def test_text_in_a_strided_array(dtype):
    rows = np.array(list("abcdefg"), dtype)[np.random.default_rng(0).integers(7, size=(50_000, 2))]
    truth, guess = rows[::-1].T
    assert cells_of(ConfusionMatrix(truth, guess).matrix) == brute.cells(
        truth.tolist(), guess.tolist()
    )


@pytest.mark.parametrize("dtype", ["i1", "u1", "u2", "i4", "i8", "u8", "f2", "f4", "f8"])
@pytest.mark.parametrize("classes", [3, 120])
def test_numbers_of_any_width(dtype, classes):
    random = np.random.default_rng(0)
    truth, guess = (
        np.sort(random.integers(classes, size=400_001)),
        random.integers(classes, size=400_001),
    )
    shift = -100 if dtype[0] in "if" else 100
    truth[-1] = classes + 2
    cm = ConfusionMatrix((truth + shift).astype(dtype), (guess + shift).astype(dtype))
    assert cells_of(cm.matrix) == brute.cells((truth + shift).tolist(), (guess + shift).tolist())


@pytest.mark.parametrize("dtype", ["i4", "i8", ">i8", "f8"])
@pytest.mark.parametrize("stray", [-1, -256, 2, 256, 2**31 - 1])
def test_one_stray_label_among_zeros_and_ones(dtype, stray):
    truth, guess = np.random.default_rng(0).integers(2, size=(2, 50_000)).astype(dtype)
    assert cells_of(ConfusionMatrix(truth, guess).matrix) == brute.cells(truth, guess)
    guess[12_347] = stray
    assert cells_of(ConfusionMatrix(truth, guess).matrix) == brute.cells(truth, guess)


@pytest.mark.parametrize("hold", ANY.values(), ids=ANY)
def test_scores_and_weights_in_any_container(hold):
    scores, weights = hold([0.1, 0.7, None, 0.4]), hold([1, 2, 3, 4])
    cm = ConfusionMatrix([0, 1, 1, 1], y_score=scores, sample_weight=weights, threshold=0.7)
    assert table(cm) == [[1, 0, 0], [4, 2, 3]]


@pytest.mark.parametrize(
    "scores",
    [
        pd.Series([0.1, 0.7, 0.9, None], dtype="Float32"),
        pd.Series([0.1, 0.7, 0.9, None], dtype="float32[pyarrow]"),
        pl.Series([0.1, 0.7, 0.9, None], dtype=pl.Float32),
        pa.array([0.1, 0.7, 0.9, None], pa.float32()),
        [*np.float32([0.1, 0.7, 0.9]), None],
        np.ma.array(np.float32([0.1, 0.7, 0.9, 0]), mask=[0, 0, 0, 1]),
    ],
)
def test_single_precision_stays_single(scores):
    assert table(ConfusionMatrix([0, 1, 1, 1], y_score=scores).at(0.7)) == [[1, 0, 0], [0, 2, 1]]


def test_tensors():
    torch = pytest.importorskip("torch")
    logits = torch.tensor([[2.0, 1, 0], [0, 3, 1], [0, 2, 1]], requires_grad=True)
    truth, expected = torch.tensor([0, 1, 2]), [[1, 0, 0], [0, 1, 0], [0, 1, 0]]
    for scores in (logits, logits.softmax(1).bfloat16(), list(logits)):
        assert table(ConfusionMatrix(truth, y_score=scores)) == expected
    assert table(ConfusionMatrix(list(truth), logits.argmax(1))) == expected


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame, pa.table])
def test_from_frame(convert):
    truth, scores = animals(50)
    columns = {"label": truth.tolist(), "w": np.arange(50), "bag": [[row] for row in range(50)]}
    columns |= {f"p_{name}": scores[:, place] for place, name in enumerate(np.unique(truth))}
    frame, names = convert(columns), ["p_eel", "p_ant", "p_dog", "p_bee", "p_cat"]
    cm = ConfusionMatrix.from_frame(frame, "label", y_score=names, sample_weight="w")
    assert cm.matrix.equals(ConfusionMatrix(truth, y_score=scores, sample_weight=range(50)).matrix)
    rows = cm.rows("cat")
    assert rows["w"].tolist() == rows.index.tolist() == np.flatnonzero(truth == "cat").tolist()
    with pytest.raises(ValueError, match=r"y_true names 'lable'.*Did you mean 'label'"):
        ConfusionMatrix.from_frame(frame, y_true="lable", y_score=names)


CLEAN = "label,p\n1,0.9\n0,0.2\n1,0.4\n0,0.6\n"


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize("more", ["", ",0.3\n", ",\n,\n"])
def test_files_with_empty_cells_and_rows(read, more):
    cm = ConfusionMatrix.from_frame(read(io.StringIO(CLEAN + more)), "label", y_score="p")
    assert (repr(cm.labels), table(cm)) == ("[0, 1]", [[1, 1], [1, 1]])
    assert cm.summary["left_out"] == more.count("\n")


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_a_decimal_comma_is_named(read):
    frame = read(io.StringIO('label,p\n1,"0,9"\n0,"0,2"\n'))
    with pytest.raises(TypeError, match=r"y_score.*'0,9'.*decimal comma"):
        ConfusionMatrix.from_frame(frame, "label", y_score="p")


def test_rows_keep_a_repeated_index_and_skip_rows_left_out():
    truth = pd.Series(["a", None, "a", "b", "a"], index=[7, 7, 3, 3, 7])
    cm = ConfusionMatrix(truth, ["b", "b", "a", "b", "b"], data={"actual": list("vwxyz")})
    rows = cm.rows("a", "b")
    assert (rows.index.tolist(), rows["actual (data)"].tolist()) == ([7, 7], ["v", "z"])


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_sorting_the_data_in_place_moves_no_row():
    (truth, scores), data = fraud(), customers()
    cm = ConfusionMatrix(truth, y_score=scores, data=data)
    before = cm.rows(1, 0)
    data.sort_values("amount", inplace=True)
    assert cm.rows(1, 0).equals(before)


@pytest.mark.filterwarnings(QUIET)
class TestInvariance:
    @given(scored(), TIED, st.randoms())
    def test_row_order(self, case, threshold, random):
        before = case.model().at(threshold)
        order = random.sample(range(len(case.truth)), len(case.truth))
        case.truth, case.given = case.truth[order], case.given[order]
        case.weights = None if case.weights is None else case.weights[order]
        after = case.model()
        pd.testing.assert_frame_equal(after.at(threshold).metrics, before.metrics)

    @given(labelled(), st.permutations("abcdef"), st.sampled_from(list(LABELS.values())))
    def test_renaming_and_container(self, case, names, hold):
        truth, guess, weights = case
        plain = ConfusionMatrix(truth, guess, sample_weight=weights, labels=range(6))
        renamed = ConfusionMatrix(
            *(hold([names[code] for code in each]) for each in (truth, guess)),
            sample_weight=weights,
            labels=names,
        )
        np.testing.assert_allclose(renamed.metrics, plain.metrics, atol=1e-12)
        unordered = plain.summary.index.difference(["linear_kappa", "quadratic_kappa"])
        np.testing.assert_allclose(renamed.summary[unordered], plain.summary[unordered], atol=1e-12)

    @given(scored(), st.data())
    def test_whole_weights_are_repeated_rows(self, case, data):
        case.weights = repeats = data.draw(column(st.integers(1, 4), len(case.truth)))
        weighted = case.model()
        case.truth, case.given = case.truth.repeat(repeats), case.given.repeat(repeats, axis=0)
        case.weights = None
        repeated = case.model().at(weighted.threshold)
        assert weighted.matrix.equals(repeated.matrix)
        pd.testing.assert_series_equal(weighted.summary, repeated.summary)
        pd.testing.assert_frame_equal(weighted.score_metrics, repeated.score_metrics)
        pd.testing.assert_frame_equal(weighted.curve(), repeated.curve())
        if len(case.columns) != 2:
            assert case.model().threshold == weighted.threshold

    @given(st.lists(st.tuples(*[st.sampled_from([0, 1, 5, -100, None, np.nan])] * 2), max_size=30))
    def test_no_row_vanishes(self, pairs):
        truth, guess = zip((0, 0), *pairs, strict=True)
        cm = ConfusionMatrix(truth, guess, ignore_label=-100)
        assert cm.matrix.to_numpy().sum() + cm.summary["left_out"] == len(truth)
        assert set(cm.matrix.columns) <= {0, 1, 5, ABSTAINED}


def test_polars_text_whose_hashes_collide(monkeypatch):
    monkeypatch.setattr(pl.Series, "hash", lambda text: text.str.len_bytes())
    cm = ConfusionMatrix(pl.Series(["a", "b", "cc"]), pl.Series(["b", None, "cc"]))
    assert (cm.labels, table(cm)) == (["a", "b", "cc"], [[0, 1, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]])
