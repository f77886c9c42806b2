"""One column that holds a vector of scores in each row."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from cmwidget import ConfusionMatrix, ConfusionMatrixWidget

pa = pytest.importorskip("pyarrow")
pl = pytest.importorskip("polars")
duckdb = pytest.importorskip("duckdb")

HOLDERS = {
    "pandas": lambda table: table.to_pandas(),
    "pandas on Arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "Arrow": lambda table: table,
    "Polars": pl.from_arrow,
    "lazy Polars": lambda table: pl.from_arrow(table).lazy(),
    "DuckDB": duckdb.from_arrow,
}
each_holder = pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)


def table_of(truth, vectors, kind):
    return pa.table({"p": pa.array(vectors, kind), "y": truth, "id": range(len(truth))})


@each_holder
@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize("is_fixed", [False, True])
def test_a_vector_column_is_a_score_matrix(hold, width, is_fixed):
    random = np.random.default_rng(0)
    truth, scores = random.integers(width, size=60), random.dirichlet([1] * width, 60)
    kind = pa.list_(pa.float64(), width if is_fixed else -1)
    cm = ConfusionMatrix.from_frame(hold(table_of(truth, list(scores), kind)), "y", y_score="p")
    top = scores.argmax(axis=1)
    assert np.array_equal(cm.matrix, confusion_matrix(truth, top))
    assert sorted(cm.rows(0, 1)["id"]) == np.flatnonzero((truth == 0) & (top == 1)).tolist()
    assert ConfusionMatrixWidget(cm).model.matrix.equals(cm.matrix)


def test_a_vector_column_in_parquet(write):
    frame = pd.DataFrame({"y": list("abab"), "p": [[0.9, 0.1], [0.2, 0.8], [0.4, 0.6], [0, 1]]})
    cm = ConfusionMatrix.from_frame(write(frame), "y", y_score="p")
    assert cm.matrix.to_numpy().tolist() == [[1, 1], [0, 2]]


@each_holder
@pytest.mark.parametrize("y_score", ["p", ["p"]])
def test_a_row_with_no_vector_abstains(hold, y_score):
    table = table_of([0, 0, 1], [None, [0.7, 0.3], [0.2, 0.8]], pa.list_(pa.float32()))
    cm = ConfusionMatrix.from_frame(hold(table), "y", y_score=y_score)
    assert cm.matrix.to_numpy().tolist() == [[1, 0, 1], [0, 1, 0]]


@each_holder
def test_vectors_of_different_lengths_are_refused(hold):
    table = table_of([0, 1], [[0.5, 0.5], [0.2, 0.3, 0.5]], pa.list_(pa.float64()))
    with pytest.raises(ValueError, match="differ in length"):
        ConfusionMatrix.from_frame(hold(table), "y", y_score="p")


@pytest.mark.heavy
def test_the_probability_column_of_spark_ml(spark_reader):
    from pyspark.ml.classification import LogisticRegression
    from pyspark.ml.linalg import Vectors
    from pyspark.sql import SparkSession

    random = np.random.default_rng(0)
    truth = random.integers(3, size=90)
    features = map(Vectors.dense, np.eye(3)[truth] + random.normal(size=(90, 3)))
    rows = list(zip(truth.astype(float).tolist(), features, strict=True))
    frame = SparkSession.getActiveSession().createDataFrame(rows, ["label", "features"]).cache()
    scored = LogisticRegression(maxIter=3).fit(frame).transform(frame)
    own = scored.select("label", "prediction").toPandas()
    cm = ConfusionMatrix.from_frame(scored, "label", y_score="probability")
    expected = confusion_matrix(own["label"], own["prediction"])
    assert np.array_equal(cm.matrix, expected)
    assert cm.rows(0, 1)["prediction"].tolist() == [1] * expected[0, 1]
    in_memory = ConfusionMatrix.from_frame(scored.toPandas(), "label", y_score="probability")
    assert np.array_equal(in_memory.matrix, expected)
