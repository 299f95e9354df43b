"""The steps that derive columns, against the same work in pandas and NumPy.

Fitting computes the columns too, so the peers' one time stands beside both of tabserve's.
"""

import json
from functools import partial

import numpy as np
import pandas as pd
import pyarrow.compute

from tests.bench.harness import run_program, seconds

FORMULAS = {"size": "a + b + 1", "ratio": "a / b", "scaled": "log1p(a) * (b > 2)"}
PATTERN = r", ([^.]+)\."
HOLIDAYS = ["2020-12-25", "2021-01-01", "2022-07-14"]


def _table(rows):
    random = np.random.default_rng(rows)
    titles = random.choice(["Mr", "Mrs", "Miss", "Master", "Dr"], rows)
    numbers = random.integers(0, 1 << 40, rows)
    return pd.DataFrame(
        {
            "a": random.uniform(0, 100, rows).round(3),
            "b": random.integers(0, 8, rows).astype(float),
            "name": [
                f"Family{n % 9973}, {t}. Given {n:x}" for t, n in zip(titles, numbers, strict=True)
            ],
            "at": pd.to_datetime(random.integers(1.5e9, 1.7e9, rows), unit="s"),
            "y": random.normal(size=rows).round(3),
        }
    )


def _formulas(a, b):
    with np.errstate(all="ignore"):
        ratio = a / b
    return a + b + 1, np.where(np.isfinite(ratio), ratio, np.nan), np.log1p(a) * (b > 2)


def _titles(names):
    return names.str.extract(PATTERN, expand=False).astype("category")


def _titles_in_arrow(names):
    found = pyarrow.compute.extract_regex(names, PATTERN.replace("(", "(?P<title>"))
    return found.field("title").dictionary_encode()


def _parts(times, holidays):
    at = times.dt
    weekday = at.weekday
    return at.year, at.month, at.day, weekday, at.hour, weekday >= 5, at.normalize().isin(holidays)


def _jobs(table):
    a, b, names = table["a"], table["b"], table["name"]
    yield (
        "derive",
        FORMULAS,
        {
            "pandas": partial(_formulas, a, b),
            "NumPy": partial(_formulas, a.to_numpy(), b.to_numpy()),
        },
    )
    yield (
        "regex_extract",
        {"column": "name", "pattern": PATTERN, "output": "title"},
        {
            "pandas": partial(_titles, names),
            "pyarrow": partial(_titles_in_arrow, pyarrow.array(names.to_list())),
        },
    )
    yield (
        "datetime_parts",
        {"holidays": HOLIDAYS},
        {"pandas": partial(_parts, table["at"], pd.to_datetime(HOLIDAYS))},
    )


def _our_seconds(kind, settings, path):
    numbers = {"column_transformer": [{"name": "num", "select": "number"}]}
    spec = {
        "data": {"path": str(path)},
        "target": "y",
        "types": {"name": "text"},
        "holdout": {"fraction": 0},
        "pipeline": [{kind: settings}, numbers, "decision_tree"],
    }
    spec_path = path.with_suffix(".yaml")
    spec_path.write_text(json.dumps(spec))
    return map(float, run_program("time_step", spec_path).split())


def run(bench):
    for rows in (1_000, 300_000):
        table, path = _table(rows), bench.scratch / "table.csv"
        table.to_csv(path, index=False)
        for kind, settings, peers in _jobs(table):
            name = f"`{kind}`, {rows:,} rows"
            if not bench.wants(name):
                continue
            theirs = {peer: seconds(work, budget=0.3, most=50) for peer, work in peers.items()}
            for action, ours in zip(
                ("fit", "apply"), _our_seconds(kind, settings, path), strict=True
            ):
                bench.line(f"{name}: {action}", ours, theirs)
