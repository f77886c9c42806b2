import threading

import numpy as np
import pytest

from cmwidget._core import chunks as _chunks
from cmwidget._core.chunks import in_parallel, recode

LARGE = 10**9


@pytest.fixture(autouse=True)
def four_threads(monkeypatch):
    monkeypatch.setattr(_chunks, "_THREADS", 4)


def test_results_keep_their_order_also_when_nested():
    def row(start):
        return in_parallel(lambda step: start + step, range(5), LARGE)

    assert np.ravel(in_parallel(row, range(0, 200, 5), LARGE)).tolist() == list(range(200))


@pytest.mark.parametrize("in_caller", [True, False])
def test_an_error_in_any_thread_reaches_the_caller(in_caller):
    caller, all_at_work = threading.current_thread(), threading.Barrier(4, timeout=30)

    def work(item):
        all_at_work.wait()
        if (threading.current_thread() is caller) == in_caller:
            raise ArithmeticError(item)

    with pytest.raises(ArithmeticError):
        in_parallel(work, range(4), LARGE)


def test_of_several_errors_the_first_item_s_is_raised():
    all_at_work = threading.Barrier(4, timeout=30)

    def work(item):
        all_at_work.wait()
        raise ArithmeticError(item)

    with pytest.raises(ArithmeticError, match="0"):
        in_parallel(work, range(4), LARGE)


@pytest.mark.parametrize(("count", "largest"), [(3, 2), (256, 255), (256, 300), (300, 7)])
def test_recoding_is_a_lookup(count, largest):
    random = np.random.default_rng(0)
    codes = random.integers(count, size=500_000).astype(_chunks.code_dtype(count - 1))
    new_code = random.integers(largest + 1, size=count)
    assert np.array_equal(recode(codes, new_code), new_code[codes])
