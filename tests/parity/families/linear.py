"""The linear models, against tightly converged fits."""

from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline

from tests.parity.cases import Predict
from tests.parity.families.steps import logistic, prepared
from tests.parity.tables import COUNT, NUMBERS


def saga(**settings):
    return LogisticRegression(
        solver="saga", tol=1e-12, max_iter=200_000, random_state=0, **settings
    )


def on_prepared(name, model, reference, **options):
    """A case for a model that follows the usual preparation."""
    columns, step, transformer = prepared()
    return Predict(name, columns, [step, model], make_pipeline(transformer, reference), **options)


def logistic_regressions(target):
    first_class = {"binary": 0, "multiclass": "ash"}[target]
    variants = {
        "default": ({}, logistic),
        "weak": ({"C": 1000}, logistic),
        "no_intercept": ({"C": 0.1, "fit_intercept": False}, logistic),
        "balanced": ({"class_weight": "balanced"}, logistic),
        "by_class": ({"class_weight": {first_class: 3}}, logistic),
        "l1": ({"C": 0.3, "l1_ratio": 1}, saga),
        "elastic_net": ({"C": 0.3, "l1_ratio": 0.4}, saga),
    }
    for name, (settings, reference) in variants.items():
        model = {"logistic_regression": settings}
        options = {"target": target, "weighted": name in ("balanced", "weak")}
        yield on_prepared(f"logistic_{target}_{name}", model, reference(**settings), **options)
    for name, settings, reference in (
        ("unscaled", {}, logistic()),
        ("unpenalized", {"penalty": None}, logistic(C=float("inf"))),
    ):
        pipeline = [{"logistic_regression": settings}]
        yield Predict(
            f"logistic_{target}_{name}", [*NUMBERS, COUNT], pipeline, reference, target=target
        )


def least_squares():
    exact = {"target": "number", "tolerance": 1e-9}
    yield on_prepared("ridge", "ridge", Ridge(), **exact)
    settings = {"alpha": 30, "fit_intercept": False}
    yield on_prepared(
        "ridge_weighted", {"ridge": settings}, Ridge(**settings), weighted=True, **exact
    )
    yield Predict("ridge_unscaled", [*NUMBERS, COUNT], ["ridge"], Ridge(), **exact)
    for target in ("binary", "multiclass"):
        settings = {"class_weight": "balanced"}
        reference = RidgeClassifier(**settings)
        yield on_prepared(f"ridge_{target}", {"ridge": settings}, reference, target=target)
    # An unknown city shows which of the equally good solutions was taken.
    yield on_prepared("linear_regression", "linear_regression", LinearRegression(), target="number")


def cases():
    yield from logistic_regressions("binary")
    yield from logistic_regressions("multiclass")
    yield from least_squares()
