"""The very same trees in tabserve and in each peer, on one thread and with no Python in the way.

Categories are given to all as their codes. Treelite runs its own interpreter: its compiler,
TL2cgen, is not on conda-forge.
"""

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from xgboost import XGBClassifier

from tests.bench.exported import formats
from tests.bench.harness import apply_seconds, duration, run_program
from tests.bench.trees import tables

ROWS = 10_000
PEERS = {
    "onnx": "ONNX Runtime",
    "lightgbm": "LightGBM",
    "xgboost": "XGBoost",
    "treelite": "Treelite",
}
MODELS = {
    "LightGBM, 200 trees of 31 leaves": LGBMClassifier(n_estimators=200, verbose=-1),
    "XGBoost, 200 trees of depth 6": XGBClassifier(n_estimators=200),
    "Forest, 100 full trees": RandomForestClassifier(n_jobs=-1, random_state=0),
}
TABLES = {"adult": tables.adult, "28 numbers": lambda folder: tables.made_up(folder, 12_000, 28)}


def time_peer(peer, file, rows, rows_per_call, expected):
    """Seconds for all rows. ONNX rounds thresholds to float32, so a few answers may differ."""
    cells, answers = file.with_name("cells"), file.with_name("answers")
    np.ascontiguousarray(rows, np.float32).tofile(cells)
    printed = run_program("time_peer", peer, file, cells, rows.shape[1], rows_per_call, answers)
    if np.mean(np.abs(np.fromfile(answers) - expected) < 1e-5) < 0.99:
        raise RuntimeError(f"{PEERS[peer]} does not give the original model's answers.")
    return float(printed)


def compare(bench, job, model, table):
    everything = pd.concat([table.train, table.test])
    # Each cell is a float32, so that all are given the same numbers.
    x = table.features(everything, "codes").astype(np.float32).astype(float)
    train, rows = x[:-ROWS], x[-ROWS:]
    model.fit(train, everything[table.target][:-ROWS])
    expected = model.predict_proba(rows)[:, 1]

    artifact = formats.export(model, train, bench.scratch)["path"]
    rows.to_csv(bench.scratch / "rows.csv", index=False)
    files = formats.write_all(model, bench.scratch)
    for size in (1, 100, ROWS):
        calls = ROWS / size
        ours = apply_seconds(artifact, bench.scratch / "rows.csv", threads=1, rows_per_call=size)
        theirs = {
            PEERS[peer]: time_peer(peer, file, rows, size, expected) / calls
            for peer, file in files.items()
        }
        slower = sorted(theirs, key=theirs.get)[1:]
        notes = ", ".join(f"{peer} {duration(theirs[peer])}" for peer in slower)
        bench.line(f"{job}, {size:,} a call", ours / calls, theirs, 3, notes)


def run(bench):
    for model_name, model in MODELS.items():
        for table_name, make in TABLES.items():
            if bench.wants(job := f"{model_name}, {table_name}"):
                compare(bench, job, model, make(bench.scratch))
