import io
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmwidget import BACKGROUND, ConfusionMatrix, samples

from ..structured import cells_of, random_tags

from_spans = ConfusionMatrix.from_spans


def span_cells(truth, predicted):
    """Of lists of (start, end, label) that name no span twice."""
    cells = Counter()
    for actual, found in zip(truth, predicted, strict=True):
        actual, found = (
            {(start, end): label for start, end, label in each} for each in (actual, found)
        )
        cells.update(
            (actual.get(span, BACKGROUND), found.get(span, BACKGROUND)) for span in actual | found
        )
    return dict(cells)


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.sampled_from(["BI", "I", "IE", "BIES"]))
def test_against_seqeval(seed, prefixes):
    seqeval = pytest.importorskip("seqeval.metrics.sequence_labeling")
    sides = random_tags(seed, prefixes)
    spans = [
        [
            [(start, last + 1, kind) for kind, start, last in seqeval.get_entities(each)]
            for each in side
        ]
        for side in sides
    ]
    model = from_spans(*sides)
    assert cells_of(model) == cells_of(from_spans(*spans)) == span_cells(*spans)
    for how in ("micro", "macro", "weighted"):
        wanted = seqeval.precision_recall_fscore_support(*sides, average=how, zero_division=0)[:3]
        assert model.summary[
            [f"{how}_{name}" for name in ("precision", "recall", "f1")]
        ].tolist() == pytest.approx(wanted)


def test_reference_chunks(reference):
    sentences = reference("chunks").groupby("sentence").agg(list)
    model = from_spans(sentences.y_true, sentences.y_pred)
    assert model.metrics[["support", "flagged", "tp"]].sum().tolist() == [459, 539, 371]
    found = [model.summary["micro_f1"], *model.metrics.loc["NP", ["precision", "recall"]]]
    assert found == pytest.approx([0.7435, 0.6498, 0.7863], abs=5e-5)


@pytest.mark.parametrize(
    "tags", ["I-A I-A B-A O I-B", "B-A I-A B-A O B-B", "B-A E-A S-A O S-B", "B-A L-A U-A O U-B"]
)
def test_every_scheme(tags):
    rows = from_spans([tags.split()], [["O"] * 5]).rows()
    assert list(zip(rows.actual, rows.actual_span, strict=True)) == [
        ("A", (0, 2)),
        ("A", (2, 3)),
        ("B", (4, 5)),
    ]


def test_padded_ids_and_logits():
    truth, predicted = random_tags(0)
    names = sorted({tag for each in truth + predicted for tag in each})
    ids = np.full((2, len(truth), 24), -100)
    ids[1] = 1
    for side, sentences in enumerate((truth, predicted)):
        for place, tags in enumerate(sentences):
            # A subword follows each word.
            ids[side, place, 1 : 2 * len(tags) : 2] = [names.index(tag) for tag in tags]
    logits, wanted = np.eye(len(names))[ids[1]], cells_of(from_spans(truth, predicted))
    for options in (
        {"y_pred": ids[1], "tag_names": names},
        {"y_pred": ids[1].tolist(), "tag_names": dict(enumerate(names))},
        {"y_pred": logits, "tag_names": {name: code for code, name in enumerate(names)}},
        {"y_pred": list(logits), "tag_names": {str(code): name for code, name in enumerate(names)}},
    ):
        assert cells_of(from_spans(ids[0], **options)) == wanted
    assert (
        cells_of(
            from_spans(np.where(ids[0] < 0, 99, ids[0]), ids[1], tag_names=names, ignore_label=99)
        )
        == wanted
    )


@pytest.mark.parametrize(
    "tokens", [["in", "Nairobi", "City"], ["[CLS]", "in", "Nai", "##robi", "City", "[SEP]"]]
)
def test_tokens_with_or_without_the_padding(tokens):
    truth, predicted = [[-100, 0, 1, -100, 2, -100, -100]], [[0, 0, 1, 0, 0, 2, 2]]
    rows = from_spans(truth, predicted, tag_names=["O", "B-LOC", "I-LOC"], tokens=[tokens]).rows()
    assert (
        rows[["kind", "actual_text", "predicted_text"]].to_numpy().tolist()
        == [["wrong boundary", "Nairobi City", "Nairobi"]] * 2
    )


def test_kinds_of_error_with_nested_spans():
    truth = [[(0, 2, "A"), (0, 1, "B"), (3, 5, "A"), (6, 8, "A"), (9, 10, "B")], []]
    predicted = [[(0, 2, "A"), (0, 2, "A"), (0, 1, "A"), (3, 4, "A"), (7, 8, "B")], [(3, 5, "A")]]
    rows = from_spans(truth, predicted).rows()
    assert Counter(zip(rows.index, rows.actual, rows.predicted, rows.kind, strict=True)) == Counter(
        [
            (0, "A", "A", "correct"),
            (0, BACKGROUND, "A", "duplicate"),
            (0, "B", "A", "wrong type"),
            (0, "A", BACKGROUND, "wrong boundary"),
            (0, BACKGROUND, "A", "wrong boundary"),
            (0, "A", BACKGROUND, "missed"),
            (0, BACKGROUND, "B", "false find"),
            (0, "B", BACKGROUND, "missed"),
            (1, BACKGROUND, "A", "false find"),
        ]
    )


