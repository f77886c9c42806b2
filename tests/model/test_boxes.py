import json
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmwidget import BACKGROUND, ConfusionMatrix, InputNotice, samples

from ..structured import CORNERS, as_coco, as_records, box_cells, cells_of, crowded_boxes

from_boxes = ConfusionMatrix.from_boxes


def frame(*boxes):
    return pd.DataFrame(boxes, columns=["image", "label", *CORNERS, "score"][: len(boxes[0])])


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([0.05, 0.2, 0.5, 0.75, 1]), st.sampled_from([0, 0.2]))
def test_each_threshold_is_the_matching_of_what_passes(seed, iou, crowds):
    truth, predicted = crowded_boxes(seed, images=3, crowds=crowds)
    model = from_boxes(truth, predicted, iou=iou)
    for threshold in (0, 0.3, 0.52, 2, {0: 0.6, 2: 0.25}):
        assert cells_of(model.at(threshold)) == box_cells(truth, predicted, iou, threshold)


def test_an_image_with_many_more_boxes_than_the_others():
    (few, some), (many, more) = crowded_boxes(0, 8, 2, 3), crowded_boxes(1, 1, 2, 300, side=20)
    truth, predicted = (
        pd.concat([a, b.assign(image=3)], ignore_index=True) for a, b in ((few, many), (some, more))
    )
    assert cells_of(from_boxes(truth, predicted, iou=0.3)) == box_cells(truth, predicted, 0.3)


def by_pycocotools(truth, predicted, iou):
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    dataset, results = as_coco(truth, predicted)
    coco = COCO()
    coco.dataset = dataset
    coco.createIndex()
    run = COCOeval(coco, coco.loadRes(results), "bbox")
    run.params.iouThrs, run.params.areaRng, run.params.maxDets = [iou], [[0, 1e10]], [100]
    run.evaluate()
    run.accumulate()
    counts = Counter()
    for each in filter(None, run.evalImgs):
        for match in each["dtMatches"][0][~each["dtIgnore"][0]]:
            counts[each["category_id"], "tp" if match else "fp"] += 1
    precision = run.eval["precision"][0, :, :, 0, 0].mean(axis=0)
    return counts, np.where(precision < 0, np.nan, precision)


@pytest.mark.parametrize("iou", [0.2, 0.5, 0.75])
@pytest.mark.parametrize("seed", range(3))
def test_against_pycocotools(seed, iou):
    pytest.importorskip("pycocotools")
    truth, predicted = crowded_boxes(seed, images=20, crowds=0.15, side=4)
    predicted.loc[:3, "label"] = 7
    counts, precisions = by_pycocotools(truth, predicted, iou)
    model = from_boxes(truth, predicted).with_iou(iou)
    assert +Counter(model.metrics[["tp", "fp"]].stack().to_dict()) == counts
    assert model.summary["left_out"] == len(predicted) - counts.total() > 0
    np.testing.assert_allclose(model.score_metrics["average_precision"], precisions, atol=1e-12)
    assert model.score_summary.to_dict() == {
        "macro_average_precision": pytest.approx(np.nanmean(precisions))
    }


def test_reference_boxes(reference):
    model = from_boxes(reference("boxes_truth"), reference("boxes_predicted"))
    found = [model.at(each).metrics[["tp", "fp"]].sum().tolist() for each in (0, 0.5, 0.7)]
    assert found == [[266, 228], [133, 52], [61, 10]]
    assert model.score_summary["macro_average_precision"] == pytest.approx(0.311953, abs=1e-6)
    assert (model.threshold, model.summary["n"], model.notices) == (0, 686, [])


def test_every_form_gives_the_same(tmp_path):
    truth, predicted = crowded_boxes(3, crowds=0.1)
    predicted = predicted[predicted.image != 2]
    dataset, results = as_coco(truth, predicted)
    for name, content in {"truth": dataset, "results": results}.items():
        (tmp_path / name).write_text(json.dumps(content))
    records = [as_records(each, 6) for each in (truth, predicted)]

    def sized(boxes, centred):
        start, size = boxes[:, :2], boxes[:, 2:] - boxes[:, :2]
        return np.hstack([start + centred * size / 2, size])

    pipeline = [
        [
            {
                "label": box.label,
                "score": box.score,
                "box": {"xmin": box.x1, "ymin": box.y1, "xmax": box.x2, "ymax": box.y2},
            }
            for box in predicted[predicted.image == image].itertuples()
        ]
        for image in range(6)
    ]
    models = [
        from_boxes(*records),
        from_boxes(*(as_records(each, 6, np.ndarray.tolist) for each in (truth, predicted))),
        from_boxes(*({f"id{place}": each for place, each in enumerate(side)} for side in records)),
        from_boxes(records[0], pipeline),
        from_boxes(
            *(
                [each | {"image_id": np.array([place])} for place, each in enumerate(side)][::step]
                for side, step in zip(records, (1, -1), strict=True)
            )
        ),
        from_boxes(truth.set_index("image"), results),
        from_boxes(dataset, results),
        from_boxes(tmp_path / "truth", str(tmp_path / "results")),
        *(
            from_boxes(
                *(
                    [each | {"boxes": sized(each["boxes"], name == "cxcywh")} for each in side]
                    for side in records
                ),
                box_format=name,
            )
            for name in ("xywh", "cxcywh")
        ),
    ]
    for model in models:
        assert cells_of(model.at(0.4)) == box_cells(truth, predicted, 0.5, 0.4)
    assert models[7].display_labels == ["kind 0", "kind 1", "kind 2"]


