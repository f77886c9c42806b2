"""Inputs that other tools misread: each is read rightly, noticed, or refused."""

import enum

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from cmwidget import ABSTAINED
from cmwidget import ConfusionMatrix as CM

from ..brute import table

EYE = np.array([[0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0.1, 0.3, 0.6]])
PERFECT = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
HEAT = ["cold", "warm", "hot"]
Colour = enum.Enum("Colour", ["RED", "BLUE"])


def heat(*values):
    return pd.Categorical(values, HEAT)


def named(*columns):
    return pd.DataFrame(EYE, columns=list(columns))


READ = {
    "floats against integers": (lambda: CM([0.0, 1.0, 1.0], [0, 1, 0]), [0, 1], [[1, 0], [1, 1]]),
    "floats against booleans": (
        lambda: CM([0.0, 1.0, 1.0], [False, True, False]), [0, 1], [[1, 0], [1, 1]]),
    "one boolean class": (lambda: CM([True] * 3, [True] * 3), [False, True], [[0, 0], [0, 3]]),
    "one class with scores": (lambda: CM([1] * 3, y_score=[0.6, 0.7, 0.8]), [0, 1], [[0, 0], [0, 3]]),
    "one class with two columns": (
        lambda: CM([1] * 2, y_score=[[0.1, 0.9], [0.8, 0.2]]), [0, 1], [[0, 0], [1, 1]]),
    "minus one and one": (lambda: CM([-1, 1, 1], y_score=[-2, 3, -1]), [-1, 1], [[1, 0], [1, 1]]),
    "a categorical's order": (
        lambda: CM(heat("hot", "cold"), ["hot", "hot"]), HEAT, [[0, 0, 1], [0, 0, 0], [0, 0, 1]]),
    "a Polars enum's order": (
        lambda: CM(pl.Series(HEAT[::-1], dtype=pl.Enum(HEAT)), HEAT[::-1]), HEAT, PERFECT),
    "an ordered Arrow dictionary": (
        lambda: CM(pa.array(pd.Categorical(HEAT[::-1], HEAT, True)), HEAT[::-1]), HEAT, PERFECT),
    "a stale category beside a lone score": (
        lambda: CM(heat("hot", "cold", "cold"), y_score=[0.9, 0.6, 0.1], pos_label="hot"),
        HEAT, [[1, 0, 1], [0, 0, 0], [0, 0, 1]]),
    "natural order, with columns in sorted order": (
        lambda: CM(["c_10", "c_2", "c_3"], y_score=EYE), ["c_2", "c_3", "c_10"], PERFECT),
    "one-hot truth": (lambda: CM(np.eye(3)[::-1], y_score=EYE[::-1]), [0, 1, 2], PERFECT),
    "named one-hot truth": (
        lambda: CM(pd.get_dummies(list("cab")), list("cab")), list("abc"), PERFECT),
    "single columns": (
        lambda: CM([[0], [1], [1]], y_score=np.array([[0.2], [0.9], [0.4]])), [0, 1], [[1, 0], [1, 1]]),
    "columns by name": (lambda: CM(list("zxy"), y_score=named(*"zxy")), list("xyz"), PERFECT),
    "a shared prefix that runs into the labels": (
        lambda: CM(["cow", "cat", "cub"], y_score=named("prob_cow", "prob_cat", "prob_cub")),
        ["cat", "cow", "cub"], PERFECT),
    "a shared suffix": (
        lambda: CM(list("zxy"), y_score=named("z_p", "x_p", "y_p")), list("xyz"), PERFECT),
    "numbered columns": (
        lambda: CM([12, 10, 11], y_score=named("p_12", "p_10", "p_11")), [10, 11, 12], PERFECT),
    "integer columns out of order": (
        lambda: CM([2, 0, 1], y_score=named(2, 0, 1)), [0, 1, 2], PERFECT),
    "default column names": (lambda: CM([1, 2, 3], y_score=pd.DataFrame(EYE)), [1, 2, 3], PERFECT),
    "a named column for an absent class": (
        lambda: CM(list("zxx"), y_score=named("p_z", "p_x", "p_y")),
        list("xyz"), [[1, 1, 0], [0, 0, 0], [0, 0, 1]]),
    "more columns than classes seen": (
        lambda: CM([0, 2, 2], y_score=EYE), [0, 1, 2], [[1, 0, 0], [0, 0, 0], [0, 1, 1]]),
    "score_labels": (lambda: CM(heat(*HEAT), y_score=EYE, score_labels=HEAT), HEAT, PERFECT),
    "names for an absent class": (
        lambda: CM([0, 2, 2], [0, 2, 0], display_labels=["ant", "bee", "cow"]),
        [0, 1, 2], [[1, 0, 0], [0, 0, 0], [1, 0, 1]]),
    "labels that omit an actual class": (
        lambda: CM(list("aaabc"), list("accbc"), labels=["b", "a"]),
        list("bac"), [[1, 0, 0], [0, 1, 2], [0, 0, 1]]),
    "labels only reorder": (
        lambda: CM([0, 1, 1], y_score=[[0.8, 0.2], [0.1, 0.9], [0.6, 0.4]], labels=[1, 0]),
        [1, 0], [[1, 1], [0, 1]]),
    "an ignored truth takes its prediction and weight with it": (
        lambda: CM([0, 255, 1], [0, 7, 1], ignore_label=255, sample_weight=[1, np.nan, 1]),
        [0, 1], [[1, 0], [0, 1]]),
    "indexes with different values": (
        lambda: CM(pd.Series([0, 1], [5, 9]), pd.Series([0, 1], [1, 0])), [0, 1], [[1, 0], [0, 1]]),
    "narrow weights": (
        lambda: CM([0] * 3, [0] * 3, sample_weight=np.uint8([200] * 3)), [0, 1], [[600, 0], [0, 0]]),
    "single-precision weights": (
        lambda: CM([1] * 3, [1] * 3, sample_weight=np.float32([2**24, 1, 1])),
        [0, 1], [[0, 0], [0, 2**24 + 2]]),
    "enums": (lambda: CM(list(Colour)[::-1], [Colour.RED] * 2), list(Colour), [[1, 0], [1, 0]]),
    "half stars": (lambda: CM([0.5, 1.0], [0.5, 0.5]), [0.5, 1], [[1, 0], [1, 0]]),
    "a crosstab that is not square, with margins": (
        lambda: CM.from_counts(pd.crosstab(pd.Series(list("abcc")), pd.Series(list("cbcb")), margins=True)),
        list("abc"), [[0, 0, 1], [0, 1, 0], [0, 1, 1]]),
    "a crosstab of numbers with margins": (
        lambda: CM.from_counts(pd.crosstab(np.array([0, 1, 1]), np.array([1, 1, 1]), margins=True)),
        [0, 1], [[0, 1], [0, 2]]),
    "a class that happens to be called All": (
        lambda: CM.from_counts(pd.DataFrame([[3, 1], [2, 5]], ["A", "All"], ["A", "All"])),
        ["A", "All"], [[3, 1], [2, 5]]),
    "columns in another order than rows": (
        lambda: CM.from_counts(pd.DataFrame([[1, 2], [3, 4]], ["a", "b"], ["b", "a"])),
        ["a", "b"], [[2, 1], [4, 3]]),
    "a frame of 0 and 1, reordered": (
        lambda: CM.from_counts(pd.DataFrame([[5, 1], [2, 9]]), [1, 0]), [1, 0], [[9, 2], [1, 5]]),
    "a frame without labels": (
        lambda: CM.from_counts(pd.DataFrame([[5, 1], [2, 9]]), ["b", "a"]), ["b", "a"], [[5, 1], [2, 9]]),
    "a margin on one axis": (
        lambda: CM.from_counts(pd.DataFrame([[5, 1, 6], [2, 9, 11]], ["a", "b"], ["a", "b", "Total"])),
        ["a", "b"], [[5, 1], [2, 9]]),
    "a missing score in the other column": (
        lambda: CM([0, 1, 0, 0], y_score=[[0.8, 0.2], [0.3, 0.7], [None, 0.9], [None, 0.6]]),
        [0, 1], [[1, 2], [0, 1]]),
    "sparse counts": (lambda: CM.from_counts(sparse.csr_array(np.eye(3))), [0, 1, 2], PERFECT),
    "our own matrix": (
        lambda: CM.from_counts(CM(list("aab"), ["a", None, "b"]).matrix),
        ["a", "b"], [[1, 0, 1], [0, 1, 0]]),
}  # fmt: skip


