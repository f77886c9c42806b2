"""`find_slices` and `where`, against pandas, SciPy and planted slices."""

import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

from cmwidget import ConfusionMatrix as CM
from cmwidget import samples
from cmwidget._core import progress
from cmwidget._metrics.evidence import could_reach, evidence

from ..slice_trials import PLANTED, columns, meeting, model_of, noise, planted_trial

COLUMNS = ["where", "n", "value", "gap", "low", "high", "p_value"]
BAD = {"channel": "app", "country": "BR"}


def planted(rates, rows=20_000, **options):
    """A model whose error rate is what `rates` makes of the columns."""
    random = np.random.default_rng(5)
    data = columns(rows, random)
    return model_of(data, rates(data), random, **options), data


def in_bad(data):
    return np.where(meeting(data, BAD), 0.4, 0.1)


@pytest.mark.parametrize("kind", PLANTED)
def test_a_planted_slice_comes_first_and_has_no_echo(kind):
    overlaps, counts = np.array([planted_trial(kind, seed) for seed in range(5)]).T
    assert (overlaps > 0.5).all()
    assert counts.sum() <= 6


@pytest.mark.parametrize("kind", ["plain", "weights", "clusters"])
def test_noise_is_no_finding(kind):
    assert sum(len(noise(kind, seed, 2000).find_slices()) > 0 for seed in range(40)) <= 2


def test_bad_patients_look_like_findings_unless_they_are_clusters():
    random = np.random.default_rng(0)
    patient = random.integers(100, size=4000)
    data, rates = columns(100, random).iloc[patient], random.beta(0.5, 4, 100)[patient]
    assert len(model_of(data, rates, np.random.default_rng(1)).find_slices()) > 2
    assert model_of(data, rates, np.random.default_rng(1), cluster=patient).find_slices().empty


@pytest.mark.parametrize(
    "options",
    [
        {"cluster": np.arange(20_000) // 10},
        {"sample_weight": np.random.default_rng(0).uniform(0.2, 3, 20_000)},
    ],
)
def test_a_true_slice_is_found_with_clusters_or_weights(options):
    cm, _ = planted(in_bad, **options)
    found = cm.find_slices()
    assert found["where"].tolist() == [BAD]
    assert found.p_value[0] > planted(in_bad)[0].find_slices().p_value[0]


def test_repeats_are_rows():
    random = np.random.default_rng(2)
    data, repeats = columns(6000, random), random.integers(4, size=6000)
    data, truth = data[["channel", "country", "hour"]], random.integers(2, size=6000)
    guess = truth ^ (random.random(6000) < in_bad(data))
    with pytest.raises(ValueError, match="weight_kind"):
        CM(truth, guess, data=data, sample_weight=repeats).find_slices()
    weighted = CM(truth, guess, data=data, sample_weight=repeats, weight_kind="repeats")
    rows = np.repeat(np.arange(6000), repeats)
    found = CM(truth[rows], guess[rows], data=data.iloc[rows]).find_slices()
    assert len(found)
    pd.testing.assert_frame_equal(weighted.find_slices(), found)


def test_the_figures_are_those_of_the_rows():
    random = np.random.default_rng(3)
    data = columns(8000, random)[["channel", "country"]]
    truth, is_wrong = random.integers(2, size=8000), random.random(8000) < in_bad(data)
    found = CM(truth, truth ^ is_wrong, data=data).find_slices()
    own, (first,) = meeting(data, BAD), found.to_dict("records")
    assert list(found) == COLUMNS
    assert (first["where"], first["n"]) == (BAD, own.sum())
    assert first["value"] == approx(1 - is_wrong[own].mean())
    assert first["gap"] == approx(is_wrong.mean() - is_wrong[own].mean())
    exact = stats.binomtest(int((~is_wrong[own]).sum()), int(own.sum())).proportion_ci()
    assert (first["low"], first["high"]) == approx(tuple(exact))
    # Half of the allowance goes to pairs, of which there are 3 × 4.
    fisher = stats.fisher_exact(pd.crosstab(own, is_wrong), alternative="greater").pvalue
    assert 1 <= first["p_value"] / (24 * fisher) < 1.02
    assert found.attrs["tried"] == 3 + 4 + 12


@given(st.lists(st.integers(1, 400), min_size=4, max_size=4))
def test_evidence_is_never_more_than_fishers(cells):
    own, whole = np.array(cells[:2], float), np.add(cells[:2], cells[2:], dtype=float)
    exact = -stats.hypergeom.logsf(cells[1] - 1, sum(cells), whole[1], sum(cells[:2]))
    assert evidence(own, whole) <= exact + 1e-8
    if exact > 8:
        assert evidence(own, whole) == approx(exact, abs=0.08)
        assert could_reach(own, whole, exact)


@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("recall", sk.recall_score),
        ("sensitivity", sk.recall_score),
        ("f1", sk.f1_score),
        ("mcc", sk.matthews_corrcoef),
        ("balanced_accuracy", sk.balanced_accuracy_score),
        ("fnr", lambda *both: 1 - sk.recall_score(*both)),
    ],
)
def test_other_metrics(metric, reference):
    frame = samples.fraud(60_000)
    cm = CM.from_frame(frame, "label", y_score="score", pos_label="fraud", threshold=0.3)
    found = cm.find_slices(metric)
    first = found[found["where"] == BAD].iloc[0]
    own = frame[meeting(frame, BAD)]
    assert first.value == approx(reference(own.label == "fraud", own.score >= 0.3))
    assert first.low < first.value < first.high
    assert (found.value * (-1 if metric == "fnr" else 1)).is_monotonic_increasing


