"""Paired tests, long training runs, and how often a test finds a difference that is not there."""

import gc
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from cmwidget import OVERALL, ConfusionMatrix, ConfusionMatrixWidget, leaderboard

from .measure import Limit, Row, against, best_time, verdict

Pair = tuple[ConfusionMatrix, ConfusionMatrix]

_TRIALS = 5000
_MOST_ALARMS = 0.06


def speed() -> Iterator[Row]:
    import pauc
    from MLstatkit import Delong_test
    from rocauc_comparison import delong

    random = np.random.default_rng(0)
    truth = (random.random(10**6) < 0.3).astype(int)
    old, new = 1 / (1 + np.exp(-truth * [[1], [1.01]] - random.normal(size=(2, 10**6))))

    def ours() -> Any:
        one, other = (ConfusionMatrix(truth, y_score=each, threshold=0.5) for each in (old, new))
        return one.compare(other).intervals(metrics="roc_auc")

    def without_its_p_value() -> Any:
        # Its last line fails on current NumPy.
        order, positives = delong.compute_ground_truth_statistics(truth)
        return delong.fastDeLong(np.vstack([old, new])[:, order], positives)

    peers = {
        "MLstatkit": partial(Delong_test, truth, old, new),
        "rocauc-comparison": without_its_p_value,
        "pauc": lambda: pauc.compare(pauc.ROC(truth, old), pauc.ROC(truth, new)),
    }
    yield against("Paired DeLong, 1M rows, with building both models", ours, peers)
    scores = {str(place): truth[:10_000] + random.normal(size=10_000) for place in range(50)}
    models = {name: ConfusionMatrix(truth[:10_000], y_score=each) for name, each in scores.items()}
    seconds = best_time(partial(leaderboard, models, "f1"))
    yield Limit("Leaderboard with tests, 50 models of 10,000 rows", 1000 * seconds, "ms")
    yield from _training()


def _training() -> Iterator[Row]:
    random = np.random.default_rng(0)
    truth = np.arange(5000) % 10

    def train(w: Any, steps: range) -> float:
        start = time.process_time()
        for step in steps:
            wrong = random.integers(0, 10, len(truth))
            w.update(truth, np.where(random.random(len(truth)) < 0.7, truth, wrong), step=step)
            # As a kernel does when steps are further apart than they are here.
            w.get_state()
        return time.process_time() - start

    young, old = (ConfusionMatrixWidget(truth, truth, step=0) for _ in range(2))
    train(old, range(1, 1000))
    # In turns, so that both meet the same noise. Each goes through every size of block.
    turns = [
        (train(young, range(at, at + 4)), train(old, range(999 + at, 1003 + at)))
        for at in range(1, 129, 4)
    ]
    early, late = np.sum(turns, axis=0)
    yield Limit("An update near step 1, 10 classes and 5,000 rows", 1000 * early / 128, "ms")
    yield Limit("The same near step 1,000, as a multiple of that", late / early, "×", 1.1)
    tracemalloc.start()
    w = ConfusionMatrixWidget(truth, truth, step=0)
    for step in range(1, 1000):
        w.update(truth, random.integers(0, 10, len(truth)), step=step)
    w.get_state()
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    yield Limit("Memory of 1,000 steps of 10 classes", held / 1e6, "MB", 20)
    for each in (young, old, w):
        each.close()


def _scored(random: Any, rows: int, share: float = 0.3, **options: Any) -> Pair:
    """Two equally good models, which find the same rows hard."""
    truth = np.arange(rows) < share * rows
    shared = 1.5 * truth + 0.7 * random.normal(size=rows)
    scores = shared + 0.7 * random.normal(size=(2, rows))
    one, other = (
        ConfusionMatrix(truth, y_score=each, threshold=0.75, **options) for each in scores
    )
    return one, other


def _small_classes(random: Any) -> Pair:
    truth = np.arange(150) % 30
    guesses = np.where(random.random((2, 150)) < 0.7, truth, random.integers(0, 30, (2, 150)))
    return ConfusionMatrix(truth, guesses[0]), ConfusionMatrix(truth, guesses[1])


def _patients(random: Any) -> Pair:
    """Each model is better for some patients."""
    patient, truth = np.arange(600) // 20, np.arange(600) % 2 == 1
    scores = truth * random.normal(1.5, 0.8, (2, 30))[:, patient] + random.normal(size=(2, 600))
    one, other = (
        ConfusionMatrix(truth, y_score=each, threshold=0.75, cluster=patient) for each in scores
    )
    return one, other


def _apart(random: Any, rows: int, other_rows: int) -> Pair:
    def model(count: int) -> ConfusionMatrix:
        truth = random.random(count) < 0.3
        return ConfusionMatrix(
            truth, y_score=1.5 * truth + random.normal(size=count), threshold=0.75
        )

    return model(rows), model(other_rows)


CASES: dict[str, Callable[[Any], Pair]] = {
    "100 rows": partial(_scored, rows=100),
    "2,000 rows": partial(_scored, rows=2000),
    "2,000 rows, 1% positive": partial(_scored, rows=2000, share=0.01),
    "500 rows, log-normal weights": lambda random: _scored(
        random, 500, sample_weight=random.lognormal(size=500)
    ),
    "30 classes of 5 rows": _small_classes,
    "30 clusters of 20 rows": _patients,
    "Different rows, 100 and 2,000": partial(_apart, rows=100, other_rows=2000),
}
_TESTED = ["accuracy", "macro_f1", "mcc", "precision", "recall", "f1", "roc_auc"]


def false_alarms(trials: int = _TRIALS) -> Iterator[list[str]]:
    yield ["Equally good models", *(f"`{name}`" for name in _TESTED), "Target"]
    for case, make in CASES.items():
        random, chances = np.random.default_rng(0), []
        for _ in range(trials):
            old, new = make(random)
            names = [name for name in _TESTED if name != "roc_auc" or old.threshold is not None]
            found = old.compare(new).intervals(metrics=names).p_value
            chances.append(
                {name: p for (of, name), p in found.items() if of in (OVERALL, old.labels[1])}
            )
        shares = {name: np.mean([each[name] < 0.05 for each in chances]) for name in chances[0]}
        cells = [f"{shares[name]:.1%}" if name in shares else "" for name in _TESTED]
        yield [case, *cells, verdict("at most 6%", max(shares.values()) <= _MOST_ALARMS)]
    yield _any_marked_as_worse(trials // 10)


def _any_marked_as_worse(trials: int) -> list[str]:
    random, truth, names = np.random.default_rng(0), np.arange(500) < 150, ["f1", "roc_auc"]
    alarms = []
    for _ in range(trials):
        scores = 1.5 * truth + 0.7 * (random.normal(size=500) + random.normal(size=(20, 500)))
        models = dict(
            enumerate(ConfusionMatrix(truth, y_score=each, threshold=0.75) for each in scores)
        )
        alarms.append([not leaderboard(models, name).like_best.all() for name in names])
    shares = dict(zip(names, np.mean(alarms, axis=0), strict=True))
    cells = [f"{shares[name]:.1%}" if name in shares else "" for name in _TESTED]
    is_met = max(shares.values()) <= _MOST_ALARMS
    return ["Any of 20 in a leaderboard, 500 rows", *cells, verdict("at most 6%", is_met)]
