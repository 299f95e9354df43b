"""The whole `tabserve train` command with a logistic grid, against GridSearchCV.

tabserve's time is that of the process: reading the file, 30 fits, the refit, the holdout's scores,
and writing the artifact. The peer's is only that of GridSearchCV.fit, on a frame in memory and with
its workers already started. It stops at its default tolerance, well short of where tabserve does.
"""

import os
import warnings
from functools import partial

import pandas as pd
import sklearnex.linear_model
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tests.bench.harness import THREADS, duration, seconds, shared_data

GRID = {"model__C": [0.1, 1, 10], "model__class_weight": [None, "balanced"]}
TABLES = [("adult.csv", "income_bin", [], 20), ("telco_churn.csv", "Churn", ["customerID"], 2)]

PREPARATION = {
    "column_transformer": [
        {
            "name": "num",
            "select": "number",
            "steps": [{"simple_imputer": {"strategy": "median"}}, "standard_scaler"],
        },
        {
            "name": "cat",
            "select": "category",
            "steps": [
                {"simple_imputer": {"strategy": "most_frequent"}},
                {"one_hot_encoder": {"handle_unknown": "ignore"}},
            ],
        },
    ]
}


def peer_preparation(sparse):
    """The same as PREPARATION."""
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")
    )
    branches = [
        ("num", numbers, make_column_selector(dtype_include="number")),
        ("cat", categories, make_column_selector(dtype_exclude="number")),
    ]
    return ColumnTransformer(branches, sparse_threshold=float(sparse))


def read_frame(name):
    return pd.read_csv(shared_data(name), skipinitialspace=True, na_values="?")


def peer_search(model, sparse):
    pipeline = Pipeline([("prep", peer_preparation(sparse)), ("model", model)])
    folds = StratifiedKFold(5, shuffle=True, random_state=42)
    return GridSearchCV(pipeline, GRID, cv=folds, scoring="roc_auc", n_jobs=THREADS)


def run(bench):
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"
    for name, target, drop, goal in TABLES:
        job = f"6 x 5 logistic grid, {name}, whole command"
        if not bench.wants(job):
            continue
        spec = {
            "data": {"path": shared_data(name)},
            "target": target,
            "drop": drop,
            "pipeline": [PREPARATION, {"name": "model", "logistic_regression": {}}],
            "scoring": ["roc_auc"],
            "search": {"method": "grid", "space": [GRID]},
        }
        our_score = bench.train(spec)["cv"]["roc_auc"]["mean"]
        ours = seconds(partial(bench.train, spec))

        frame = read_frame(name).drop(columns=drop)
        train, _ = train_test_split(frame, test_size=0.2, stratify=frame[target], random_state=42)
        labels = train.pop(target).factorize(sort=True)[0]
        searches = {
            "lbfgs": peer_search(LogisticRegression(max_iter=2000), sparse=True),
            "newton-cholesky": peer_search(LogisticRegression(solver="newton-cholesky"), True),
            "intelex": peer_search(sklearnex.linear_model.LogisticRegression(max_iter=2000), False),
        }
        times = {}
        for solver, search in searches.items():
            search.fit(train[:300], labels[:300])
            times[f"GridSearchCV, {solver},"] = seconds(partial(search.fit, train, labels))
        notes = (
            f"ROC AUC {our_score:.3f} against {searches['lbfgs'].best_score_:.3f}, on other folds. "
            f"With the default solver: {duration(times['GridSearchCV, lbfgs,'])}"
        )
        bench.line(job, ours, times, goal, notes)
