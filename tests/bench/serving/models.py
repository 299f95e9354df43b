"""The same pipelines on the Adult census table, for tabserve and for ONNX Runtime.

Numbers are imputed and scaled, and categories one-hot encoded. Imputing text is slow in ONNX
Runtime, so only one pipeline does it: in the others a gap is a category of its own.
"""

from functools import cache

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from onnxmltools.convert.lightgbm.operator_converters.LightGbm import convert_lightgbm
from skl2onnx import convert_sklearn, update_registered_converter
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from skl2onnx.common.shape_calculator import calculate_linear_classifier_output_shapes
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tests.bench.harness import shared_data

TARGET = "income_bin"
BOOSTING = {"n_estimators": 200, "num_leaves": 31, "learning_rate": 0.1}
MODELS = {
    "logistic": ({"logistic_regression": {"max_iter": 1000}}, LogisticRegression(max_iter=1000)),
    "boosting": (
        {"gradient_boosting": {**BOOSTING, "early_stopping_rounds": 0}},
        LGBMClassifier(**BOOSTING, verbose=-1),
    ),
    "forest": (
        {"random_forest": {"n_estimators": 100}},
        RandomForestClassifier(100, n_jobs=-1, random_state=0),
    ),
}
IMPUTED = "logistic with imputed categories"
MODELS[IMPUTED] = MODELS["logistic"]

update_registered_converter(
    LGBMClassifier,
    "LightGbmLGBMClassifier",
    calculate_linear_classifier_output_shapes,
    convert_lightgbm,
    options={"nocl": [True, False], "zipmap": [True, False]},
)


@cache
def trained(bench, kind):
    """Trains our model, and returns its metadata."""
    numbers = [{"simple_imputer": {"strategy": "median"}}, "standard_scaler"]
    categories = [{"one_hot_encoder": {"handle_unknown": "ignore"}}]
    if kind == IMPUTED:
        categories.insert(0, {"simple_imputer": {"strategy": "most_frequent"}})
    branches = [
        {"name": "num", "select": "number", "steps": numbers},
        {"name": "cat", "select": "category", "steps": categories},
    ]
    spec = {
        "name": kind.replace(" ", "_"),
        "data": {"path": shared_data("adult.csv")},
        "target": TARGET,
        "pipeline": [{"column_transformer": branches}, MODELS[kind][0]],
        "holdout": {"fraction": 0},
        "cv": {"kind": "none"},
    }
    return bench.train(spec)


def train_onnx(path, kind):
    """Writes the model, and returns scikit-learn's probabilities for the table's first rows."""
    rows = pd.read_csv(shared_data("adult.csv"), skipinitialspace=True)
    labels = (rows.pop(TARGET) == ">50K").astype(int)
    rows = rows.rename(columns=lambda name: name.replace("-", "_"))
    numbers = list(rows.select_dtypes("number"))
    categories = [name for name in rows if name not in numbers]
    rows = rows.astype(dict.fromkeys(numbers, np.float32) | dict.fromkeys(categories, object))
    scale = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    encode = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    if kind == IMPUTED:
        encode = make_pipeline(SimpleImputer(missing_values="?", strategy="most_frequent"), encode)
    prepare = ColumnTransformer([("num", scale, numbers), ("cat", encode, categories)])
    pipeline = make_pipeline(prepare, MODELS[kind][1]).fit(rows, labels)

    inputs = [
        (name, (FloatTensorType if name in numbers else StringTensorType)([None, 1]))
        for name in rows
    ]
    write_onnx(path, pipeline, inputs)
    return pipeline.predict_proba(rows[:1000])


def write_onnx(path, pipeline, inputs):
    model = convert_sklearn(
        pipeline,
        initial_types=inputs,
        options={"zipmap": False},
        target_opset={"": 17, "ai.onnx.ml": 3},
    )
    path.write_bytes(model.SerializeToString())
