"""What cannot be exported exactly is refused by its path, and nothing is written."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier, XGBRegressor

from tabserve import ExportError, export
from tabserve.exporting.translators import TRANSLATORS

NUMBERS = ["size", "change", "floor"]
LIGHT = {"n_estimators": 2, "verbose": -1, "n_jobs": 1}


@pytest.fixture
def refusal(tmp_path):
    def refuse(pipeline, X, **settings):
        with pytest.raises(ExportError) as refused:
            export(pipeline, X, **{"models": tmp_path / "models", "name": "m"} | settings)
        assert not (tmp_path / "models").exists()
        return refused.value

    return refuse


class Ridge2(Ridge):
    pass


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (PCA(2), "(PCA): tabserve has no counterpart"),
        (FunctionTransformer(lambda x: x + 1), "np.log1p"),
        (KNNImputer(weights="distance"), "weights="),
    ],
)
def test_a_step_is_refused_by_its_path(refusal, table, step, words):
    X = table[0][["size", "change"]]
    branch = Pipeline([("scale", StandardScaler()), ("odd", step)])
    pipeline = Pipeline([("prep", ColumnTransformer([("num", branch, [0, 1])])), ("m", Ridge())])
    error = refusal(pipeline.fit(X, table[1]), X)
    assert error.path == "prep__num__odd"
    assert "'prep__num__odd'" in str(error) and words in str(error)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (Ridge2(), "no counterpart"),
        (SVC(probability=True), "CalibratedClassifierCV"),
        (SVC(kernel="sigmoid"), "kernel='sigmoid'"),
        (KNeighborsClassifier(metric="cosine"), "'cosine'"),
        (KNeighborsClassifier(weights="distance", algorithm="brute"), "ball_tree"),
        (GradientBoostingRegressor(init=Ridge(), n_estimators=2), "init="),
        (CalibratedClassifierCV(LogisticRegression(), cv=2), "ensemble=False"),
        (CalibratedClassifierCV(XGBClassifier(n_estimators=2), ensemble=False), "raw scores"),
        (LGBMRegressor(linear_tree=True, **LIGHT), "linear_tree"),
        (LGBMRegressor(reg_sqrt=True, **LIGHT), "reg_sqrt"),
        (LGBMClassifier(objective="multiclassova", **LIGHT), "multiclassova"),
        (XGBRegressor(booster="gblinear", n_estimators=2), "gblinear"),
        (XGBClassifier(multi_strategy="multi_output_tree", n_estimators=2), "multi_strategy"),
    ],
    ids=lambda value: "" if isinstance(value, str) else type(value).__name__,
)
def test_a_models_setting_is_refused(refusal, table, model, words):
    X = table[0][NUMBERS]
    pipeline = Pipeline([("model", model)]).fit(X, pd.qcut(table[1], 3, labels=False))
    error = refusal(pipeline, X)
    assert error.path == "model" and words in str(error)


@pytest.mark.parametrize("first", [KNeighborsClassifier(), KNNImputer()])
def test_ties_among_neighbours_are_refused(refusal, table, first):
    X = table[0][NUMBERS].round()
    steps = [first, LogisticRegression()] if hasattr(first, "transform") else [first]
    assert "equally near" in str(refusal(make_pipeline(*steps).fit(X, table[1] > 3), X[:1]))


def test_arithmetic_in_float32_is_refused(refusal, served, table, unseen):
    X = table[0][NUMBERS].astype(np.float32)
    pipeline = make_pipeline(StandardScaler(), LGBMRegressor(**LIGHT)).fit(X, table[1])
    assert "computes in float32" in str(refusal(pipeline, X))
    served(pipeline, X.astype(float)).check(unseen[NUMBERS])


def test_integers_that_lightgbm_would_round_are_refused(refusal, served, table):
    X = pd.DataFrame({"seconds": 1_700_000_000 + 1000 * np.argsort(np.argsort(table[1]))})
    steps = ColumnTransformer([("all", "passthrough", [0])])
    pipeline = make_pipeline(steps, LGBMRegressor(**LIGHT)).fit(X, table[1])
    near = pd.DataFrame({"seconds": 1_700_000_000 + np.arange(0, 600_000, 10)})
    assert (pipeline.predict(near) != pipeline.predict(near.astype(float))).any()
    assert "rounds the large ones" in str(refusal(pipeline, X))
    served(pipeline, X.astype(float)).check(near.astype(float))


def test_a_column_of_dates_is_refused_unless_the_first_step_drops_it(refusal, table):
    X = table[0][NUMBERS].assign(placed=pd.Timestamp(2024, 1, 1))
    steps = [ColumnTransformer([("some", "passthrough", kept)]) for kept in ([0, 3], [0])]
    assert "column 'placed' holds" in str(
        refusal(make_pipeline(*steps, Ridge()).fit(X, table[1]), X)
    )


def test_two_kinds_of_null_are_refused(refusal):
    X = pd.DataFrame({"city": ["a", "b", None, np.nan]}, dtype=object)
    for first in ("passthrough", SimpleImputer(strategy="constant")):
        pipeline = make_pipeline(first, OneHotEncoder(), Ridge()).fit(X, [1, 2, 3, 4])
        assert "None from NaN" in str(refusal(pipeline, X))


def test_a_different_answer_is_refused(refusal, table):
    X = table[0][NUMBERS]
    model = Ridge().fit(X, table[1])
    model.predict = lambda rows: Ridge.predict(model, rows) + 1e-7 * (rows.index == 5)
    message = str(refusal(model, X))
    assert "differs from the original on 1 of 600 rows" in message
    assert f"Row 5 has size={float(X['size'][5])!r}" in message


def test_a_different_label_is_refused(refusal, table):
    X = table[0][NUMBERS]
    model = LogisticRegression().fit(X, table[1] > 3)
    model.predict = lambda rows: LogisticRegression.predict(model, rows) ^ (rows.index == 5)
    assert "on 1 of 600 rows" in str(refusal(model, X))


def test_a_difference_that_only_made_up_rows_show_is_refused(refusal, table, monkeypatch):
    X = table[0][NUMBERS]
    pipeline = make_pipeline(SimpleImputer(), LGBMRegressor(**LIGHT)).fit(X, table[1])
    # A faulty translator, which forgets the imputer. X has no gap to give it away.
    monkeypatch.setitem(TRANSLATORS, "sklearn.SimpleImputer", lambda *_: None)
    message = str(refusal(pipeline, X))
    assert "rows made up" in message and "=null" in message


def test_bad_arguments(refusal, table):
    X, y = table[0][NUMBERS], table[1]
    model = Ridge().fit(X, y)
    for words, error in {
        "not fitted": refusal(Ridge(), X),
        "cannot predict X": refusal(model, X[["size"]]),
        "contains NaN": refusal(model, X.mask(X > 4)),
        "must be a DataFrame": refusal(model, X.to_numpy()),
        "at least one row": refusal(model, X[:0]),
        "'size' twice": refusal(model, X[["size", "size"]]),
        "several targets": refusal(Ridge().fit(X, np.c_[y, y]), X),
        "holds texts": refusal(make_pipeline(StandardScaler(), Ridge()).fit(X, y), X.astype(str)),
        "target=": refusal(model, X, target="size"),
        "one of two classes": refusal(model, X, positive_class=1),
        "../up": refusal(model, X, name="../up"),
        "program=": refusal(model, X, program="no-such-program"),
    }.items():
        assert words in str(error)