@pytest.mark.parametrize("library", ["torch", "polars"])
def test_tensors_and_polars(library):
    module = pytest.importorskip(library)
    sides = crowded_boxes(4)
    given = [
        as_records(each, 6, module.tensor)
        if library == "torch"
        else module.DataFrame(each.to_dict("list"))
        for each in sides
    ]
    assert cells_of(from_boxes(*given, threshold=0.5)) == box_cells(*sides, 0.5, 0.5)


def test_a_threshold_compares_as_numpy_does():
    truth, predicted = frame((0, "a", 0, 0, 9, 9)), frame((0, "a", 0, 0, 9, 9, 0.7))
    model = from_boxes(truth, predicted.astype({"score": np.float32}))
    assert [model.at(each).metrics.tp["a"] for each in (0.7, 0.7000001)] == [1, 0]


def test_kinds_of_error():
    truth = frame(
        *[("i", label, 100 * place, 0, 100 * place + 10, 10) for place, label in enumerate("aaaab")]
    )
    predicted = frame(
        ("i", "a", 0, 0, 10, 10, 0.9),
        ("i", "a", 0, 0, 10, 8, 0.8),
        ("i", "a", 100, 0, 103, 10, 0.7),
        ("i", "a", 50, 50, 60, 60, 0.6),
        ("i", "a", 200, 0, 210, 10, 0.1),
        ("i", "a", 400, 0, 410, 10, 0.95),
    )
    predicted.loc[len(predicted)] = ("i", "b", 0, 0, 10, 9, 0.99)
    model = from_boxes(truth, predicted, threshold=0.5)
    assert model.rows(BACKGROUND, "b")[["kind", "iou"]].to_numpy().tolist() == [
        ["second label", 0.9]
    ]
    false = model.rows(BACKGROUND, "a")
    assert false.kind.tolist() == ["duplicate", "poorly placed", "false find"]
    np.testing.assert_allclose(false.iou, [0.8, 0.3, np.nan])
    assert false.actual_box.tolist() == [(0, 0, 10, 10), (100, 0, 110, 10), None]
    assert (false.index.tolist(), false.score.tolist()) == (["i"] * 3, [0.8, 0.7, 0.6])
    assert model.rows("a", BACKGROUND).kind.tolist() == [
        "poorly placed",
        "below threshold",
        "missed",
    ]
    assert [model.rows(each, "a").kind.item() for each in "ab"] == ["correct", "wrong class"]
    assert model.confusions().iloc[0].tolist() == ["a", BACKGROUND, 3, 0.75]


def test_what_needs_true_negatives_is_absent():
    model = from_boxes(*crowded_boxes(0))
    names = {
        *model.metrics,
        *model.summary.index,
        *model.intervals().index.unique("metric"),
        *model.curve(),
        *model.score_metrics,
    }
    assert not names & {
        "tn",
        "specificity",
        "npv",
        "accuracy",
        "mcc",
        "kappa",
        "coverage",
        "roc_auc",
    }
    assert BACKGROUND not in [*model.labels, *model.metrics.index]
    assert model.summary["macro_f1"] == pytest.approx(model.metrics.f1.mean())
    asks = [
        model.metric,
        model.best_threshold,
        model.best_thresholds,
        model.by("image").gaps,
        lambda name: model.intervals(metrics=name),
    ]
    for ask in asks:
        for name in ("accuracy", "macro_specificity"):
            with pytest.raises(ValueError, match="none among boxes"):
                ask(name)
    with pytest.raises(ValueError, match="none among boxes"):
        model.metric("roc_auc")


