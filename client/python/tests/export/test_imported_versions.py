"""An imported version is like any other, and `tabserve import` trusts nothing in its file."""

import json
import re
import subprocess
import sys

import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import recall_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tabserve import Client, export
from tabserve.exporting.handoff import build_handoff
from tests.interop.conftest import EXAMPLES, PROGRAMS, ROOT, tabserve

PENGUINS = EXAMPLES / "penguins.csv"


def fit(X, y, trees):
    steps = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["island", "species"]),
        ("passthrough", ["body_mass_g", "bill_depth_mm"]),
        sparse_threshold=0,
    )
    return make_pipeline(steps, RandomForestClassifier(trees, max_depth=3, random_state=0)).fit(
        X, y
    )


@pytest.fixture(scope="module")
def penguins():
    X = pd.read_csv(PENGUINS).dropna(subset="sex")
    return X, X.pop("sex")


def test_the_commands_work_on_imported_versions(penguins, tmp_path):
    X, y = penguins
    folder, settings = tmp_path / "sex", {"target": "sex", "positive_class": "female"}
    first = export(fit(X, y, 1), X, models=tmp_path, name="sex", data_version="june", **settings)
    pipeline = fit(X, y, 20)
    second = export(pipeline, X, models=tmp_path, name="sex", **settings)
    assert [(one["version"], one["live"]) for one in (first, second)] == [(1, True), (2, False)]
    assert second == json.loads((folder / "2" / "metadata.json").read_text())
    assert second["agreement"]["training_rows"] == len(X)
    ranges = {one["name"]: one.get("range") for one in second["contract"]["columns"]}
    assert ranges["body_mass_g"] == [X.body_mass_g.min(), X.body_mass_g.max()]

    tabserve("promote", folder, "2", "--require", "roc_auc >= live", "--data", PENGUINS)
    scores = json.loads(tabserve("evaluate", folder, PENGUINS, "--json"))["test"]
    assert scores["recall"] == recall_score(y, pipeline.predict(X), pos_label="female")
    assert re.search(
        r"1 +previous +RandomForestClassifier +june +333", tabserve("versions", folder)
    )
    inspected = tabserve("inspect", folder)
    assert "columntransformer__onehotencoder" in inspected and "imported_from.sklearn" in inspected
    assert "onehotencoder__island_Dream" in tabserve("transform", folder, PENGUINS)
    assert "passes" in tabserve("verify", folder)


def test_the_same_export_gives_the_same_bytes(penguins, tmp_path):
    X, y = penguins
    first, second = (export(fit(X, y, 3), X, models=tmp_path, name="sex") for _ in range(2))
    assert first["sha256"] == second["sha256"]


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("name", "fine", None),
        ("novelty", 1, "is not what this release's tabserve.export writes"),
        ("tolerance", 0.1, "tolerance above"),
        ("training_rows", {}, "no training rows"),
        ("training_rows.count", 4_000_000_000, "bytes of codes"),
        ("training_rows.columns", [], "0 columns where 4"),
        ("training_rows.columns.0.dictionary", [], "refers to text"),
        ("training_rows.outputs", "", "bytes of outputs"),
        ("probes.labels", "", "0 labels"),
        ("pipeline.contract.columns.2.type", "TEXT", "only number and category"),
        ("pipeline.contract.columns", [], "reads no column"),
        ("pipeline.output.classes", [], "scores where 1"),
        ("pipeline.model.tree_ensemble.trees.0.features.0", 99, "refers to feature 99"),
        ("pipeline.model.tree_ensemble.sums_in_float32", True, "float32"),
        ("pipeline.model.tree_ensemble.is_averaged", False, "differs from the original"),
        ("pipeline.steps", [{"mark_missing": {"fields": [0]}}], "needs a number column"),
    ],
)
def test_import_checks_its_file(penguins, tmp_path, path, value, words):
    X, y = penguins
    place = handoff = build_handoff(fit(X, y, 2), X, "sex", None) | {"name": "sex"}
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in parents:
        place = place[key]
    place[last] = value
    (tmp_path / "file.json").write_text(json.dumps(handoff))
    command = [PROGRAMS / "tabserve", "import", "file.json"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    if words is None:
        assert "on 333 training rows" in result.stdout and "It is live" in result.stdout
    else:
        assert result.returncode == 2 and words in result.stderr
        assert not (tmp_path / "models").exists()


def test_importing_the_package_loads_no_learning_library():
    script = "import sys, tabserve.exporting; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=ROOT / "client" / "python" / "src", text=True
    )
    assert {"sklearn", "imblearn", "lightgbm", "xgboost", "scipy"}.isdisjoint(loaded.split())


def test_the_example_in_the_manual(serve, tmp_path, monkeypatch):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "export.md").read_text(), re.S)[1]
    assert len(example.replace("\n\n", "\n").splitlines()) <= 10
    (tmp_path / "examples").symlink_to(EXAMPLES)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(example, names)
    with Client(serve(tmp_path / "models")) as client:
        answers = client.predict("penguins", names["X"])
    assert answers.prediction.tolist() == names["model"].predict(names["X"]).tolist()