def test_a_pipelines_entities_have_a_threshold():
    found = [
        {"entity_group": "PER", "score": np.float32(0.9), "start": 0, "end": 3},
        {"entity_group": "ORG", "score": np.float32(0.4), "start": 7, "end": 12},
    ]
    model = from_spans([[(0, 3, "PER"), (7, 12, "LOC")]], [found], tokens=["Ada in Paris"])
    assert model.rows("LOC", "ORG").predicted_text.item() == "Paris"
    assert cells_of(model.at(0.5)) == {("PER", "PER"): 1, ("LOC", BACKGROUND): 1}


def test_weights_slices_and_the_callers_index():
    frame = samples.sentences(80).rename(lambda place: f"s{place}")
    weights = np.arange(80) % 3
    model = from_spans(
        frame.tags,
        frame.predicted,
        tokens=frame.tokens,
        data=frame[["case"]],
        sample_weight=weights,
    )
    repeated = frame.iloc[np.repeat(np.arange(80), weights)]
    assert cells_of(model) == cells_of(
        from_spans(repeated.tags.tolist(), repeated.predicted.tolist())
    )
    lower, own = model.by("case")["lower"], repeated[repeated.case == "lower"]
    assert cells_of(lower) == cells_of(from_spans(own.tags.tolist(), own.predicted.tolist()))
    assert set(lower.rows().index) <= set(frame.index[frame.case == "lower"])
    assert b"Paris" in pickle.dumps(model)
    assert b"Paris" not in pickle.dumps(lower)


def test_a_sentence_is_one_observation():
    truth, predicted = random_tags(1)
    plain, tenfold = (
        from_spans(
            *([[*each, "O"] * times for each in side] for side in (truth, predicted))
        ).intervals()
        for times in (1, 10)
    )
    widths = [(each.high - each.low).xs("f1", level="metric").mean() for each in (plain, tenfold)]
    assert widths[1] > 0.75 * widths[0]


def test_the_background_is_not_read_back_as_a_class():
    matrix = from_spans(*random_tags(2)).matrix
    for table in (matrix, pd.read_csv(io.StringIO(matrix.to_csv()), index_col=0)):
        with pytest.raises(ValueError, match="no true negatives"):
            ConfusionMatrix.from_counts(table)


def test_labels_orders_and_drops_nothing():
    model = from_spans(["B-A", "O", "B-B"], ["B-A", "B-C", "O"], labels=["B", "A"])
    assert (
        model.matrix.index.tolist() == model.matrix.columns.tolist() == ["B", "A", "C", BACKGROUND]
    )
    assert model.focused(["A"]).matrix.to_numpy().tolist() == [[1, 0, 0], [0, 0, 1], [0, 1, 0]]
    assert "2 entities, 3 classes" in repr(model)


@pytest.mark.parametrize(
    ("truth", "predicted", "options", "message"),
    [
        (
            [["O"], ["O", "B-A"]],
            [["O"], ["O", "PER"]],
            {},
            "y_pred has the unknown tag 'PER' in sentence 1, at token 1",
        ),
        (
            [["O"], ["O", "B-A"]],
            [["O"], ["O"]],
            {},
            "Sentence 1 has 2 tags in y_true but 1 in y_pred",
        ),
        ([["B-A"]], [["O"], ["O"]], {}, "1 sentences but y_pred has 2"),
        ([[0, 1]], [[0, 1]], {}, "tag id 0 in sentence 0, at token 0. Pass tag_names"),
        ([[0, 1]], [[0, 5]], {"tag_names": ["O", "B-A"]}, "tag id 5 .* tag_names has only"),
        ([["B-A"]], [[None]], {}, "y_pred has no tag in sentence 0"),
        ([["B-A"]], [["O"]], {"tokens": [["a", "b"]]}, "Sentence 0 has 1 tags but 2 tokens"),
        ([["B-A"]], [[(0, 1, "A")]], {}, "y_true holds tags but y_pred holds spans"),
        ([[], [(2, 2, "A")]], [[], []], {}, r"\(2, 2, 'A'\) in sentence 1. A span ends after"),
        ([[(0, 9, "A")]], [[]], {"tokens": [["a"]]}, "past the end"),
        ([[(0, 1, "A")]], [[{"entity": "B-A", "start": 0, "end": 1}]], {}, "aggregation_strategy"),
        (
            [[0, 1]],
            [[1, 1]],
            {"tag_names": ["O", "B-A"], "ignore_label": 0},
            "hide the false finds",
        ),
        ([["O"]], [["O"]], {}, "nothing to count"),
        ([["B-A"], None], [["O"], []], {}, "Sentence 1 of y_true is None"),
        (pd.DataFrame({"tag": ["O"]}), [["O"]], {}, "groupby"),
    ],
)
def test_mistakes_are_named(truth, predicted, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        from_spans(truth, predicted, **options)
