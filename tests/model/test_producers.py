"""The output of real libraries, passed as it comes, against each library's own predictions."""

import os

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, multilabel_confusion_matrix
from sklearn.multioutput import MultiOutputClassifier

from cmwidget import ConfusionMatrix as CM
from cmwidget import ConfusionMatrixWidget

from ..brute import table
from ..strategies import QUIET

pytestmark = pytest.mark.heavy

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad", "fine", "film", "plot"]


def library(name):
    if os.environ.get("CMWIDGET_ALL_PRODUCERS"):
        return __import__(name)
    return pytest.importorskip(name, reason="install the producers extra")


def problem(classes):
    return make_classification(400, n_informative=5, n_classes=classes, flip_y=0.2, random_state=0)


def expected(truth, predicted, labels=None):
    return confusion_matrix(truth, predicted, labels=labels).tolist()


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["xgboost", "lightgbm"])
def test_boosted_trees(name, classes):
    module, (X, y) = library(name), problem(classes)
    if name == "xgboost":
        clf = module.XGBClassifier(n_estimators=3, max_depth=2, n_jobs=1).fit(X, y)
        booster, rows, raw = clf.get_booster(), module.DMatrix(X), {"output_margin": True}
    else:
        clf = module.LGBMClassifier(n_estimators=3, verbose=-1, n_jobs=1).fit(X, y)
        booster, rows, raw = clf.booster_, X, {"raw_score": True}
    own = expected(y, clf.predict(X))
    assert table(CM.from_estimator(clf, X, y)) == own
    assert table(CM(y, y_score=booster.predict(rows))) == own
    from_margins = CM(y, y_score=booster.predict(rows, **raw), from_logits=True)
    assert table(from_margins.at(0.55)) == table(CM(y, y_score=clf.predict_proba(X)).at(0.55))
    with pytest.raises(TypeError, match=r"ConfusionMatrix\(y, y_score=booster.predict"):
        CM.from_estimator(booster, X, y)


def test_multi_output_classifier():
    X, y = make_multilabel_classification(200, random_state=0)
    clf = MultiOutputClassifier(LogisticRegression()).fit(X, y)
    found = CM(y, y_score=clf.predict_proba(X)).matrix[["tn", "fp", "fn", "tp"]]
    assert np.array_equal(found, multilabel_confusion_matrix(y, clf.predict(X)).reshape(-1, 4))


@pytest.mark.filterwarnings(QUIET)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_pytorch_loop(classes, dtype):
    torch, (X, y) = library("torch"), problem(classes)
    torch.manual_seed(0)
    X, y = torch.tensor(X).to(getattr(torch, dtype)), torch.tensor(y)
    y[::7] = -100
    net, w = torch.nn.Linear(20, classes).to(X.dtype), None
    optimiser = torch.optim.SGD(net.parameters(), 0.5)
    for _ in range(3):
        logits = net(X)
        w = w or ConfusionMatrixWidget(y, y_score=logits)
        w.update(y, y_score=logits)
        assert table(w) == expected(y[y >= 0], logits.argmax(dim=1)[y >= 0])
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits, y).backward()
        optimiser.step()
    w.close()


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """A real architecture, tokenizer and configuration, small and untrained."""
    library("torch").manual_seed(0)
    transformers, folder = library("transformers"), tmp_path_factory.mktemp("bert")
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(
        vocab_size=len(WORDS), intermediate_size=8, initializer_range=1.0,
        id2label={0: "NEGATIVE", 1: "POSITIVE"}, **sizes,
    )  # fmt: skip
    model = transformers.BertForSequenceClassification(config).eval()
    tokenizer = transformers.BertTokenizer.from_pretrained(folder)
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(WORDS[5:], 4)) for _ in range(40)]
    # So that it predicts both classes.
    model.classifier.bias.data -= model(**tokenizer(texts, return_tensors="pt")).logits.mean(0).data
    return transformers, model, tokenizer, texts, random.integers(2, size=40)


@pytest.mark.filterwarnings(QUIET)
def test_a_transformers_pipeline(bert):
    transformers, model, tokenizer, texts, truth = bert
    classify = transformers.pipeline("text-classification", model, tokenizer=tokenizer)
    names = ["NEGATIVE", "POSITIVE"]
    truth, top = np.array(names)[truth], classify(texts)
    own = expected(truth, [each["label"] for each in top], names)
    assert np.sum(own, axis=0).all()
    assert table(CM(truth, top)) == table(CM(truth, y_score=classify(texts, top_k=None))) == own
    assert CM(truth, top).at(0.8).summary["abstained"] == sum(each["score"] < 0.8 for each in top)


@pytest.mark.filterwarnings(QUIET)
def test_a_transformers_trainer(bert, tmp_path):
    transformers, model, tokenizer, texts, truth = bert
    rows = [{**tokenizer(text), "label": label} for text, label in zip(texts, truth, strict=True)]
    arguments = transformers.TrainingArguments(tmp_path, use_cpu=True, report_to=[])
    result = transformers.Trainer(model, arguments).predict(rows)
    cm = CM(result.label_ids, y_score=result.predictions)
    assert table(cm) == expected(truth, result.predictions.argmax(axis=1))
    with pytest.raises(TypeError, match=r"PredictionOutput. Pass its \.predictions"):
        CM(truth, y_score=result)
    with pytest.raises(TypeError, match=r"Pass its \.logits"):
        ConfusionMatrixWidget(truth, y_score=model(**tokenizer(texts, return_tensors="pt")))
