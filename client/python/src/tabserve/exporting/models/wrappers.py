"""Estimators that change another model's answer."""

from typing import Any

import numpy as np

from tabserve.exporting.flow import Flow
from tabserve.exporting.messages import Message, doubles
from tabserve.exporting.models.model import Model
from tabserve.exporting.models.trees import keep_second_score, restore_first_score

INVERSES = {np.exp: "LOG", np.expm1: "LOG1P"}


def transformed_target(fitted: Any, flow: Flow) -> Model:
    flow.allow(fitted, "transformer", None)
    flow.allow(fitted, "inverse_func", None, *INVERSES)
    model = flow.translate_model(fitted.regressor_, "regressor")
    if "target_transform" in model.output:
        flow.refuse("its regressor transforms the target too")
    model.output["target_transform"] = INVERSES.get(fitted.inverse_func, "NONE")
    return model


def calibrated(fitted: Any, flow: Flow) -> Model:
    flow.allow(fitted, "method", "sigmoid", "isotonic")
    if len(fitted.calibrated_classifiers_) > 1:
        flow.refuse("it averages a model from each fold. Fit it with ensemble=False")
    (inner,) = fitted.calibrated_classifiers_
    model = flow.translate_model(inner.estimator, "estimator")
    if not hasattr(inner.estimator, "decision_function"):
        if model.output["link"] != "PROBABILITIES" or "calibrators" in model.output:
            flow.refuse(f"it calibrates the probabilities of {model.name}, and not its raw scores")
        if len(model.classes) == 2:
            keep_second_score(model)
    model.output = {"link": "MARGINS", "calibrators": list(map(_calibrator, inner.calibrators))}
    return model


def fixed_threshold(fitted: Any, flow: Flow) -> Model:
    model = flow.translate_model(getattr(fitted, "estimator_", fitted.estimator), "estimator")
    usual = 0.5 if model.method == "predict_proba" else 0
    threshold = usual if fitted.threshold == "auto" else fitted.threshold
    return _with_threshold(fitted, flow, model, threshold, fitted.pos_label)


def tuned_threshold(fitted: Any, flow: Flow) -> Model:
    model = flow.translate_model(fitted.estimator_, "estimator")
    positive = fitted._curve_scorer._get_pos_label()
    return _with_threshold(fitted, flow, model, fitted.best_threshold_, positive)


def _with_threshold(
    fitted: Any, flow: Flow, model: Model, threshold: float, positive: Any
) -> Model:
    flow.allow(fitted, "response_method", "auto", model.method)
    model.output["threshold"] = doubles(threshold)[0]
    model.output["positive_class"] = 1 if positive is None else model.classes.index(positive)
    if model.output["positive_class"] == 0 and model.output["link"] == "PROBABILITIES":
        # Shares of votes land right on thresholds, and 1 - 0.8 is not 0.2.
        if "tree_ensemble" not in model.step:
            flow.refuse(f"for {model.name}, pos_label must be the second class")
        restore_first_score(model)
    return model


def _calibrator(fitted: Any) -> Message:
    if hasattr(fitted, "a_"):
        return {"sigmoid": {"slope": -float(fitted.a_), "intercept": -float(fitted.b_)}}
    points = {"scores": fitted.X_thresholds_, "probabilities": fitted.y_thresholds_}
    return {"isotonic": {name: doubles(values) for name, values in points.items()}}
