"""Models of every kind of column and answer, and what `tabserve predict` says for them."""

import asyncio
import io
import json

import numpy as np
import pandas as pd
import pytest

import tabserve
from tests.interop.conftest import EXAMPLES
from tests.interop.conftest import tabserve as run_tabserve

LONG = 2**62


@pytest.fixture(scope="session")
def orders():
    random, rows = np.random.default_rng(0), 600
    seconds = random.integers(0, 400 * 86400, rows).astype("timedelta64[s]")
    return pd.DataFrame(
        {
            "price": random.normal(size=rows),
            "change": random.integers(-70_000, 70_000, rows),
            "gift": random.random(rows) < 0.5,
            "shop": random.choice([f"Lädchen {number}" for number in range(200)], rows),
            "floor": random.integers(1, 4, rows),
            "account": LONG + random.integers(0, 3, rows),
            "placed": np.datetime64("2024-01-01T00:00:00") + seconds,
            "note": random.choice(["to: home", "to: work", "none given"], rows),
        }
    )


@pytest.fixture(scope="session")
def penguins():
    return pd.read_csv(EXAMPLES / "penguins.csv").drop(columns="species")


@pytest.fixture(scope="session")
def wide():
    """Many floats with gaps, of two sizes, and a text among them."""
    random = np.random.default_rng(3)
    cells = random.integers(1000, size=(80, 40)) / 8
    frame = pd.DataFrame(cells).mask(random.random(cells.shape) < 0.1).add_prefix("x")
    frame.insert(7, "kind", random.choice(["a", "b"], len(frame)))
    return frame.astype({"x3": "float32"})


@pytest.fixture(scope="session")
def models(tmp_path_factory, orders, wide):
    folder = tmp_path_factory.mktemp("client")

    def train(spec, *settings):
        flags = [part for setting in ("cv.kind=none", *settings) for part in ("--set", setting)]
        run_tabserve("train", spec, "--models", folder / "models", *flags)

    # The target is noise, so that every column gets a weight and any changed cell shows.
    target = np.random.default_rng(1).normal(size=len(orders))
    orders.assign(target=target).to_csv(folder / "orders.csv", index=False)
    fill = {"simple_imputer": {"strategy": "most_frequent"}}
    encode = {"one_hot_encoder": {"handle_unknown": "ignore"}}
    branches = [
        {"name": "num", "select": "number", "steps": ["simple_imputer", "standard_scaler"]},
        {"name": "cat", "select": "category", "steps": [fill, encode]},
    ]
    spec = {
        "name": "orders",
        "data": {"path": "orders.csv"},
        "target": "target",
        "types": dict.fromkeys(["gift", "shop", "floor", "account"], "category"),
        "holdout": {"fraction": 0},
        "pipeline": [
            {"datetime_parts": {"column": "placed", "parts": ["day_of_year", "hour", "minute"]}},
            {"regex_extract": {"column": "note", "pattern": "to: (.*)", "output": "place"}},
            {"column_transformer": branches},
            "ridge",
        ],
    }
    (folder / "orders.yaml").write_text(json.dumps(spec))
    train(folder / "orders.yaml")
    wide.assign(target=target[: len(wide)]).to_csv(folder / "wide.csv", index=False)
    spec = {"name": "wide", "data": {"path": "wide.csv"}, "target": "target"}
    spec["pipeline"] = [{"column_transformer": branches}, "ridge"]
    (folder / "wide.yaml").write_text(json.dumps(spec))
    train(folder / "wide.yaml")
    train(EXAMPLES / "penguins.yaml")
    train(EXAMPLES / "penguins.yaml", "name=rollout")
    train(EXAMPLES / "penguins.yaml", "name=rollout", "model__C=0.01")
    run_tabserve("promote", folder / "models" / "rollout", "2", "--canary", "50", "--force")
    for name, target in (("three_scores", "species"), ("one_score", "sex")):
        spec = {"name": name, "data": {"path": "known.csv"}, "target": target}
        spec["pipeline"] = [{"column_transformer": branches[:1]}, "svc"]
        pd.read_csv(EXAMPLES / "penguins.csv").dropna().to_csv(folder / "known.csv", index=False)
        (folder / "svc.yaml").write_text(json.dumps(spec))
        train(folder / "svc.yaml")
    return folder / "models"


@pytest.fixture
def check(models, tmp_path):
    """Asserts that answers have the columns and the bits of `tabserve predict` for the rows."""

    def compare(answers, model, rows):
        rows.to_csv(tmp_path / "rows.csv", index=False)
        printed = run_tabserve("predict", models / model, tmp_path / "rows.csv")
        expected = pd.read_csv(io.StringIO(printed), float_precision="round_trip")
        assert answers.to_dict("list") == expected.to_dict("list")

    return compare


@pytest.fixture(scope="module")
def address(serve, models):
    return serve(models)


class Awaited:
    """An AsyncClient behind the blocking interface, so that one test covers both."""

    def __init__(self, *arguments, **settings):
        async def create():
            return tabserve.AsyncClient(*arguments, **settings)

        self._runner = asyncio.Runner()
        self._client = self._runner.run(create())

    def __getattr__(self, name):
        method = getattr(self._client, name)
        return lambda *arguments, **settings: self._runner.run(method(*arguments, **settings))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        self._runner.close()


@pytest.fixture(params=[tabserve.Client, Awaited], ids=["blocking", "asyncio"])
def connect(request):
    return request.param


@pytest.fixture
def client(connect, address):
    with connect(address) as connected:
        yield connected