def test_a_class_among_several_and_rows_that_abstain():
    cm = CM.from_frame(samples.animals(), "label", y_score=samples.ANIMALS)
    night = [{"light": "night"}]
    assert cm.find_slices("recall", label="dog")["where"].tolist() == night
    assert cm.find_slices("macro_f1")["where"].tolist() == night
    for moved in (cm.at(0.8), cm.at({"cat": 0.9, "dog": 0.95})):
        found = moved.find_slices("coverage")
        assert found["where"].tolist() == night
        assert found.value[0] == moved.by("light")["night"].summary["coverage"]


def test_separate_slices_are_listed_worst_first():
    cm, _ = planted(lambda data: np.maximum(in_bad(data), np.where(data.hour >= 18, 0.2, 0)))
    found = cm.find_slices()
    assert found["where"].tolist() == [BAD, {"hour": pd.Interval(18, 23, "both")}]
    assert cm.find_slices(top=1)["where"].tolist() == [BAD]
    assert all(len(where) == 1 for where in cm.find_slices(depth=1)["where"])
    assert len(cm.find_slices(columns="hour")) == 1


def test_a_part_is_listed_only_where_it_is_worse_than_the_rest_of_its_slice():
    def rates(part):
        return lambda data: np.where(meeting(data, BAD), part, 0.05 + 0.2 * (data.country == "BR"))

    assert planted(rates(0.25))[0].find_slices()["where"].tolist() == [{"country": "BR"}]
    assert planted(rates(0.5))[0].find_slices()["where"].tolist() == [BAD, {"country": "BR"}]


def test_three_columns():
    where = {**BAD, "member": True}
    cm, _ = planted(lambda data: np.where(meeting(data, where), 0.7, 0.1))
    assert cm.find_slices(depth=3, columns=[*where, "hour"])["where"].tolist() == [where]


