"""What the suites share: running tabserve, timing peers, and printing lines side by side."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "build" / "bin"
THREADS = len(os.sched_getaffinity(0))


def shared_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        sys.exit(f"This suite needs {path}.")
    return path


def run_program(name, *arguments):
    """Returns what a built program printed."""
    result = subprocess.run([PROGRAMS / name, *map(str, arguments)], capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"{name} failed: {result.stderr}")
    return result.stdout


def best_of(measure, budget=1.0, most=5):
    """The least that `measure` returns, over up to `most` calls started within `budget` seconds."""
    deadline = time.perf_counter() + budget
    results = [measure()]
    while len(results) < most and time.perf_counter() < deadline:
        results.append(measure())
    return min(results)


def seconds(work, **limits):
    """The best time of `work`."""

    def measure():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return best_of(measure, **limits)


def apply_seconds(artifact, data, action="predict", threads=THREADS, rows_per_call=None):
    """The time that tabserve takes, in process, to predict or transform the rows of a file."""
    extra = [rows_per_call] if rows_per_call else []
    return float(run_program("time_predict", artifact, data, action, threads, *extra))


def duration(value):
    for unit, scale in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if value >= scale:
            return f"{value / scale:.3g} {unit}"
    return f"{value * 1e9:.3g} ns"


class Bench:
    """One run of one suite. It prints a Markdown table."""

    def __init__(self, name, scratch, word):
        self.scratch = scratch
        self._word = word
        print(f"\n## {name}\n\n| Job | tabserve | Fastest peer | Ratio | Goal | Notes |")
        print("|---|---|---|---|---|---|", flush=True)

    def wants(self, job):
        return self._word in job

    def train(self, spec, *flags):
        """Trains from a spec given as a dict, and returns the metadata."""
        path = self.scratch / "spec.yaml"
        path.write_text(json.dumps({"name": "bench", **spec}, default=str))
        models = self.scratch / "models"
        return json.loads(
            run_program("tabserve", "train", path, "--models", models, "--json", *flags)
        )

    def line(self, job, ours, peers, goal=2, notes="", show=duration):
        """Prints our figure beside the least of `peers`, a dict from name to figure."""
        peer = min(peers, key=peers.get)
        ratio = peers[peer] / ours
        verdict = f"{goal:g}x" + ("" if ratio >= goal else ", **missed**")
        cells = [job, show(ours), f"{peer} {show(peers[peer])}", f"{ratio:.3g}x", verdict, notes]
        print("|", " | ".join(cells), "|", flush=True)
