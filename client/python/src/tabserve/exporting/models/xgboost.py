"""XGBoost's scikit-learn wrappers, read from the booster's JSON form. All of it is float32."""

import json
import math
from itertools import pairwise
from typing import Any

import numpy as np

from tabserve.exporting.casts import categorize, to_numbers
from tabserve.exporting.flow import Flow
from tabserve.exporting.messages import Message
from tabserve.exporting.models.model import Model
from tabserve.exporting.models.trees import (
    UNKNOWN_CODE,
    Tree,
    ensemble,
    float32_at_most,
    float32_below,
    index_sets,
    treat_as_missing,
)

CLASSIFIER_LINKS = {
    "binary:logistic": "SIGMOID",
    "multi:softprob": "SOFTMAX",
    "multi:softmax": "SOFTMAX",
}
REGRESSOR_LINKS = {
    "reg:squarederror": "IDENTITY",
    "reg:squaredlogerror": "IDENTITY",
    "reg:pseudohubererror": "IDENTITY",
    "reg:absoluteerror": "IDENTITY",
    "reg:quantileerror": "IDENTITY",
    "count:poisson": "EXP",
    "reg:gamma": "EXP",
    "reg:tweedie": "EXP",
}
# The trees' sum is reproduced to the bit, but the link is applied in doubles.
TOLERANCE = 1e-6
# The largest score whose sigmoid is not above 0.5 in float32.
LABEL_CUT = 1.5 * 2**-24


def model(fitted: Any, flow: Flow) -> Model:
    flow.allow(fitted, "booster", None, "gbtree", "dart")
    learner = json.loads(fitted.get_booster().save_raw("json"))["learner"]
    links = CLASSIFIER_LINKS if hasattr(fitted, "classes_") else REGRESSOR_LINKS
    objective = learner["objective"]["name"]
    if objective not in links:
        flow.refuse(f"its objective is {objective!r}. Use one of {', '.join(links)}")
    booster = learner["gradient_booster"]
    stored = booster.get("gbtree", booster)["model"]
    if any(int(tree["tree_param"]["size_leaf_vector"]) > 1 for tree in stored["trees"]):
        flow.refuse("multi_strategy='multi_output_tree' is not supported. Fit it without")

    count = stored["iteration_indptr"][getattr(fitted, "best_iteration", -2) + 1]
    weights = booster.get("weight_drop") or stored.get("weight_drop") or [1] * count
    trees = list(map(_tree, stored["trees"][:count], weights, stored["tree_info"]))
    _read_features(fitted, learner["feature_types"], stored, trees, flow)
    base_scores = _base_scores(learner["learner_model_param"], links[objective])
    step = ensemble(flow, trees, base_scores, sums_in_float32=True)
    result = Model.of(
        fitted, step, links[objective], label_rule="HIGHEST_SCORE", label_cut=LABEL_CUT
    )
    result.tolerance = TOLERANCE
    return result


def _base_scores(parameters: Message, link: str) -> Any:
    """They are stored as answers, and so go back through the link."""
    base = np.array(json.loads(parameters["base_score"]), np.float32).ravel()
    if link == "SIGMOID":
        base = -np.log(1 / base - 1, dtype=np.float64)
    elif link == "EXP":
        base = np.log(base, dtype=np.float64)
    return np.broadcast_to(base.astype(np.float32), max(int(parameters["num_class"]), 1))


def _read_features(
    fitted: Any, types: list[str], stored: Message, trees: list[Tree], flow: Flow
) -> None:
    declared = [feature for feature, kind in enumerate(types) if kind == "c"]
    if declared:
        flow.expand_indicators()
    native = [feature for feature in declared if flow.fields[feature].is_categorical]
    categories = {feature: _categories(stored, feature, flow) for feature in native}
    to_numbers(flow, [place for place in range(len(flow.fields)) if place not in native])
    # The original can be given a new value only as a gap, which is what astype makes of it.
    for tree in trees:
        for node, members in tree.sets.items():
            if tree.missing_goes_left[node] and tree.features[node] in categories:
                members.append(UNKNOWN_CODE)

    known = {}
    for feature in sorted(set(declared) - set(native)):
        field = flow.fields[feature]
        if field.codes is None:
            flow.refuse(
                f"it takes column {field.name!r} for a category. "
                "Give that column pandas' category type, or an OrdinalEncoder"
            )
        known[feature] = set(field.codes)
    categories |= index_sets(trees, known)

    every = np.ones(flow.width, bool)
    marker = math.nan if fitted.missing is None else float(np.float32(fitted.missing))
    if native and marker >= 0:
        flow.refuse(f"missing={fitted.missing!r} may be the code of a category. Use NaN")
    if not math.isnan(marker):
        low = math.nextafter(float(float32_below(marker)), math.inf)
        treat_as_missing(flow, trees, every, low, float(float32_at_most(marker)))
    if flow.is_sparse:
        # What a sparse matrix leaves out is missing, and not 0.
        treat_as_missing(flow, trees, every, 0, 0)
    categorize(flow, categories)


def _categories(stored: Message, feature: int, flow: Flow) -> list[Any]:
    """From release 3.1 the booster has them. Before that, it trusts the codes of what it gets."""
    encodings = stored.get("cats", {}).get("enc")
    if not encodings:
        column = flow.fields[feature].column
        assert column is not None
        return list(column.cells.cat.categories)
    encoding = encodings[feature]
    if "offsets" not in encoding:
        return list(encoding["values"])
    text = np.array(encoding["values"]).astype(np.uint8).tobytes()
    return [text[start:end].decode() for start, end in pairwise(encoding["offsets"])]


def _tree(stored: Message, weight: float, score: int) -> Tree:
    conditions = np.array(stored["split_conditions"], np.float32)
    tree = Tree(
        left=np.array(stored["left_children"]),
        right=np.array(stored["right_children"]),
        features=np.array(stored["split_indices"]),
        thresholds=float32_below(conditions),
        missing_goes_left=np.array(stored["default_left"], bool),
        values=conditions * np.float32(weight),
        score=score,
    )
    # A set's members go right, so the children change places.
    spans = zip(stored["categories_segments"], stored["categories_sizes"], strict=True)
    for node, (start, size) in zip(stored["categories_nodes"], spans, strict=True):
        if tree.left[node] >= 0:
            tree.sets[node] = stored["categories"][start : start + size]
            tree.swap_children(node)
    return tree
