import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from cmwidget import ABSTAINED, OVERALL, ConfusionMatrix, InputNotice, samples
from cmwidget._core import progress

from ..structured import cells_of

from_masks = ConfusionMatrix.from_masks
LAND = samples.masks(8)
WATER = (LAND.truth == 2).astype(np.uint8)


def flat(masks):
    return np.concatenate([np.ravel(each) for each in masks])


def plain(truth, predicted, weights=None):
    """The same pixels as rows."""
    sizes = [np.size(each) for each in truth]
    frame = pd.DataFrame(
        {
            "a": flat(truth),
            "p": flat(predicted),
            "w": np.repeat(
                1 if weights is None else weights, sizes if weights is not None else sum(sizes)
            ),
        }
    )
    return frame.groupby(["a", "p"]).w.sum().loc[lambda counts: counts > 0].to_dict()


@settings(max_examples=30)
@given(
    st.integers(0, 10**6),
    st.sampled_from(
        [
            ("u1", [0, 1, 2, 255]),
            ("i1", [-128, 0, 3, 127]),
            ("i8", [-1, 0, 7, 10**6]),
            ("u2", [0, 300, 1023]),
            ("f4", [0, 1, 5]),
            ("?", [0, 1]),
        ]
    ),
    st.sampled_from([1, 3, 40]),
)
def test_labels_of_any_type_size_and_grain(seed, coding, grain):
    rng, (dtype, values) = np.random.default_rng(seed), coding
    shapes = [(90, 110), *rng.integers(5, 80, (2, 2))]
    truth, predicted = (
        [
            rng.choice(values, shape).astype(dtype).repeat(grain, axis=1)[:, : shape[1]]
            for shape in shapes
        ]
        for _ in range(2)
    )
    model = from_masks(iter(truth), (np.asfortranarray(each) for each in predicted), labels=values)
    assert cells_of(model) == plain(truth, predicted)


def test_long_runs_in_an_odd_shape():
    truth = np.arange(601 * 703).reshape(601, 703) // (1 << 12) % 3
    assert cells_of(from_masks(truth, np.roll(truth, 1))) == plain([truth], [np.roll(truth, 1)])


def test_iou_and_dice_are_scikit_learns():
    truth = np.where(np.indices(LAND.truth.shape)[1] < 9, 255, LAND.truth)
    model, kept = from_masks(truth, LAND.predicted, ignore_label=255), truth != 255
    pixels = truth[kept], LAND.predicted[kept]
    np.testing.assert_allclose(model.metric("IoU"), metrics.jaccard_score(*pixels, average=None))
    assert (
        model.metric("mIoU")
        == model.summary["macro_jaccard"]
        == pytest.approx(model.metric("IoU").mean())
    )
    assert model.metric("mean Dice") == pytest.approx(metrics.f1_score(*pixels, average="macro"))
    assert model.summary["left_out"] == (~kept).sum()
    assert "Mean IoU" in repr(model)
    assert "row" not in repr(model)
    with pytest.warns(InputNotice, match="ignore_label=255"):
        from_masks(truth, LAND.predicted)


def test_every_form_gives_the_same(tmp_path):
    from PIL import Image

    truth, predicted = LAND.truth[:3, :, :100], LAND.predicted[:3, :, :100]
    paths = [tmp_path / f"{place}.png" for place in range(3)]
    for path, mask in zip(paths, truth, strict=True):
        Image.fromarray(mask).convert("P").save(path)
    last, hot = np.eye(5, dtype=np.float32)[predicted] - 0.3, np.eye(5, dtype=np.uint8)[truth]
    forms = [
        from_masks(paths, list(map(Image.fromarray, predicted))),
        from_masks(truth.tolist(), predicted.astype(float)),
        from_masks(truth[:, None], predicted[..., None]),
        from_masks(truth, last),
        from_masks(truth, y_score=np.moveaxis(last, 3, 1)),
        from_masks(np.moveaxis(hot, 3, 1), np.moveaxis(last, 3, 1)),
        from_masks(truth, last[..., ::-1], score_labels=[4, 3, 2, 1, 0]),
        from_masks([truth], [predicted]),
        sum(from_masks(*pair) for pair in zip(truth, predicted, strict=True)),
    ]
    assert list(map(cells_of, forms)) == [plain(truth, predicted)] * len(forms)


def test_tensors():
    torch = pytest.importorskip("torch")
    logits = torch.randn(3, 4, 20, 30, requires_grad=True)
    truth = torch.randint(4, (3, 20, 30))
    assert cells_of(from_masks(truth, logits)) == plain(truth.numpy(), logits.argmax(1).numpy())


