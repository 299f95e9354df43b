"""Scalers, with the original's own order of operations, since a last bit can change a branch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabserve.exporting.casts import to_doubles
from tabserve.exporting.fields import Field
from tabserve.exporting.flow import Flow
from tabserve.exporting.messages import doubles

# What an indicator can be, as a column.
LEVELS = np.array([[0.0], [1.0]])


def standard_scaler(fitted: Any, flow: Flow) -> None:
    _standardize(
        flow,
        fitted.mean_ if fitted.with_mean else None,
        fitted.scale_ if fitted.with_std else None,
    )


def robust_scaler(fitted: Any, flow: Flow) -> None:
    _standardize(
        flow,
        fitted.center_ if fitted.with_centering else None,
        fitted.scale_ if fitted.with_scaling else None,
    )


def max_abs_scaler(fitted: Any, flow: Flow) -> None:
    _standardize(flow, None, fitted.scale_)
    if getattr(fitted, "clip", False):
        _stretch(flow, np.ones(flow.width), np.zeros(flow.width), (-1, 1))


def min_max_scaler(fitted: Any, flow: Flow) -> None:
    to_doubles(flow)
    _stretch(flow, fitted.scale_, fitted.min_, fitted.feature_range if fitted.clip else ())


def _standardize(flow: Flow, center: NDArray[Any] | None, scale: NDArray[Any] | None) -> None:
    to_doubles(flow)
    center = np.zeros(flow.width) if center is None else center
    scale = np.ones(flow.width) if scale is None else scale
    if flow.is_sparse:
        # A sparse matrix is multiplied by the reciprocal, which rounds differently.
        _stretch(flow, 1 / scale, center, ())
        return
    _check_finite(flow, center, scale)
    flow.add("standard_scaler", mean=doubles(center), scale=doubles(scale))
    _follow_fields(flow, (LEVELS - center) / scale)


def _stretch(
    flow: Flow, scale: NDArray[Any], offset: NDArray[Any], limits: tuple[float, ...]
) -> None:
    _check_finite(flow, scale, offset)
    flow.add("min_max_scaler", scale=doubles(scale), offset=doubles(offset), clip=doubles(limits))
    levels = LEVELS * scale + offset
    _follow_fields(flow, np.clip(levels, limits[0], limits[1]) if limits else levels)


def _check_finite(flow: Flow, first: NDArray[Any], second: NDArray[Any]) -> None:
    for position in flow.field_positions()[~np.isfinite(first + second)]:
        flow.refuse(f"column {flow.fields[position].name!r} was empty in fitting. Drop it")


def _follow_fields(flow: Flow, levels: NDArray[np.float64]) -> None:
    """The runtime keeps a group of indicators whole if its 0s and 1s stay as they are."""
    changed = set(flow.field_positions()[(levels != LEVELS).any(axis=0)].tolist())
    fields = []
    for position, one in enumerate(flow.fields):
        if position in changed:
            fields += [one.computed()] * one.width
        else:
            fields.append(Field(one.name, indicators=one.indicators))
    flow.fields = fields
