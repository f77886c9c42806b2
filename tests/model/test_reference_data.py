"""Real predictions, against published figures and those of scikit-learn."""

import json

import numpy as np
import pandas as pd
from pytest import approx

from cmwidget import OVERALL, ConfusionMatrix

from ..brute import table


def test_pathology(reference):
    cm = ConfusionMatrix.from_frame(reference("pathology"), "pathology", "scan", pos_label="abnorm")
    assert table(cm) == [[231, 27], [32, 54]]
    figures = cm.metrics.loc["abnorm", ["recall", "specificity", "precision", "npv"]]
    assert figures.round(4).tolist() == [0.8953, 0.6279, 0.8783, 0.6667]
    overall = cm.summary[["accuracy", "baseline_accuracy", "kappa"]]
    assert overall.round(4).tolist() == [0.8285, 0.75, 0.5336]
    assert cm.intervals().loc[(OVERALL, "accuracy")].round(4).tolist() == [0.7844, 0.8668]


def test_two_class(reference):
    frame = reference("two_class")
    for y_score in (["Class1", "Class2"], "Class1"):
        cm = ConfusionMatrix.from_frame(frame, "truth", y_score=y_score, pos_label="Class1")
        assert table(cm) == [[227, 31], [50, 192]]
        assert cm.summary[["accuracy", "kappa"]].round(3).tolist() == [0.838, 0.675]
        assert cm.score_metrics.loc["Class1", "roc_auc"] == approx(0.939314, abs=5e-7)


def test_hpc_cv(reference):
    cm = ConfusionMatrix.from_frame(reference("hpc_cv"), "obs", y_score=["VF", "F", "M", "L"])
    assert cm.labels == ["VF", "F", "M", "L"]
    assert cm.summary[["macro_precision", "micro_precision"]].round(3).tolist() == [0.631, 0.709]
    assert cm.matrix.loc["VF", "VF"] == 1620
    assert cm.score_summary["macro_roc_auc"] == approx(0.86926, abs=5e-6)
    assert len(cm.by("Resample")) == 10


def test_imdb(reference):
    for y_score in (["p_0", "p_1"], "p_1"):
        cm = ConfusionMatrix.from_frame(reference("imdb"), "y_true", y_score=y_score)
        assert (cm.threshold, cm.summary["accuracy"]) == (0.5, 0.89576)
        assert cm.score_metrics.loc[1, "roc_auc"] == approx(0.958049, abs=5e-7)


def test_cifar10(reference):
    frame = reference("cifar10")
    cm = ConfusionMatrix(frame.y_true, y_score=frame.filter(like="p_"))
    assert cm.summary["accuracy"] == 0.9294
    assert cm.confusions().iloc[0, :3].tolist() == [3, 5, 78]


def test_cifar100(reference, reference_folder):
    frame = reference("cifar100")
    classes = pd.read_csv(reference_folder / "cifar100_superclasses.csv", index_col="class_id")
    cm = ConfusionMatrix.from_frame(frame, "y_true", "y_pred")
    assert cm.summary["accuracy"] == 0.6929
    assert cm.merge_classes(classes.superclass.to_dict()).summary["accuracy"] == 0.7985
    boy, man = (classes.index[classes.name == name][0] for name in ("boy", "man"))
    assert cm.matrix.loc[boy, man] == 18
    scores = frame.filter(like="p_")
    expected = np.mean(scores.to_numpy().argmax(axis=1) == frame.y_true)
    assert ConfusionMatrix(frame.y_true, y_score=scores).summary["accuracy"] == expected


def test_imagenet(reference, reference_folder):
    names = json.loads((reference_folder / "class_names.json").read_text())["imagenet"]
    cm = ConfusionMatrix.from_frame(reference("imagenet"), "y_true", "y_pred", display_labels=names)
    assert (cm.summary["accuracy"], np.count_nonzero(cm.matrix)) == (0.72732, 10_566)


def test_audioset(reference):
    cm = ConfusionMatrix.from_frame(reference("audioset"), "y_true", "y_pred")
    assert (cm.summary["n"], len(cm.labels)) == (20_371, 527)
    assert cm.summary["micro_f1"] == approx(0.40661, abs=5e-6)
