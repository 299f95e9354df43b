"""Fitting and applying the neighbor models, the resamplers and svc, on small and large tables.

Both sides fit on the same four fifths of a table, already imputed, scaled and one-hot encoded, and
are applied to the rest. Peers get dense arrays and no input checks. Each line takes the quickest
peer for that line alone, although no one peer is quickest at both fitting and applying.
"""

import json
import warnings
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import sklearn
import sklearnex.neighbors
import sklearnex.svm
from imblearn import combine, over_sampling, under_sampling
from sklearn import impute, neighbors, svm
from sklearn.model_selection import train_test_split

from tests.bench.harness import THREADS, run_program, seconds
from tests.bench.linear.suite import PREPARATION, peer_preparation, read_frame

TARGETS = {
    "adult": "income_bin",
    "breast_cancer": "target",
    "california_housing": "median_house_value",
    "creditcard_sample": "Class",
    "digits": "target",
    "telco_churn": "Churn",
}
UNUSED = ["customerID", "Unnamed: 0"]
SMALL_AND_LARGE = ["breast_cancer", "adult"]


@dataclass
class Job:
    kind: str
    settings: dict
    # From the settings to the peers by name.
    peers: object
    tables: list

    @property
    def is_model(self):
        return self.kind in ("k_neighbors", "svc")


def nearest(task, **settings):
    name = f"KNeighbors{task}"
    plain, intelex = getattr(neighbors, name), getattr(sklearnex.neighbors, name)
    peers = {
        "scikit-learn": plain(algorithm="brute", n_jobs=THREADS, **settings),
        "intelex": intelex(algorithm="brute", **settings),
    }
    if task == "Regressor":
        peers["scikit-learn's tree"] = plain(algorithm="kd_tree", n_jobs=THREADS, **settings)
        peers["intelex's tree"] = intelex(algorithm="kd_tree", **settings)
    return peers


def machines(**settings):
    return {"scikit-learn": svm.SVC(**settings), "intelex": sklearnex.svm.SVC(**settings)}


def intelex_machine(**settings):
    """For the large table, on which scikit-learn's takes several times as long."""
    return {"intelex": sklearnex.svm.SVC(**settings)}


def resamplers(make):
    """`make` takes a function from k to a neighbor search."""
    searches = {
        "imbalanced-learn": partial(neighbors.NearestNeighbors, n_jobs=THREADS),
        "imbalanced-learn with intelex": sklearnex.neighbors.NearestNeighbors,
    }
    return lambda: {
        name: make(lambda k, search=search: search(n_neighbors=k + 1))
        for name, search in searches.items()
    }


def smote(search):
    return over_sampling.SMOTE(k_neighbors=search(5))


def adasyn(search):
    return over_sampling.ADASYN(n_neighbors=search(5))


def smote_enn(search):
    cleaner = under_sampling.EditedNearestNeighbours(sampling_strategy="all", n_neighbors=search(3))
    return combine.SMOTEENN(smote=smote(search), enn=cleaner)


def only(name, peer):
    return lambda: {name: peer()}


def jobs():
    dense = ["digits", "creditcard_sample"]
    yield Job("k_neighbors", {}, partial(nearest, "Classifier"), [*SMALL_AND_LARGE, *dense])
    yield Job("k_neighbors", {}, partial(nearest, "Regressor"), ["california_housing"])
    imputer = only("scikit-learn", impute.KNNImputer)
    yield Job("knn_imputer", {}, imputer, ["breast_cancer", "california_housing"])
    yield Job("svc", {"kernel": "rbf"}, machines, ["breast_cancer", *dense])
    yield Job("svc", {"kernel": "rbf", "C": 100}, machines, ["telco_churn"])
    for kernel in ("linear", "poly"):
        yield Job("svc", {"kernel": kernel}, machines, ["breast_cancer"])
    for kernel in ("rbf", "linear", "poly"):
        yield Job("svc", {"kernel": kernel}, intelex_machine, ["adult"])
    for kind, peers in {
        "random_under_sampler": only("imbalanced-learn", under_sampling.RandomUnderSampler),
        "random_over_sampler": only("imbalanced-learn", over_sampling.RandomOverSampler),
        "smote": resamplers(smote),
        "adasyn": resamplers(adasyn),
        "smote_enn": resamplers(smote_enn),
        "smote_tomek": only("imbalanced-learn", partial(combine.SMOTETomek, n_jobs=THREADS)),
    }.items():
        yield Job(kind, {}, peers, SMALL_AND_LARGE)


@cache
def prepare(folder, name, with_gaps):
    """Writes the two parts. Returns a spec that reads them, and the arrays for peers."""
    target = TARGETS[name]
    frame = read_frame(f"{name}.csv").drop(columns=UNUSED, errors="ignore")
    labels = frame.pop(target)
    if with_gaps:
        frame = frame.select_dtypes("number")
        frame = (frame - frame.mean()) / frame.std()
        frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.03)
    is_regression = name == "california_housing"
    labels = labels.to_numpy() if is_regression else labels.factorize(sort=True)[0]
    train, test, train_labels, test_labels = train_test_split(
        frame, labels, test_size=0.2, random_state=0
    )
    paths = [folder / f"{name}_{with_gaps}_{part}.csv" for part in ("train", "test")]
    train.assign(**{target: train_labels}).to_csv(paths[0], index=False)
    test.assign(**{target: test_labels}).to_csv(paths[1], index=False)
    numbers = frame.select_dtypes("number")
    spec = {
        "data": {"path": str(paths[0])},
        "holdout": {"path": str(paths[1])},
        "target": target,
        "task": "regression" if is_regression else "classification",
        "types": {column: "number" if column in numbers else "category" for column in frame},
        "pipeline": ["passthrough" if with_gaps else PREPARATION],
    }
    convert = np.array if with_gaps else peer_preparation(sparse=False).fit(train).transform
    train, test = (np.ascontiguousarray(convert(part)) for part in (train, test))
    return spec, train, train_labels, test


def our_seconds(job, spec, folder):
    pipeline = [*spec["pipeline"], {job.kind: job.settings}, *([] if job.is_model else ["ridge"])]
    path = folder / "learner.yaml"
    path.write_text(json.dumps({**spec, "pipeline": pipeline}))
    return map(float, run_program("time_learner", path).split())


def peer_seconds(peer, train, labels, test):
    """To fit, and unless the peer is a resampler to apply."""
    if hasattr(peer, "fit_resample"):
        return [seconds(partial(peer.fit_resample, train, labels), budget=0.5)]
    if hasattr(peer, "transform"):
        fit, apply = peer.fit_transform, peer.transform
    else:
        fit, apply = peer.fit, peer.predict
    return [
        seconds(work, budget=0.5) for work in (partial(fit, train, labels), partial(apply, test))
    ]


def run(bench):
    warnings.simplefilter("ignore")
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    for job in jobs():
        for table in job.tables:
            settings = "".join(f" {key}={value}" for key, value in job.settings.items())
            name = f"`{job.kind}`{settings}, {table}"
            if not bench.wants(name):
                continue
            spec, *arrays = prepare(bench.scratch, table, job.kind == "knn_imputer")
            ours = our_seconds(job, spec, bench.scratch)
            peers = job.peers(**job.settings)
            theirs = zip(*(peer_seconds(peer, *arrays) for peer in peers.values()), strict=True)
            for action, time, times in zip(("fit", "apply"), ours, theirs, strict=False):
                bench.line(f"{name}: {action}", time, dict(zip(peers, times, strict=True)))
