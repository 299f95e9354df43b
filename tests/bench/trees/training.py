"""One fit of a whole model, binning included, on a table that is already in memory."""

import os
import subprocess
import sys

import numpy as np

from tests.bench.harness import PROGRAMS, THREADS, best_of, seconds
from tests.bench.trees import ours, peers, tables


def compare(bench, job, table, pipeline, rivals, goal):
    """Fits `rivals` too, and returns the metadata of our model."""
    runs = []

    def fit_ours():
        runs.append(ours.train(bench, table, pipeline))
        return runs[-1]["timings"]["fit_seconds"]

    our_time = best_of(fit_ours, budget=2)
    times, scores = {}, {}
    for name, (model, categories) in rivals.items():
        x = table.features(table.train, categories)
        times[name] = seconds(lambda model=model, x=x: model.fit(x, table.labels))
        scores[name] = table.score_of(model, categories)
    our_score, their_score = ours.score(table, runs[-1]), scores[min(times, key=times.get)]
    is_level = our_score >= their_score - (0.005 if table.is_regression else 0.002)
    others = ", ".join(f"{name} {time:.3g} s ({scores[name]:.4f})" for name, time in times.items())
    notes = f"{table.score_name} {our_score:.4f}{'' if is_level else ', **lower**'}; {others}"
    bench.line(job, our_time, times, goal, notes)
    return runs[-1]


def boosting(bench):
    jobs = {
        "adult": tables.adult,
        "800,000 x 28": lambda folder: tables.made_up(folder, 800_000, 28),
        "5 classes, 50,000 x 28": lambda folder: tables.made_up(folder, 50_000, 28, classes=5),
        "regression, California": lambda folder: tables.real(
            folder, "california_housing.csv", "median_house_value", is_regression=True
        ),
        "wide, 10,000 x 500": lambda folder: tables.made_up(folder, 10_000, 500),
    }
    for name, make in jobs.items():
        if bench.wants(job := f"Boosting, {name}"):
            table = make(bench.scratch)
            compare(bench, job, table, [ours.BOOSTING], peers.boosters(table), goal=2)


def forests(bench):
    if bench.wants(job := "Forest, adult, one-hot"):
        table = tables.adult(bench.scratch)
        compare(
            bench, job, table, [ours.ONE_HOT, "random_forest"], peers.forests(table, "one-hot"), 3
        )
    if bench.wants(job := "Forest, adult, categories against codes"):
        table = tables.adult(bench.scratch)
        compare(bench, job, table, ["random_forest"], peers.forests(table, "codes"), 3)
    if bench.wants(job := "Forest, 200,000 x 28"):
        # scikit-learn takes minutes here.
        table = tables.made_up(bench.scratch, 200_000, 28)
        rivals = peers.forests(table, "codes", with_scikit_learn=False)
        compare(bench, job, table, ["random_forest"], rivals, 2)


# A child starts with its parent's peak, so a small process has to stand between.
PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
LIGHTGBM = (
    "import sys, lightgbm, numpy;"
    "rows = lightgbm.Dataset(numpy.load(sys.argv[1]), numpy.load(sys.argv[2]));"
    "lightgbm.train({'objective': 'binary', 'num_threads': int(sys.argv[3])}, rows, 20)"
)


def peak_bytes(*command):
    printed = subprocess.check_output([sys.executable, "-c", PEAK, *map(os.fspath, command)])
    return 1024 * int(printed)


def growth(bench):
    """The peak memory of whole processes that hold the table as doubles, at two sizes."""
    if not bench.wants(job := "Memory of boosting, 800,000 x 28"):
        return
    folder, figures = bench.scratch, []
    for rows in (80_000, 800_000):
        table = tables.made_up(folder, rows, 28)
        pipeline = [ours.BOOSTING]
        spec = {
            **table.spec,
            "pipeline": pipeline,
            "cv": {"kind": "none"},
            "holdout": {"fraction": 0},
        }
        fit_seconds = bench.train(spec)["timings"]["fit_seconds"]
        train = (
            PROGRAMS / "tabserve",
            "train",
            folder / "spec.yaml",
            "--models",
            folder / "models",
        )
        figures.append((fit_seconds, peak_bytes(*train)))
    np.save(folder / "x.npy", np.ascontiguousarray(table.features(table.train), dtype=float))
    np.save(folder / "y.npy", table.labels)
    theirs = peak_bytes(
        sys.executable, "-c", LIGHTGBM, folder / "x.npy", folder / "y.npy", str(THREADS)
    )
    (small_time, small_peak), (time, peak) = figures
    notes = (
        f"against 80,000 rows: {time / small_time:.3g}x the time, {peak / small_peak:.3g}x the peak"
    )
    bench.line(
        job, peak, {"LightGBM": theirs}, 1, notes, show=lambda size: f"{size / 2**20:.0f} MiB"
    )
