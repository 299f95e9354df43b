"""Nearest neighbors, resamplers and support vector machines."""

from imblearn import combine, over_sampling, under_sampling
from imblearn.pipeline import make_pipeline
from sklearn.impute import KNNImputer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC

from tests.parity.cases import Predict, Score
from tests.parity.families.linear import on_prepared
from tests.parity.families.steps import alike, logistic
from tests.parity.tables import GAPPY, NUMBERS


def averages():
    variants = {"default": {}, "distance": {"n_neighbors": 9, "weights": "distance"}}
    imputers = {**variants, "indicator": {"n_neighbors": 1, "add_indicator": True}}
    yield from alike("knn_imputer", KNNImputer, ["a", "b", *GAPPY], imputers, tolerance=1e-10)
    for name, settings in {**variants, "manhattan": {"p": 1, "weights": "distance"}}.items():
        for target in ("binary", "multiclass", "number"):
            peer = KNeighborsRegressor if target == "number" else KNeighborsClassifier
            yield on_prepared(
                f"k_neighbors_{target}_{name}",
                {"k_neighbors": settings},
                peer(**settings),
                target=target,
                tolerance=1e-10,
            )


def support_vectors():
    variants = {
        "rbf": {},
        "rbf_balanced": {"C": 5, "gamma": 0.2, "class_weight": "balanced"},
        "linear": {"kernel": "linear", "C": 0.5},
        "poly": {"kernel": "poly", "gamma": "auto", "degree": 2, "coef0": 1},
    }
    for target in ("binary", "multiclass"):
        for name, settings in variants.items():
            # LIBSVM rounds its kernel values to floats, which limits how close the two can be.
            yield on_prepared(
                f"svc_{target}_{name}",
                {"svc": {**settings, "tol": 1e-8}},
                SVC(**settings, tol=1e-8, break_ties=True),
                target=target,
                weighted=name == "rbf_balanced",
                tolerance=1e-4,
            )
    yield Predict("svc_default_tolerance", NUMBERS, ["svc"], SVC(tol=1e-8), tolerance=5e-3)


def resamplers():
    peers = {
        "random_under_sampler": under_sampling.RandomUnderSampler,
        "random_over_sampler": over_sampling.RandomOverSampler,
        "smote": over_sampling.SMOTE,
        "adasyn": over_sampling.ADASYN,
        "smote_enn": combine.SMOTEENN,
        "smote_tomek": combine.SMOTETomek,
    }
    for kind, peer in peers.items():
        # This score is far lower without resampling, which a ranking score would hardly notice.
        yield Score(
            kind,
            NUMBERS,
            [kind, "logistic_regression"],
            lambda seed, peer=peer: make_pipeline(peer(random_state=seed), logistic()),
            target="rare",
            score="balanced_accuracy",
            seeds=16,
        )


def cases():
    yield from averages()
    yield from support_vectors()
    yield from resamplers()
