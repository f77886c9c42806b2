import base64
import io
import pickle

import numpy as np
import pandas as pd
import pytest

from cmwidget import BACKGROUND, ConfusionMatrix, leaderboard, samples
from cmwidget import ConfusionMatrixWidget as W

from ..structured import box_cells, crowded_boxes
from .wire import Browser, Stops, saved_in

LAND, TEXT, SHAPES = samples.masks(6), samples.sentences(40), samples.boxes(12)


def cells_at(stops, stop):
    def label(code):
        return BACKGROUND if code == stops.size else code

    cells = zip(*stops.cells, stops.counts[:, stop], strict=True)
    return {(label(actual), label(predicted)): count for actual, predicted, count in cells if count}


@pytest.mark.parametrize("weights", [None, [0.1, 0, 2.3, 0.7]])
def test_the_stops_are_the_matching_of_what_passes(weights):
    sides = crowded_boxes(0, images=4, crowds=0.1)
    browser = Browser(W.from_boxes(*sides, iou=0.3, sample_weight=weights))
    stops = browser.stops()
    for stop in range(0, len(stops.thresholds), 9):
        wanted = box_cells(*sides, 0.3, stops.thresholds[stop], weights)
        assert cells_at(stops, stop) == pytest.approx(wanted)


@pytest.mark.parametrize("code", [None, 1])
def test_the_stops_of_one_handle_among_others(code):
    sides = crowded_boxes(1, images=4)
    browser = Browser(W.from_boxes(*sides, iou=0.2))
    stops = Stops(
        browser.ask("along", code=code, fixed={"threshold": 0.3, "thresholds": {"2": 0.6}})[
            "stops"
        ],
        3,
    )
    for stop in range(0, len(stops.thresholds), 9):
        at = stops.thresholds[stop]
        own = {0: 0.3 if code else at, 1: at, 2: 0.6}
        assert cells_at(stops, stop) == box_cells(*sides, 0.2, own)


def test_the_stops_of_masks_are_exact():
    stops = Browser(W.from_masks(LAND.truth == 2, LAND.water)).stops()
    assert len(stops.thresholds) > 150
    for stop, at in enumerate(stops.thresholds):
        flagged = stops.counts[stops.cells[1] == 1, stop].sum()
        assert flagged == (LAND.water >= np.float32(at)).sum()


def test_iou_is_a_trait():
    sides = crowded_boxes(2)
    w = W.from_boxes(*sides, threshold=0.4)
    browser = Browser(w)
    browser.set(iou=0.25)
    assert (w.iou, w.model.iou, w.threshold) == (0.25, 0.25, 0.4)
    assert w.matrix.equals(ConfusionMatrix.from_boxes(*sides, iou=0.25).at(0.4).matrix)
    assert "w.iou = 0.25" in browser.ask("code")["view"]
    w.update(*crowded_boxes(3))
    assert w.matrix.equals(ConfusionMatrix.from_boxes(*crowded_boxes(3), iou=0.25).at(0.4).matrix)
    with pytest.raises(ValueError, match="iou is for boxes"):
        W([0, 1], [0, 1], iou=0.5)


def picture_of(page, row=0):
    from PIL import Image

    return np.array(
        Image.open(io.BytesIO(base64.b64decode(page["images"][row]["url"].split(",")[1])))
    ).astype(int)


@pytest.mark.parametrize("threshold", [None, 0.3])
def test_a_cells_pixels_are_lit(threshold):
    truth = LAND.truth == 2 if threshold else LAND.truth
    given, predicted = (LAND.water, LAND.water >= 0.3) if threshold else [LAND.predicted] * 2
    w = W.from_masks(iter(truth), iter(given), images=LAND.pictures, threshold=threshold)
    page = Browser(w).rows(selected_cell=[0, 1])
    image, picture = int(page["index"][0]), picture_of(page)[::2, ::2]
    in_cell, is_lit = (
        (truth[image] == 0) & (predicted[image] == 1),
        picture[..., 0] - picture[..., 2] > 80,
    )
    assert (in_cell & is_lit).sum() > 0.85 * (in_cell | is_lit).sum()


