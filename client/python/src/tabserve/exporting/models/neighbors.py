"""Nearest neighbours, and the training rows that they and other models hold.

Among equally near rows scikit-learn picks by an unstable sort, which nothing can reproduce. So an
estimator is refused if some of its own rows, taken as new ones, meet a tie that matters.
"""

import copy
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from tabserve.exporting.casts import to_doubles
from tabserve.exporting.flow import Flow
from tabserve.exporting.messages import Message, doubles
from tabserve.exporting.models.linear import dense
from tabserve.exporting.models.model import Model

EUCLIDEAN, MANHATTAN = ("euclidean", "l2"), ("manhattan", "l1", "cityblock")
ROWS_TRIED_FOR_TIES = 1000
GAPS_TRIED_FOR_TIES = 500


def k_neighbors(fitted: Any, flow: Flow) -> Model:
    flow.allow(fitted, "effective_metric_", *EUCLIDEAN, *MANHATTAN)
    flow.allow(fitted, "metric_params", None)
    is_manhattan = fitted.effective_metric_ in MANHATTAN
    if fitted.weights == "distance" and fitted._fit_method == "brute" and not is_manhattan:
        flow.refuse(
            "its brute-force search finds a row about 1e-8 from itself, which shows in weights by "
            "distance. Fit it on a dense matrix with algorithm='ball_tree'"
        )
    rows = training_rows(fitted._fit_X, flow)
    settings = neighborhood(fitted, rows["count"], flow)
    _check_neighbors_do_not_tie(fitted, flow)
    classes = len(getattr(fitted, "classes_", ()))
    step = flow.step(
        "neighbors_model",
        rows=rows,
        neighborhood=settings,
        targets=doubles(fitted._y),
        class_count=classes,
        is_manhattan=is_manhattan,
    )
    return Model.of(fitted, step, "PROBABILITIES" if classes else "IDENTITY")


def neighborhood(fitted: Any, rows: int, flow: Flow) -> Message:
    flow.allow(fitted, "weights", "uniform", "distance", None)
    return {
        "size": min(int(fitted.n_neighbors), rows),
        "weighs_by_distance": fitted.weights == "distance",
    }


def training_rows(matrix: Any, flow: Flow) -> Message:
    """Also readies the flow's fields for the model that holds them."""
    to_doubles(flow)
    flow.require_complete()
    features = dense(matrix).T
    blocks = np.split(features, np.cumsum([one.width for one in flow.fields])[:-1])
    groups = [blocks[position] for position in flow.positions(lambda one: not one.is_number)]
    # SMOTE blends indicators.
    if not all(np.isin(group, (0, 1)).all() and group.sum(axis=0).max() <= 1 for group in groups):
        flow.expand_indicators()
        groups = []
    is_number = np.array([one.is_number for one in flow.fields])[flow.field_positions()]
    codes = [np.where(group.any(axis=0), group.argmax(axis=0), -1) for group in groups]
    return {
        "count": features.shape[1],
        "numbers": doubles(features[is_number]),
        "indicators": np.ravel(codes).tolist(),
    }


def check_donors_do_not_tie(rows: NDArray[np.float64], size: int, flow: Flow) -> None:
    """For an imputer: tries rows with one more cell missing."""
    random = np.random.default_rng(0)
    for row, column in random.integers(rows.shape, size=(GAPS_TRIED_FOR_TIES, 2)):
        squares = np.square(rows - rows[row])
        squares[:, column] = squares[row] = np.nan
        shared = np.isfinite(squares).sum(axis=1)
        is_donor = (shared > 0) & np.isfinite(rows[:, column])
        distances = np.nansum(squares[is_donor], axis=1) / shared[is_donor]
        if _has_tie(distances, rows[is_donor, column], size):
            _refuse_ties(flow)


def _check_neighbors_do_not_tie(fitted: Any, flow: Flow) -> None:
    count, size = fitted.n_samples_fit_, fitted.n_neighbors
    rows = np.random.default_rng(0).permutation(count)[:ROWS_TRIED_FOR_TIES]
    found = _without_names(fitted).kneighbors(fitted._fit_X[rows], min(2 * size + 8, count))
    for row, distances, neighbors in zip(rows, *found, strict=True):
        others = neighbors != row
        if _has_tie(distances[others], fitted._y[neighbors[others]], size):
            _refuse_ties(flow)


def _without_names(fitted: Any) -> Any:
    unnamed = copy.copy(fitted)
    vars(unnamed).pop("feature_names_in_", None)
    return unnamed


def _has_tie(distances: NDArray[Any], values: NDArray[Any], size: int) -> bool:
    """Whether rows with different values compete for the last of `size` places."""
    if len(distances) <= size:
        return False
    last, runner_up = np.partition(distances, [size - 1, size])[size - 1 : size + 1]
    is_tied = np.isclose(distances, last, rtol=1e-10, atol=0)
    return bool(runner_up <= last * (1 + 1e-10) and np.ptp(values[is_tied]) > 0)


def _refuse_ties(flow: Flow) -> NoReturn:
    flow.refuse(
        "some rows are equally near to training rows that disagree, and scikit-learn's choice "
        "among those cannot be reproduced. Fit it with `tabserve train`, or use another estimator"
    )
