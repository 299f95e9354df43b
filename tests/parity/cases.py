"""The kinds of case. Each pairs a tabserve pipeline with a reference that must behave the same.

Both are fitted on tables/train.csv, and compared on tables/test.csv.
"""

from dataclasses import KW_ONLY, dataclass, field

import numpy as np
from sklearn.metrics import get_scorer

from tests.parity.tables import TARGETS, WEIGHT

GOLDEN_ROWS = 10


def _rows(values):
    """Row by row, to 15 digits, with None for a gap."""
    matrix = np.asarray(values.toarray() if hasattr(values, "toarray") else values, dtype=float)
    matrix = matrix.reshape(len(matrix), -1)
    return [[None if np.isnan(x) else float(f"{x:.15g}") for x in row] for row in matrix]


@dataclass
class Case:
    # Letters, digits and underscores.
    name: str
    # The input columns. tabserve takes them in the table's order.
    columns: list
    pipeline: list
    reference: object
    _: KW_ONLY
    target: str = "binary"
    # Gives tabserve the weight column, and the reference's last step `sample_weight`.
    weighted: bool = False
    # Further keys of the spec.
    spec: dict = field(default_factory=dict)

    def _features(self, table):
        return table[[column for column in table if column in self.columns]]

    def _fit(self, reference, train):
        prefix = f"{reference.steps[-1][0]}__" if hasattr(reference, "steps") else ""
        weights = {f"{prefix}sample_weight": train[WEIGHT]} if self.weighted else {}
        return reference.fit(self._features(train), train[self.target], **weights)

    def _golden(self, train, check, pipeline, **expected):
        used = [*self.columns, self.target, *([WEIGHT] if self.weighted else [])]
        spec = {
            "target": self.target,
            "task": TARGETS[self.target],
            "drop": [column for column in train if column not in used],
            "pipeline": pipeline,
            **({"weight": WEIGHT} if self.weighted else {}),
            **self.spec,
        }
        return {"name": self.name, "check": check, "spec": spec, **expected}


@dataclass
class Transform(Case):
    """The features and their names are equal. The pipeline has no model."""

    # Relative to values above 1, and otherwise absolute.
    tolerance: float = 1e-12

    def golden(self, train, test):
        reference = self._fit(self.reference, train)
        rows = _rows(reference.transform(self._features(test)[:GOLDEN_ROWS]))
        keeps_gaps = any(None in row for row in rows)
        return self._golden(
            train,
            "transform",
            [*self.pipeline, "decision_tree" if keeps_gaps else "ridge"],
            tolerance=self.tolerance,
            names=list(reference.get_feature_names_out()),
            rows=rows,
        )


@dataclass
class Predict(Case):
    """The labels are equal, and so are the probabilities, or else the scores or the values."""

    tolerance: float = 1e-6

    def golden(self, train, test):
        reference = self._fit(self.reference, train)
        features = self._features(test)[:GOLDEN_ROWS]
        methods = ("predict_proba", "decision_function", "predict")
        method = next(name for name in methods if hasattr(reference, name))
        expected = {"rows": _rows(getattr(reference, method)(features))}
        if TARGETS[self.target] == "classification":
            expected["labels"] = [str(label) for label in reference.predict(features)]
        return self._golden(train, "predict", self.pipeline, tolerance=self.tolerance, **expected)


@dataclass
class Score(Case):
    """For random steps: the mean test score over seeds is equal, up to chance.

    `reference` is a function from a seed to an estimator.
    """

    # A name that both know, and in which higher is better.
    score: str = "roc_auc"
    seeds: int = 8
    # Allowed on top of three standard errors of the difference.
    margin: float = 0.002

    def golden(self, train, test):
        scorer = get_scorer(self.score)
        weights = {"sample_weight": test[WEIGHT]} if self.weighted else {}
        fits = (self._fit(self.reference(seed), train) for seed in range(self.seeds))
        scores = [scorer(fit, self._features(test), test[self.target], **weights) for fit in fits]
        chance = 3 * np.std(scores, ddof=1) * np.sqrt(2 / self.seeds)
        return self._golden(
            train,
            "score",
            self.pipeline,
            score=self.score,
            seeds=self.seeds,
            mean=round(float(np.mean(scores)), 6),
            tolerance=round(float(chance) + self.margin, 6),
        )
