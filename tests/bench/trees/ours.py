"""tabserve's side of the comparisons."""

import io

import pandas as pd

from tests.bench.harness import run_program
from tests.bench.trees.peers import LEAVES, ROUNDS

BOOSTING = {
    "gradient_boosting": {"n_estimators": ROUNDS, "num_leaves": LEAVES, "early_stopping_rounds": 0}
}
ONE_HOT = {
    "column_transformer": [
        {"name": "num", "select": "number"},
        {"name": "cat", "select": "category", "steps": ["one_hot_encoder"]},
    ]
}


def train(bench, table, pipeline):
    """Fits once, with no cross-validation, and returns the metadata."""
    return bench.train({**table.spec, "pipeline": pipeline, "cv": {"kind": "none"}})


def score(table, metadata):
    """The test score, computed just as the peers' are."""
    printed = run_program("tabserve", "predict", metadata["path"], table.spec["holdout"]["path"])
    answers = pd.read_csv(io.StringIO(printed))
    if table.is_regression:
        return table.score(answers["prediction"].to_numpy())
    return table.score(answers.filter(like="probability_").to_numpy())