START, STEPS = pd.Timestamp("2024-01-01"), np.random.default_rng(0).integers(1000, size=6000)
KINDS = {
    "float32": lambda: (STEPS / 1000).astype(np.float32),
    "infinite": lambda: np.where(STEPS == 999, np.inf, STEPS),
    "nullable": lambda: pd.array(np.where(STEPS == 3, None, STEPS), "Int64"),
    "decimal": lambda: [Decimal(int(each)) / 10 for each in STEPS],
    "times": lambda: START + pd.to_timedelta(STEPS, "h"),
    "zoned": lambda: (START + pd.to_timedelta(STEPS, "h")).tz_localize("Asia/Tokyo"),
    "dates": lambda: [START.date() + datetime.timedelta(int(each)) for each in STEPS],
    "dates as text": lambda: (START + pd.to_timedelta(STEPS, "D")).strftime("%Y-%m-%d"),
    "durations": lambda: pd.to_timedelta(STEPS, "min"),
    "mostly zero": lambda: np.where(STEPS < 900, 0, STEPS + 0.5),
    "missing": lambda: np.where(STEPS < 900, STEPS, np.nan),
    "missing text": lambda: np.where(STEPS < 900, np.where(STEPS % 2, "a", "b"), None),
    "cut": lambda: pd.cut(STEPS, [-1, 300, 899, 1000]),
    "mixed": lambda: np.array([1, "one", 2.5], object)[np.digitize(STEPS, [400, 900])],
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_column(kind):
    random, is_late = np.random.default_rng(1), STEPS >= 900
    cm = model_of(pd.DataFrame({"x": KINDS[kind]()}), np.where(is_late, 0.6, 0.05), random)
    found = cm.find_slices()
    rows = cm.where(found["where"][0]).rows().index
    assert len(found) == 1
    assert len(rows) == found.n[0]
    assert is_late[rows].mean() > 0.9
    assert is_late[rows].sum() > 0.9 * is_late.sum()


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_other_frames_give_the_same(library):
    module, frame = pytest.importorskip(library), samples.fraud()
    held = getattr(module, "DataFrame", None) or module.table
    found = [
        CM.from_frame(each, "label", y_score="score", pos_label="fraud").find_slices("recall")
        for each in (frame, held({name: own.tolist() for name, own in frame.items()}))
    ]
    assert len(found[0])
    pd.testing.assert_frame_equal(*found)


def test_what_is_skipped_is_named():
    frame = samples.fraud(3000)
    frame = frame.assign(
        number=np.arange(3000),
        key=[f"k{each}" for each in range(3000)],
        comment=[f"comment on row {each}" for each in range(3000)],
        is_fraud=frame.label == "fraud",
        flagged=np.where(frame.score >= 0.5, "yes", "no"),
        at_another_threshold=frame.score > 0.1,
        wrong=(frame.score >= 0.5) != (frame.label == "fraud"),
        margin=-np.log(frame.score),
        same="x",
        empty=np.nan,
        basket=[[1, 2]] * 3000,
    )
    cm = CM.from_frame(frame, "label", y_score="score", pos_label="fraud")
    found = cm.find_slices()
    assert found.attrs["skipped"] == {
        **dict.fromkeys(["label", "is_fraud"], "a copy of the truth"),
        **dict.fromkeys(["flagged", "wrong"], "a copy of the predictions"),
        **dict.fromkeys(["score", "margin", "at_another_threshold"], "a copy of the scores"),
        **dict.fromkeys(["number", "key"], "ids"),
        **dict.fromkeys(["same", "empty"], "one value"),
        "new_score": "named like a model’s output",
        "comment": "free text",
        "basket": "not one value per row",
    }
    assert "comment (free text)" in repr(found)
    assert "comment (free text)" in found._repr_html_()
    assert cm.find_slices(columns=["is_fraud"])["where"].tolist() == [{"is_fraud": True}]


def test_numbered_shops_are_no_range():
    cm, data = planted(lambda data: 0.1)
    shops = pd.DataFrame({"shop_id": data.shop.str[1:].astype(int)})
    cm = model_of(shops, np.where(shops.shop_id.isin([7, 8]), 0.4, 0.1), np.random.default_rng(0))
    assert sorted(where["shop_id"] for where in cm.find_slices()["where"]) == [7, 8]


@pytest.mark.parametrize("guess", [[0, 1, 0, 1], [1, 0, 1, 0], [0, 1, 1, 1]])
def test_nothing_to_find(guess):
    found = CM([0, 1, 0, 1], guess, data={"x": [1.5, 2, 2, 3], "y": [*"aabb"]}).find_slices()
    assert found.empty
    assert list(found) == COLUMNS


def test_a_long_search_reports_and_can_be_interrupted(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr("cmwidget._model.found_slices._TURN_SECONDS", 1e-4)
    cm, heard = planted(in_bad)[0], []

    def interrupt(message):
        heard.append(message)
        if len(heard) == 3:
            raise KeyboardInterrupt

    token = progress.progress.set(interrupt)
    with pytest.raises(KeyboardInterrupt):
        cm.find_slices()
    progress.progress.reset(token)
    assert "% done" in heard[0]
    assert heard[3:] == [""]


SMALL = CM(["a", "b", "b"], ["a", "a", "b"], data={"x": [1, 2, 3], "y": ["u", "v", None]})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CM([0, 1], [0, 1]).find_slices(), "data="),
        (lambda: CM.from_counts([[1, 2], [3, 4]]).find_slices(), "only counts"),
        (lambda: CM([{"a"}, {"b"}], [{"a"}, {"a"}], data={"x": [1, 2]}).find_slices(), "binary"),
        (lambda: SMALL.find_slices("recall"), "pos_label"),
        (lambda: SMALL.find_slices("fp", label="a"), "a rate"),
        (lambda: SMALL.find_slices(label="a"), "all classes"),
        (lambda: SMALL.find_slices(columns=["z"]), "not a column"),
        (lambda: SMALL.find_slices(depth=0), "from 1 to 3"),
        (lambda: SMALL.find_slices(top=2.5), "whole number"),
        (lambda: CM([0, 1], [0, 1], data=np.eye(2, 300)).find_slices(), "limit is 20,000"),
        (lambda: SMALL.where("x"), "takes a dict"),
        (lambda: SMALL.where({"z": 1}), "not a column"),
        (lambda: SMALL.where({"y": "uu"}), "Did you mean 'u'"),
        (lambda: SMALL.where({"x": 1, "y": "v"}), "no rows where x is 1, y is v"),
        (lambda: SMALL.where({"x": "1"}), "holds numbers"),
        (lambda: SMALL.where({"y": pd.Interval(0, 1)}), "no range"),
    ],
)
def test_refusals(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@given(
    st.integers(0, 20),
    st.integers(1, 3),
    st.sampled_from(["left", "right", "both"]),
    st.sampled_from(["web", "store"]),
)
def test_where_is_a_filter_of_the_rows(low, width, closed, channel):
    random = np.random.default_rng(0)
    data = columns(1500, random).set_axis(np.arange(1500)[::-1])
    truth, scores = random.choice([0, 1, None], 1500), random.random(1500)
    where = {"hour": pd.Interval(low, low + width, closed), "channel": channel}
    own = meeting(data, where) & pd.notna(truth)
    part = CM(truth, y_score=scores, data=data).at(0.3).where(where)
    assert part.rows().index.tolist() == data.index[own].tolist()
    wanted = sk.confusion_matrix(truth[own].astype(int), scores[own] >= 0.3, labels=[0, 1])
    assert part.matrix.to_numpy().tolist() == wanted.tolist()


def test_where_takes_lists_periods_and_the_keys_of_by():
    frame = samples.fraud(2000)
    cm = CM.from_frame(frame, "label", y_score="score", pos_label="fraud")
    assert (
        cm.where({"country": ["BR", "US", "XX"]}).summary.n
        == frame.country.isin(["BR", "US"]).sum()
    )
    assert cm.where({"time": pd.Period("2025-02")}).summary.n == (frame.time.dt.month == 2).sum()
    for value, part in cm.by("amount").items():
        assert cm.where({"amount": value}).matrix.equals(part.matrix)
    assert cm.where({}).matrix.equals(cm.matrix)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_where_on_times_with_a_zone(library):
    times = pd.date_range("2024-01-01", periods=24, freq="h", tz="Asia/Tokyo")
    data = pytest.importorskip(library).DataFrame({"at": times.to_pydatetime().tolist()})
    cm = CM([0, 1] * 12, [0, 1] * 12, data=data)
    for ends in (times[[2, 5]], times[[2, 5]].tz_convert("UTC"), times[[2, 5]].tz_localize(None)):
        assert cm.where({"at": pd.Interval(*ends)}).rows().index.tolist() == [3, 4, 5]


def test_a_part_says_so_and_keeps_only_its_rows():
    cm = CM.from_frame(samples.fraud(2000), "label", y_score="score", pos_label="fraud")
    part = cm.where({"channel": "app", "amount": pd.Interval(-np.inf, 90, "left")})
    assert repr(part).startswith("Only channel is app, amount under 90")
    assert b"web" not in pickle.dumps(part)
