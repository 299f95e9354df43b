"""Seeded random pipelines, served and compared on rows that the export never saw.

TABSERVE_EXPORT_SEEDS=50 tries more of them.
"""

import os
import random
import zlib
from functools import cache

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, linear_model, preprocessing, svm, tree
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectPercentile, VarianceThreshold, f_classif, f_regression
from sklearn.impute import SimpleImputer
from xgboost import XGBClassifier, XGBRegressor

from tests.interop.conftest import EXAMPLES, ROOT

SHARED = ROOT.parent / "shared" / "data"
SEEDS = range(int(os.environ.get("TABSERVE_EXPORT_SEEDS", 3)))

# The file, its target, whether that is a class, and how to read it.
TABLES = [
    (EXAMPLES / "penguins.csv", "species", True, {}),
    (EXAMPLES / "breast_cancer.csv", "diagnosis", True, {}),
    (EXAMPLES / "diabetes.csv", "progression", False, {}),
    (SHARED / "adult.csv", "income_bin", True, {"na_values": " ?"}),
    (SHARED / "titanic.csv", "Survived", True, {}),
    (SHARED / "telco_churn.csv", "Churn", True, {"na_values": " "}),
    (SHARED / "mushrooms.csv", "class", True, {"na_values": "?"}),
    (SHARED / "california_housing.csv", "median_house_value", False, {}),
    (SHARED / "student_mat.csv", "G3", False, {"sep": ";"}),
    (SHARED / "bike_hour.csv", "cnt", False, {}),
    (SHARED / "digits.csv", "target", True, {}),
]


@cache
def read(place):
    path, target, is_class, options = TABLES[place]
    if not path.exists():
        pytest.skip(f"{path.name} is not in ../shared/data")
    X = pd.read_csv(path, **options)
    y = X.pop(target)
    return X, pd.factorize(y, sort=True)[0] if is_class else y.to_numpy(float), is_class


def draw_trees(draw, is_class):
    """A model, and whether it takes gaps."""
    small = {"n_estimators": 8, "random_state": 0}
    choices = [
        (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor, {"random_state": 0}),
        (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor, small),
        (ensemble.ExtraTreesClassifier, ensemble.ExtraTreesRegressor, small | {"max_depth": 7}),
        (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor, small),
        (
            ensemble.HistGradientBoostingClassifier,
            ensemble.HistGradientBoostingRegressor,
            {"max_iter": 8, "random_state": 0},
        ),
        (
            LGBMClassifier,
            LGBMRegressor,
            small | {"verbose": -1, "n_jobs": 1, "zero_as_missing": draw.random() < 0.3},
        ),
        (XGBClassifier, XGBRegressor, small | {"n_jobs": 1, "missing": draw.choice([np.nan, 0])}),
    ]
    classifier, regressor, settings = draw.choice(choices + choices[-2:])
    model = (classifier if is_class else regressor)(**settings)
    return model, classifier is not ensemble.GradientBoostingClassifier


def draw_smooth(draw, is_class):
    classifiers = [
        linear_model.LogisticRegression(max_iter=20),
        linear_model.RidgeClassifier(),
        linear_model.SGDClassifier(loss="log_loss", max_iter=5, random_state=0),
        svm.SVC(),
    ]
    regressors = [linear_model.Ridge(), linear_model.ElasticNet(0.01, max_iter=20), svm.SVR()]
    return draw.choice(classifiers if is_class else regressors)


def draw_number_steps(draw, fills, scales):
    strategy = draw.choice(["mean", "median", "most_frequent", "constant"])
    imputer = SimpleImputer(strategy=strategy, add_indicator=draw.random() < 0.3)
    scalers = [
        preprocessing.StandardScaler(),
        preprocessing.MinMaxScaler(clip=draw.random() < 0.5),
        preprocessing.MaxAbsScaler(),
        preprocessing.RobustScaler(),
    ]
    if fills:
        encode = draw.choice(["ordinal", "onehot", "onehot-dense"])
        scalers.append(preprocessing.KBinsDiscretizer(encode=encode, strategy="uniform"))
    scaler = draw.choice(scalers if scales else [*scalers, "passthrough", "passthrough"])
    return make_pipeline(imputer if fills else "passthrough", scaler)


