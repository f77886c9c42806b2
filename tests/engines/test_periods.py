import numpy as np
import pandas as pd
import pytest

from ..model.test_periods import logged, model_of


@pytest.fixture
def frame():
    hours = np.r_[np.arange(0, 1500, 5), np.arange(2500, 2700, 3)]
    times = pd.Timestamp("2024-02-01", tz="America/New_York") + pd.to_timedelta(hours, "h")
    frame = logged(times.as_unit("us")).assign(weight=hours % 7 + 0.5)
    frame.loc[3, "time"] = None
    return frame.assign(naive=frame.time.dt.tz_localize(None), day=frame.time.dt.date)


def test_days_in_another_zone_equal_those_in_memory(reader, write, frame):
    check_equal(reader, write, frame, "time", "D", "Europe/Paris")


@pytest.mark.parametrize(("column", "every"), [("naive", "W"), ("time", "M"), ("time", "6h")])
def test_periods_equal_those_in_memory(write, frame, column, every):
    check_equal(str, write, frame[:200], column, every, None)


def check_equal(reader, write, frame, column, every, zone):
    here, there = (
        model_of(each, sample_weight="weight").by(column, every=every, time_zone=zone)
        for each in (frame, reader(write(frame)))
    )
    pd.testing.assert_frame_equal(there.summary, here.summary)
    period = list(here)[1]
    assert len(there[period].rows()) == len(here[period].rows()) > 0


def test_a_file_keeps_the_zone_that_it_was_written_with(write, frame):
    path = write(frame.assign(time=frame.time.dt.as_unit("ns")))
    expected = model_of(frame).by("time", every="D").summary
    for column in ("time", "day"):
        pd.testing.assert_frame_equal(model_of(path).by(column, every="D").summary, expected)
    days = model_of(path).by("time", every="D")
    assert days["2024-04-20"].matrix.to_numpy().sum() == len(days["2024-04-20"].rows()) == 0
    with pytest.raises(TypeError, match="needs dates or times"):
        model_of(path).by("score", every="D")
