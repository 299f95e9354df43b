"""Server CPU per request, beside a bare gRPC server and one around ONNX Runtime.

Each server has one core and the load generator another. Requests hold the rows of adult.csv in
turn, with 32 in flight. `columns` is what the C++ client sends; `tensors` is the Open Inference
form, with the same bytes for every server.
"""

from tests.bench.harness import best_of, duration
from tests.bench.serving import operations
from tests.bench.serving.models import IMPUTED, train_onnx, trained
from tests.bench.serving.servers import Server, Tabserve

METHODS = {
    "columns": "/tabserve.v1.PredictionService/Predict",
    "tensors": "/inference.GRPCInferenceService/ModelInfer",
}
# How many times faster than the ONNX Runtime server, by model and rows in a request.
GOALS = {
    IMPUTED: {1: 3, 1000: 8},
    "logistic": {1: 3, 1000: 8},
    "boosting": {1: 3, 1000: 15},
    "forest": {1: 3, 1000: 4},
}


def latencies(result):
    return f"p50 {duration(result.p50)}, p99 {duration(result.p99)}"


def measure_onnx(bench, ours, kind, sizes):
    """Its result for each size of request."""
    path = bench.scratch / f"{kind}.onnx"
    expected = train_onnx(path, kind)
    with Server("onnx_server", path) as onnx:
        return {
            rows: ours.measure_onnx(onnx, expected[:rows], bench.scratch, form="tensors")
            for rows in sizes
        }


def against_onnx(bench, kind):
    jobs = {
        (rows, form): f"{kind}, {rows:,} {'row' if rows == 1 else 'rows'}, {form}"
        for rows in GOALS[kind]
        for form in METHODS
    }
    jobs = {key: job for key, job in jobs.items() if bench.wants(job)}
    if not jobs:
        return
    with Tabserve(trained(bench, kind)) as ours:
        onnx = measure_onnx(bench, ours, kind, {rows for rows, _ in jobs})
        for (rows, form), job in jobs.items():
            result = ours.measure(form=form, rows=rows)
            notes = f"{latencies(result)}; the peer's {latencies(onnx[rows])}"
            bench.line(job, result.cpu, {"ONNX Runtime": onnx[rows].cpu}, GOALS[kind][rows], notes)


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
    for form in METHODS:
        against_bare(bench, form)
    footprint(bench)
    for kind in GOALS:
        against_onnx(bench, kind)
    operations.run(bench)
