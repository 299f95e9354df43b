"""Writes golden/evaluation.json: scikit-learn's scores, unshuffled folds and calibrators.

python -m tests.parity.evaluation
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import metrics, model_selection
from sklearn.calibration import _SigmoidCalibration
from sklearn.isotonic import IsotonicRegression

ROWS = 47
random = np.random.default_rng(5)
weights = random.integers(1, 9, ROWS) / 4


def class_scores(truth, chances, weight):
    labels = chances.argmax(axis=1)
    binary = chances.shape[1] == 2
    ranks = chances[:, 1] if binary else chances
    scores = {
        "accuracy": partial(metrics.accuracy_score, truth, labels),
        "balanced_accuracy": partial(metrics.balanced_accuracy_score, truth, labels),
        "matthews_corrcoef": partial(metrics.matthews_corrcoef, truth, labels),
        "roc_auc": partial(metrics.roc_auc_score, truth, ranks, multi_class="ovr"),
        "average_precision": partial(metrics.average_precision_score, truth, ranks),
        "neg_log_loss": partial(metrics.log_loss, truth, chances),
        "neg_brier_score": partial(metrics.brier_score_loss, truth, ranks),
    }
    for name in ("precision", "recall", "f1"):
        function = partial(getattr(metrics, f"{name}_score"), truth, labels)
        for average in ("macro", "micro", "weighted"):
            scores[f"{name}_{average}"] = partial(function, average=average)
        if binary:
            scores[name] = function
    # scikit-learn takes no weights for one against one.
    for way in () if binary else ("ovr",) if weight is not None else ("ovr", "ovo"):
        area = partial(metrics.roc_auc_score, truth, chances, multi_class=way)
        scores[f"roc_auc_{way}"] = area
        scores[f"roc_auc_{way}_weighted"] = partial(area, average="weighted")
    return {name: score(sample_weight=weight) for name, score in scores.items()}


def value_scores(truth, values, weight):
    errors = ["mean_absolute", "mean_squared", "root_mean_squared", "mean_absolute_percentage"]
    errors += ["mean_squared_log", "root_mean_squared_log", "median_absolute"]
    functions = {f"neg_{name}_error": getattr(metrics, f"{name}_error") for name in errors}
    functions |= {"r2": metrics.r2_score, "explained_variance": metrics.explained_variance_score}
    scores = {name: f(truth, values, sample_weight=weight) for name, f in functions.items()}
    return scores | {"neg_max_error": metrics.max_error(truth, values)}


def score_cases():
    for classes in (0, 2, 4):
        if classes:
            # Few distinct probabilities, so that ranks have ties.
            counts = random.integers(1, 6, (ROWS, classes))
            outputs = counts / counts.sum(axis=1, keepdims=True)
            truth = np.array([random.choice(classes, p=row) for row in outputs])
        else:
            truth = random.uniform(1, 9, ROWS).round(2)
            outputs = (truth * random.uniform(0.5, 1.5, ROWS)).round(2)
        for weight in (None, weights):
            scores = (class_scores if classes else value_scores)(truth, outputs, weight)
            yield {
                "classes": classes,
                "target": truth,
                "outputs": outputs.ravel(),
                "weights": [] if weight is None else weight,
                "scores": scores,
            }


def fold_cases():
    labels = random.choice([2, 0, 1], ROWS, p=[0.5, 0.3, 0.2])
    groups = random.permutation(np.repeat(np.arange(8), [1, 2, 3, 5, 6, 7, 11, 12]))
    splitters = {
        "kind: kfold, n_splits: 5, shuffle: false": model_selection.KFold(5),
        "kind: stratified_kfold, n_splits: 4, shuffle: false": model_selection.StratifiedKFold(4),
        "kind: group_kfold, n_splits: 3": model_selection.GroupKFold(3),
        "kind: time_series_split, n_splits: 4, gap: 2": model_selection.TimeSeriesSplit(4, gap=2),
        "kind: time_series_split, test_size: 3": model_selection.TimeSeriesSplit(test_size=3),
    }
    for settings, splitter in splitters.items():
        by_group = "group" in settings
        yield {
            "cv": settings,
            "target": labels,
            "groups": groups if by_group else [],
            "order": np.arange(ROWS) if "time" in settings else [],
            "folds": list(splitter.split(labels, labels, groups if by_group else None)),
        }


def calibration_case():
    scores = random.normal(0, 2, ROWS).round(1)
    truth = (random.uniform(size=ROWS) < 1 / (1 + np.exp(-scores))).astype(int)
    return {
        "scores": scores,
        "target": truth,
        "weights": weights,
        "sigmoid": _SigmoidCalibration().fit(scores, truth, weights).predict(scores + 0.03),
        "isotonic": IsotonicRegression(out_of_bounds="clip")
        .fit(scores, truth, weights)
        .predict(scores + 0.03),
    }


golden = {
    "scores": list(score_cases()),
    "folds": list(fold_cases()),
    "calibration": calibration_case(),
}
text = json.dumps(golden, default=np.ndarray.tolist, separators=(",", ":"))
(Path(__file__).parent / "golden" / "evaluation.json").write_text(text + "\n")