def test_masks_need_their_images_from_the_start():
    with pytest.raises(ValueError, match="Pass images to from_masks"):
        W(ConfusionMatrix.from_masks(LAND.truth, LAND.predicted), images=LAND.pictures)
    model = ConfusionMatrix.from_masks(
        LAND.truth, LAND.predicted, images=lambda at: LAND.pictures[at]
    )
    assert "url" in Browser(W(model)).rows()["images"][0]
    assert Browser(W(pickle.loads(pickle.dumps(model)))).rows()["images"] is None


@pytest.mark.parametrize("scale", [1, 2000])
def test_both_boxes_are_drawn_on_a_large_file(tmp_path, scale):
    from PIL import Image

    image = np.zeros((2000, 2000, 3), np.uint8)
    image[1200:1400, 300:500] = 255
    Image.fromarray(image).save(tmp_path / "a.jpg")
    truth = pd.DataFrame(
        np.array([[300, 1200, 500, 1400]]) / scale, columns=["x1", "y1", "x2", "y2"]
    ).assign(image="a.jpg", label="cat")
    w = W.from_boxes(truth, truth.assign(x2=440 / scale), images=tmp_path)
    middle = picture_of(Browser(w).rows())[128]
    blue, orange, white = (
        np.flatnonzero(np.abs(middle - colour).max(axis=1) < 70)
        for colour in ((47, 123, 240), (255, 138, 31), (255, 255, 255))
    )
    assert blue[0] < white[0] < white[-1] < blue[-1] < white[-1] + 10
    assert (orange[-1] - blue[0]) / (blue[-1] - blue[0]) == pytest.approx(0.7, abs=0.04)


def test_both_spans_are_marked_in_the_sentence():
    w = W.from_spans(
        [["O", "B-A", "I-A", "O"]],
        [["O", "O", "B-A", "I-A"]],
        tokens=[["in", "New", "York", "today"]],
    )
    details = Browser(w).rows(selected_cell=[0, 1])["details"]
    pieces = details["passages"][0]
    marked = [
        "".join(piece[0] for piece in pieces if side is None or piece[side]).strip()
        for side in (None, 1, 2)
    ]
    assert marked == ["in New York today", "New York", "York today"]
    assert details["kinds"] == ["wrong boundary 1"]


def widgets(**options):
    return [
        W.from_masks(LAND.truth, LAND.predicted, images=LAND.pictures, data=LAND.data, **options),
        W.from_masks(LAND.truth == 2, LAND.water, images=LAND.pictures, data=LAND.data, **options),
        W.from_spans(TEXT.tags, TEXT.predicted, tokens=TEXT.tokens, data=TEXT[["case"]], **options),
        W.from_boxes(
            SHAPES.truth, SHAPES.predicted, images=SHAPES.pictures, data=SHAPES.data, **options
        ),
    ]


def test_exports_hold_no_token_or_picture_unless_asked(tmp_path):
    own = ("Paris", "scene_0", "data:image/jpeg")
    for w in widgets(tab="rows"):
        w.to_html(tmp_path / "plain.html")
        w.to_html(tmp_path / "full.html", examples_per_cell=4)
        saved = saved_in(tmp_path / "plain.html")
        assert [each["error"] for each in saved["answers"] if "error" in each] == []
        assert not any(
            each in str([saved, w.get_state(["_scene", "_state"]), w.report()]) for each in own
        )
        assert any(each in str(saved_in(tmp_path / "full.html")) for each in own)


def test_a_page_of_weighted_boxes_has_one_table(tmp_path):
    weights = pd.Series(np.linspace(0.5, 2, 12), SHAPES.data.index)
    W.from_boxes(SHAPES.truth, SHAPES.predicted, sample_weight=weights, threshold=0.4).to_html(
        tmp_path / "page.html"
    )
    assert Stops(
        saved_in(tmp_path / "page.html")["state"]["_scene"]["stops"], 4
    ).thresholds.tolist() == [0.4]


