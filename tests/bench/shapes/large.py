"""Training on ten million rows, and how its time and memory grow from one million."""

import time

from tests.bench.harness import PROGRAMS
from tests.bench.shapes import fitted
from tests.bench.shapes.tables import Shape, generate
from tests.bench.trees import training


def whole_command(bench):
    """The seconds and the peak memory of training on the last spec again."""
    start = time.perf_counter()
    arguments = ("train", bench.scratch / "spec.yaml", "--models", bench.scratch / "models")
    peak = training.peak_bytes(PROGRAMS / "tabserve", *arguments)
    return time.perf_counter() - start, peak


def run(bench, seed):
    for rows in (1_000_000, 10_000_000):
        if not bench.wants(job := f"Large boosting, narrow, {rows:,} rows"):
            continue
        table = generate(bench.scratch, Shape("narrow", rows), seed)
        training.compare(bench, f"{job}: fit", table, *fitted.boosting(table), goal=2)
        seconds, peak = whole_command(bench)
        size = table.spec["data"]["path"].stat().st_size
        print(
            f"| {job}: whole command | {seconds:.3g} s | | | | "
            f"peak {peak / 1e6:,.0f} MB, from a file of {size / 1e6:,.0f} MB |"
        )
