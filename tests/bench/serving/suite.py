"""Server CPU per request, beside a bare gRPC server and one around ONNX Runtime.

Each server has one core and the load generator another. Requests hold the rows of adult.csv in
turn, with 32 in flight. `columns` is what the C++ client sends; `tensors` is the Open Inference
form, with the same bytes for every server.
"""

from functools import partial

from tests.bench.harness import best_of, duration
from tests.bench.serving import operations
from tests.bench.serving.models import IMPUTED, train_onnx, trained
from tests.bench.serving.servers import METHODS, Server, Tabserve

FORMS = ("columns", "tensors")
# How many times faster than the ONNX Runtime server, by model and rows in a request.
GOALS = {
    IMPUTED: {1: 3, 1000: 8},
    "logistic": {1: 3, 1000: 8},
    "boosting": {1: 3, 1000: 15},
    "forest": {1: 3, 1000: 4},
}


def latencies(result):
    return f"p50 {duration(result.p50)}, p99 {duration(result.p99)}"


def in_turns(measures):
    """By name, the cheapest of three results. Turns even out a machine whose speed drifts."""
    turns = [{name: measure() for name, measure in measures.items()} for _ in range(3)]
    return {name: min((turn[name] for turn in turns), key=lambda one: one.cpu) for name in measures}


def against_onnx(bench, kind):
    sizes = {rows: f"{kind}, {rows:,} {'row' if rows == 1 else 'rows'}" for rows in GOALS[kind]}
    sizes = {rows: job for rows, job in sizes.items() if bench.wants(job)}
    if not sizes:
        return
    path = bench.scratch / f"{kind}.onnx"
    expected = train_onnx(path, kind)
    with Tabserve(trained(bench, kind)) as ours, Server("onnx_server", path) as onnx:
        for rows, job in sizes.items():
            measures = {form: partial(ours.measure, form=form, rows=rows) for form in FORMS}
            measures["onnx"] = partial(
                ours.measure_onnx, onnx, expected[:rows], bench.scratch, form="tensors"
            )
            results = in_turns(measures)
            peer = results.pop("onnx")
            for form, result in results.items():
                notes = f"{latencies(result)}; the peer's {latencies(peer)}"
                theirs = {"ONNX Runtime": peer.cpu}
                bench.line(f"{job}, {form}", result.cpu, theirs, GOALS[kind][rows], notes)


def against_bare(bench, form):
    job = f"1 row beside bare gRPC, {form}"
    if not bench.wants(job):
        return
    with Tabserve(trained(bench, "logistic")) as ours, Server("bare_server", METHODS[form]) as bare:
        cost, floor = ours.costs_in_turns([ours, bare], form=form)
    notes = f"{cost / floor:.2f} times its cost, of at most 1.25"
    bench.line(job, cost, {"bare gRPC": floor}, 1 / 1.25, notes)


def footprint(bench):
    def start():
        with Tabserve(trained(bench, "logistic")) as ours:
            return ours.seconds_to_ready

    if bench.wants(job := "start to ready"):
        bench.line(job, best_of(start), {"the limit,": 0.1}, 1)
    if bench.wants(job := "resident memory after load"):
        with Tabserve(trained(bench, "logistic")) as ours:
            ours.measure(rows=1)
            resident = ours.resident_bytes()
            ours.measure(rows=1000, form="tensors")
            notes = f"{megabytes(ours.resident_bytes())} after requests of 1,000 rows"
        bench.line(job, resident, {"the limit,": 40e6}, 1, notes, show=megabytes)


def megabytes(size):
    return f"{size / 1e6:.3g} MB"


def run(bench):
    for form in FORMS:
        against_bare(bench, form)
    footprint(bench)
    for kind in GOALS:
        against_onnx(bench, kind)
    operations.run(bench)