def test_weights_and_slices_are_by_image():
    truth, predicted = crowded_boxes(5)
    data = pd.DataFrame({"image": range(6), "side": list("lrlrrl"), "w": [0.1, 2, 0, 1.3, 7, 0.7]})[
        ::-1
    ]
    model = from_boxes(truth, predicted, iou=0.3, data=data, sample_weight="w", threshold=0.3)
    weights = data.set_index("image").w
    assert cells_of(model) == pytest.approx(box_cells(truth, predicted, 0.3, 0.3, weights))
    slices, left = (
        model.by("side"),
        [each[each.image.isin([0, 2, 5])] for each in (truth, predicted)],
    )
    assert cells_of(slices["l"]) == pytest.approx(box_cells(*left, 0.3, 0.3, weights))
    assert cells_of(slices["l"] + slices["r"]) == pytest.approx(cells_of(model))
    assert set(slices["l"].rows().side) == {"l"}
    assert pickle.loads(pickle.dumps(slices["l"])).rows().equals(slices["l"].rows())
    assert "micro_f1" in slices.gaps()


def test_weights_count_as_copies_in_average_precision():
    truth, predicted = crowded_boxes(6, side=3)
    predicted["score"] = np.random.default_rng(0).random(len(predicted))
    twice = [
        pd.concat([each, each[each.image == 1].assign(image=9)]) for each in (truth, predicted)
    ]
    weighted = from_boxes(truth, predicted, sample_weight=[1, 2, 1, 1, 1, 1])
    pd.testing.assert_frame_equal(weighted.score_metrics, from_boxes(*twice).score_metrics)


def test_merged_classes_are_matched_afresh():
    truth, predicted = crowded_boxes(7)
    merged = [each.assign(label=each.label.replace(1, 0)) for each in (truth, predicted)]
    assert cells_of(from_boxes(truth, predicted, iou=0.3).merge_classes({1: 0})) == box_cells(
        *merged, 0.3
    )


def test_searches_find_the_best():
    sample = samples.boxes(30)
    model = from_boxes(sample.truth, sample.predicted, costs={"fp": 1, "fn": 3})
    every = pd.DataFrame([model.at(each).summary for each in np.unique(sample.predicted.score)])
    assert model.at(model.best_threshold()).summary["micro_f1"] == every.micro_f1.max()
    assert model.at(model.best_threshold("cost")).summary["cost"] == every.cost.min()
    assert model.summary["cost"] == model.metrics.fp.sum() + 3 * model.metrics.fn.sum()
    found = model.at(model.best_threshold("recall", at_least={"precision": 0.9})).summary
    assert found["micro_recall"] == every.micro_recall[every.micro_precision >= 0.9].max()
    curve = model.curve("ring").set_index("threshold")
    for threshold in curve.index[::7]:
        assert (
            curve.loc[threshold].tolist()
            == model.at(threshold).metrics.loc["ring", ["tp", "fp", "fn"]].tolist()
        )


def test_the_best_threshold_of_each_class():
    sample = samples.boxes(30)
    model = from_boxes(sample.truth, sample.predicted)
    found = model.at(model.best_thresholds("f1")).metrics.f1
    for label in model.labels:
        curve = model.curve(label)
        assert found[label] == pytest.approx(
            (2 * curve.tp / (2 * curve.tp + curve.fp + curve.fn)).max()
        )


def test_it_is_a_snapshot():
    truth, predicted = crowded_boxes(8)
    records = [as_records(each, 6) for each in (truth, predicted)]
    wanted = box_cells(truth, predicted, 0.25, 0.5)
    in_order = [each.sort_values("image", kind="stable") for each in (truth, predicted)]
    models = [from_boxes(*records), from_boxes(*in_order)]
    for record in records[1]:
        record["boxes"][:] = record["scores"][:] = 0
    in_order[1].loc[:, ["x1", "score", "label"]] = 0
    assert [cells_of(each.with_iou(0.25).at(0.5)) for each in models] == [wanted] * 2


def test_an_empty_side_and_no_scores():
    truth, predicted = crowded_boxes(9, classes=1)
    assert (
        cells_of(from_boxes(truth, predicted[:0]))
        == cells_of(from_boxes(truth, []))
        == {(0, BACKGROUND): 30}
    )
    assert cells_of(from_boxes(as_records(truth[:0], 6), as_records(predicted, 6))) == {
        (BACKGROUND, 0): 72
    }
    plain = from_boxes(truth, predicted.drop(columns="score"))
    assert plain.threshold is None
    assert cells_of(plain) == box_cells(truth, predicted.assign(score=1), 0.5)
    assert len(plain.rows()) == plain.matrix.to_numpy().sum()


