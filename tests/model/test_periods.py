import datetime
import pickle
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score

from cmwidget import ConfusionMatrix


def logged(times, seed=0):
    random = np.random.default_rng(seed)
    truth = np.arange(len(times)) % 2
    score = np.clip(0.3 * truth + 0.7 * random.random(len(times)), 0, 1)
    return pd.DataFrame({"truth": truth, "score": score, "time": times})


def model_of(frame, **options):
    return ConfusionMatrix.from_frame(frame, "truth", y_score="score", **options)


@pytest.mark.filterwarnings("ignore::cmwidget.InputNotice")
@given(
    st.lists(st.integers(-9000, 9000), min_size=2, max_size=30),
    st.sampled_from(["D", "W", "W-WED", "M", "Q", "Q-JAN", "Y"]),
    st.sampled_from([None, "UTC", "America/St_Johns", "Pacific/Auckland"]),
)
def test_periods_are_those_of_pandas(hours, every, zone):
    times = pd.Timestamp("1970-02-01", tz=zone) + pd.to_timedelta(hours, "h")
    frame = logged(times).assign(weight=np.arange(len(hours)) + 0.5)
    found = model_of(frame, sample_weight="weight").by("time", every=every).summary
    periods = times.tz_localize(None).to_period(every)
    assert list(found.index) == list(pd.period_range(periods.min(), periods.max()))
    for period, own in frame.groupby(periods):
        expected = accuracy_score(own.truth, own.score >= 0.5, sample_weight=own.weight)
        assert found.accuracy[period] == pytest.approx(expected)
    assert found.n.sum() == pytest.approx(frame.weight.sum())


def test_an_empty_period_has_no_rates_and_is_still_a_model():
    times = pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-17", "2024-01-18", None])
    weeks = model_of(logged(times)).by("time", every="W")
    assert weeks.summary.n.tolist() == [2, 0, 2, 1]
    assert list(weeks)[-1] is None
    assert weeks.spread["min"]["n"] == 2
    assert weeks.score_summary.brier.isna().tolist() == [False, True, False, False]
    assert weeks.summary.iloc[1][["accuracy", "micro_f1", "macro_f1", "recall"]].isna().all()
    assert weeks.gaps("mcc").n.iloc[-1] in (0, 1)
    empty = pickle.loads(pickle.dumps(weeks["2024-01-10"]))
    assert empty.matrix.to_numpy().sum() == empty.at(0.2).summary.n == len(empty.rows()) == 0
    assert "2024-01-08 to 2024-01-14" in repr(empty)
    assert empty.score_metrics.roc_auc.isna().all()
    assert weeks[datetime.date(2024, 1, 21)].summary.n == 2


def test_days_are_those_of_the_zone():
    # Clocks went forward in Paris on the 31st, which so had 23 hours.
    times = pd.date_range("2024-03-30", periods=71, freq="60min", tz="Europe/Paris")
    paris = ZoneInfo("Europe/Paris")
    for column in (times, [each.to_pydatetime().astimezone(paris) for each in times]):
        cm = model_of(logged(times))
        assert cm.by(column, every="D").summary.n.tolist() == [24, 23, 24]
    assert cm.by("time", every="D", time_zone="UTC").summary.n.tolist() == [1, 24, 24, 22]
    text = [each.isoformat() for each in times]
    assert cm.by(text, every="D", time_zone=paris).summary.n.tolist() == [24, 23, 24]
    with pytest.raises(ValueError, match="several offsets"):
        cm.by(text, every="D")
    assert cm.by("time", every="12h").summary.n.tolist() == [12, 12, 11, 12, 12, 12]


@pytest.mark.parametrize("form", ["text", "date", "period", "category", "arrow", "polars", "numpy"])
def test_times_as_users_hold_them(form):
    times = pd.Series(pd.date_range("2024-01-30", periods=4, tz="Asia/Tokyo"))
    naive = times.dt.tz_localize(None)
    column = {
        "text": lambda: naive.astype(str),
        "date": lambda: list(naive.dt.date),
        "period": lambda: naive.dt.to_period("D"),
        "category": lambda: times.astype("category"),
        "arrow": lambda: times.convert_dtypes(dtype_backend="pyarrow"),
        "polars": lambda: pytest.importorskip("polars").from_pandas(times),
        "numpy": lambda: naive.to_numpy("M8[D]"),
    }[form]()
    months = model_of(logged(times)).by(column, every="month").summary.n
    assert months.to_dict() == {pd.Period("2024-01"): 2, pd.Period("2024-02"): 2}


@pytest.mark.parametrize(
    ("column", "options", "message"),
    [
        ("time", {"every": "m"}, 'Pass "min"'),
        ("time", {"every": "D-SUN"}, "ends on no day"),
        ("time", {"every": "D", "bins": 3}, "not both"),
        ("time", {"every": "D", "time_zone": "Mars"}, "time_zone is 'Mars'"),
        ("time", {"every": "D", "time_zone": "UTC"}, "no zone to convert from"),
        ("time", {"every": "min"}, "The limit is 10,000"),
        ("score", {"every": "D"}, "needs dates or times"),
        (["01/02/2024"] * 4, {"every": "D"}, "not all of it reads"),
    ],
)
def test_refusals(column, options, message):
    cm = model_of(logged(pd.date_range("2024-01-01", periods=4, freq="30D")))
    with pytest.raises((ValueError, TypeError), match=message):
        cm.by(column, **options)
