"""Support vector machines with a kernel."""

from typing import Any

import numpy as np

from tabserve.exporting.flow import Flow
from tabserve.exporting.messages import Message, doubles
from tabserve.exporting.models.linear import dense, linear_message
from tabserve.exporting.models.model import JUST_BELOW_ZERO, Model
from tabserve.exporting.models.neighbors import training_rows

KERNELS = {"rbf": "RBF", "poly": "POLYNOMIAL"}


def classifier(fitted: Any, flow: Flow) -> Model:
    if fitted.probability:
        flow.refuse(
            "with probability=True its labels can contradict its probabilities. "
            "Use CalibratedClassifierCV(SVC(), ensemble=False)"
        )
    counts = fitted.n_support_.tolist()
    if len(counts) == 2:
        return Model.of(fitted, _step(fitted, flow, counts), "MARGINS", label_cut=JUST_BELOW_ZERO)
    flow.allow(fitted, "decision_function_shape", "ovr")
    rule = "HIGHEST_SCORE" if fitted.break_ties else "MOST_VOTES"
    return Model.of(fitted, _step(fitted, flow, counts), "MARGINS", label_rule=rule)


def regressor(fitted: Any, flow: Flow) -> Model:
    # Its value is the margin between two classes, of which the first has every support vector.
    return Model.of(fitted, _step(fitted, flow, [len(fitted.support_), 0]), "IDENTITY")


def _step(fitted: Any, flow: Flow, counts: list[int]) -> Message:
    flow.allow(fitted, "kernel", "linear", *KERNELS)
    # With more than two classes, scikit-learn's margins are positive for the first of a pair.
    sign = 1 if len(counts) == 2 else -1
    intercepts = sign * np.asarray(fitted.intercept_)
    if fitted.kernel == "linear":
        margins = {"linear": linear_message(sign * dense(fitted.coef_), intercepts, flow)}
    else:
        support = {
            "kernel": KERNELS[fitted.kernel],
            "gamma": float(fitted._gamma),
            "coef0": float(fitted.coef0),
            "degree": int(fitted.degree),
            "rows": training_rows(fitted.support_vectors_, flow),
            "rows_by_class": counts,
            "coefficients": doubles(sign * dense(fitted.dual_coef_).T),
            "intercepts": doubles(intercepts),
        }
        margins = {"support": support}
    return flow.step("support_vector_model", class_count=len(counts), **margins)
