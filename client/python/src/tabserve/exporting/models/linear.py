"""Linear models."""

from typing import Any

import numpy as np

from tabserve.exporting.casts import to_doubles
from tabserve.exporting.flow import Flow
from tabserve.exporting.messages import Message, doubles
from tabserve.exporting.models.model import Model

# Those whose prediction is the intercept plus the coefficients times the features.
REGRESSORS = [
    f"sklearn.{name}"
    for name in """
        ARDRegression BayesianRidge ElasticNet ElasticNetCV HuberRegressor Lars LarsCV Lasso LassoCV
        LassoLars LassoLarsCV LassoLarsIC LinearRegression LinearSVR OrthogonalMatchingPursuit
        OrthogonalMatchingPursuitCV PassiveAggressiveRegressor QuantileRegressor Ridge RidgeCV
        SGDRegressor TheilSenRegressor
    """.split()  # noqa: SIM905
]


def regressor(fitted: Any, flow: Flow) -> Model:
    return _linear(fitted, flow, "IDENTITY")


def generalized_regressor(fitted: Any, flow: Flow) -> Model:
    is_log = type(fitted._base_loss.link).__name__ == "LogLink"
    return _linear(fitted, flow, "EXP" if is_log else "IDENTITY")


def margin_classifier(fitted: Any, flow: Flow) -> Model:
    return _linear(fitted, flow, "MARGINS")


def logistic_regression(fitted: Any, flow: Flow) -> Model:
    # Before scikit-learn 1.8, a setting or the solver could choose between two forms.
    form = getattr(fitted, "multi_class", "auto")
    is_binary = len(fitted.classes_) == 2
    if form == "multinomial" and is_binary:
        # The softmax of a score and its negative.
        return _calibrated(fitted, flow, {"sigmoid": {"slope": 2}})
    if form in ("ovr", "warn") or (form != "multinomial" and fitted.solver == "liblinear"):
        return _one_against_rest(fitted, flow)
    return discriminant(fitted, flow)


def discriminant(fitted: Any, flow: Flow) -> Model:
    return _linear(fitted, flow, "SIGMOID" if len(fitted.classes_) == 2 else "SOFTMAX")


def sgd_classifier(fitted: Any, flow: Flow) -> Model:
    if fitted.loss == "log_loss":
        return _one_against_rest(fitted, flow)
    if fitted.loss == "modified_huber":
        return _calibrated(fitted, flow, {"isotonic": {"scores": [-1, 1], "probabilities": [0, 1]}})
    return margin_classifier(fitted, flow)


def linear_message(coefficients: Any, intercepts: Any, flow: Flow) -> Message:
    """Also readies the flow's fields for it."""
    to_doubles(flow)
    flow.require_complete()
    matrix = np.atleast_2d(dense(coefficients))
    return {
        "intercepts": doubles(np.broadcast_to(intercepts, len(matrix))),
        "coefficients": doubles(matrix),
    }


def dense(matrix: Any) -> Any:
    return matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)


def _one_against_rest(fitted: Any, flow: Flow) -> Model:
    if len(fitted.classes_) == 2:
        return discriminant(fitted, flow)
    return _calibrated(fitted, flow, {"sigmoid": {"slope": 1}})


def _calibrated(fitted: Any, flow: Flow, calibrator: Message) -> Model:
    model = margin_classifier(fitted, flow)
    model.output["calibrators"] = [calibrator] * len(model.step["linear_model"]["intercepts"])
    return model


def _linear(fitted: Any, flow: Flow, link: str) -> Model:
    step = flow.step("linear_model", **linear_message(fitted.coef_, fitted.intercept_, flow))
    return Model.of(fitted, step, link, label_rule="HIGHEST_SCORE")