@pytest.mark.parametrize(("build", "labels", "counts"), READ.values(), ids=READ)
def test_read_correctly(build, labels, counts):
    cm = build()
    assert (repr(cm.labels), table(cm)) == (repr(labels), counts)


def test_display_labels():
    truth = ["x", "y", "z"]
    following = CM(truth, truth, labels=["z", "x", "y"], display_labels=["Z", "X", "Y"])
    assert following.reordered(truth).display_labels == ["X", "Y", "Z"]
    shared = CM(truth, truth, display_labels={"x": "crane", "z": "crane", "absent": "?"})
    assert (shared.display_labels, table(shared)) == (["crane", "y", "crane"], PERFECT)


def test_no_label_collides_with_a_sentinel():
    cm = CM(["ABSTAINED", "abstained_"], ["ABSTAINED", None])
    assert list(cm.matrix.columns) == ["ABSTAINED", "abstained_", ABSTAINED]


SCORED = CM([0, 1, 1], y_score=[0.2, 0.4, 0.9])
REFUSED = {
    "Pass pos_label": lambda: CM(["a", "b"], y_score=[0.2, 0.7]),
    "either class in .1, 2.": lambda: CM([1, 2], y_score=[0.2, 0.7]),
    "pos_label is 'c'": lambda: CM(["a", "b"], y_score=[0.2, 0.7], pos_label="c"),
    "one column, but y_true has": lambda: CM([0, 1, 2], y_score=[0.1, 0.2, 0.7], pos_label=2),
    "could follow .'cold', 'warm', 'hot'.*score_labels": lambda: CM(heat(*HEAT), y_score=EYE),
    "could follow .'c', 'a', 'b'": lambda: CM(list("abc"), y_score=EYE, labels=list("cab")),
    "'u', 'v', 'w'.*'a', 'b', 'c'.*score_labels": lambda: CM(list("abc"), y_score=named(*"uvw")),
    "10 unnamed columns.*9 classes.*score_labels": lambda: CM(range(1, 10), y_score=np.eye(10)[1:]),
    "columns .'id'., which name no class": lambda: CM(
        ["a", "b"], y_score=pd.DataFrame({"id": [7, 8], "a": [0.9, 0.2], "b": [0.1, 0.8]})),
    "score_labels has 2 classes": lambda: CM(list("abc"), y_score=EYE, score_labels=["a", "b"]),
    "Both y_pred and y_score": lambda: CM([0, 1, 2], [0, 1, 2], y_score=EYE),
    "Pass y_pred": lambda: CM([0, 1]),
    r"different thresholds.*at\(t\)": lambda: SCORED + SCORED.at(0.3),
    r"different order.*\.loc.*to_numpy": lambda: CM(pd.Series([0, 1]), pd.Series([0, 1], [1, 0])),
    "y_true and data have the same index": lambda: CM(
        pd.Series([0, 1]), [0, 1], data=pd.DataFrame({"x": [0, 1]}, [1, 0])),
    "y_true has str .* y_pred has int": lambda: CM(["1", "0"], [1, 0]),
    "y_true has str '#DIV/0!'": lambda: CM(["1", "#DIV/0!", "0"], [1, 0, 0]),
    "named 'p_0'.*pos_label=0": lambda: CM([0, 1, 1], y_score=pd.Series([0.9, 0.2, 0.1], name="p_0")),
    "ignore_label is one label": lambda: CM([0, 255], [0, 1], ignore_label=[255, -100]),
    "ignore_label has int -100": lambda: CM(["a", "-100"], ["a", "a"], ignore_label=-100),
    "looks like a margin": lambda: CM.from_counts(
        pd.crosstab(np.array(list("aab")), np.array(list("abb")), margins=True, normalize="index")),
    "axis of counts has int": lambda: CM.from_counts(pd.DataFrame(np.eye(2), [1, 2], ["a", "b"])),
    "labels hold inf": lambda: CM([0, np.inf], [0, 1]),
    "y_true has int 1 but y_true has str '1'": lambda: CM([1, "1"], [1, 1]),
    "pass that list as labels": lambda: CM(["a", "b"], ["a", "b"], display_labels=["b", "a"]),
    "matches none.*display_labels": lambda: CM([0, 1], [0, 1], labels=["cat", "dog"]),
    "3 names for the 2 classes": lambda: CM([1, 2], [1, 2], display_labels=list("abc")),
    "display_labels could follow": lambda: CM(heat(*HEAT), HEAT, display_labels=list("CWH")),
    "fractions.*y_score": lambda: CM([0, 1], [0.2, 0.9]),
    "true labels come first": lambda: CM([0.2, 0.9], [0, 1]),
    "matrix of scores goes in y_score": lambda: CM([0, 1, 2], EYE),
    "Flatten it": lambda: CM(np.arange(6).reshape(2, 3), np.arange(6).reshape(2, 3)),
    "3 rows but y_pred has 2": lambda: CM([0, 1, 1], [0, 1]),
    "2 rows but data has 1": lambda: CM([0, 1], [0, 1], data=["x"]),
    "no rows": lambda: CM([], []),
    "No row has a truth": lambda: CM([None, None], [0, 1]),
    "sample_weight.*-1": lambda: CM([0, 1], [0, 1], sample_weight=[1, -1]),
    "sample_weight.*inf": lambda: CM([0, 1], [0, 1], sample_weight=[1, np.inf]),
    "sample_weight.*nan": lambda: CM([0, 1], [0, 1], sample_weight=[1, None]),
    "counts.*-2": lambda: CM.from_counts([[1, -2], [3, 4]]),
    "counts.*nan": lambda: CM.from_counts([[1, np.nan], [3, 4]]),
    "square table": lambda: CM.from_counts([[1, 2, 3], [3, 4, 5]]),
    "differ in length": lambda: CM.from_counts([[1, 2], [3]]),
    "row_axis must be": lambda: CM.from_counts([[1, 2], [3, 4]], row_axis="true"),
    "row_axis='predicted'": lambda: CM.from_counts(SCORED.matrix.T, row_axis="actual"),
    "threshold is NaN": lambda: SCORED.at(np.nan),
    "threshold must be a number": lambda: SCORED.at("0.5"),
    "no scores": lambda: CM([0, 1], [0, 1], threshold=0.5),
    "no rows$|so it has no rows": lambda: CM.from_counts([[1, 2], [3, 4]]).rows(0),
    "treshold": lambda: CM([0, 1], y_score=[0.1, 0.9], treshold=0.5),
    "actual has 5, which is not a class": lambda: SCORED.rows(5),
    "labels lists 0 twice": lambda: CM([0, 1], [0, 1], labels=[0, 0]),
    "zero_division": lambda: CM([0, 1], [0, 1], zero_division="warn"),
    "from_frame": lambda: CM("label", "guess"),
    "more than 100,000.*ids": lambda: CM(np.arange(2_000_000) * 7, np.zeros(2_000_000)),
}  # fmt: skip


@pytest.mark.parametrize(("message", "build"), REFUSED.items())
def test_refused(message, build):
    with pytest.raises((ValueError, TypeError), match=message):
        build()
