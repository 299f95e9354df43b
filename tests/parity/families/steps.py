"""Imputers, scalers, encoders, expansions and selectors."""

import numpy as np
from sklearn import feature_selection as selection
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder

from tests.parity.cases import Predict, Score, Transform
from tests.parity.tables import CATEGORIES, CITY, COUNT, GAPPY, NUMBERS

SIZES = ["small", "medium", "large", "huge"]


def alike(kind, transformer, columns, variants, **options):
    """A case for each named set of settings, which both sides take as they are."""
    for name, settings in variants.items():
        reference = transformer(**settings)
        yield Transform(f"{kind}_{name}", columns, [{kind: settings}], reference, **options)


def logistic(**settings):
    return LogisticRegression(**{"tol": 1e-12, "solver": "newton-cholesky", **settings})


def prepared(encoder=None):
    """The usual preparation of numbers and categories: its columns, step and reference."""
    step, reference = encoder or ("one_hot_encoder", OneHotEncoder(handle_unknown="ignore"))
    numbers, categories = NUMBERS + GAPPY, CATEGORIES + [CITY]
    median, mode = ({"strategy": strategy} for strategy in ("median", "most_frequent"))
    branches = [
        {
            "name": "num",
            "select": "number",
            "steps": [{"simple_imputer": median}, "standard_scaler"],
        },
        {"name": "cat", "select": "category", "steps": [{"simple_imputer": mode}, step]},
    ]
    transformers = [
        ("num", make_pipeline(SimpleImputer(**median), StandardScaler()), numbers),
        ("cat", make_pipeline(SimpleImputer(**mode), reference), categories),
    ]
    whole = ColumnTransformer(transformers, sparse_threshold=0)
    return numbers + categories, {"column_transformer": branches}, whole


def after_preparation(name, step, reference, **options):
    columns, first, transformer = prepared()
    return Transform(name, columns, [first, step], make_pipeline(transformer, reference), **options)


def imputers():
    variants = {
        "mean": {},
        "median": {"strategy": "median", "add_indicator": True},
        "most_frequent": {"strategy": "most_frequent"},
        "constant": {"strategy": "constant", "fill_value": -1.5},
    }
    yield from alike("simple_imputer", SimpleImputer, ["a", *GAPPY], variants)
    yield from alike("simple_imputer", SimpleImputer, [COUNT], {"marker": {"missing_values": 3}})
    variants = {
        "default": {},
        "many_rounds": {"tol": 1e-5, "max_iter": 30, "add_indicator": True},
        "descending": {"imputation_order": "descending", "initial_strategy": "median"},
        "arabic": {"imputation_order": "arabic", "skip_complete": True},
        "clipped": {"min_value": 0, "max_value": 12},
    }
    yield from alike("iterative_imputer", IterativeImputer, NUMBERS + GAPPY, variants)
    yield Transform(
        "simple_imputer_new_category",
        [CITY],
        [{"simple_imputer": {"strategy": "constant"}}, "one_hot_encoder"],
        make_pipeline(SimpleImputer(strategy="constant"), OneHotEncoder(handle_unknown="ignore")),
    )


def numbers():
    columns = ["a", "b", COUNT, "gappy"]
    variants = {"default": {}, "no_mean": {"with_mean": False}, "no_std": {"with_std": False}}
    yield from alike("standard_scaler", StandardScaler, columns, variants)
    variants = {"default": {}, "clipped": {"feature_range": (-1, 2), "clip": True}}
    yield from alike("min_max_scaler", preprocessing.MinMaxScaler, columns, variants)
    yield after_preparation("standard_scaler_of_indicators", "standard_scaler", StandardScaler())
    variants = {
        "quantile": {"quantile_method": "linear"},
        "many": {"quantile_method": "linear", "n_bins": 41, "encode": "ordinal"},
        "averaged": {"quantile_method": "averaged_inverted_cdf", "n_bins": 12, "encode": "ordinal"},
        "uniform": {"strategy": "uniform", "n_bins": 3, "encode": "onehot-dense"},
    }
    columns = ["a", "positive", COUNT]
    yield from alike("k_bins_discretizer", preprocessing.KBinsDiscretizer, columns, variants)
    variants = {
        "default": {},
        "cubic": {"degree": 3, "include_bias": False},
        "interactions": {"degree": 4, "interaction_only": True},
    }
    yield from alike("polynomial_features", preprocessing.PolynomialFeatures, columns, variants)
    for name in ("log", "log1p", "exp", "expm1", "sqrt"):
        yield Transform(
            f"function_transformer_{name}",
            ["positive"],
            [{"function_transformer": {"func": name}}],
            preprocessing.FunctionTransformer(getattr(np, name), feature_names_out="one-to-one"),
        )