def draw_category_steps(draw, is_class):
    rare = draw.choice([{}, {"min_frequency": 10}, {"max_categories": 4}])
    one_hot = preprocessing.OneHotEncoder(
        handle_unknown=draw.choice(["ignore", "infrequent_if_exist"]),
        drop=draw.choice([None, "first", "if_binary"]),
        **rare,
    )
    ordinal = preprocessing.OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2, **rare
    )
    target_type = "auto" if is_class else "continuous"
    by_target = preprocessing.TargetEncoder(target_type=target_type, cv=2, random_state=0)
    imputers = [SimpleImputer(strategy=one) for one in ("most_frequent", "constant")]
    return make_pipeline(
        draw.choice([*imputers, "passthrough"]), draw.choice([one_hot, one_hot, ordinal, by_target])
    )


def draw_pipeline(draw, numbers, categories, is_class):
    """Also says whether it ends in trees."""
    has_trees = draw.random() < 0.7
    model, takes_gaps = (
        draw_trees(draw, is_class) if has_trees else (draw_smooth(draw, is_class), False)
    )
    fills = not takes_gaps or draw.random() < 0.5
    is_dense = "Hist" in type(model).__name__ or not fills and "sklearn" in type(model).__module__
    steps = [
        make_column_transformer(
            (draw_number_steps(draw, fills, scales=not has_trees), numbers),
            (draw_category_steps(draw, is_class), categories),
            sparse_threshold=0 if is_dense else draw.choice([0, 1]),
        )
    ]
    if fills:
        by_score = SelectPercentile(f_classif if is_class else f_regression, percentile=60)
        steps += draw.choice([[], [], [by_score], [VarianceThreshold()]])
        steps += draw.choice([[], [], [preprocessing.StandardScaler(with_mean=False)]])
        steps += draw.choice([[], [RandomOverSampler(random_state=0)]] if is_class else [[]])
    return make_pipeline(*steps, model), has_trees


def with_odd_cells(rows, numbers, categories):
    generator = np.random.default_rng(0)
    rows = rows.astype(dict.fromkeys(numbers, float))
    for column in numbers + categories:
        for odd in (np.nan, 0.0 if column in numbers else "never seen"):
            rows[column] = rows[column].mask(generator.random(len(rows)) < 0.08, odd)
    return rows


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("place", range(len(TABLES)), ids=[path.stem for path, *_ in TABLES])
def test_a_random_pipeline_gives_the_originals_answers(served, place, seed):
    X, y, is_class = read(place)
    draw = random.Random(zlib.crc32(f"{TABLES[place][0].name} {seed}".encode()))
    chosen = draw.sample(list(X.columns), min(X.shape[1], 10))
    numbers = [column for column in chosen if pd.api.types.is_numeric_dtype(X[column])]
    categories = [column for column in chosen if column not in numbers]
    order = draw.sample(range(len(X)), min(len(X), 1200))
    training, unseen = np.split(order, [len(order) * 2 // 3])
    pipeline, has_trees = draw_pipeline(draw, numbers, categories, is_class)
    print(pipeline.fit(X.iloc[training], y[training]))

    # Given so few rows, the export meets only some of the categories that the pipeline knows.
    model = served(pipeline, X.iloc[training[:100]])

    rows = X.iloc[unseen]
    model.check(pd.concat([rows, with_odd_cells(rows, numbers, categories)]))
    if has_trees and numbers:
        on_thresholds = model.rows_on_thresholds(rows, numbers)
        assert len(on_thresholds) > 0 or len(numbers) < 5
        if len(on_thresholds) > 0:
            model.check(on_thresholds)
