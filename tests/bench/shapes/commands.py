"""Whole commands with a logistic model, each beside a Python process that does the same.

`python -m tests.bench.shapes.commands COMMAND MODEL DATA` is that process. For `profile` it does
less: it finds only Pearson's correlations, and those of 50 columns.
"""

import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from tests.bench.harness import PROGRAMS, seconds

# Written out, so many one-hot columns would be nearly all zeros.
MOST_TRANSFORMED = 10_000


def in_python(command, model_path, data):
    rows = pd.read_csv(data, engine="pyarrow")
    if command == "profile":
        return rows.describe(include="all"), rows.iloc[:, :50].corr(numeric_only=True)
    model = pickle.loads(Path(model_path).read_bytes())
    labels = rows.pop("y")
    if command == "train":
        return pickle.dumps(model.fit(rows, labels))
    if command == "evaluate":
        from sklearn.metrics import log_loss

        return log_loss(labels, model.predict_proba(rows), labels=model.classes_)
    cells = model.predict_proba(rows) if command == "predict" else model[0].transform(rows)
    cells = cells.toarray() if hasattr(cells, "toarray") else cells
    names = list(map(str, range(cells.shape[1])))
    return csv.write_csv(pa.table(list(cells.T), names=names), "/dev/null")


def process_seconds(*command):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return seconds(partial(subprocess.run, command, check=True, **quiet))


def run(bench, shape, table, pipeline, peer):
    """`peer` is the same pipeline in scikit-learn, not yet fitted."""
    folder = bench.scratch
    peer.fit(table.features(table.train, "text"), table.labels)
    (pickled := folder / "model.pickle").write_bytes(pickle.dumps(peer))
    trained = bench.train({**table.spec, "pipeline": pipeline, "cv": {"kind": "none"}})
    (spec := folder / "command.yaml").write_bytes((folder / "spec.yaml").read_bytes())

    def compare(command, rows, data, *arguments):
        ours = process_seconds(PROGRAMS / "tabserve", command, *arguments)
        theirs = process_seconds(sys.executable, "-m", __name__, command, pickled, data)
        bench.line(f"Command `{command}`, {shape.name}, {rows:,} a file", ours, {"Python": theirs})

    compare("train", shape.rows, table.spec["data"]["path"], spec, "--models", folder / "models")
    for rows in (1, 100, min(shape.rows, 100_000)):
        table.train[:rows].to_csv(data := folder / "some.csv", index=False)
        compare("predict", rows, data, trained["path"], data)
        if trained["features"] <= MOST_TRANSFORMED:
            compare("transform", rows, data, trained["path"], data)
        if rows > 1:
            compare("evaluate", rows, data, trained["path"], data)
            compare("profile", rows, data, data)


if __name__ == "__main__":
    in_python(*sys.argv[1:])
