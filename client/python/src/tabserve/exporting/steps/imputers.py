"""Steps that fill gaps."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tabserve.exporting.casts import to_doubles, to_numbers
from tabserve.exporting.columns import Kind
from tabserve.exporting.fields import Field
from tabserve.exporting.flow import Flow, class_name
from tabserve.exporting.messages import doubles
from tabserve.exporting.models.linear import REGRESSORS
from tabserve.exporting.models.neighbors import check_donors_do_not_tie, neighborhood


def simple_imputer(fitted: Any, flow: Flow) -> None:
    flow.expand_indicators()
    is_empty = pd.isna(fitted.statistics_)
    fills = np.zeros(flow.width, object)
    # From scikit-learn 1.8 on, they are rounded to the type that it was fitted on.
    held_as = getattr(fitted, "_fill_dtype", fitted.statistics_.dtype)
    fills[~is_empty] = fitted.statistics_[~is_empty].astype(held_as)
    if flow.is_sparse and (fills == 0).any():
        flow.refuse("it stores zeros in a sparse matrix. Impute before encoding")
    if fitted.strategy not in ("most_frequent", "constant"):
        to_numbers(flow)
    _mark_missing(fitted.missing_values, flow)

    numbers, categories, unfilled = [], [], []
    for position, (one, fill) in enumerate(zip(flow.fields, fills, strict=True)):
        if one.kind is Kind.UNSUPPORTED:
            to_numbers(flow, [position])
        text = one.kind.spell(fill)
        suits = text is not None if one.column else not isinstance(fill, str)
        if not suits and not is_empty[position]:
            # Such as "missing" among numbers, which no later step of the original can have seen.
            unfilled.append(position)
        if one.column:
            categories.append(text if suits else one.kind.spell(0) or "?")
        else:
            numbers.append(fill if suits else 0)
    flow.require_complete(unfilled)
    flow.add(
        "simple_imputer",
        fill_numbers=doubles(numbers),
        fill_categories=categories,
        indicated_fields=_indicated(fitted),
    )
    _follow_fields(fitted, flow, is_empty)


def knn_imputer(fitted: Any, flow: Flow) -> None:
    flow.allow(fitted, "metric", "nan_euclidean")
    # Its distances between equal rows are rounding errors, which weights would magnify.
    flow.allow(fitted, "weights", "uniform", None)
    rows = np.where(fitted._mask_fit_X, np.nan, fitted._fit_X)
    _prepare_numbers(fitted, flow, ~fitted._valid_mask)
    check_donors_do_not_tie(rows, fitted.n_neighbors, flow)
    flow.add(
        "knn_imputer",
        rows={"count": len(rows), "numbers": doubles(rows.T)},
        neighborhood=neighborhood(fitted, len(rows), flow),
        means=doubles(np.nanmean(rows, axis=0)),
        indicated_fields=_indicated(fitted),
    )
    _follow_fields(fitted, flow)


def iterative_imputer(fitted: Any, flow: Flow) -> None:
    flow.allow(fitted, "sample_posterior", False)
    _prepare_numbers(fitted, flow, fitted._is_empty_feature)
    regressions = []
    for feature, others, estimator in fitted.imputation_sequence_:
        if class_name(estimator) not in REGRESSORS:
            flow.refuse(f"its estimator is {type(estimator).__name__}. Use a linear one")
        coefficients = np.zeros(flow.width)
        coefficients[others] = estimator.coef_
        regressions.append(
            {
                "feature": int(feature),
                "coefficients": doubles(coefficients),
                "intercept": doubles(estimator.intercept_)[0],
            }
        )
    limits = {}
    for name in ("min_value", "max_value") if regressions else ():
        values = np.unique(getattr(fitted, f"_{name}"))
        if len(values) > 1:
            flow.refuse(f"its {name} differs between columns. Give one for all")
        limits[name] = doubles(values)[0]
    flow.add(
        "iterative_imputer",
        initial=doubles(fitted.initial_imputer_.statistics_),
        regressions=regressions,
        indicated_fields=_indicated(fitted),
        **limits,
    )
    _follow_fields(fitted, flow)


def _prepare_numbers(fitted: Any, flow: Flow, is_empty: NDArray[np.bool_]) -> None:
    to_doubles(flow)
    flow.expand_indicators()
    for position in np.flatnonzero(is_empty):
        flow.refuse(f"column {flow.fields[position].name!r} was empty in fitting. Drop it")
    _mark_missing(fitted.missing_values, flow)
    flow.fields = [one.computed() for one in flow.fields]


def _mark_missing(marker: Any, flow: Flow) -> None:
    """Makes the runtime's gaps the cells that the imputer fills."""
    columns = [one.column for one in flow.fields if one.column]
    if marker is None:
        for column in columns:
            column.null = None
    if isinstance(marker, str):
        for column in columns:
            column.missing_markers.append(marker)
        # The imputer passes a NaN on, or raises an error.
        flow.require_complete(flow.positions(lambda one: one.is_number))
    elif not pd.isna(marker):
        to_numbers(flow)
        flow.require_complete()
        flow.mark_missing(range(len(flow.fields)), marker, marker)


def _indicated(fitted: Any) -> list[int]:
    return list(fitted.indicator_.features_.tolist()) if fitted.add_indicator else []


def _follow_fields(fitted: Any, flow: Flow, is_dropped: NDArray[np.bool_] | None = None) -> None:
    dtype = np.result_type(*{one.dtype for one in flow.fields})
    flow.fields = [
        replace(one, dtype=dtype, is_categorical=False, is_imputed=True, codes=None)
        for one in flow.fields
    ]
    indicators = [Field(flow.fields[place].name, dtype=dtype) for place in _indicated(fitted)]
    flow.fields += indicators
    if is_dropped is not None and is_dropped.any():
        flow.select(np.append(~is_dropped, np.ones(len(indicators), bool)))
