"""Corrections through the wire and the trait, and the file that keeps them."""

import csv
import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, confusion_matrix

from cmwidget import ConfusionMatrixWidget as W
from cmwidget import InputNotice, samples

from .wire import Browser

PHOTOS = samples.animals(300).set_axis([f"p{each}" for each in range(300)])
CLASSES, SCORES = sorted(samples.ANIMALS), PHOTOS[samples.ANIMALS]


def opened(**options):
    w = W(PHOTOS.label, y_score=SCORES, data=PHOTOS[["light"]], **options)
    return w, Browser(w)


def command(browser, name, on=None, **arguments):
    """As an intent that is yet to be sent."""
    intent = browser.intent(on, ask=name, **{"with": arguments})
    del intent["revision"]
    return intent


def correct(browser, review, row, code, on=None):
    return command(browser, "correct", on, key=review["key"], row=review["rows"][row], code=code)


def test_a_correction_moves_the_matrix_and_not_the_list():
    w, browser = opened(tab="rows")
    page = browser.rows(change="suspects")
    review, wanted = page["review"], w.suspects()
    assert page["index"] == wanted.index[:10].tolist()
    assert page["suspects"]["note"] == wanted.attrs["note"]
    browser.send(correct(browser, review, 0, review["suggested"][0]))
    browser.send(correct(browser, review, 1, review["given"][1]))

    first, second = page["index"][:2]
    assert w.corrections.to_dict() == {
        first: wanted.suggested[first],
        second: wanted.actual[second],
    }
    truth = PHOTOS.label.where(PHOTOS.index != first, wanted.suggested[first])
    assert w.matrix.to_numpy().tolist() == confusion_matrix(truth, PHOTOS.predicted).tolist()
    assert browser.stops().matrix(0)[0][:6] == w.matrix.iloc[0].tolist()
    effect = browser.ask("corrections_effect", metrics=["accuracy"])["accuracy"]
    assert effect == [
        round(accuracy_score(each, PHOTOS.predicted), 3) for each in (PHOTOS.label, truth)
    ]
    after = browser.rows(change="suspects")
    assert after["index"] == page["index"]
    assert after["review"]["chosen"][:3] == [review["suggested"][0], review["given"][1], None]
    assert sorted(browser.rows(change="reviewed")["index"]) == sorted([first, second])
    assert browser.scene["subject"] == "1 label corrected"
    assert "1 label corrected" in w.report()


STEP = st.none() | st.tuples(st.integers(0, 3), st.none() | st.integers(0, 5))


