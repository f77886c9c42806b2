"""The command as a whole process, against a script of pandas and scikit-learn."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from tests.samples import fraud

from .measure import Row, against, rows_text

_ROWS = 5_000_000
_SCRIPT = """
import pandas as pd
from sklearn.metrics import classification_report
rows = pd.read_csv({path!r}, engine={engine!r})
print(classification_report(rows["label"], {predicted}))
"""


def _run(*arguments: str) -> None:
    # Both sides run from compiled modules, as after an install.
    compiling = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=compiling)


def whole_process() -> Iterator[Row]:
    truth, scores = fraud(_ROWS, 0.05)
    random = np.random.default_rng(0)
    actual = random.integers(10, size=_ROWS)
    guess = np.where(random.random(_ROWS) < 0.8, actual, random.integers(10, size=_ROWS))
    cases = {
        "scores": ({"label": truth.astype(int), "p": scores}, "--score", 'rows["p"] >= 0.5'),
        "10 classes": ({"label": actual, "p": guess}, "--pred", 'rows["p"]'),
    }
    _run("-m", "cmwidget", "--version")
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "predictions.csv"))
        for name, (columns, flag, predicted) in cases.items():
            csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_header="none"))
            peers = {
                f"`read_csv` ({engine}) and `classification_report`": partial(
                    _run, "-c", _SCRIPT.format(path=path, engine=engine, predicted=predicted)
                )
                for engine in ("c", "pyarrow")
            }
            ours = partial(_run, "-m", "cmwidget", path, "--true", "label", flag, "p")
            yield against(f"The command on {rows_text(_ROWS)} rows, {name}", ours, peers)
