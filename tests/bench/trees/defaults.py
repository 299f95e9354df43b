"""The default pipeline, as one command from file to artifact, against CatBoost's default fit.

Both get the same rows and columns. Ids and columns that give the target away are taken out first.
"""

import time

from tests.bench.harness import best_of, seconds
from tests.bench.trees import ours, peers, tables

NO_HEADER = {"header": None}
# The file, the target, whether it is regression, the columns to take out, and how to read it.
TABLES = [
    ("iris.csv", "target", False, [], {}),
    ("penguins.csv", "species", False, [], {}),
    ("student_mat.csv", "G3", True, [], {"sep": ";"}),
    ("diabetes.csv", "target", True, [], {}),
    ("breast_cancer.csv", "target", False, [], {}),
    ("titanic.csv", "Survived", False, ["PassengerId", "Name"], {}),
    ("digits.csv", "target", False, [], {}),
    ("creditcard_sample.csv", "Class", False, [], {"index_col": 0}),
    ("parkinsons_updrs.csv", "total_UPDRS", True, ["motor_UPDRS"], {}),
    ("telco_churn.csv", "Churn", False, ["customerID"], {}),
    ("mushrooms.csv", "class", False, [], {}),
    ("mammography.csv", "6", False, [], NO_HEADER),
    ("bike_hour.csv", "cnt", True, ["instant", "casual", "registered"], {}),
    ("california_housing.csv", "median_house_value", True, [], {}),
    ("adult.csv", "income_bin", False, [], {}),
    ("skin_segmentation.tsv", "3", False, [], {"sep": "\t", **NO_HEADER}),
    ("pedestrians_2018.csv.gz", "Hourly_Counts", True, ["ID"], {}),
]


def compare(bench, job, table):
    spec, runs = table.spec, []

    def train_ours():
        start = time.perf_counter()
        runs.append(bench.train(spec))
        return time.perf_counter() - start

    our_time = best_of(train_ours, most=3)
    model, x = peers.cat(table), table.features(table.train, "text")
    theirs = seconds(lambda: model.fit(x, table.labels), most=1)
    scores = f"{ours.score(table, runs[-1]):.4f} against {table.score_of(model, 'text'):.4f}"
    chosen = runs[-1]["model"]
    bench.line(job, our_time, {"CatBoost": theirs}, 5, f"{table.score_name} {scores}; {chosen}")


def run(bench):
    for name, target, is_regression, drop, reading in TABLES:
        if bench.wants(job := f"Default pipeline, {name}"):
            compare(
                bench, job, tables.real(bench.scratch, name, target, is_regression, drop, **reading)
            )
