"""Stores an artifact and its answers for each case that has none yet. It never replaces one.

    PYTHONPATH=client/python/src python -m tests.stored.add

It needs the built programs, and the packages of deploy/environments/bench.yaml.
"""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import yaml
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from xgboost import XGBClassifier

import tabserve
from tests.parity import tables

HERE = Path(__file__).parent
STORE = HERE / "format_1"
PROGRAM = HERE.parents[1] / "build" / "bin" / "tabserve"

# Some steps and settings arise only in models that were fitted elsewhere.
IMPORTED = {
    "imported_svc": (["a", "count"], SimpleImputer(missing_values=2), SVC()),
    "imported_xgboost": (["a", "b", "gappy"], XGBClassifier(n_estimators=3, max_depth=2)),
}


def table(name, rows):
    """The parity tests' made-up rows, with the kinds of column that they lack."""
    made = tables.read(name).head(rows)
    return made.assign(
        price=[f"{10 * value:.2f} €".replace(".", ",") for value in made["positive"]],
        member=made["c"] > -1,
        grade=made["count"] % 3,
        note=made["size"] + " no. " + made["count"].astype(str),
        day=pd.to_datetime(made["when"]).dt.strftime("%d/%m/%Y"),
    )


def train(name, case, rows, folder):
    used = [*case.pop("columns"), case["target"]]
    rows.to_csv(folder / "train.csv", index=False)
    spec = {"data": "train.csv", "drop": [*rows.columns.difference(used)], "cv": "none"}
    (folder / f"{name}.yaml").write_text(json.dumps(spec | case))
    subprocess.run([PROGRAM, "train", f"{name}.yaml", "--models", "."], cwd=folder, check=True)


def export(name, case, rows, folder):
    columns, *steps = case
    pipeline = make_pipeline(make_column_transformer(("passthrough", columns)), *steps)
    pipeline.fit(rows, rows["multiclass"].factorize()[0])
    tabserve.export(pipeline, rows, name=name, models=folder, program=PROGRAM)


def store(name, make, case):
    artifact = STORE / f"{name}.tabserve"
    if artifact.exists():
        return
    with tempfile.TemporaryDirectory() as folder:
        make(name, case, table("train", 100), Path(folder))
        shutil.copy(Path(folder, name, "1", "model.tabserve"), artifact)
    answers = subprocess.check_output([PROGRAM, "predict", artifact, STORE / "rows.csv"])
    artifact.with_suffix(".csv").write_bytes(answers)


if not (STORE / "rows.csv").exists():
    table("test", 10).to_csv(STORE / "rows.csv", index=False)
for name, case in yaml.safe_load((HERE / "cases.yaml").read_text()).items():
    store(name, train, case)
for name, case in IMPORTED.items():
    store(name, export, case)
