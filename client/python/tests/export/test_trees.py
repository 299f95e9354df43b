"""Trees of three libraries, on what their training rows cannot show."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
from imblearn.ensemble import BalancedRandomForestClassifier
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder
from xgboost import XGBClassifier, XGBRegressor, XGBRFClassifier

from tabserve.exporting.models.trees import float32_at_most, float32_below
from tests.interop.conftest import EXAMPLES

NUMBERS = ["size", "change", "net gain", "floor"]
LIGHT = {"n_estimators": 12, "verbose": -1, "n_jobs": 1, "min_data_per_group": 5, "cat_smooth": 1}
FEW = {"n_estimators": 12, "random_state": 0}
XGB = FEW | {"n_jobs": 1}
HIST = {"max_iter": 12}


def target_for(model, y, classes=2):
    return pd.qcut(y, classes, labels=False) if is_classifier(model) else np.exp(y / 3)


def with_cells(rows, columns, *values):
    """A copy of the rows for each column and value."""
    return pd.concat([rows.assign(**{name: value}) for name in columns for value in values])


def name_of(model):
    return type(model).__name__


@pytest.mark.parametrize(
    ("model", "classes"),
    [
        (ensemble.RandomForestClassifier(min_samples_leaf=3, **FEW), 2),
        (ensemble.ExtraTreesRegressor(**FEW), 0),
        (BalancedRandomForestClassifier(**FEW), 3),
        (ensemble.GradientBoostingClassifier(loss="exponential", **FEW), 2),
        (ensemble.GradientBoostingClassifier(init="zero", **FEW), 3),
        (ensemble.GradientBoostingRegressor(loss="quantile", **FEW), 0),
        (ensemble.HistGradientBoostingClassifier(**HIST), 3),
        (ensemble.HistGradientBoostingRegressor(loss="poisson", **HIST), 0),
        (LGBMClassifier(sigmoid=0.7, **LIGHT), 2),
        (LGBMClassifier(zero_as_missing=True, **LIGHT), 3),
        (LGBMClassifier(boosting_type="rf", subsample=0.5, subsample_freq=1, **LIGHT), 3),
        (LGBMRegressor(boosting_type="dart", objective="tweedie", use_missing=False, **LIGHT), 0),
        (XGBClassifier(**XGB), 2),
        (XGBClassifier(objective="multi:softmax", missing=0, **XGB), 3),
        (XGBClassifier(booster="dart", rate_drop=0.3, **XGB), 2),
        (XGBRFClassifier(missing=3, **XGB), 3),
        (XGBRegressor(objective="count:poisson", tree_method="exact", gamma=1, **XGB), 0),
    ],
    ids=lambda value: value if isinstance(value, int) else name_of(value),
)
def test_thresholds_zeros_and_gaps_take_the_originals_branch(served, table, unseen, model, classes):
    X, rows = table[0][NUMBERS], unseen[NUMBERS]
    exported = served(model.fit(X, target_for(model, table[1], classes)), X)

    on_thresholds = exported.rows_on_thresholds(rows, NUMBERS)
    assert len(on_thresholds) > 100
    exported.check(on_thresholds)
    zero = float(np.float32(1e-35))
    around_zero = [0, 1e-46, zero, np.nextafter(zero, 1), 1e-30]
    exported.check(
        with_cells(rows[:30], NUMBERS, *around_zero, *np.negative(around_zero), 3 + 1e-8)
    )
    exported.check_or_refused(with_cells(rows, NUMBERS, np.nan))


def test_a_forest_that_was_fitted_on_gaps(served):
    X = pd.read_csv(EXAMPLES / "penguins.csv")
    y, X = X.species, X.select_dtypes("number")
    forest = ensemble.RandomForestClassifier(50, random_state=0).fit(X, y)
    assert not all(np.isfinite(tree.tree_.threshold).all() for tree in forest.estimators_)
    served(forest, X).check(with_cells(X, X.columns, np.nan, 0, 1e6))


def test_moved_thresholds_agree_with_rounding():
    random = np.random.default_rng(0)
    limits = np.append(random.normal(size=999) * 10.0 ** random.integers(-44, 30, 999), [0, 1, -2])
    moved = float32_at_most(limits)
    assert (moved.astype(np.float32) <= limits).all()
    assert (np.nextafter(moved, np.inf).astype(np.float32) > limits).all()
    limits = limits.astype(np.float32)
    moved = float32_below(limits)
    assert (moved.astype(np.float32) < limits).all()
    assert (np.nextafter(moved, np.inf).astype(np.float32) == limits).all()


def categorical(rows, ordered=False):
    rows = rows.astype(dict.fromkeys(["city", "shop", "floor"], "category"))
    return rows.assign(floor=rows.floor.cat.as_ordered()) if ordered else rows


@pytest.mark.parametrize(
    ("model", "ordered"),
    [
        (LGBMClassifier(**LIGHT), False),
        (LGBMRegressor(zero_as_missing=True, **LIGHT), True),
        (XGBClassifier(enable_categorical=True, **XGB), False),
        (XGBRegressor(enable_categorical=True, max_cat_to_onehot=10, missing=-999, **XGB), True),
        (ensemble.HistGradientBoostingClassifier(**HIST), False),
    ],
    ids=lambda value: value if isinstance(value, bool) else name_of(value),
)
def test_native_categories(served, table, unseen, model, ordered):
    X = categorical(table[0].assign(shop=table[0].shop.mask(table[1] > 4)), ordered)
    model.fit(X, target_for(model, table[1]))
    # Here the codes are not those of the training table.
    exported = served(model, categorical(table[0][:20], ordered))

    exported.check(categorical(unseen[:40], ordered))
    exported.check(with_cells(unseen, ["city", "shop", "floor"], np.nan).astype(X.dtypes))
    unknown = pd.concat([with_cells(unseen, ["city", "shop"], "LYON"), unseen.assign(floor=77)])
    answers = exported.predict(unknown)
    as_fitted = unknown.assign(
        **{
            name: unknown[name].where(unknown[name].isin(X[name].cat.categories))
            for name in ("city", "shop", "floor")
        }
    ).astype(X.dtypes)
    exported.check(as_fitted)
    pd.testing.assert_frame_equal(answers, exported.predict(as_fitted))
    counts = {one["column"]: one["count"] for one in answers.attrs["warnings"]}
    assert counts["city"] == len(unseen)


@pytest.mark.parametrize("unknown", [-1, np.nan])
@pytest.mark.parametrize(
    ("model", "settings"),
    [
        (LGBMClassifier(**LIGHT), {"lgbmclassifier__categorical_feature": [0, 1]}),
        (XGBClassifier(feature_types=["c", "c", "q"], enable_categorical=True, **XGB), {}),
        (ensemble.HistGradientBoostingClassifier(categorical_features=[0, 1], **HIST), {}),
    ],
    ids=["LightGBM", "XGBoost", "Hist"],
)
def test_codes_declared_as_categories(served, table, unseen, model, settings, unknown):
    X, y = table
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=unknown)
    steps = make_column_transformer((encoder, ["city", "shop"]), ("passthrough", ["size"]))
    exported = served(make_pipeline(steps, model).fit(X, target_for(model, y), **settings), X)

    exported.check(pd.concat([unseen, with_cells(unseen, ["city", "shop"], "new", np.nan)]))
    (warning,) = exported.predict(unseen[:7].assign(city="new", size=1.0)).attrs["warnings"]
    assert (warning["column"], warning["count"]) == ("city", 7)


def test_lightgbm_truncates_a_number_that_is_a_category(served, table, unseen):
    X = table[0][NUMBERS]
    model = LGBMRegressor(**LIGHT).fit(X, table[1], categorical_feature=["floor"])
    served(model, X).check(with_cells(unseen[NUMBERS], ["floor"], -1, -0.5, 1.9, 5, 99, np.nan))


@pytest.mark.parametrize(
    "model",
    [
        XGBRegressor(**XGB),
        XGBRegressor(missing=0, **XGB),
        LGBMRegressor(**LIGHT),
        LGBMRegressor(zero_as_missing=True, **LIGHT),
    ],
    ids=name_of,
)
def test_zeros_that_a_sparse_matrix_leaves_out(served, table, unseen, model):
    X, y = table
    encoder = OneHotEncoder(handle_unknown="ignore")
    steps = make_column_transformer((encoder, ["city", "shop"]), ("passthrough", NUMBERS))
    exported = served(make_pipeline(steps, model).fit(X, y), X)
    assert steps.sparse_output_
    exported.check(with_cells(unseen, NUMBERS, 0, 1e-60, np.nan))
    exported.check(with_cells(unseen, ["city"], "new"))


def test_early_stopping_keeps_the_best_iteration(served, table, unseen):
    X, y = table[0][NUMBERS], table[1]
    fast = {"n_estimators": 200, "learning_rate": 0.8}
    held_out = {"eval_set": [(X[400:], y[400:])]}
    light = LGBMRegressor(**LIGHT | fast)
    light.fit(X[:400], y[:400], callbacks=[lightgbm.early_stopping(9, verbose=False)], **held_out)
    extreme = XGBRegressor(early_stopping_rounds=9, **XGB | fast)
    extreme.fit(X[:400], y[:400], verbose=False, **held_out)
    assert extreme.best_iteration < extreme.get_booster().num_boosted_rounds() - 1
    for model in (light, extreme):
        served(model, X).check(unseen[NUMBERS])


def test_a_long_xgboost_sum_has_the_originals_bits(served, table, unseen):
    X, y = table[0][NUMBERS], table[1] + 1000
    model = XGBRegressor(n_estimators=1500, max_depth=2, n_jobs=1).fit(X, y)
    exported, rows = served(model, X), unseen[NUMBERS]
    for some in (rows, rows[:1]):
        assert exported.predict(some).prediction.tolist() == model.predict(some).tolist()


def test_tied_labels_go_the_originals_way(served):
    X = pd.DataFrame({"x": np.repeat(np.arange(1000.0), 6)})
    y = np.tile([0, 1], 3000)
    forest = ensemble.RandomForestClassifier(6, random_state=0).fit(X, y)
    shares = forest.predict_proba(X)
    assert ((shares[:, 1] > shares[:, 0]) != (shares[:, 1] > 1 - shares[:, 1])).any()
    served(forest, X[:1]).check(X)
    for model in (ensemble.GradientBoostingClassifier(**FEW), XGBClassifier(**XGB)):
        assert (model.fit(X, y).predict_proba(X) == 0.5).all()
        served(model, X[:1]).check(X)


def test_the_logarithm_of_zero_is_no_gap(served, table, unseen):
    X, y = table[0][["size"]], table[1]
    X = X.mask(y > 3, np.nan)
    pipeline = make_pipeline(FunctionTransformer(np.log), LGBMRegressor(**LIGHT)).fit(X, y)
    rows = pd.DataFrame({"size": [0, -1, np.nan]})
    assert len(set(pipeline.predict(rows))) == 2
    served(pipeline, X).check(rows)


@pytest.mark.parametrize("classes", [(0, 1), (-1, 20), (False, True), ("007", "1"), ("no", "yes")])
def test_labels_come_back_in_the_type_that_was_fitted(served, table, unseen, classes):
    X, y = table[0][NUMBERS], np.where(table[1] > table[1].mean(), classes[1], classes[0])
    model, rows = LGBMClassifier(n_estimators=3, n_jobs=1, verbose=-1).fit(X, y), unseen[NUMBERS]
    answered = served(model, X).predict(rows).prediction.tolist()
    assert list(map(repr, answered)) == list(map(repr, model.predict(rows).tolist()))
