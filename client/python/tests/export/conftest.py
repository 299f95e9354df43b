"""Exports a pipeline into a running server's repository, and compares the two's answers."""

import itertools
import time
import warnings

import numpy as np
import pandas as pd
import pytest

import tabserve
from tests.interop.conftest import PROGRAMS

NUMBERS = itertools.count()


@pytest.fixture(autouse=True)
def programs_on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(PROGRAMS), prepend=":")


@pytest.fixture(autouse=True)
def quiet_libraries():
    """Fits stop early here, and rows hold unknown categories on purpose."""
    with warnings.catch_warnings(action="ignore"):
        yield


class Served:
    def __init__(self, client, name, original, metadata):
        self.client, self.name, self.original, self.metadata = client, name, original, metadata

    def predict(self, rows, **settings):
        return self.client.predict(self.name, rows, **settings)

    def numbers(self, rows):
        """What the original answers, as a matrix."""
        methods = ("predict_proba", "decision_function", "predict")
        method = next(getattr(self.original, one) for one in methods if hasattr(self.original, one))
        return np.reshape(method(rows.copy()), (len(rows), -1)).astype(float)

    def check(self, rows, tolerance=None):
        """Asserts that the server gives the original's answers."""
        tolerance = tolerance or (1e-6 if "XGB" in self.metadata["model"] else 1e-9)
        answers, expected = self.predict(rows), self.numbers(rows)
        if self.metadata["classes"]:
            labels = np.searchsorted(self.original.classes_, self.original.predict(rows.copy()))
            np.testing.assert_array_equal(answers.pop("prediction").cat.codes, labels)
        scale = 1 if hasattr(self.original, "predict_proba") else np.abs(expected).max()
        np.testing.assert_allclose(answers, expected, rtol=0, atol=tolerance * scale)

    def check_or_refused(self, rows):
        """Asserts the same answers, or if the original raises an error, a refusal."""
        try:
            self.numbers(rows)
        except ValueError:
            with pytest.raises(tabserve.ContractError):
                self.predict(rows)
        else:
            self.check(rows)

    def rows_on_thresholds(self, rows, columns):
        """Pairs of rows that differ by one bit in one cell, and between which the answer jumps.

        They are found by halving the way from one cell to another, asking only the original.
        """
        rows = rows.dropna(subset=columns).astype(dict.fromkeys(columns, float))
        start = rows[columns].to_numpy()
        is_moved = np.arange(len(rows))[:, None] % len(columns) == np.arange(len(columns))
        near, far = start, np.where(is_moved, np.roll(start, 1, axis=0), start)

        def at(cells):
            return rows.assign(**dict(zip(columns, cells.T, strict=True)))

        answers = self.numbers(at(near))
        for _ in range(56):
            middle = (near + far) / 2
            is_same = np.isclose(self.numbers(at(middle)), answers, rtol=1e-13, atol=0)
            is_same = is_same.all(axis=1, keepdims=True)
            near, far = np.where(is_same, middle, near), np.where(is_same, far, middle)
        jumps = (self.numbers(at(far)) != answers).any(axis=1)
        return pd.concat([at(near)[jumps], at(far)[jumps]])


@pytest.fixture(scope="module")
def served(serve, tmp_path_factory):
    """`served(pipeline, X)` exports it, and waits until the server has loaded it."""
    models = tmp_path_factory.mktemp("exported")
    clients = []

    def start(pipeline, X, **settings):
        name = f"model{next(NUMBERS)}"
        metadata = tabserve.export(pipeline, X, models=models, name=name, **settings)
        if not clients:
            clients.append(tabserve.Client(serve(models, "--poll-interval", "0.05")))
        deadline = time.monotonic() + 30
        while name not in clients[0].models():
            assert time.monotonic() < deadline, "the server did not load the model"
            time.sleep(0.02)
        return Served(clients[0], name, pipeline, metadata)

    yield start
    for client in clients:
        client.close()


def make_table(seed, count):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "size": random.lognormal(size=count),
            "change": random.normal(size=count),
            "net gain": random.normal(size=count) * (random.random(count) < 0.6),
            "floor": random.integers(0, 6, count),
            "city": random.choice(["Lyon", "lyon", "Köln", " Oslo", "NA", "Rome"], count),
            "shop": random.choice([f"shop {number}" for number in range(70)], count),
            "gift": random.random(count) < 0.4,
        }
    )
    effects = X.city.map(lambda city: ord(city[0]) % 3) + X.shop.str[-1].isin(["1", "5", "7"])
    signal = np.log(X["size"]) + X.change * X.gift + (X["net gain"] == 0) + X.floor % 2 + effects
    return X, signal + random.normal(size=count) / 2


@pytest.fixture(scope="session")
def table():
    """A table with no gaps, and a number that depends on every column."""
    return make_table(0, 600)


@pytest.fixture(scope="session")
def unseen():
    return make_table(1, 300)[0]
