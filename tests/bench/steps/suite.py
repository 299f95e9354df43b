"""Fitting and applying each preparation step, on a small and a large table.

Peers get NumPy arrays in both memory orders, categories as integer codes, and no input checks.
scikit-learn-intelex speeds up none of these steps, only the models inside the selectors.
"""

import json
import warnings
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
import sklearn
import sklearnex.linear_model
from sklearn import feature_selection, impute, linear_model, preprocessing
from sklearn.experimental import enable_iterative_imputer  # noqa: F401

from tests.bench.harness import run_program, seconds

SMALL = 1_000


class DropGaps:
    """scikit-learn has no step that drops rows."""

    def transform(self, rows):
        return rows[~np.isnan(rows).any(axis=1)]

    def fit_transform(self, rows, target):
        complete = ~np.isnan(rows).any(axis=1)
        return rows[complete], target[complete]


@dataclass
class Job:
    kind: str
    settings: dict
    # Takes the same settings. With `holds_model` it takes an estimator before them.
    peer: object
    # "numbers", "gappy" or "categories".
    cells: str = "numbers"
    large: int = 200_000
    label: str = ""
    holds_model: bool = False
    target: str = "classes"

    def peers(self):
        if not self.holds_model:
            return {
                "NumPy" if self.peer is DropGaps else "scikit-learn": self.peer(**self.settings)
            }
        models = {
            "scikit-learn": linear_model.LogisticRegression(),
            "intelex": sklearnex.linear_model.LogisticRegression(),
        }
        return {name: self.peer(model, **self.settings) for name, model in models.items()}


def univariate(selector, score_func, **settings):
    return selector(getattr(feature_selection, score_func), **settings)


def function_transformer(func):
    return preprocessing.FunctionTransformer(getattr(np, func))


def jobs():
    for strategy in ("mean", "median"):
        yield Job(
            "simple_imputer", {"strategy": strategy}, impute.SimpleImputer, "gappy", label=strategy
        )
    mode = {"strategy": "most_frequent"}
    yield Job("simple_imputer", mode, impute.SimpleImputer, "categories", label="most_frequent")
    yield Job("iterative_imputer", {"max_iter": 4}, impute.IterativeImputer, "gappy", large=20_000)
    yield Job("drop_missing_rows", {}, DropGaps, "gappy")
    yield Job("standard_scaler", {}, preprocessing.StandardScaler)
    yield Job("min_max_scaler", {}, preprocessing.MinMaxScaler)
    for strategy in ("uniform", "quantile"):
        settings = {"strategy": strategy, "n_bins": 10, "encode": "ordinal"}
        yield Job("k_bins_discretizer", settings, preprocessing.KBinsDiscretizer, label=strategy)
    yield Job("polynomial_features", {}, preprocessing.PolynomialFeatures, large=50_000)
    yield Job("function_transformer", {"func": "log1p"}, function_transformer, label="log1p")
    yield Job("one_hot_encoder", {}, preprocessing.OneHotEncoder, "categories")
    yield Job("ordinal_encoder", {}, preprocessing.OrdinalEncoder, "categories")
    yield Job("target_encoder", {}, preprocessing.TargetEncoder, "categories", large=100_000)
    best = partial(univariate, feature_selection.SelectKBest)
    yield Job("select_k_best", {"score_func": "f_classif", "k": 5}, best, label="f_classif")
    percentile = partial(univariate, feature_selection.SelectPercentile)
    settings = {"score_func": "f_regression", "percentile": 30}
    yield Job("select_percentile", settings, percentile, label="f_regression", target="number")
    yield Job("select_from_model", {}, feature_selection.SelectFromModel, holds_model=True)
    yield Job("rfe", {}, feature_selection.RFE, large=50_000, holds_model=True)
    settings = {"n_features_to_select": 2, "scoring": "roc_auc", "cv": 3}
    sequential = feature_selection.SequentialFeatureSelector
    yield Job("sequential_feature_selector", settings, sequential, large=20_000, holds_model=True)


@cache
def table(folder, cells, rows):
    """The features, the targets by name, and the path of a file that holds them all."""
    random = np.random.default_rng(rows)
    mixed = random.normal(size=(rows, 16)) @ (np.eye(16) + 0.15 * random.normal(size=(16, 16)))
    signal = mixed @ random.normal(size=16) + 2 * random.normal(size=rows)
    targets = {"classes": (signal > 0).astype(int), "number": signal.round(4)}
    features = np.exp(mixed / 2).round(5)
    if cells == "categories":
        features = (features * np.geomspace(1, 100, 16)).astype(int)
    if cells == "gappy":
        features[random.random(features.shape) < 0.05] = np.nan
    frame = pd.DataFrame(features).add_prefix("x").assign(**targets)
    path = folder / f"{cells}_{rows}.csv"
    frame.to_csv(path, index=False)
    return features, targets, path


def our_seconds(job, path, columns):
    estimator = {"estimator": "logistic_regression"} if job.holds_model else {}
    kind = "category" if job.cells == "categories" else "number"
    spec = {
        "data": {"path": str(path)},
        "target": job.target,
        "drop": ["number" if job.target == "classes" else "classes"],
        "types": {f"x{column}": kind for column in range(columns)},
        "holdout": {"fraction": 0},
        "pipeline": [{job.kind: {**job.settings, **estimator}}, "decision_tree"],
    }
    spec_path = path.with_name("step.yaml")
    spec_path.write_text(json.dumps(spec))
    return map(float, run_program("time_step", spec_path).split())


def peer_seconds(peer, features, target):
    layouts = (np.ascontiguousarray(features), np.asfortranarray(features))
    fit = min(seconds(partial(peer.fit_transform, rows, target), budget=0.3) for rows in layouts)
    return fit, min(seconds(partial(peer.transform, rows), budget=0.3) for rows in layouts)


def run(bench):
    warnings.simplefilter("ignore")
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    for job in jobs():
        for rows in (SMALL, job.large):
            name = " ".join(filter(None, [f"`{job.kind}`", job.label])) + f", {rows:,} x 16"
            if not bench.wants(name):
                continue
            features, targets, path = table(bench.scratch, job.cells, rows)
            ours = our_seconds(job, path, features.shape[1])
            theirs = {
                peer_name: peer_seconds(peer, features, targets[job.target])
                for peer_name, peer in job.peers().items()
            }
            for part, (action, time) in enumerate(zip(("fit", "apply"), ours, strict=True)):
                bench.line(
                    f"{name}: {action}", time, {peer: both[part] for peer, both in theirs.items()}
                )