def test_exports_speak_of_what_is_counted():
    pytest.importorskip("matplotlib")
    for w, unit in zip(widgets(), ["pixels", "pixels", "entities", "boxes"], strict=True):
        for words in (repr(w), w.report(intervals=True, by=w.model._run.source.columns[0])):
            assert unit in words
            assert "rows" not in words.lower()
            assert ("IoU ≥ 0.5" in words) == (unit == "boxes")
        names = [each.get_text() for each in w.to_figure().axes[0].get_yticklabels()]
        assert ("(background)" in names) == (unit != "pixels")
    line = w.to_figure(kind="pr").axes[0].lines[0]
    assert np.nanmax(line.get_xdata()) == pytest.approx(w.summary["micro_recall"])
    with pytest.raises(ValueError, match="none among boxes"):
        w.to_figure(kind="roc")


def test_update_keeps_what_is_known_of_the_same_truth():
    masks, _, spans, _ = widgets()
    masks.selected_slice = ("sky", "clear")
    masks.update(LAND.truth, LAND.truth, step=1)
    assert masks.summary[["n", "macro_jaccard"]].tolist() == [
        (LAND.data.sky == "clear").sum() * 128**2,
        1,
    ]
    assert "url" in Browser(masks).rows()["images"][0]
    spans.update(TEXT.tags, TEXT.tags)
    assert {"actual_text", "case"} <= set(spans.model.rows())
    spans.update(TEXT.tags[:5], TEXT.predicted[:5])
    assert not {"actual_text", "case"} & set(spans.model.rows())


@pytest.mark.parametrize("image", ["empty", "missed", "false"])
def test_a_slice_with_nothing_on_one_side_or_both(image):
    box, none = {"boxes": [[0, 0, 9, 9]], "labels": [1]}, {"boxes": [], "labels": []}
    found = [none | {"scores": []}] * 2 + [box | {"scores": [0.6]}]
    w = W.from_boxes([none, box, none], found, data={"has": ["empty", "missed", "false"]})
    browser = Browser(w)
    w.selected_slice = ("has", image)
    assert w.matrix.to_numpy().tolist() == [[0, image == "missed"], [image == "false", 0]]
    assert browser.rows()["total"] == (image != "empty")
    browser.ask("curves", code=None)
    browser.ask("optima")
    browser.ask("intervals")
    browser.ask("slices", column=0, metrics=["micro_f1"], code=None)
    w.to_html()
    assert browser.news == []


def test_models_by_name():
    worse = SHAPES.predicted[::2]
    w = W.from_boxes(
        SHAPES.truth, {"all": SHAPES.predicted, "half": worse}, compare_to="half", iou=0.6
    )
    alone = [
        ConfusionMatrix.from_boxes(SHAPES.truth, each, iou=0.6).summary["micro_f1"]
        for each in (SHAPES.predicted, worse)
    ]
    assert w.leaderboard["micro_f1"].tolist() == alone
    assert w.comparison.paired
    assert w.comparison.summary["micro_f1"] == alone[0] - alone[1]


def test_detectors_are_ranked_by_map():
    models = {"half": SHAPES.predicted[::2], "all": SHAPES.predicted}
    alone = {name: ConfusionMatrix.from_boxes(SHAPES.truth, each) for name, each in models.items()}
    wanted = [each.metric("mAP") for each in alone.values()]
    assert leaderboard(alone, "mAP")["mAP"].tolist() == wanted[::-1]
    for metrics in (None, ["mAP"]):
        assert f"{wanted[1]:.3f}" in str(alone["all"].report(metrics=metrics)).split("mAP")[1]
    with pytest.raises(ValueError, match="has no interval"):
        alone["all"].intervals(metrics=["mAP"])
    w = W.from_boxes(SHAPES.truth, models, model_name="all", compare_to="half", runs_metric="mAP")
    assert w.leaderboard["mAP"].tolist() == wanted
    assert Browser(w).ask("leaderboard", metric="mAP")["order"] == [1, 0]
    assert saved_in(w.to_html())
    ranks = leaderboard(alone, "AP", label="ring")["average_precision"]
    assert ranks["all"] == alone["all"].metric("AP")["ring"]


def test_map_is_followed_along_steps():
    w = W.from_boxes(SHAPES.truth, SHAPES.predicted[::2], step=0, runs_metric="mAP")
    first = w.model.metric("mAP")
    w.update(SHAPES.truth, SHAPES.predicted, step=1)
    assert w.history["mAP"].tolist() == [first, w.model.metric("mAP")]
