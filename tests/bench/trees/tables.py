"""The tables that the tree models are timed on, each split into training and test rows."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import train_test_split

from tests.bench.harness import shared_data


@dataclass
class Table:
    train: pd.DataFrame
    test: pd.DataFrame
    target: str
    is_regression: bool
    folder: Path

    def features(self, rows, categories="category"):
        """With categories as pandas' own type, or as "codes", "one-hot" or "text"."""
        frame = rows.drop(columns=self.target)
        names = list(frame.select_dtypes("category"))
        if categories == "codes":
            return frame.assign(**{name: frame[name].cat.codes for name in names})
        if categories == "text":
            return frame.assign(**{name: frame[name].astype(object).fillna("") for name in names})
        return pd.get_dummies(frame) if categories == "one-hot" else frame

    @property
    def labels(self):
        return self.train[self.target].to_numpy()

    @cached_property
    def spec(self):
        """The part of a spec that trains and tests on these rows."""
        for name, rows in (("train", self.train), ("test", self.test)):
            csv.write_csv(
                pa.Table.from_pandas(rows, preserve_index=False), self.folder / f"{name}.csv"
            )
        return {
            "data": {"path": self.folder / "train.csv"},
            "holdout": {"path": self.folder / "test.csv"},
            "target": self.target,
            "task": "regression" if self.is_regression else "classification",
        }

    @property
    def score_name(self):
        return "R²" if self.is_regression else "AUC"

    def score(self, predicted):
        """Of values, or of probabilities with a column for each class."""
        truth = self.test[self.target]
        if self.is_regression:
            return r2_score(truth, predicted)
        if predicted.shape[1] == 2:
            return roc_auc_score(truth, predicted[:, 1])
        return roc_auc_score(truth, predicted / predicted.sum(1, keepdims=True), multi_class="ovr")

    def score_of(self, model, categories="category"):
        predict = model.predict if self.is_regression else model.predict_proba
        return self.score(predict(self.features(self.test, categories)))


def real(folder, name, target, is_regression=False, drop=(), **reading):
    frame = pd.read_csv(shared_data(name), skipinitialspace=True, **reading).drop(
        columns=list(drop)
    )
    frame.columns = frame.columns.map(str)
    if not is_regression:
        frame[target] = pd.factorize(frame[target], sort=True)[0]
    frame = frame.astype({column: "category" for column in frame.select_dtypes(exclude="number")})
    strata = None if is_regression else frame[target]
    train, test = train_test_split(frame, test_size=0.2, random_state=0, stratify=strata)
    return Table(train, test, target, is_regression, folder)


def adult(folder):
    return real(folder, "adult.csv", "income_bin")


def made_up(folder, rows, columns, classes=2):
    """Dense numbers, of which the first 20 act on the target through random steps and products."""
    random = np.random.default_rng(rows + columns + classes)
    total = rows + max(rows // 8, 20_000 if columns < 100 else 5_000)
    x = random.standard_normal((total, columns), dtype=np.float32).round(4)

    def signal():
        a, b, c, d = (x[:, random.choice(20, 8, replace=False)] for _ in range(4))
        return (np.sin(1.5 * a) + 0.4 * b * c + (d > 0.5)) @ random.normal(0, 0.6, 8)

    if classes == 0:
        y = signal() + random.normal(size=total)
    else:
        y = np.argmax([signal() + random.gumbel(size=total) for _ in range(classes)], axis=0)
    frame = pd.DataFrame(x, columns=[f"x{i}" for i in range(columns)]).assign(y=y)
    return Table(frame[:rows], frame[rows:], "y", classes == 0, folder)
