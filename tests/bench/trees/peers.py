"""Each peer's estimator for a table, with the form of categories that it is fastest on."""

import catboost
import lightgbm
import xgboost
from sklearn import ensemble

from tests.bench.harness import THREADS

ROUNDS = 200
LEAVES = 31


def _kind(module, prefix, table):
    return getattr(module, prefix + ("Regressor" if table.is_regression else "Classifier"))


def light(table, **settings):
    settings = {"n_estimators": ROUNDS, "num_leaves": LEAVES, "n_jobs": THREADS, **settings}
    return _kind(lightgbm, "LGBM", table)(verbose=-1, **settings)


def cat(table, **settings):
    categories = list(table.features(table.train).select_dtypes("category"))
    return _kind(catboost, "CatBoost", table)(
        cat_features=categories,
        thread_count=THREADS,
        verbose=False,
        allow_writing_files=False,
        **settings,
    )


def boosters(table):
    shape = {"learning_rate": 0.1}
    xgb = _kind(xgboost, "XGB", table)(
        n_estimators=ROUNDS,
        max_leaves=LEAVES,
        max_depth=0,
        grow_policy="lossguide",
        enable_categorical=True,
        n_jobs=THREADS,
        **shape,
    )
    hist = _kind(ensemble, "HistGradientBoosting", table)(
        max_iter=ROUNDS, max_leaf_nodes=LEAVES, early_stopping=False, **shape
    )
    # Five levels make 32 leaves. One-hot splits spare it its target statistics.
    symmetric = cat(
        table, iterations=ROUNDS, depth=5, one_hot_max_size=255, bootstrap_type="No", **shape
    )
    return {
        "LightGBM": (light(table), "category"),
        "LightGBM quantized": (light(table, use_quantized_grad=True), "category"),
        "XGBoost": (xgb, "category"),
        "scikit-learn": (hist, "category"),
        "CatBoost": (symmetric, "text"),
    }


def forests(table, categories, with_scikit_learn=True):
    # Importing this takes seconds, so only the lines that need it do.
    from sklearnex import ensemble as intel

    modules = {"oneDAL": intel, **({"scikit-learn": ensemble} if with_scikit_learn else {})}
    return {
        name: (_kind(module, "RandomForest", table)(n_jobs=THREADS, random_state=0), categories)
        for name, module in modules.items()
    }
