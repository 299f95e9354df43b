"""Each estimator that the random pipelines and the tests of trees leave out."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from lightgbm import LGBMClassifier
from sklearn import feature_selection as selection
from sklearn import linear_model as linear
from sklearn import model_selection, preprocessing, svm
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.experimental import enable_halving_search_cv, enable_iterative_imputer  # noqa: F401
from sklearn.frozen import FrozenEstimator
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import tabserve
from tabserve.exporting.models.linear import REGRESSORS

NUMBERS = ["size", "change", "net gain", "floor"]
FOREST = RandomForestClassifier(6, min_samples_leaf=3, random_state=0)


def name_of(estimator):
    return type(estimator).__name__


def encoded(*rest):
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    steps = make_column_transformer((StandardScaler(), NUMBERS), (one_hot, ["city", "gift"]))
    return make_pipeline(steps, *map(clone, rest))


def with_gaps(rows, seed):
    return rows.mask(np.random.default_rng(seed).random(rows.shape) < 0.1)


@pytest.mark.parametrize(
    "model",
    [
        *(getattr(linear, name.split(".")[1], svm.LinearSVR)() for name in REGRESSORS[:-1]),
        linear.TheilSenRegressor(max_subpopulation=50),
        linear.PoissonRegressor(),
        linear.GammaRegressor(),
        linear.TweedieRegressor(),
        svm.NuSVR(kernel="poly", degree=2, coef0=1),
        svm.SVR(kernel="linear"),
        KNeighborsRegressor(weights="distance", p=1),
        TransformedTargetRegressor(linear.Ridge(), func=np.log1p, inverse_func=np.expm1),
        TransformedTargetRegressor(linear.PoissonRegressor(), func=np.log, inverse_func=np.exp),
    ],
    ids=name_of,
)
def test_regressors(served, table, unseen, model):
    X, y = table
    exported = served(encoded(model).fit(X, y + 9), X)
    exported.check(pd.concat([unseen, unseen.assign(city="new"), unseen.assign(city=np.nan)]))
    exported.check_or_refused(unseen.assign(change=np.nan))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "model",
    [
        linear.LogisticRegressionCV(Cs=2, cv=2),
        LinearDiscriminantAnalysis(),
        linear.SGDClassifier(loss="modified_huber", random_state=0),
        # Its scores are so large that several classes get a sigmoid of exactly 1.
        linear.SGDClassifier(loss="log_loss", learning_rate="constant", eta0=50, random_state=0),
        linear.SGDClassifier(random_state=0),
        linear.Perceptron(),
        linear.RidgeClassifierCV(fit_intercept=False),
        svm.LinearSVC(),
        svm.SVC(kernel="linear"),
        svm.SVC(kernel="poly", C=50),
        svm.NuSVC(break_ties=True),
        KNeighborsClassifier(4),
        KNeighborsClassifier(weights="distance", algorithm="ball_tree"),
        CalibratedClassifierCV(svm.SVC(), cv=2, ensemble=False),
        CalibratedClassifierCV(FOREST, method="isotonic", cv=2, ensemble=False),
        CalibratedClassifierCV(linear.LogisticRegression(), cv=2, ensemble=False),
    ],
    ids=name_of,
)
def test_classifiers(served, table, unseen, model, classes):
    X, y = table
    labels = pd.qcut(y, classes, labels=list("dbca")[:classes]).astype(str)
    served(encoded(model).fit(X, labels), X).check(pd.concat([unseen, unseen.assign(city="new")]))


def test_tied_votes_go_to_the_first_class(served, table, unseen):
    X, noise = table[0], np.random.default_rng(0).integers(5, size=600)
    pipeline = encoded(svm.SVC()).fit(X, noise)
    assert (pipeline.decision_function(unseen).argmax(axis=1) != pipeline.predict(unseen)).any()
    served(pipeline, X[:1]).check(unseen)


@pytest.mark.parametrize(
    "model",
    [
        model_selection.FixedThresholdClassifier(FOREST, threshold=0.3, pos_label=False),
        model_selection.FixedThresholdClassifier(svm.LinearSVC(), threshold=0.4),
        model_selection.TunedThresholdClassifierCV(LGBMClassifier(verbose=-1, n_jobs=1), cv=2),
        model_selection.GridSearchCV(linear.LogisticRegression(), {"C": [1e-3, 1]}, cv=2),
        model_selection.HalvingGridSearchCV(svm.LinearSVC(), {"C": [1e-3, 1]}, cv=2),
    ],
    ids=name_of,
)
def test_thresholds_and_searches(served, table, unseen, model):
    X, y = table
    served(encoded(model).fit(X, y > 3), X).check(unseen)


def test_a_threshold_on_the_first_classs_share_of_votes(served, table, unseen):
    X, y = table
    forest = RandomForestClassifier(10, random_state=0)
    model = model_selection.FixedThresholdClassifier(forest, threshold=0.2, pos_label=False)
    pipeline = encoded(model).fit(X, y > 2)
    assert (pipeline.predict_proba(unseen)[:, 0] == 0.2).any()
    served(pipeline, X).check(unseen)


def test_a_search_over_a_pipeline_and_a_frozen_one(served, table, unseen):
    X, y = table
    space = {"logisticregression__C": [1e-3, 1]}
    search = model_selection.RandomizedSearchCV(encoded(linear.LogisticRegression()), space, cv=2)
    served(search.fit(X, y > 3), X).check(unseen)
    served(CalibratedClassifierCV(FrozenEstimator(search)).fit(X, y > 3), X).check(unseen)


@pytest.mark.parametrize(
    "step",
    [
        preprocessing.PolynomialFeatures(2),
        preprocessing.PolynomialFeatures((2, 3), interaction_only=True, include_bias=False),
        preprocessing.PolynomialFeatures((2, 2)),
        preprocessing.KBinsDiscretizer(quantile_method="linear"),
        preprocessing.MinMaxScaler((-1, 2), clip=True),
        preprocessing.MaxAbsScaler(),
        preprocessing.RobustScaler(with_centering=False),
        FunctionTransformer(np.expm1),
        FunctionTransformer(),
        SimpleImputer(missing_values=0, strategy="median", add_indicator=True),
        selection.SelectKBest(k=7),
        selection.SelectFdr(),
        selection.SelectFromModel(FOREST),
        selection.RFE(linear.LogisticRegression(), step=3),
        selection.SequentialFeatureSelector(linear.RidgeClassifier(), n_features_to_select=2, cv=2),
        make_union(selection.SelectKBest(k=5), StandardScaler()),
        make_column_transformer((StandardScaler(), [7, 5, 0]), remainder="passthrough"),
        SMOTE(random_state=0),
    ],
    ids=name_of,
)
def test_steps_after_one_hot_encoding(served, table, unseen, step):
    X, y = table
    exported = served(encoded(step, svm.SVC()).fit(X, y > 3), X)
    exported.check(pd.concat([unseen, unseen.assign(city="new", change=4.0)]))


@pytest.mark.parametrize(
    "imputer",
    [
        KNNImputer(add_indicator=True),
        KNNImputer(n_neighbors=2),
        IterativeImputer(add_indicator=True, min_value=-1),
        IterativeImputer(linear.Ridge(), n_nearest_features=1, random_state=0, skip_complete=True),
    ],
    ids=name_of,
)
def test_imputers_that_read_other_columns(served, imputer):
    cells = np.random.default_rng(0).normal(size=(600, 4)).cumsum(axis=1)
    X = with_gaps(pd.DataFrame(cells, columns=list("abcd")), 1)
    pipeline = make_pipeline(imputer, linear.Ridge()).fit(X[:300], cells[:300].sum(axis=1))
    served(pipeline, X[:300]).check(X[300:])


def test_a_column_that_an_imputer_found_empty_is_dropped(served, table, unseen):
    X = table[0][NUMBERS].assign(change=np.nan)
    pipeline = make_pipeline(SimpleImputer(add_indicator=True), linear.Ridge()).fit(X, table[1])
    served(pipeline, X).check(with_gaps(unseen[NUMBERS], 0))


def one_hot_ridge(*first, **settings):
    return make_pipeline(*first, OneHotEncoder(**settings), linear.Ridge())


@pytest.mark.parametrize("dtype", ["str", "string", "object", "category"])
def test_each_type_of_text_column(served, table, unseen, dtype):
    X, rows = (with_gaps(one[["city", "shop"]], 0).astype(dtype) for one in (table[0], unseen))
    marker = pd.NA if dtype == "string" else np.nan
    imputer = SimpleImputer(missing_values=marker, strategy="constant")
    served(one_hot_ridge(imputer, handle_unknown="ignore").fit(X, table[1]), X).check(rows)


def test_numbers_and_booleans_as_categories(served, table, unseen):
    columns = ["floor", "gift", "city"]
    X, imputer = table[0][columns].astype(object), SimpleImputer(strategy="most_frequent")
    exported = served(one_hot_ridge(imputer, handle_unknown="ignore").fit(X, table[1]), X)
    rows = unseen[columns]
    exported.check(pd.concat([rows, rows.assign(floor=2.5), with_gaps(rows.astype(object), 0)]))


def test_none_or_a_marker_as_the_null(served, table, unseen):
    X = table[0][["city"]].astype(object)
    imputer = SimpleImputer(missing_values="NA", strategy="most_frequent")
    served(one_hot_ridge(imputer).fit(X, table[1]), X).check(unseen[["city"]])
    with_none = X.where(X != "NA", None)
    served(one_hot_ridge().fit(with_none, table[1]), with_none.dropna()).check(with_none)


def test_case_is_kept_and_an_encoders_refusal_too(served, table):
    X = table[0][["city"]]
    exported = served(one_hot_ridge().fit(X, table[1]), X)
    exported.check(pd.DataFrame({"city": ["Lyon", "lyon", "NA"]}))
    for city, reason in ("ROME", "unknown_category"), (None, "null_not_allowed"):
        with pytest.raises(tabserve.ContractError) as refusal:
            exported.predict([{"city": city}])
        assert refusal.value.violations[0].reason == reason


def test_frames_between_steps_and_columns_in_another_order(served, table, unseen):
    X, y = table[0].astype({"city": "category"}), table[1] > 3
    steps = make_column_transformer((StandardScaler(), NUMBERS), ("passthrough", ["city"]))
    model = LGBMClassifier(n_estimators=9, min_data_per_group=5, verbose=-1, n_jobs=1)
    pipeline = make_pipeline(steps, model).set_output(transform="pandas").fit(X, y)
    exported = served(pipeline, X[X.columns[::-1]].assign(placed=pd.Timestamp(2024, 1, 1)))
    exported.check(unseen.astype({"city": "category"}))
    assert {"shop", "gift", "placed"} < set(exported.metadata["contract"]["ignored_columns"])
