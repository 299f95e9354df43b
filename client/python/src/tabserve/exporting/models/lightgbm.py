"""LightGBM's scikit-learn wrappers, read from the booster's text form."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabserve.exporting.casts import categorize, look_up, to_numbers
from tabserve.exporting.flow import Flow
from tabserve.exporting.models.model import Model
from tabserve.exporting.models.trees import Tree, bits_set, ensemble, index_sets, treat_as_missing

CLASSIFIER_LINKS = {"binary": "SIGMOID", "cross_entropy": "SIGMOID", "multiclass": "SOFTMAX"}
REGRESSOR_LINKS = {
    **dict.fromkeys(
        ["regression", "regression_l1", "huber", "fair", "quantile", "mape"], "IDENTITY"
    ),
    **dict.fromkeys(["poisson", "gamma", "tweedie"], "EXP"),
}
# LightGBM reads any number from -ZERO to ZERO as 0.
ZERO = float(np.float32(1e-35))
# The bits of a split's decision type. With neither of the last two, a gap counts as 0.
IS_CATEGORY, DEFAULT_IS_LEFT, ZERO_IS_MISSING, NAN_IS_MISSING = 1, 2, 4, 8

Section = dict[str, str]


def model(fitted: Any, flow: Flow) -> Model:
    if fitted.get_params().get("pred_early_stop"):
        flow.refuse("pred_early_stop is not supported. Turn it off")
    # Like predict, this stops at the best iteration.
    text = fitted.booster_.model_to_string().partition("\nend of trees")[0]
    header, *sections = map(_section, text.split("\nTree="))
    if any(section.get("is_linear") == "1" for section in sections):
        flow.refuse("linear_tree is not supported. Fit it without")
    link, factor = _link(fitted, header, flow)
    scores = int(header["num_tree_per_iteration"])
    if "average_output" in header:
        factor /= len(sections) // scores

    trees = []
    # For each feature, the bits of its splits' decision types, and those that some split lacks.
    some, lacked = np.zeros(flow.width, int), np.zeros(flow.width, int)
    for place, section in enumerate(sections):
        tree = _tree(section, flow.is_sparse)
        trees.append(replace(tree, values=tree.values * factor, score=place % scores))
        features, types = _array(section, "split_feature"), _array(section, "decision_type")
        np.bitwise_or.at(some, features, types)
        np.bitwise_or.at(lacked, features, ~types)
    if (some & lacked & (IS_CATEGORY | ZERO_IS_MISSING)).any():
        flow.refuse("its trees read one feature in different ways, as after init_model")

    _check_integers_are_not_rounded(trees, flow)

    is_category, is_number = (some & IS_CATEGORY) != 0, (lacked & IS_CATEGORY) != 0
    if is_category.any() or fitted.booster_.pandas_categorical:
        flow.expand_indicators()
    categories = _read_pandas_categories(fitted, flow, is_number)
    to_numbers(flow, [place for place in range(len(flow.fields)) if place not in categories])
    coded = [
        feature for feature in np.flatnonzero(is_category).tolist() if feature not in categories
    ]
    categories |= _read_codes(flow, coded, header["feature_infos"].split(), trees)
    treat_as_missing(flow, trees, is_number & ((some & ZERO_IS_MISSING) != 0), -ZERO, ZERO)
    categorize(flow, categories)
    return Model.of(fitted, ensemble(flow, trees, np.zeros(scores)), link)


def _link(fitted: Any, header: Section, flow: Flow) -> tuple[str, float]:
    """The link, and what the scores are multiplied by before it."""
    links = CLASSIFIER_LINKS if hasattr(fitted, "classes_") else REGRESSOR_LINKS
    objective, *options = header.get("objective", "custom").split()
    if objective not in links:
        flow.refuse(f"its objective is {objective!r}. Use one of {', '.join(links)}")
    if "sqrt" in options:
        flow.refuse("reg_sqrt is not supported. Fit it without")
    return links[objective], float(dict(pair.split(":") for pair in options).get("sigmoid", 1))


def _check_integers_are_not_rounded(trees: list[Tree], flow: Flow) -> None:
    """LightGBM reads an array of integers, though not a DataFrame of them, as float32."""
    may_get_array = bool(flow.steps)
    if not may_get_array or any(one.dtype.kind == "f" for one in flow.fields):
        return
    if any((np.abs(tree.thresholds[np.isfinite(tree.thresholds)]) > 2**24).any() for tree in trees):
        flow.refuse("it is given only integers, and rounds the large ones. Use X.astype(float)")


def _read_pandas_categories(
    fitted: Any, flow: Flow, is_number: NDArray[np.bool_]
) -> dict[int, list[Any]]:
    """Returns the categories of those fields that the trees do not compare as numbers."""
    lists = fitted.booster_.pandas_categorical or []
    positions = flow.positions(lambda one: one.is_categorical) if lists else []
    if len(positions) != len(lists):
        flow.refuse(
            f"it was fitted on {len(lists)} columns of pandas' category type, and gets "
            f"{len(positions)}. Give X the types that it had in fitting"
        )
    categories = dict(zip(positions, lists, strict=True))

    def number(one: Flow, position: int) -> None:
        values = categories.pop(position)
        look_up(one, values, range(len(values)), refuse_unknown=False)

    # An ordered category is a number: its code.
    flow.change_each([position for position in positions if is_number[position]], number)
    return categories


def _read_codes(
    flow: Flow, features: list[int], seen: list[str], trees: list[Tree]
) -> dict[int, list[Any]]:
    """For numbers that were declared to be categories: their values, which the sets now index."""

    def truncate(one: Flow, _: int) -> None:
        one.add("function_transformer", function="TRUNCATE")

    flow.change_each([one for one in features if flow.fields[one].codes is None], truncate)
    known = {
        feature: {*map(int, seen[feature].split(":")), *(flow.fields[feature].codes or ())} - {-1}
        for feature in features
    }
    return index_sets(trees, known)


def _section(text: str) -> Section:
    return {key: value for key, _, value in (line.partition("=") for line in text.split("\n"))}


def _array(section: Section, key: str, dtype: type = int) -> NDArray[Any]:
    return np.array(section.get(key, "").split(), dtype)


def _tree(section: Section, is_sparse: bool) -> Tree:
    types, thresholds = _array(section, "decision_type"), _array(section, "threshold", float)
    leaf_values = _array(section, "leaf_value", float)
    bounds, words = _array(section, "cat_boundaries"), _array(section, "cat_threshold")
    is_category = (types & IS_CATEGORY) != 0
    sets = {
        int(split): bits_set(words[bounds[index] : bounds[index + 1]])
        for split, index in zip(
            np.flatnonzero(is_category), thresholds[is_category].astype(int), strict=True
        )
    }
    has_default = (types & (ZERO_IS_MISSING | NAN_IS_MISSING)) != 0
    missing_goes_left = np.where(has_default, (types & DEFAULT_IS_LEFT) != 0, thresholds >= 0)
    if not is_sparse:
        around_zero = np.where(thresholds < 0, np.nextafter(-ZERO, -1), ZERO)
        thresholds = np.where(np.abs(thresholds) <= ZERO, around_zero, thresholds)

    def with_leaves(of_splits: NDArray[Any], filler: Any) -> NDArray[Any]:
        return np.append(of_splits, np.full(len(leaf_values), filler, of_splits.dtype))

    def children(key: str) -> NDArray[Any]:
        child = _array(section, key)
        return with_leaves(np.where(child < 0, len(types) + ~child, child), -1)

    return Tree(
        left=children("left_child"),
        right=children("right_child"),
        features=with_leaves(_array(section, "split_feature"), 0),
        thresholds=with_leaves(thresholds, 0),
        missing_goes_left=with_leaves(missing_goes_left & ~is_category, False),
        values=np.append(np.zeros(len(types)), leaf_values),
        sets=sets,
    )
