"""The main models, fitted and then applied to a file.

A fit starts from a table in memory on both sides. `tabserve predict` is the whole command, against
reading the file with pyarrow, predicting and writing with pyarrow, in a process that has the model
loaded already.
"""

import subprocess
from functools import partial

import pyarrow as pa
from pyarrow import csv
from sklearn import clone, linear_model
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearnex import linear_model as intelex

from tests.bench.harness import PROGRAMS, seconds
from tests.bench.trees import peers, training

TREES = 40
SCALED = {"name": "num", "select": "number", "steps": ["simple_imputer", "standard_scaler"]}
ENCODED = {
    "name": "cat",
    "select": "category",
    "steps": [{"one_hot_encoder": {"handle_unknown": "ignore"}}],
}


def logistic(table):
    branches = [SCALED, ENCODED] if len(table.train.select_dtypes("category").columns) else [SCALED]
    prepare = make_column_transformer(
        (
            make_pipeline(SimpleImputer(), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
    )
    rivals = {
        name: (make_pipeline(clone(prepare), module.LogisticRegression(max_iter=1000)), "category")
        for name, module in {"scikit-learn": linear_model, "intelex": intelex}.items()
    }
    return [{"column_transformer": branches}, "logistic_regression"], rivals


def boosting(table):
    light = partial(peers.light, table, n_estimators=TREES)
    return [{"gradient_boosting": {"n_estimators": TREES, "early_stopping_rounds": 0}}], {
        "LightGBM": (light(), "category"),
        "LightGBM quantized": (light(use_quantized_grad=True), "category"),
    }


def forest(table):
    rivals = peers.forests(table, "codes", with_scikit_learn=len(table.train) <= 100_000)
    for model, _ in rivals.values():
        model.set_params(n_estimators=TREES)
    return [{"random_forest": {"n_estimators": TREES}}], rivals


def predict_file(table, model, categories):
    coded = csv.ConvertOptions(auto_dict_encode=True, auto_dict_max_cardinality=2**31 - 1)
    rows = csv.read_csv(table.spec["data"]["path"], convert_options=coded).to_pandas()
    known = table.train.select_dtypes("category")
    rows = rows.assign(
        **{name: rows[name].cat.set_categories(known[name].cat.categories) for name in known}
    )
    shares = model.predict_proba(table.features(rows, categories))
    columns = [shares.argmax(axis=1), *shares.T]
    csv.write_csv(pa.table(columns, names=list(map(str, range(len(columns))))), "/dev/null")


def run(bench, shape, make_table):
    for job in (logistic, boosting, forest):
        if not bench.wants(name := f"Fitted {job.__name__}, {shape.name}, {shape.rows:,} rows"):
            continue
        table = make_table()
        pipeline, rivals = job(table)
        trained = training.compare(bench, f"{name}: fit", table, pipeline, rivals, goal=2)
        command = [PROGRAMS / "tabserve", "predict", trained["path"], table.spec["data"]["path"]]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        ours = seconds(partial(subprocess.run, command, check=True, **quiet))
        theirs = {peer: seconds(partial(predict_file, table, *rivals[peer])) for peer in rivals}
        bench.line(f"{name}: `tabserve predict`", ours, theirs)
