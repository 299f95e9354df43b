"""What the checks and report.html add to a training, against a fifth of its time or 0.2 s."""

import json

import numpy as np

from tests.bench.harness import best_of, duration, run_program, shared_data

PREPARATION = {
    "column_transformer": [
        {"name": "num", "select": "number", "steps": ["simple_imputer", "standard_scaler"]},
        {
            "name": "cat",
            "select": "category",
            "steps": [{"simple_imputer": {"strategy": "constant"}}, "one_hot_encoder"],
        },
    ]
}


def wide_table(bench):
    cells = np.random.default_rng(0).normal(size=(2000, 2001))
    cells[:, -1] = cells[:, :20].sum(axis=1) + 3 * cells[:, -1] > 0
    path = bench.scratch / "wide.csv"
    header = ",".join([*(f"x{i}" for i in range(2000)), "y"])
    np.savetxt(path, cells, fmt="%.4g", delimiter=",", header=header, comments="")
    return path


def measure(bench, table, model, spec):
    job = f"Checks and report: {table}, {model}"
    if not bench.wants(job):
        return
    path = bench.scratch / "spec.yaml"
    pipeline = [PREPARATION, {"name": "model", model: {}}]
    path.write_text(json.dumps({"pipeline": pipeline, **spec}, default=str))

    def added():
        times = run_program("time_report", path, bench.scratch / "models")
        training, checks, report = map(float, times.split())
        return checks + report, checks, training

    both, checks, training = best_of(added)
    notes = f"checks {duration(checks)}; training {duration(training)}"
    bench.line(job, both, {"the limit,": max(training / 5, 0.2)}, goal=1, notes=notes)


def run(bench):
    adult = {"data": {"path": shared_data("adult.csv")}, "target": "income_bin"}
    grid = {"space": {"model__C": [0.001, 0.01, 0.1, 1, 10, 100]}}
    measure(bench, "Adult, 6 x 5 grid", "logistic_regression", {**adult, "search": grid})
    # With no folds, the training is at its shortest and the limit at its tightest.
    once = {"cv": {"kind": "none"}}
    for model in ("random_forest", "gradient_boosting", "k_neighbors"):
        measure(bench, "Adult, one fit", model, {**adult, **once})
    telco = {"data": {"path": shared_data("telco_churn.csv")}, "target": "Churn"}
    measure(bench, "Telco, one fit", "svc", {**telco, **once, "drop": ["customerID"]})
    skin = {"path": shared_data("skin_segmentation.tsv"), "no_header": True}
    measure(bench, "Skin", "logistic_regression", {"data": skin, "target": "column_4"})
    wide = {"data": {"path": wide_table(bench)}, "target": "y", **once}
    for model in ("logistic_regression", "random_forest", "k_neighbors", "svc"):
        measure(bench, "2,000 x 2,000, one fit", model, wide)