def encoders():
    variants = {
        "ignore": {"handle_unknown": "ignore"},
        "min_count": {"handle_unknown": "ignore", "min_frequency": 25},
        "min_share": {"handle_unknown": "infrequent_if_exist", "min_frequency": 0.11},
        "most": {"handle_unknown": "infrequent_if_exist", "max_categories": 3},
        "rare_drop": {"handle_unknown": "infrequent_if_exist", "min_frequency": 9, "drop": "first"},
    }
    yield from alike("one_hot_encoder", OneHotEncoder, [COUNT, CITY], variants)
    variants = {
        "first": {"drop": "first"},
        "if_binary": {"drop": "if_binary"},
        "drop_list": {"drop": ["green", "small", "on"]},
        "listed": {"categories": [["red", "green", "blue"], SIZES, ["on", "off"]]},
    }
    yield from alike("one_hot_encoder", OneHotEncoder, CATEGORIES, variants)
    unknown = {"handle_unknown": "use_encoded_value", "unknown_value": -1}
    variants = {"sorted": unknown, "gaps_coded": {**unknown, "encoded_missing_value": -2}}
    yield from alike("ordinal_encoder", OrdinalEncoder, [COUNT, "color", CITY], variants)
    yield from alike(
        "ordinal_encoder", OrdinalEncoder, ["size"], {"listed": {"categories": [SIZES]}}
    )
    for target in ("binary", "multiclass", "number"):
        variants = {f"{target}_auto": {}, f"{target}_smooth": {"smooth": 7.5}}
        yield from alike("target_encoder", TargetEncoder, [COUNT, CITY], variants, target=target)


def selectors():
    scores = {"binary": "f_classif", "multiclass": "f_classif", "number": "f_regression"}
    for target, score in scores.items():
        function = getattr(selection, score)
        yield after_preparation(
            f"select_k_best_{target}",
            {"select_k_best": {"score_func": score, "k": 6}},
            selection.SelectKBest(function, k=6),
            target=target,
        )
        yield after_preparation(
            f"select_percentile_{target}",
            {"select_percentile": {"percentile": 35}},
            selection.SelectPercentile(function, percentile=35),
            target=target,
        )

    def holding(kind, selector, name, target, **settings):
        is_number = target == "number"
        model, reference = ("ridge", Ridge()) if is_number else ("logistic_regression", logistic())
        step = {kind: {"estimator": model, **settings}}
        return after_preparation(
            f"{kind}_{name}", step, selector(reference, **settings), target=target
        )

    from_model = ("select_from_model", selection.SelectFromModel)
    yield holding(*from_model, "mean", "multiclass")
    yield holding(*from_model, "median", "binary", threshold="median")
    yield holding(*from_model, "times_mean", "binary", threshold="1.25*mean")
    yield holding(*from_model, "times_median", "number", threshold="0.5 * median")
    yield holding(*from_model, "most", "number", threshold=0.2, max_features=5)
    yield after_preparation(
        "select_from_model_l1",
        {"select_from_model": {"estimator": {"logistic_regression": {"C": 0.1, "l1_ratio": 1}}}},
        selection.SelectFromModel(logistic(C=0.1, l1_ratio=1, solver="saga", max_iter=100000)),
    )
    yield holding("rfe", selection.RFE, "half", "multiclass")
    yield holding("rfe", selection.RFE, "shares", "number", n_features_to_select=0.3, step=0.2)
    sequential = ("sequential_feature_selector", selection.SequentialFeatureSelector)
    yield holding(*sequential, "forward", "binary", n_features_to_select=5, scoring="neg_log_loss")
    backward = {"direction": "backward", "n_features_to_select": 8, "scoring": "r2", "cv": 3}
    yield holding(*sequential, "backward", "number", **backward)
    auto = {"n_features_to_select": "auto", "scoring": "r2", "cv": 3}
    yield holding(*sequential, "auto", "number", direction="backward", **auto)
    yield holding(*sequential, "tol", "number", tol=0.01, **auto)
    yield holding(*sequential, "tol_backward", "number", direction="backward", tol=-0.01, **auto)


def whole_pipelines():
    columns, step, reference = prepared()
    yield Transform("column_transformer", columns, [step], reference)
    yield Predict(
        "usual_pipeline",
        columns,
        [step, "logistic_regression"],
        make_pipeline(reference, logistic()),
    )
    # Only the model's fit can show how the training rows were encoded.
    unshuffled = {"shuffle": False, "cv": 4}
    columns, step, reference = prepared(
        ({"target_encoder": unshuffled}, TargetEncoder(**unshuffled))
    )
    yield Predict(
        "target_encoder_cross_fitted",
        columns,
        [step, "logistic_regression"],
        make_pipeline(reference, logistic()),
    )
    yield Score(
        "target_encoder_shuffled",
        [COUNT, *CATEGORIES, CITY],
        ["target_encoder", "ridge"],
        lambda seed: make_pipeline(TargetEncoder(random_state=seed), Ridge()),
        target="number",
        score="r2",
    )


def cases():
    for group in (imputers, numbers, encoders, selectors, whole_pipelines):
        yield from group()
