"""Models that were fitted in Python and exported, beside the libraries that they came from."""

from tests.bench.exported import from_python, in_process


def run(bench):
    in_process.run(bench)
    from_python.run(bench)
