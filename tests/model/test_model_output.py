"""What real models put out gives the right numbers by default, or a message with the cause."""

from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import special, stats
from sklearn import metrics as sk

from cmwidget import ABSTAINED, ConfusionMatrixWidget
from cmwidget import ConfusionMatrix as CM

from .. import brute
from ..brute import cells_of, table
from ..samples import fraud, softmax_scores
from ..strategies import QUIET, TIED, column, weights_for

TRUTH, SCORES = fraud(1000, 0.05)
DIGITS = [str(place) for place in range(12)]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_two_logits_are_decided_by_their_difference(dtype):
    assert CM([0, 0, 1, 1], y_score=[[2, 1], [5, 4], [-3, -2], [0, 3]]).summary["accuracy"] == 1
    logits = np.random.default_rng(0).normal(size=(1000, 2)) + np.eye(2)[TRUTH]
    logits = logits.astype(dtype)
    cm, lead = CM(TRUTH, y_score=logits), logits[:, 1] - logits[:, 0]
    assert table(cm) == sk.confusion_matrix(TRUTH, logits.argmax(axis=1)).tolist()
    assert table(cm.at(0.7)) == sk.confusion_matrix(TRUTH, lead >= 0.7).tolist()
    assert cm.score_metrics.roc_auc.tolist() == approx([sk.roc_auc_score(TRUTH, lead)] * 2)
    assert table(cm.with_pos_label(0)) == table(cm)


@pytest.mark.parametrize("whole", [1, 100, 7])
def test_two_shares_of_a_whole_stay_as_they_are(whole):
    scores = np.column_stack([1 - SCORES, SCORES]) * whole
    cm = CM(TRUTH, y_score=scores.round(2) if whole != 7 else scores)
    assert cm.threshold == approx(whole / 2, abs=0.01)


@pytest.mark.parametrize("width", [1, 2, 5])
def test_from_logits(width):
    truth, scores = softmax_scores(500, max(width, 2))
    logits = (np.log(scores) + np.arange(500)[:, None] % 7).astype("f4")
    logits = logits[:, 1] - logits[:, 0] if width == 1 else logits
    wide = logits.astype(float)
    expected = CM(truth, y_score=special.expit(wide) if width == 1 else special.softmax(wide, 1))
    cm = CM(truth, y_score=logits, from_logits=True)
    assert (cm.threshold, table(cm.at(0.7))) == (expected.threshold, table(expected.at(0.7)))
    assert cm.metric("log_loss") == approx(sk.log_loss(truth, scores), rel=1e-5)


def test_text_digits_are_matched_by_name():
    scores = np.eye(12) * 0.88 + 0.01
    assert CM(DIGITS, y_score=pd.DataFrame(scores, columns=DIGITS)).summary["accuracy"] == 1
    assert CM(sorted(DIGITS), y_score=scores).summary["accuracy"] == 1
    tags = pd.DataFrame(np.eye(12, dtype=int), columns=sorted(DIGITS))
    by_name = pd.DataFrame(scores, columns=sorted(DIGITS))[DIGITS]
    assert CM(tags, y_score=by_name, multilabel=True).summary["micro_f1"] == 1


GRADES = ["low", "mid", "high"]
GRADED = "low low mid mid high high".split(), "low mid mid high high mid".split()  # noqa: SIM905


def test_the_ordinal_scale_is_fixed_when_the_model_is_built():
    expected = sk.cohen_kappa_score(*GRADED, labels=GRADES, weights="quadratic")
    cm = CM(*GRADED, labels=GRADES)
    for each in (
        cm,
        cm.reordered(["high"]),
        cm + CM(["mid", "high"], ["mid", "high"], sample_weight=[1e-12, 1e-12]),
        CM.from_counts(table(cm), GRADES),
        CM(pd.Categorical(GRADED[0], GRADES), GRADED[1]),
    ):
        assert each.summary["quadratic_kappa"] == approx(expected) == approx(4 / 7)
    stray = pd.Categorical(GRADED[0], GRADES), [*GRADED[1][:5], "?"]
    for unordered in (
        CM(*GRADED),
        CM(*GRADED, labels=["low"]),
        CM(*stray),
        CM(*GRADED).reordered(GRADES),
    ):
        assert unordered.summary[["linear_kappa", "quadratic_kappa"]].isna().all()


