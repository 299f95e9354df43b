"""Trees, forests and boosting. Served models are timed in the serving suite."""

from tests.bench.trees import defaults, inference, searches, training


def run(bench):
    training.boosting(bench)
    training.forests(bench)
    training.growth(bench)
    inference.run(bench)
    searches.run(bench)
    defaults.run(bench)
