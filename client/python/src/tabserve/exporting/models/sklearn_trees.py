"""scikit-learn's trees, forests and two kinds of boosting."""

from typing import Any

import numpy as np
import pandas as pd

from tabserve.exporting.casts import categorize, to_numbers
from tabserve.exporting.flow import Flow
from tabserve.exporting.messages import Message
from tabserve.exporting.models.model import JUST_BELOW_ZERO, Model
from tabserve.exporting.models.trees import (
    UNKNOWN_CODE,
    Tree,
    bits_set,
    ensemble,
    float32_at_most,
    keep_second_score,
)

LINKS = {
    "IdentityLink": "IDENTITY",
    "LogLink": "EXP",
    "LogitLink": "SIGMOID",
    "HalfLogitLink": "SIGMOID",
    "MultinomialLogit": "SOFTMAX",
}


def forest(fitted: Any, flow: Flow) -> Model:
    """Also takes a single tree."""
    members = getattr(fitted, "estimators_", [fitted])
    to_numbers(flow)
    if flow.is_sparse or not members[0]._support_missing_values(np.zeros((1, 1))):
        flow.require_complete()
    trees = [_tree(member.tree_) for member in members]
    scores = np.zeros(trees[0].values.shape[1])
    step = ensemble(flow, trees, scores, leaves_hold_all_scores=True, is_averaged=True)
    model = Model.of(fitted, step, "PROBABILITIES" if hasattr(fitted, "classes_") else "IDENTITY")
    # Each class's shares are summed apart, and rounding breaks a tie between the sums. One sum will
    # do only if neither is ever rounded.
    if all((tree.values[tree.left < 0] * 1024 % 1 == 0).all() for tree in trees):
        keep_second_score(model)
    return model


def gradient_boosting(fitted: Any, flow: Flow) -> Model:
    flow.allow(fitted, "init", None, "zero")
    to_numbers(flow)
    flow.require_complete()
    # The exponential loss gives half of the log-odds.
    factor = 2 if type(fitted._loss.link).__name__ == "HalfLogitLink" else 1
    trees = []
    for (_, score), member in np.ndenumerate(fitted.estimators_):
        trees.append(tree := _tree(member.tree_))
        tree.values, tree.score = tree.values * (fitted.learning_rate * factor), score
    base_scores = fitted._raw_predict_init(np.zeros((1, flow.width), np.float32)) * factor
    return _boosted(fitted, ensemble(flow, trees, base_scores), JUST_BELOW_ZERO)


def hist_gradient_boosting(fitted: Any, flow: Flow) -> Model:
    # It moves its categories in front of its numbers.
    features = np.arange(flow.width)
    categories = {}
    if fitted._preprocessor is not None:
        flow.expand_indicators()
        features = np.argsort(~fitted.is_categorical_, kind="stable")
        lists = fitted._preprocessor.named_transformers_["encoder"].categories_
        for feature, values in zip(features.tolist(), lists, strict=False):
            categories[feature] = [x for x in values.tolist() if x is None or not pd.isna(x)]
    to_numbers(flow, [place for place in range(len(flow.fields)) if place not in categories])
    categorize(flow, categories)
    trees = [
        _hist_tree(predictor, features, score)
        for predictors in fitted._predictors
        for score, predictor in enumerate(predictors)
    ]
    return _boosted(fitted, ensemble(flow, trees, fitted._baseline_prediction), 0)


def _boosted(fitted: Any, step: Message, cut: float) -> Model:
    link = LINKS[type(fitted._loss.link).__name__]
    return Model.of(fitted, step, link, label_rule="HIGHEST_SCORE", label_cut=cut)


def _tree(fitted: Any) -> Tree:
    # Fitting on gaps can leave a threshold of NaN, which sends every number right.
    thresholds = np.where(np.isnan(fitted.threshold), -np.inf, float32_at_most(fitted.threshold))
    return Tree(
        left=fitted.children_left,
        right=fitted.children_right,
        features=fitted.feature,
        thresholds=thresholds,
        missing_goes_left=fitted.missing_go_to_left.astype(bool),
        values=fitted.value[:, 0, :],
    )


def _hist_tree(predictor: Any, features: Any, score: int) -> Tree:
    nodes = predictor.nodes
    is_split = nodes["is_leaf"] == 0
    sets = {
        int(node): bits_set(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]])
        + [UNKNOWN_CODE] * int(nodes["missing_go_to_left"][node])
        for node in np.flatnonzero(is_split & (nodes["is_categorical"] != 0))
    }
    return Tree(
        left=np.where(is_split, nodes["left"].astype(int), -1),
        right=nodes["right"].astype(int),
        features=features[nodes["feature_idx"]],
        thresholds=nodes["num_threshold"],
        missing_goes_left=nodes["missing_go_to_left"].astype(bool),
        values=nodes["value"],
        sets=sets,
        score=score,
    )