@pytest.mark.parametrize("kind", [int, float, str])
def test_numbers_are_as_far_apart_as_their_values(kind):
    ratings = [1, 1, 2, 2, 5, 5], [1, 2, 2, 1, 5, 5]
    held = [list(map(kind, side)) for side in ratings]
    for name in ("linear", "quadratic"):
        expected = sk.cohen_kappa_score(*ratings, labels=range(1, 6), weights=name)
        assert CM(*held).summary[f"{name}_kappa"] == approx(expected)
    assert CM(*held, labels=sorted(set(held[0]))).summary["quadratic_kappa"] == approx(0.75)


def test_merged_neighbours_keep_a_scale_and_others_lose_it():
    truth, scores = softmax_scores(300, 6)
    cm, names = CM(truth, scores.argmax(axis=1)), np.array(GRADES)
    merged = cm.merge_classes({label: GRADES[label // 2] for label in range(6)})
    expected = CM(names[truth // 2], names[scores.argmax(axis=1) // 2], labels=GRADES)
    assert merged.summary["quadratic_kappa"] == approx(expected.summary["quadratic_kappa"])
    assert np.isnan(cm.merge_classes({each: GRADES[each % 3] for each in range(6)}).metric("qwk"))


def test_numbers_as_text_are_in_the_order_of_their_values():
    labels = ["-2", "-1", "0", "0.25", "0.5", "10"]
    assert CM(sorted(labels), sorted(labels)).labels == labels


@pytest.mark.filterwarnings(QUIET)
@pytest.mark.parametrize(
    ("strays", "opening"), [([-1] * 10, 0.5), ([1.2, -1], 0.5), ([-1] * 11, 0)]
)
def test_probabilities_with_a_few_strays(strays, opening):
    assert CM(TRUTH, y_score=[*strays, *SCORES[len(strays) :]]).threshold == opening


@pytest.mark.parametrize("scores", [SCORES * 100, np.log(SCORES)])
def test_other_scales_flag_as_many_rows_as_there_are_positives(scores):
    cm = CM(TRUTH, y_score=scores)
    assert cm.metrics.flagged[1] == (scores >= cm.threshold).sum() == TRUTH.sum()
    assert "starting point" in repr(cm)
    assert "starting point" not in repr(cm.at(cm.threshold + 1))


@pytest.mark.filterwarnings(QUIET)
@given(st.data(), st.integers(1, 30))
def test_no_threshold_flags_closer_to_the_positives(data, length):
    truth, scores = (
        data.draw(column(st.integers(0, 1), length)),
        data.draw(column(TIED, length)) + 5,
    )
    weights = data.draw(weights_for(length))
    each = np.ones(length) if weights is None else weights
    gaps = [abs(each @ (scores >= at) - each @ truth) for at in [*scores, np.inf]]
    opening = CM(truth, y_score=scores, sample_weight=weights).threshold
    assert abs(each @ (scores >= opening) - each @ truth) == approx(min(gaps), abs=1e-9)


def test_whole_weights_need_their_kind():
    truth, guess = [1] * 10 + [0] * 10, [1] * 8 + [0] * 12
    scores = np.array(guess) * 0.5 + np.arange(20) / 50

    def model(**options):
        return CM(truth, y_score=scores, sample_weight=[1000] * 20, **options)

    asks = [
        lambda cm: cm.intervals(),
        lambda cm: cm.best_threshold(at_least={"recall": 0.3}, confidence=0.95),
        lambda cm: cm.compare(cm.at(0.1)).p_value,
        lambda cm: cm.by(np.arange(20) % 2).gaps(),
        lambda cm: (cm + cm).intervals(),
    ]
    for ask in asks:
        with pytest.raises(ValueError, match=r'weight_kind="repeats".*"sampling"'):
            ask(model())
        ask(model(weight_kind="sampling"))
    assert model().summary["n"] == model(weight_kind="sampling").summary["n"] == 20_000
    for kind, rows in (("sampling", 10), ("repeats", 10_000)):
        expected = stats.binomtest(rows * 8 // 10, rows).proportion_ci(method="wilson")
        assert model(weight_kind=kind).intervals().loc[(1, "recall")].tolist() == approx(expected)
    sampled, plain = model(weight_kind="sampling"), CM(truth, y_score=scores)
    assert sampled.compare(sampled.at(0.1)).p_value == approx(plain.compare(plain.at(0.1)).p_value)
    assert CM(truth, guess, sample_weight=[0, 1] * 10).intervals().notna().any(axis=None)


@pytest.mark.filterwarnings(QUIET)
def test_answers_that_labels_does_not_name_abstain():
    truth, answers = list("aabb"), ["a", "Sure! a", "b", "b"]
    cm = CM(truth, answers, labels=["a", "b"])
    expected = sk.f1_score(truth, answers, labels=["a", "b"], average="macro")
    assert cm.summary["macro_f1"] == approx(expected)
    assert cm.rows("a", ABSTAINED)["answer"].tolist() == ["Sure! a"]
    assert (CM(truth, truth) + cm).by([0] * 5 + [1] * 3)[1].rows()["answer"].tolist() == answers[1:]
    essays = [f"essay {row}" for row in range(150_000)]
    assert CM(["a"] * 150_000, essays, labels=["a", "b"]).summary["abstained"] == 150_000


def test_padding():
    cm = CM([0, 1, -100, -100], [0, 1, 1, 0])
    assert cm.summary[["accuracy", "left_out"]].tolist() == [1, 2]
    assert CM([0, 255, -100, 1], [0, 1, 1, -100], ignore_label=255).summary["abstained"] == 1
    assert CM([0, 1, -100], y_score=[0.1, 0.9, 0.5]).summary["n"] == 2
    assert CM([0, 1, -100], [0, 1, 1], labels=[-100, 0, 1]).summary["n"] == 3
    assert CM([-5, 1, -100], [-5, 1, 1]).summary["n"] == 3


def test_minus_one_stays_a_class_where_it_can_only_be_one():
    scores = np.eye(3) * 0.7 + 0.1
    assert CM([-1, 0, 1], y_score=scores).summary["accuracy"] == 1
    assert CM([-1, -1], [-1, 1]).summary["accuracy"] == 0.5
    assert CM([-1], y_score=[[0.8, 0.2]], labels=[-1, 1]).summary["accuracy"] == 1
    assert CM([0, 1], [-1, 1], labels=[-1, 0, 1]).summary["accuracy"] == 0.5


@pytest.mark.parametrize("width", [2, 3])
def test_a_row_of_zeros_abstains(width):
    scores = np.vstack([np.eye(width) * (1 - width / 10) + 0.1, np.zeros(width)])
    cm = CM([*range(width), 0], y_score=scores)
    assert cm.rows(predicted=ABSTAINED).index.tolist() == [width]
    assert cm.with_pos_label(1).at(0).summary["abstained"] == 1


def test_text_classes_need_a_positive_one_before_a_decision():
    truth, guess = ["fraud", "ok", "ok", "ok", "fraud"], ["ok"] * 4 + ["fraud"]
    costs, scores = {"fn": 100, "fp": 1}, np.column_stack([SCORES, 1 - SCORES])
    scored = CM(np.where(TRUTH, "fraud", "legit"), y_score=scores)
    for ask in (
        lambda: CM(truth, guess, costs=costs),
        scored.best_threshold,
        lambda: scored.best_threshold("mcc"),
    ):
        with pytest.raises(ValueError, match=r"'fraud'.*pos_label"):
            ask()
    assert CM(truth, guess, costs=costs, pos_label="fraud").summary["cost"] == 100
    assert (
        scored.with_pos_label("fraud").best_threshold()
        == CM(TRUTH, y_score=SCORES).best_threshold()
    )
    for yes, no in (("Yes", "no"), ("POSITIVE", "NEGATIVE"), ("+", "-"), ("True", "False")):
        assert CM([yes, no], [no, no], costs=costs).summary["cost"] == 100


@pytest.mark.filterwarnings(QUIET)
@given(st.data(), st.integers(1, 25), TIED)
def test_a_label_with_its_confidence(data, length, threshold):
    truth = data.draw(column(st.integers(0, 3), length))
    guess = data.draw(column(st.sampled_from([0, 1, 2, 3, None]), length))
    confidence = data.draw(column(TIED | st.just(np.nan), length))
    weights = data.draw(weights_for(length))
    cm = CM(truth, guess, y_score=confidence, sample_weight=weights)
    for model, at in (
        (cm, 0),
        (cm.at(threshold), threshold),
        (cm.with_pos_label(truth[0]).at(threshold), threshold),
    ):
        kept = [
            ABSTAINED if label is None or not own >= at else label
            for label, own in zip(guess, confidence, strict=True)
        ]
        assert cells_of(model.matrix) == approx(brute.cells(truth, kept, weights))
    assert cm.score_metrics.empty


ROWS = [
    {"cat": 0.7, "dog": 0.2, "eel": 0.1},
    {"dog": 0.6, "cat": 0.3, "eel": 0.1},
    {"eel": 0.5, "dog": 0.4, "cat": 0.1},
]
RANKED = [[{"label": label, "score": score} for label, score in row.items()] for row in ROWS]
HOLDERS = [list, pd.Series, pl.Series, pa.array]


@pytest.mark.parametrize("hold", HOLDERS)
@pytest.mark.parametrize("argument", ["y_pred", "y_score"])
@pytest.mark.parametrize(
    ("records", "has_columns"),
    [
        (ROWS, True),
        (RANKED, True),
        ([{"labels": list(row), "scores": list(row.values())} for row in ROWS], True),
        ([row[0] for row in RANKED], False),
        ([row[:1] for row in RANKED], False),
        ([row[:2] for row in RANKED], False),
    ],
)
def test_records(hold, argument, records, has_columns):
    cm = CM(["cat", "dog", "dog"], **{argument: hold(records)})
    assert table(cm) == [[1, 0, 0], [0, 1, 1], [0, 0, 0]]
    assert cm.at(0.65).summary["abstained"] == 2
    assert len(cm.score_metrics) == 3 * has_columns


def test_the_labels_of_records_are_renamed_whatever_their_order():
    records = [
        [{"label": "POS", "score": 0.9}, {"label": "NEG", "score": 0.1}],
        [{"label": "NEG", "score": 0.8}, {"label": "POS", "score": 0.2}],
    ]
    label2id = {"NEG": 0, "POS": 1}
    for truth, rows in ([1, 0], records), ([0, 1], records[::-1]):
        for own in rows, [row[0] for row in rows]:
            assert CM(truth, own, score_labels=label2id).metric("accuracy") == 1
        with pytest.raises(ValueError, match="as a dict"):
            CM(truth, y_score=rows, score_labels=[0, 1])
    assert CM(["POS", "NEG"], records, score_labels=["NEG", "POS"]).metric("accuracy") == 1
    widget = ConfusionMatrixWidget([1, 0], records, score_labels=label2id)
    widget.update([0, 1], records[::-1])
    assert widget.summary["accuracy"] == 1


def test_multilabel_forms():
    random = np.random.default_rng(0)
    truth, scores = random.random((60, 3)) < 0.4, random.random((60, 3))
    by_output = [np.column_stack([1 - each, each]) for each in scores.T]
    expected = CM(truth, y_score=scores)
    assert CM(truth, y_score=by_output).matrix.equals(expected.matrix)
    assert (
        CM(truth, y_score=special.logit(scores), from_logits=True)
        .at(0.3)
        .matrix.equals(expected.at(0.3).matrix)
    )
    assert "60 rows × 3 labels" in repr(expected)
    assert CM([{0, 1, 2}, {2, 1, 0}], [{1, 0, 2}, {2, 0, 1}]).summary["micro_f1"] == 1
    assert CM([[0, 2], [3]], [[2, 0], [0]], multilabel=True).summary["subset_accuracy"] == 0.5


@pytest.mark.parametrize(("mark", "options"), [(np.nan, {}), (-1, {"ignore_label": -1})])
def test_each_label_is_counted_on_its_known_rows(mark, options):
    random = np.random.default_rng(0)
    truth, scores, known = (
        random.random((80, 3)) < 0.4,
        random.random((80, 3)),
        random.random((80, 3)) < 0.7,
    )
    cm = CM(np.where(known, truth, mark), y_score=scores, **options)
    for label, rows in enumerate(known.T):
        own, score = truth[rows, label], scores[rows, label]
        expected = sk.confusion_matrix(own, score >= 0.5)
        assert cm.matrix.loc[label, ["tn", "fp", "fn", "tp"]].tolist() == expected.ravel().tolist()
        assert table(cm.binary(label)) == expected.tolist()
        assert cm.score_metrics.roc_auc[label] == approx(sk.roc_auc_score(own, score))
    assert cm.summary["hamming_loss"] == approx((truth != (scores >= 0.5))[known].mean())


def test_names_that_are_digits():
    assert CM(range(12), range(12), display_labels=sorted(DIGITS)).display_labels == sorted(DIGITS)


Output = namedtuple("Output", "predictions label_ids metrics")
LOGITS = np.array([[2.0, 1], [0, 3]])


def lone(name, truth=(0, 1, 1), **options):
    return lambda: CM(truth, y_score=pd.Series([0.9, 0.2, 0.1], name=name), **options)


REFUSED = [
    ("numbered.*'0', '1', '2'.*'0', '1', '10'", lambda: CM(DIGITS, y_score=pd.DataFrame(np.eye(12)))),
    ('-1 in every row.*"no label"', lambda: CM([-1] * 2, y_score=LOGITS)),
    ("-1 in every row", lambda: CM([-1] * 2, y_score=[0.2, 0.7])),
    ("-1 in every row", lambda: CM([-1] * 2, [0, 1])),
    ("flatten.*multilabel=True", lambda: CM([[0, 1, 2], [2, 1, 0]], [[1, 0, 2], [2, 0, 1]])),
    ("flatten", lambda: CM([np.array([3, 1]), np.array([2])], [np.array([1, 3]), np.array([2])])),
    (r"\[0, 1\] but y_pred holds \[-1, 1\].*y_pred == 1, 1, 0", lambda: CM([0, 1], [-1, 1], labels=[0, 1])),
    (r"y_pred == 1, 255, 0.*labels=\[0, 1, 255\]", lambda: CM([0, 255], [0, 1])),
    *((f"named '{name}'", lone(name)) for name in ("P_0", "score_0", ".pred_0", "proba_class_0", "p0", "y_prob_0.0")),
    ("pos_label=-1", lone("p_-1", (-1, 1, 1))),
    ("pos_label='ok'", lone("OK_prob", ("ok", "bad", "bad"), pos_label="bad")),
    (r"y_true and data\['x'\] have the same index", lambda: CM(pd.Series([0, 1]), [0, 1], data={"x": pd.Series([0, 1], [1, 0])})),
    (r"\.predictions as y_score and its \.label_ids", lambda: CM([0, 1], y_score=Output(LOGITS, [0, 1], {}))),
    (r"\.predictions", lambda: CM(Output(LOGITS, [0, 1], {}))),
    (r"pass y_score\[0\]", lambda: CM([0, 1], y_score=(LOGITS, np.zeros((2, 4, 8))))),
    ("np.concatenate", lambda: CM([0, 1] * 2, y_score=[LOGITS, LOGITS])),
    ("has the keys", lambda: CM([0], [{"generated_text": "yes"}])),
    ("no repeats", lambda: CM([0, 1], [0, 1], sample_weight=[0.5, 1], weight_kind="repeats")),
    ('"repeats" or "sampling"', lambda: CM([0, 1], [0, 1], weight_kind="frequency")),
    ("Drop from_logits", lambda: CM([0, 1, 2], y_score=np.eye(3) * 0.7 + 0.1, from_logits=True)),
    ("from_logits is for y_score", lambda: CM([0, 1], [0, 1], from_logits=True)),
]  # fmt: skip


@pytest.mark.parametrize(("message", "build"), REFUSED)
def test_refused(message, build):
    with pytest.raises((ValueError, TypeError), match=message):
        build()


@pytest.mark.parametrize("name", ["p_1", "score", "model_0", "fold0", "p_10"])
def test_other_names_of_a_lone_column_pass(name):
    assert lone(name)().pos_label == lone(name, (-1, 1, 1))().pos_label == 1
