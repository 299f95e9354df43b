"""Listing the rows of every split, on one thread, against scikit-learn's splitters."""

from collections import deque

import numpy as np
from sklearn import model_selection

from tests.bench.harness import run_program, seconds

PEERS = {
    "kfold": model_selection.KFold(shuffle=True),
    "stratified_kfold": model_selection.StratifiedKFold(shuffle=True),
    "repeated_kfold": model_selection.RepeatedKFold(),
    "repeated_stratified_kfold": model_selection.RepeatedStratifiedKFold(),
    "leave_one_out": model_selection.LeaveOneOut(),
    "shuffle_split": model_selection.ShuffleSplit(5),
    "stratified_shuffle_split": model_selection.StratifiedShuffleSplit(5),
    "group_kfold": model_selection.GroupKFold(),
    "time_series_split": model_selection.TimeSeriesSplit(),
}


def compare(bench, kind, rows, classes):
    if not bench.wants(job := f"`{kind}`, {rows:,} rows, {classes} classes"):
        return
    numbers = np.arange(rows)
    table = (np.empty((rows, 0)), numbers % classes)
    groups = numbers // 10 if kind == "group_kfold" else None

    def split_all():
        # scikit-learn takes the rows as being in order, so sorting them is part of its job.
        if kind == "time_series_split":
            np.argsort(numbers, kind="stable")
        deque(PEERS[kind].split(*table, groups), maxlen=0)

    theirs = {"scikit-learn": seconds(split_all, budget=0.3, most=100)}
    bench.line(job, float(run_program("time_split", kind, rows, classes)), theirs)


def run(bench):
    for kind in PEERS:
        large = 2_000 if kind == "leave_one_out" else 100_000
        compare(bench, kind, 100, 2)
        compare(bench, kind, large, 2)
        if "stratified" in kind:
            compare(bench, kind, large, 100)