TRUTH, PREDICTED = frame(("a", 1, 10, 10, 50, 50)), frame(("a", 1, 10, 10, 50, 50, 0.5))
RECORD = {"boxes": [[10, 10, 50, 50]], "labels": [1]}


@pytest.mark.parametrize(
    ("truth", "predicted", "options", "message"),
    [
        (
            TRUTH,
            PREDICTED.assign(x2=5),
            {},
            r"y_pred has the box \[10.0, 10.0, 5.0, 50.0\] in image 'a', whose corners are reversed",
        ),
        (
            [RECORD, RECORD | {"boxes": [[9, 9, 4, 4]]}],
            [RECORD] * 2,
            {},
            "y_true .* in image 1, .*box_format",
        ),
        (
            TRUTH,
            PREDICTED.assign(x1=0.1, y1=0.1, x2=0.5, y2=0.5),
            {},
            "y_pred are at most 0.5, like shares .* y_true reach 50",
        ),
        (
            TRUTH,
            PREDICTED.assign(image="a.jpg"),
            {},
            r"\['a.jpg'\], which match nothing .* \['a'\]",
        ),
        (TRUTH.assign(image=1), PREDICTED.assign(image="1"), {}, "of the same type"),
        (TRUTH, [RECORD], {}, "numbered from 0"),
        ([RECORD], [RECORD] * 2, {}, "1 images but y_pred has 2"),
        ([RECORD | {"labels": [1, 2]}], [RECORD], {}, "Image 0 of y_true has 1 boxes but 2 labels"),
        ([RECORD], [{"boxes": []}], {}, "Image 0 of y_pred has no 'labels'"),
        (TRUTH, PREDICTED.assign(score=np.nan), {}, "in image 'a', whose score is missing"),
        (TRUTH, PREDICTED.assign(y1=np.nan), {}, "missing or infinite corner"),
        (TRUTH, PREDICTED.assign(label="cat"), {}, "one type"),
        (TRUTH, PREDICTED.drop(columns="x2"), {}, "y_pred needs the columns"),
        (PREDICTED, TRUTH, {}, "swapped"),
        (TRUTH, np.zeros((2, 6)), {}, "Pass a DataFrame"),
        (TRUTH, PREDICTED, {"iou": 50}, "iou is one number"),
        (TRUTH, PREDICTED, {"sample_weight": [2]}, "have ids"),
        (TRUTH, PREDICTED, {"data": pd.DataFrame({"x": [1]})}, r"data lacks the images \['a'\]"),
        (TRUTH, PREDICTED, {"costs": {"tn": 1}}, "tn"),
        (TRUTH, PREDICTED, {"weight_kind": "repeats"}, "one observation"),
    ],
)
def test_mistakes_are_named(truth, predicted, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        from_boxes(truth, predicted, **options)


def test_images_that_only_the_predictions_have():
    predicted = pd.concat([PREDICTED, PREDICTED.assign(image="b")])
    with pytest.warns(InputNotice, match=r"match nothing in y_true.*\['b'\]"):
        noticed = from_boxes(TRUTH, predicted)
    listed = from_boxes(pd.concat([TRUTH, pd.DataFrame({"image": ["b"]})]), predicted)
    assert cells_of(noticed) == cells_of(listed) == {(1, 1): 1, (BACKGROUND, 1): 1}
    assert "['b']" not in noticed._repr_html_().replace("&#x27;", "'")


def test_classes_that_are_numbered_differently():
    truth = samples.boxes(20).truth
    truth["label"] = truth.label.factorize()[0]
    with pytest.warns(InputNotice, match="number the classes differently"):
        from_boxes(truth, truth.assign(label=truth.label + 1, score=0.5))


def test_boxes_in_other_pixels():
    shapes = samples.boxes(40)
    resized = shapes.predicted.assign(**{name: shapes.predicted[name] / 2 for name in CORNERS})
    with pytest.warns(InputNotice, match="before resizing"):
        from_boxes(shapes.truth, resized)


def test_a_figure_names_the_confidence():
    figure = from_boxes(TRUTH, PREDICTED.rename(columns={"score": "conf"})).at(0.25).to_figure()
    assert "0.25" in figure.axes[0].get_title("left")


def test_the_mean_recall_can_leave_out_classes_with_no_truth():
    predicted = pd.concat([PREDICTED, PREDICTED.assign(label=2)])
    assert from_boxes(TRUTH, predicted).summary["macro_recall"] == 0.5
    assert from_boxes(TRUTH, predicted, zero_division=np.nan).summary["macro_recall"] == 1