def test_missing_values():
    truth, predicted = np.array([[0, 1, np.nan, 1]]), np.array([[0, np.nan, 1, 1]])
    for model in (from_masks(truth, predicted), from_masks(truth, y_score=predicted * 0.8)):
        assert cells_of(model) == {(0, 0): 1, (1, ABSTAINED): 1, (1, 1): 1}
        assert model.summary["left_out"] == 1


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_scores_are_exact_at_their_stops(dtype):
    scores = np.where(LAND.truth == 1, LAND.water.round(2), LAND.water).astype(dtype)
    scores[0] = 0
    model = from_masks(WATER, scores, stops=[0.1234])

    def wanted(threshold):
        passes = scores >= np.dtype(dtype).type(threshold)
        return [(passes & (each == WATER)).sum() for each in (1, 0)]

    assert model.threshold == 0.5
    for threshold in (0.5, 0.07, 0.1234, 1e-4, 0, 1, 7.77, model.best_threshold("IoU")):
        assert model.at(threshold).metrics.loc[1, ["tp", "fp"]].tolist() == wanted(threshold)
    for step in model.curve()[::9].itertuples():
        assert [step.tp, step.fp] == wanted(step.threshold)
    auc, error = model.score_metrics.loc[1, ["roc_auc", "roc_auc_error"]]
    assert (
        abs(auc - metrics.roc_auc_score(WATER.ravel(), scores.ravel().astype(float)))
        <= error + 1e-12
        < 0.03
    )


def test_the_best_band_is_on_stops():
    model = from_masks(WATER, LAND.water)
    low, high = model.best_band(at_least={"precision": 0.97})
    assert model.at((low, high)).metrics.precision.min() >= 0.97
    assert (
        model.at((low, high)).summary["abstained"]
        == ((LAND.water >= np.float32(low)) & (LAND.water < np.float32(high))).sum()
    )


def test_two_channels_give_no_rule_for_new_scores():
    assert from_masks(WATER, LAND.water).at(0.3).predict([0.2, 0.4]).tolist() == [0, 1]
    with pytest.raises(ValueError, match="two channels"):
        from_masks(WATER, np.stack([1 - LAND.water, LAND.water], axis=1)).to_code()


def test_between_stops_it_refuses():
    with pytest.raises(ValueError, match=r"nearest are 0.12 and 0.125.*stops=\[0.1234\]"):
        from_masks(WATER, LAND.water).at(0.1234).matrix  # noqa: B018
    assert cells_of(from_masks(WATER, LAND.water, threshold=0.1234)) == plain(
        WATER, LAND.water >= 0.1234
    )


@pytest.mark.parametrize("options", [{}, {"pos_label": 0}, {"from_logits": True}])
def test_two_channels_open_on_their_argmax(options):
    logits = np.random.default_rng(0).integers(-3, 4, (8, 2, 128, 128)).astype(np.float32)
    logits[:, 1] += 2 * WATER
    for scores in (logits, np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)):
        assert cells_of(from_masks(WATER, scores, **options)) == plain(WATER, scores.argmax(axis=1))


def test_logits_grey_levels_and_a_band():
    logits = np.log(LAND.water / (1 - LAND.water + 1e-6))
    assert (
        cells_of(from_masks(WATER, logits))
        == cells_of(from_masks(WATER, logits, from_logits=True))
        == plain(WATER, logits >= 0)
    )
    grey = (LAND.water * 255).astype(np.uint8)
    assert cells_of(from_masks(WATER * 255, y_score=grey).at(128)) == plain(
        WATER * 255, (grey >= 128) * 255
    )
    band = from_masks(WATER, LAND.water).at((0.2, 0.7))
    assert band.summary["abstained"] == ((LAND.water >= 0.2) & (LAND.water < 0.7)).sum()


def test_a_cell_lists_the_images_with_most_of_it():
    rows = from_masks(LAND.truth, LAND.predicted, data=LAND.data).rows(0, 1)
    pixels = pd.Series(((LAND.truth == 0) & (LAND.predicted == 1)).sum(axis=(1, 2)))
    assert rows.pixels.to_dict() == pixels.to_dict()
    assert rows.pixels.is_monotonic_decreasing
    assert rows.share.tolist() == (rows.pixels / 128**2).tolist()
    assert rows.sky.tolist() == LAND.data.sky[rows.index].tolist()


