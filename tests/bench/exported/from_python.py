"""Client.predict, from DataFrame to DataFrame, beside the original pipeline in process.

The server is on loopback and has one core. The pipeline may use them all.
"""

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from xgboost import XGBClassifier

import tabserve
from tests.bench.exported.formats import export
from tests.bench.harness import seconds, shared_data
from tests.bench.serving.servers import Tabserve

ROWS = 10_000


def pipelines(texts):
    """By name, a pipeline and the type that its frames have for text."""

    def encoded(encoder, model):
        encode = make_column_transformer(
            (encoder, texts), remainder="passthrough", sparse_threshold=0
        )
        return make_pipeline(encode, model)

    def one_hot():
        return OneHotEncoder(handle_unknown="ignore", sparse_output=False)

    def light():
        return LGBMClassifier(n_estimators=200, verbose=-1)

    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    hist = HistGradientBoostingClassifier(max_iter=200, early_stopping=False)
    native = XGBClassifier(n_estimators=200, enable_categorical=True)
    return {
        "one-hot and LightGBM": (encoded(one_hot(), light()), "str"),
        "one-hot and LightGBM, object columns": (encoded(one_hot(), light()), "object"),
        "codes and XGBoost": (encoded(codes, XGBClassifier(n_estimators=200)), "str"),
        "LightGBM on categories": (light(), "category"),
        "XGBoost on categories": (native, "category"),
        "HistGradientBoosting on categories": (hist, "category"),
    }


def run(bench):
    table = pd.read_csv(shared_data("adult.csv"), skipinitialspace=True)
    labels = (table.pop("income_bin") == ">50K").astype(int)
    texts = list(table.select_dtypes(exclude="number"))
    for title, (pipeline, dtype) in pipelines(texts).items():
        if bench.wants(job := f"Client.predict, {ROWS:,} rows of adult, {title}"):
            x = table.astype(dict.fromkeys(texts, dtype))
            pipeline.fit(x[:-ROWS], labels[:-ROWS])
            compare(bench, job, pipeline, export(pipeline, x[:-ROWS], bench.scratch), x[-ROWS:])


def compare(bench, job, pipeline, metadata, rows):
    name = metadata["name"]
    with Tabserve(metadata) as server, tabserve.Client(server.address) as client:
        answers = client.predict(name, rows).filter(like="probability_")
        np.testing.assert_allclose(answers, pipeline.predict_proba(rows), rtol=0, atol=1e-6)
        ours = seconds(lambda: client.predict(name, rows), most=30)
    theirs = seconds(lambda: pipeline.predict_proba(rows), most=30)
    bench.line(job, ours, {"The pipeline": theirs}, 3)
