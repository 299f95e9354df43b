"""Estimators that only hold others: pipelines, branches and searches."""

from typing import Any

import numpy as np

from tabserve.exporting.flow import Flow
from tabserve.exporting.models.model import Model


def pipeline(fitted: Any, flow: Flow) -> Model | None:
    model = None
    for name, step in fitted.steps:
        if model is not None:
            flow.refuse(f"a model comes before its step {name!r}")
        # Resamplers act only in fitting.
        if not hasattr(step, "fit_resample"):
            model = flow.translate(step, name)
    return model


def search(fitted: Any, flow: Flow) -> Model | None:
    return flow.translate(fitted.best_estimator_)


def frozen(fitted: Any, flow: Flow) -> Model | None:
    return flow.translate(fitted.estimator)


def column_transformer(fitted: Any, flow: Flow) -> None:
    flow.expand_indicators()
    inputs = fitted._transformer_to_input_indices
    parts = [(name, step, inputs[name]) for name, step, _ in fitted.transformers_]
    _join(fitted, parts, flow)
    flow.is_sparse = bool(fitted.sparse_output_)


def feature_union(fitted: Any, flow: Flow) -> None:
    parts = [(name, step, range(len(flow.fields))) for name, step in fitted.transformer_list]
    flow.is_sparse = any(branch.is_sparse for branch in _join(fitted, parts, flow))


def _join(fitted: Any, parts: list[tuple[str, Any, Any]], flow: Flow) -> list[Flow]:
    flow.allow(fitted, "transformer_weights", None)
    branches = []
    for name, step, inputs in parts:
        positions = np.asarray(inputs, int).tolist()
        if not positions or (isinstance(step, str) and step == "drop"):
            continue
        branch = flow.branch(positions)
        if branch.translate(step, name) is not None:
            flow.refuse(f"its branch {name!r} ends in a model")
        branches.append((f"{name}__", positions, branch))
    flow.join(branches)
    return [branch for _, _, branch in branches]
