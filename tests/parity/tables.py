"""The made-up rows that every case is fitted and tested on."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent / "tables"
ROWS = 300

# Complete, on different scales. `positive` is skewed, and `noise` tells nothing.
NUMBERS = ["a", "b", "c", "positive", "noise"]
# A whole number from 0 to 12, with many ties.
COUNT = "count"
# Numbers that follow the others, with gaps.
GAPPY = ["gappy", "gappier"]
# Complete. The test rows have no new values in these.
CATEGORIES = ["color", "size", "flag"]
# A category with rare values, gaps, and in the test rows a value that training lacks.
CITY = "city"
# Datetimes in ISO 8601, with gaps.
WHEN = "when"
WEIGHT = "weight"
# `rare` has two classes, with about one positive in eight.
TARGETS = {
    "binary": "classification",
    "rare": "classification",
    "multiclass": "classification",
    "number": "regression",
}


def _with_gaps(values, share, random):
    return pd.Series(values).mask(random.random(len(values)) < share)


def _make(seed):
    random = np.random.RandomState(seed)
    a, b, c, d, noise, *errors = random.normal(size=(11, ROWS))
    cities = ["Oslo", "Lima", "Ningbo", "Zürich", "accra", "Quito", "Perth"]
    city = random.choice(7, ROWS, p=[0.34, 0.26, 0.18, 0.12, 0.06, 0.025, 0.015])
    color, size, flag = (random.randint(values, size=ROWS) for values in (3, 3, 2))
    count = random.poisson(3, ROWS).clip(max=12)
    signal = 1.5 * a - b + 0.5 * d + 0.6 * a * c + 0.8 * (color == 1) + 0.4 * size + 0.2 * city - 1
    other = b + 0.7 * c - 0.3 * (count - 3) + 0.5 * flag
    table = {
        "a": a,
        "b": 5 + 2 * b,
        "c": 0.5 * c + 0.2 * a - 1,
        "positive": np.exp(0.7 * d),
        "noise": noise,
        "count": count,
        "gappy": _with_gaps(10 + 3 * a + 2 * b + errors[0], 0.12, random),
        "gappier": _with_gaps(c - a + 0.5 * errors[1], 0.3, random),
        "color": np.array(["red", "green", "blue"])[color],
        "size": np.array(["small", "medium", "large"])[size],
        "flag": np.array(["off", "on"])[flag],
        "city": _with_gaps(np.array(cities)[city], 0.1, random),
        "weight": random.choice([0.5, 1, 2, 3], ROWS),
        "binary": (signal + errors[2] > 0).astype(int),
        "rare": (signal + errors[3] > 2.7).astype(int),
        "multiclass": np.array(["ash", "birch", "cedar"])[
            np.argmax([signal + errors[4], other, errors[5]], axis=0)
        ],
        "number": 20 + 3 * signal + other + errors[2],
    }
    times = pd.to_datetime(random.randint(0.9e9, 1.9e9, ROWS), unit="s")
    table["when"] = _with_gaps(times.strftime("%Y-%m-%dT%H:%M:%S"), 0.04, random)
    return pd.DataFrame(table).round(4)


def write():
    train, test = _make(1), _make(2)
    # Golden values cover only the first test rows, so the odd cells go there.
    test.loc[:3, CITY] = ["Kyoto", np.nan, "Perth", "Zürich"]
    test.loc[[1, 4], "gappy"] = np.nan
    test.loc[[1, 5], "gappier"] = np.nan
    test.loc[7, WHEN] = np.nan
    test.loc[6, ["a", "b"]] = [4.5, -3.5]
    train.to_csv(FOLDER / "train.csv", index=False)
    test.to_csv(FOLDER / "test.csv", index=False)


def read(name):
    return pd.read_csv(FOLDER / f"{name}.csv", float_precision="round_trip")
