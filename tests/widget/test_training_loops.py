"""The guide's PyTorch loop and Transformers callback, run as they are written."""

import numpy as np
import pytest

from ..model.test_producers import library
from ..pages import ROOT, examples_in, run_cell, text_of

pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("ignore::cmwidget.InputNotice")]


def run_example(needs):
    examples = examples_in(text_of(ROOT / "docs/runs.md"))
    names = {}
    run_cell(next(each.code for each in examples if each.detail == needs), names)
    return names


def test_the_pytorch_loop():
    library("torch").manual_seed(0)
    names = run_example("torch")
    right = names["net"](names["inputs"]).argmax(dim=1) == names["targets"]
    accuracy = names["w"].history.accuracy
    assert list(accuracy.index) == list(range(31))
    assert accuracy[0] < accuracy[30] == pytest.approx(right[400:].numpy().mean())


def test_the_transformers_callback(tmp_path):
    transformers, watch = library("transformers"), run_example("transformers")["watch"]
    sizes = {"hidden_size": 8, "intermediate_size": 8, "vocab_size": 9, "num_labels": 3}
    config = transformers.BertConfig(num_hidden_layers=1, num_attention_heads=1, **sizes)
    rows = [{"input_ids": [1, 2 + at % 3], "labels": at % 3} for at in range(24)]
    options = {"eval_strategy": "epoch", "save_strategy": "no", "use_cpu": True, "report_to": []}
    trainer = transformers.Trainer(
        transformers.BertForSequenceClassification(config),
        transformers.TrainingArguments(str(tmp_path), num_train_epochs=3, **options),
        train_dataset=rows,
        eval_dataset=rows,
        compute_metrics=watch.compute_metrics,
        callbacks=[watch],
    )
    trainer.train()
    assert list(watch.widget.history.index) == [3, 6, 9]
    output = trainer.predict(rows)
    accuracy = np.mean(output.predictions.argmax(axis=1) == output.label_ids)
    assert watch.widget.history.accuracy[9] == accuracy
