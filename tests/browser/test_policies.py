"""Bands and thresholds per class, with real pointer and key events."""

import pytest
from playwright.sync_api import expect

from cmwidget import ConfusionMatrixWidget, samples

from .notebook import eventually
from .screen import Screen, centre

FRAUD = """
from cmwidget import samples as made_up
w = ConfusionMatrixWidget.from_frame(
    made_up.fraud(5000), "label", y_score="score", pos_label="fraud", labels=["ok", "fraud"], {}
)
"""
ANIMALS = """
from cmwidget import samples as made_up
w = ConfusionMatrixWidget.from_frame(made_up.animals(), "label", y_score=made_up.ANIMALS)
"""


def ends(screen):
    return tuple(float(each.get_attribute("aria-valuenow")) for each in screen.slider.all())


def keep_busy(lab):
    """Until a file appears, whose path it returns."""
    folder = lab.execute("import os, time, tempfile; folder = tempfile.mkdtemp()", "folder")
    lab.run(f"while not os.listdir({folder!r}): time.sleep(0.02)", wait=False)
    lab.page.wait_for_timeout(200)
    return f"{folder}/done"


def test_both_ends_of_a_band_drag_while_the_kernel_is_busy(lab):
    screen = lab.show(FRAUD.format('costs={"fp": 5, "fn": "amount", "abstained": 2}'))
    screen.choose("Rule", "A band to review")
    expect(screen.slider).to_have_count(2)
    screen.settle()
    done, card = keep_busy(lab), screen.root.locator(".cmw-track").bounding_box()
    for handle, share in ((screen.slider.first, 0.4), (screen.slider.last, 0.7)):
        screen.drag(centre(handle), screen.along_track(share))
    band, counts = ends(screen), screen.counts()
    shown = [screen.figure(name) for name in ("precision", "recall", "abstained", "cost")]
    assert screen.root.locator(".cmw-track").bounding_box() == card
    open(done, "w").close()
    lab.expect("w.threshold", band)
    assert counts == lab.value("w.matrix.iloc[:, [0, 2, 1]].to_numpy().tolist()")
    assert shown == lab.value(
        "[f'{w.metrics.precision.fraud:.3f}', f'{w.metrics.recall.fraud:.3f}',"
        " f'{w.summary.abstained:,.0f}', f'{w.summary.cost:,.1f}'.removesuffix('.0')]"
    )


def test_a_band_by_keys_fields_and_search(lab):
    screen = lab.show(FRAUD.format("threshold=(0.1, 0.5)"))
    screen.slider.first.press("End")
    lab.expect("w.threshold", (0.5, 0.5))
    low = screen.root.get_by_label("Low end of the band value")
    low.fill("0.9")
    low.press("Enter")
    expect(screen.root).to_contain_text("cannot lie above")
    low.fill("0.0123456")
    low.press("Enter")
    lab.expect("w.threshold", (0.0123456, 0.5))
    screen.cell(1, 1).click()
    lab.expect("str(w.selected_cell)", "('fraud', ABSTAINED)")

    screen.button("Find threshold").click()
    screen.root.get_by_label("Limit 1", exact=True).fill("99.5%")
    screen.root.get_by_label("Limit 2", exact=True).fill("0.9")
    screen.root.get_by_role("dialog").get_by_role("button", name="Find").click()
    band = lab.value("w.model.best_band(at_least={'precision': {'ok': 0.995, 'fraud': 0.9}})")
    eventually(lambda: ends(screen), band)
    screen.choose("Rule", "One threshold")
    lab.expect("w.threshold", band[1])


def test_classes_get_thresholds_of_their_own_while_the_kernel_is_busy(lab):
    screen = lab.show(ANIMALS)
    done, own = keep_busy(lab), {}
    for name, share in (("dog", 0.8), ("owl", 0.6)):
        screen.root.get_by_role("rowheader", name=name).first.click()
        screen.drag_threshold(share)
        (own[name],) = ends(screen)
    counts, precision, accuracy = (
        screen.counts(),
        screen.metric("precision"),
        screen.figure("accuracy"),
    )
    assert screen.metric("'own threshold'") == [str(own.get(name, 0)) for name in screen.names()]
    eventually(lambda: screen.figure("mcc"), "…")
    open(done, "w").close()
    lab.expect("w.thresholds", own)
    assert counts == lab.value("w.matrix.to_numpy().tolist()")
    assert [*precision, accuracy] == lab.value(
        "[f'{x:.3f}' for x in (*w.metrics.precision, w.summary.accuracy)]"
    )
    eventually(lambda: screen.figure("mcc"), lab.value("f'{w.summary.mcc:.3f}'"))
    screen.button("Reset").click()
    lab.expect("w.thresholds", {"dog": own["dog"]})


def test_a_threshold_for_every_class_is_found_and_reset(lab):
    screen = lab.show(ANIMALS)
    screen.choose("Find threshold", "One per class")
    screen.root.get_by_label("Limit 1", exact=True).fill("0.9")
    screen.root.get_by_role("dialog").get_by_role("button", name="Find").click()
    lab.expect("w.thresholds", lab.value("w.model.best_thresholds(at_least={'precision': 0.9})"))
    expect(screen.root).to_contain_text("Best F1 with Precision ≥ 0.9, for each class.")
    screen.choose("Rule", "Reset every class’s threshold")
    lab.expect("w.thresholds", {})


@pytest.mark.parametrize("weighted", [False, True])
def test_a_page_drags_a_band_with_no_python(page, tmp_path, weighted):
    options = {"pos_label": "fraud", "threshold": (0.0123456, 0.4), "labels": ["ok", "fraud"]}
    options["sample_weight"] = "amount" if weighted else None
    w = ConfusionMatrixWidget.from_frame(samples.fraud(), "label", y_score="score", **options)
    w.to_html(tmp_path / "band.html")
    page.goto((tmp_path / "band.html").as_uri())
    screen = Screen(page.locator(".cmw"))
    screen.drag_threshold(0.75)
    low, high = ends(screen)
    assert (low, high > 0.4) == (0.0123456, True)
    wanted = w.model.at((low, high)).matrix.iloc[:, [0, 2, 1]].to_numpy()
    assert screen.counts() == pytest.approx(wanted, abs=0.5)
    w.close()