def test_weights_and_slices_are_by_image():
    weights, is_odd = np.arange(8) / 4, np.arange(8) % 2 == 1
    for truth, given_, predicted in (
        (LAND.truth, LAND.predicted, LAND.predicted),
        (WATER, LAND.water, LAND.water >= 0.5),
    ):
        model = from_masks(truth, given_, sample_weight=weights)
        assert cells_of(model) == plain(truth, predicted, weights)
        assert cells_of(model.by(is_odd)[True]) == plain(
            truth[is_odd], predicted[is_odd], weights[is_odd]
        )
        assert cells_of(model.by("image")[3]) == plain(truth[[3]], predicted[[3]], weights[[3]])
    with pytest.raises(ValueError, match="8 images but"):
        model.by([1, 2])


def test_intervals_are_those_of_pixels_in_clusters():
    truth, predicted = LAND.truth[:, ::4, ::4], LAND.predicted[:, ::4, ::4]
    for cluster in (None, np.arange(8) // 2):
        own = from_masks(truth, predicted, cluster=cluster).intervals()
        each = np.repeat(np.arange(8) if cluster is None else cluster, 32 * 32)
        rows = ConfusionMatrix(truth.ravel(), predicted.ravel(), cluster=each).intervals()
        np.testing.assert_allclose(own.loc[rows.index], rows, atol=0.01)
    independent = ConfusionMatrix(truth.ravel(), predicted.ravel()).intervals()
    wide, narrow = (
        np.ptp(each.loc[(OVERALL, "accuracy")].to_numpy()) for each in (own, independent)
    )
    assert wide > 3 * narrow


def test_memory_does_not_grow_with_the_pixels():
    mask = LAND.truth[0].repeat(4, axis=0).repeat(4, axis=1)
    tracemalloc.start()
    model = from_masks((mask.copy() for _ in range(100)), (mask.copy() for _ in range(100)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.summary["n"] == 100 * mask.size
    assert peak < 12 * mask.nbytes


def test_a_loader_that_reuses_its_buffer():
    def loader(masks):
        buffer = np.empty_like(masks[0])
        for mask in masks:
            buffer[:] = mask
            yield buffer

    model = from_masks(loader(LAND.truth), loader(LAND.predicted))
    assert cells_of(model) == plain(LAND.truth, LAND.predicted)


def test_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    from_masks(LAND.truth, LAND.predicted)
    from_masks(iter(LAND.truth), iter(LAND.predicted))
    said = capsys.readouterr().err
    assert "8 of 8 images" in said
    assert ": 3 images" in said


MASK = np.arange(30 * 40).reshape(30, 40) % 3


@pytest.mark.parametrize(
    ("truth", "predicted", "options", "message"),
    [
        (
            [MASK, MASK],
            [MASK, MASK[:15]],
            {},
            r"Image 1 has shape \(30, 40\) in y_true but \(15, 40\) in y_pred. Resize",
        ),
        ([MASK], [MASK.T], {}, "look swapped"),
        ([MASK], [MASK, MASK], {}, "1 images but y_pred has 2"),
        (iter([MASK]), iter([MASK, MASK]), {}, "y_true ends after 1 images"),
        ([np.stack([MASK] * 3)], [np.zeros((3, 3, 30, 40))], {}, "like a batch"),
        ([], [], {}, "no images"),
        ([np.dstack([MASK] * 3)], [np.dstack([MASK] * 3)], {}, "picture in colours"),
        ([MASK], [MASK / 3], {}, r"two classes, but y_true holds \[0, 1, 2\]"),
        ([MASK / 3], [MASK], {}, "fractions"),
        ([MASK > 0], [(MASK > 0) * 255], {}, "two codings"),
        (
            [MASK, MASK],
            [np.zeros((3, 30, 40)), np.zeros((4, 30, 40))],
            {},
            "Image 1 is predicted in 4 channels",
        ),
        ([MASK.astype(str)], [MASK], {}, "a number for each pixel"),
        ([MASK], [MASK], {"sample_weight": [1, 2]}, "1 images but sample_weight has 2"),
        ([MASK], None, {}, "predicted masks"),
    ],
)
def test_mistakes_are_named(truth, predicted, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        from_masks(truth, predicted, **options)


def test_the_policy_turns_new_scores_into_masks():
    model = from_masks(WATER, LAND.water).at(0.3)
    for scores in (LAND.water[0], LAND.water, LAND.water[0, 0]):
        names = {"y_score": scores}
        exec(model.to_code(), names)
        assert np.array_equal(names["y_pred"], scores >= 0.3)
        assert np.array_equal(model.predict(scores), scores >= 0.3)
