"""The server against itself: streams, large requests beside small ones, overload, drift."""

from statistics import median

from tests.bench.serving.models import trained
from tests.bench.serving.servers import Tabserve, rounds_of


def stream(bench, job):
    with Tabserve(trained(bench, "logistic")) as ours:
        streamed, unary = (ours.measure(form=form).cpu for form in ("stream", "columns"))
    bench.line(job, streamed, {"our unary calls": unary}, 2)


def mixed(bench, job):
    with Tabserve(trained(bench, "logistic")) as ours:
        large = ours.start_load(rows=100_000, in_flight=2, seconds=0.5, rounds=8)
        large.stdout.readline()  # Its first round is over, so it is under way.
        small = rounds_of(ours.start_load(rows=1, in_flight=1, seconds=0.5, rounds=5))
        if large.poll() is not None:
            raise RuntimeError("The large requests ended before the small ones.")
        large = rounds_of(large)
    if any(one.failures for one in small + large):
        raise RuntimeError(f"Requests failed: {small + large}")
    least = [min(one.answered / one.seconds for one in rounds) for rounds in (small, large)]
    notes = "the slowest rounds answered {:,.0f} small and {:.0f} large a second".format(*least)
    bench.line(job, median(one.p99 for one in small), {"the limit,": 2e-3}, 1, notes)


def overload(bench, job):
    # A costly model, so that one core can offer three times what another can answer.
    with Tabserve(trained(bench, "forest")) as ours:
        peak = 1 / ours.measure(rows=1000).cpu
        flood = {"rate": 3 * peak, "in_flight": 10_000, "timeout_ms": 250}
        [result] = rounds_of(ours.start_load(rows=1000, seconds=3, **flood))
    offered = (result.answered + result.failures) / 3
    notes = (
        f"time per answer, with 250 ms deadlines and {offered / peak:.2g} times the peak offered"
    )
    bench.line(job, result.seconds / result.answered, {"our peak": 1 / peak}, 0.8, notes)


def drift(bench, job):
    model = trained(bench, "logistic")
    with Tabserve(model) as tracking, Tabserve(model, "--drift-window", 0) as plain:
        for rows in (1, 1000):
            cost, floor = tracking.costs_in_turns([tracking, plain], rows=rows)
            notes = f"adds {cost / floor - 1:.1%}, of at most 5%"
            bench.line(f"{job}, {rows:,} at a time", cost, {"without it,": floor}, 0.95, notes)


def run(bench):
    for job, measure in [
        ("1 row on a stream", stream),
        ("p99 of 1 row beside requests of 100,000", mixed),
        ("overload", overload),
        ("drift tracking", drift),
    ]:
        if bench.wants(job):
            measure(bench, job)