@given(st.lists(STEP, max_size=8))
def test_steps_that_queue_up_or_come_twice_are_taken_once_and_can_be_undone(steps):
    w = W(PHOTOS.label[:40], PHOTOS.predicted[:40], correct_labels=True)
    browser = Browser(w)
    page, states = browser.rows(by="index"), [{}]
    intents = [
        correct(browser, page["review"], *step) if step else command(browser, "undo_correction")
        for step in steps
    ]
    browser.send(*intents[: len(intents) // 2])
    browser.send(*intents, again=True)
    for step in steps:
        if step is None:
            states = states[:-1] or states
            continue
        state = states[-1] | {page["index"][step[0]]: None if step[1] is None else CLASSES[step[1]]}
        state = {key: label for key, label in state.items() if label}
        states += [state] * (state != states[-1])
    assert w.corrections.to_dict() == states[-1]
    assert w.model.rows().actual.to_dict() == PHOTOS.label[:40].to_dict() | states[-1]
    w.close()


def test_they_stay_with_their_rows():
    w, _ = opened(corrections={"p0": "owl", "p1": "owl"})
    made, other = w.corrections, PHOTOS[::-1].reset_index(drop=True)
    w.update(PHOTOS.label, y_score={"old": SCORES, "new": SCORES**2})
    for name in ("old", "new"):
        w.model_name = name
        assert w.model.rows().actual[["p0", "p1"]].tolist() == ["owl", "owl"]
    with pytest.warns(InputNotice, match="2 corrections are for rows that are no longer shown"):
        w.update(other.label, y_score=other[samples.ANIMALS])
    assert w.corrections.empty
    assert w.model.rows().actual.equals(W(other.label, other.predicted).model.rows().actual)
    w.update(made.combine_first(PHOTOS.label)[PHOTOS.index], y_score=SCORES)
    pd.testing.assert_series_equal(w.corrections, made)


def test_they_follow_the_index_through_a_shuffle_and_a_filter(tmp_path):
    w, _ = opened(corrections={"p0": "owl", "p299": "owl"})
    some = PHOTOS[:200].sample(frac=1, random_state=0)
    with pytest.warns(InputNotice, match="1 corrections are for rows"):
        w.update(some.label, y_score=some[samples.ANIMALS])
    assert w.corrections.to_dict() == {"p0": "owl"}
    assert w.model.rows().actual.to_dict() == some.label.to_dict() | {"p0": "owl"}
    w.corrections = {"p0": "owl", "p7": "fox"}
    w.save_corrections(tmp_path / "all.csv")
    w.update(PHOTOS.label, y_score=SCORES)
    assert w.corrections.to_dict() == {"p0": "owl", "p7": "fox", "p299": "owl"}
    assert opened(corrections=tmp_path / "all.csv")[0].corrections.equals(w.corrections)
    with pytest.warns(InputNotice, match="3 corrections"):
        w.update(PHOTOS.predicted[::-1], y_score=SCORES[::-1])
    assert w.corrections.empty


def test_saving_loses_nothing_that_the_file_holds(tmp_path):
    path = tmp_path / "kept.csv"
    opened(corrections={"p0": "owl", "p299": "owl"})[0].save_corrections(path)
    with pytest.raises(ValueError, match="holds 2"):
        opened()[0].save_corrections(path)
    with pytest.warns(InputNotice, match="1 of the 2 corrections"):
        w = W(PHOTOS.label[:100], PHOTOS.predicted[:100], corrections=path)
    w.corrections = {"p1": "fox"}
    w.save_corrections(path)
    assert opened(corrections=path)[0].corrections.to_dict() == {"p1": "fox", "p299": "owl"}


def test_a_file_of_positions_is_refused_for_rows_in_another_order(tmp_path):
    truth, path = PHOTOS.label.to_numpy(), tmp_path / "positions.csv"
    W(truth, truth, corrections=dict.fromkeys(range(9), "owl")).save_corrections(path)
    with pytest.raises(ValueError, match="same order"):
        W(truth[::-1], truth, corrections=path)


def test_suspects_open_where_the_work_stopped():
    w, browser = opened()
    w.corrections = w.suspects().suggested[:23]
    assert browser.rows(change="suspects", page=-1)["start"] == 20


def test_a_run_on_other_rows_has_its_own():
    halves = {"train": PHOTOS[:150], "test": PHOTOS[150:]}
    w = W({name: W(own.label, own.predicted).model for name, own in halves.items()})
    browser = Browser(w)
    review, scene = browser.rows(by="index", correct_labels=True)["review"], browser.scene
    w.model_name = "test"
    browser.send(correct(browser, review, 0, 4, on=scene))
    assert w.corrections.empty
    w.model_name = "train"
    assert w.corrections.to_dict() == {"p0": "owl"}


def test_a_late_one_lands_on_its_rows_or_says_so():
    w, browser = opened(row_filter="suspects")
    page, scene = browser.rows(change="suspects"), browser.scene
    w.update(PHOTOS.label, y_score=SCORES**2, data=PHOTOS[["light"]])
    browser.send(correct(browser, page["review"], 0, 4, on=scene))
    assert w.corrections.to_dict() == {page["index"][0]: "owl"}
    w.corrections = None
    w.update(PHOTOS.label[::-1].to_numpy(), y_score=SCORES[::-1].reset_index(drop=True))
    browser.send(correct(browser, page["review"], 1, 4, on=scene))
    assert "no longer shown" in browser.news[-1]
    assert w.corrections.empty


def test_steps_of_training_go_on_after_a_correction():
    w = W(PHOTOS.label, y_score=SCORES, step=0)
    w.corrections = w.suspects().suggested[:9]
    for step in (1, 2):
        w.update(PHOTOS.label, y_score=SCORES, step=step)
    assert w.history.accuracy.tolist()[1:] == [w.summary.accuracy] * 2
    w.step = 1
    assert "9 labels corrected" in repr(w)


def test_on_a_slice_with_a_class_mix_and_rows_left_out():
    frame = samples.fraud(2000)
    frame.loc[::7, "label"] = None
    options = {"y_score": "score", "pos_label": "fraud", "prevalence": 0.2, "threshold": (0.1, 0.5)}
    w = W.from_frame(frame, "label", **options, selected_slice={"country": "BR"})
    browser = Browser(w)
    page = browser.rows(change="suspects")
    browser.send(correct(browser, page["review"], 0, page["review"]["suggested"][0]))
    row = int(page["index"][0])
    frame.loc[row, "label"] = {"ok": "fraud", "fraud": "ok"}[frame.label[row]]
    assert w.corrections.to_dict() == {row: frame.label[row]}
    wanted = W.from_frame(frame, "label", **options, selected_slice={"country": "BR"})
    pd.testing.assert_frame_equal(w.matrix, wanted.matrix)


def test_the_view_says_what_stands_in_the_way():
    twice = W(PHOTOS.label.set_axis([0, 1] * 150), y_score=SCORES.set_axis([0, 1] * 150))
    page = Browser(twice).rows(change="suspects")
    assert page["review"] is None
    assert "reset_index(drop=True)" in page["whyNotCorrect"]
    _, browser = opened(groups={"owl": "bird", "hawk": "bird"})
    assert "Open every group" in browser.rows(change="suspects")["whyNotCorrect"]
    tags = samples.tags(100)
    for w in (W.from_counts([[1, 2], [3, 4]]), W(tags.tags, y_score=tags[samples.TOPICS])):
        assert not Browser(w).scene["canCorrect"]
        with pytest.raises(ValueError, match=r"only counts|binary"):
            w.corrections = {0: 1}


def test_selected_rows_follow_the_filter():
    w = W(PHOTOS.label, {"old": PHOTOS.predicted, "new": PHOTOS.predicted.shift().bfill()})
    with pytest.raises(ValueError, match="compare_to"):
        w.row_filter = "fixed"
    w.model_name, w.compare_to, w.row_filter = "new", "old", "fixed"
    assert sorted(w.selected_rows.index) == sorted(w.comparison.rows("fixed").index)
    w.compare_to = None
    assert w.row_filter is None
    assert w.selected_rows.empty


def test_nothing_of_a_row_is_saved_or_exported():
    w, _ = opened(corrections={"p123": "owl"}, row_filter="suspects", tab="rows")
    assert '"p123"' not in w.to_html()
    assert "'p123'" not in str(w.get_state())


def test_copied_code_restores_them():
    w, browser = opened(corrections={"p0": "owl"}, selected_slice={"light": "day"})
    other = opened()[0]
    exec(browser.ask("code")["view"], {"w": other})
    assert other.matrix.equals(w.matrix)


LABELS = {
    "text": ["cat", "a, b", 'say "hi"', "two\nlines", " lead", "猫"],
    "number-like": ["007", "7", "7.0", "1e3", "-1", "true"],
    "missing-like": ["NA", "None", "nan", "null", "N/A", ""],
    "formulas": ["=1+1", "'=1+1", "@x", "+1", "-x", "'tis"],
    "integers": [-1, 0, 1, 2, 10, 2**60 + 1],
    "truth values": [False, True] * 3,
}
DAYS = pd.date_range("2024-03-30", periods=6, freq="13h")
INDEXES = {
    "none": None,
    **{name: pd.Index(LABELS[name], name="=id") for name in list(LABELS)[:5]},
    "floats": pd.Index([0.1, 0.25, 2.0, 1e-9, 1e20, np.nan]),
    "times": DAYS + pd.Timedelta(1, "us"),
    "zoned": DAYS.tz_localize("UTC").tz_convert("Europe/Oslo"),
    "dates": pd.Index([datetime.date(2024, 1, 1 + each) for each in range(6)]),
    "durations": pd.to_timedelta(np.arange(-2, 4), "h"),
    "periods": pd.period_range("2024-01", periods=6, freq="M"),
    "categories": pd.CategoricalIndex(["01", "1", "NA", "x", "y", "z"]),
    "levels": pd.MultiIndex.from_product([["NA", "01", "1"], DAYS[:2]], names=["site", None]),
    "levels of numbers": pd.MultiIndex.from_product([[1, 2, 3], [True, False]]),
}


@pytest.mark.filterwarnings("ignore::cmwidget.InputNotice")
@pytest.mark.parametrize(
    ("labels", "index"),
    [*((each, "none") for each in LABELS), *(("text", each) for each in INDEXES)],
)
def test_the_round_trip_through_a_file(labels, index, tmp_path):
    truth, path = pd.Series(LABELS[labels], INDEXES[index]), tmp_path / "corrections.csv"
    wanted = pd.Series(truth.tolist()[::-1], truth.index)
    w = W(truth, truth, corrections=wanted)
    made = w.corrections
    assert made.index.equals(truth.index)
    assert made.tolist() == wanted.tolist()
    for save in (made.to_csv, w.save_corrections):
        save(path)
        w.corrections = None
        w.corrections = path
        pd.testing.assert_series_equal(w.corrections, made)
        # What pandas makes of the file is read rightly, or else refused.
        for index_col in (None, list(range(truth.index.nlevels))):
            try:
                frame = pd.read_csv(path, index_col=index_col)
                w.corrections = frame
            except ValueError as refusal:
                is_doubtful = {labels, index} & {"number-like", "missing-like", "formulas"}
                assert is_doubtful or index in ("categories", "levels")
                assert "path" in str(refusal)  # noqa: PT017
            pd.testing.assert_series_equal(w.corrections, made)
    assert Browser(w).ask("corrections_csv").encode() == path.read_bytes()


def test_the_file_as_a_spreadsheet_sees_it(tmp_path):
    truth = pd.Series(["=HYPERLINK(1)", "007", "cat"], pd.Index([-1, 2, 3], name="@id"))
    W(truth, truth, corrections=truth).save_corrections(tmp_path / "own.csv")
    with open(tmp_path / "own.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [
        ["'@id", "label", "given"],
        ["-1", *["'=HYPERLINK(1)"] * 2],
        ["2", "'007", "'007"],
        ["3", "cat", "cat"],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("index;label\np0;cat\n", "has the header"),
        ("p0,cat\np1,dog\n", "no header"),
        ("index,label\np0,\n", "missing label"),
        ("index,label\nq0,cat\n", "not in the index"),
        ("", "has the header"),
    ],
)
def test_a_bad_file_changes_nothing(content, message, tmp_path):
    w, _ = opened(corrections={"p5": "owl"})
    (tmp_path / "bad.csv").write_text(content)
    with pytest.raises(ValueError, match=message):
        w.corrections = tmp_path / "bad.csv"
    assert w.corrections.to_dict() == {"p5": "owl"}
