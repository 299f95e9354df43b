"""The bayes search beside random search and Optuna's TPE, at equal trials.

Each method tunes the same boosted model on the same folds, since Optuna calls tabserve for its
scores. A figure is the mean over seeds of the best cross-validated loss; lower is better.
"""

import statistics
import warnings

import optuna

from tests.bench.harness import shared_data

TRIALS = 40
SEEDS = range(10)
SPACE = {
    "learning_rate": ("loguniform", 0.003, 1),
    "num_leaves": ("randint", 2, 32),
    "min_child_samples": ("randint", 1, 100),
    "reg_lambda": ("loguniform", 0.001, 1000),
    "colsample_bytree": ("uniform", 0.1, 1),
}
TABLES = {"diabetes.csv": ("target", "rmse"), "iris.csv": ("target", "log_loss")}


def base_spec(table, seed, **model):
    target, score = TABLES[table]
    settings = {"n_estimators": 40, "early_stopping_rounds": 0, **model}
    return {
        "data": {"path": shared_data(table)},
        "target": target,
        "seed": seed,
        "pipeline": [{"name": "model", "gradient_boosting": settings}],
        "holdout": {"fraction": 0},
        "cv": {"n_splits": 3},
        "scoring": [score],
    }


def loss(bench, spec):
    return bench.train(spec)["cv"][spec["scoring"][0]]["mean"]


def own_search(bench, table, seed, method):
    space = {f"model__{name}": {kind: ends} for name, (kind, *ends) in SPACE.items()}
    search = {"method": method, "n_iter": TRIALS, "space": space}
    return loss(bench, {**base_spec(table, seed), "search": search})


def optuna_search(bench, table, seed, multivariate):
    def objective(trial):
        settings = {
            name: trial.suggest_int(name, low, high - 1)
            if kind == "randint"
            else trial.suggest_float(name, low, high, log=kind == "loguniform")
            for name, (kind, low, high) in SPACE.items()
        }
        return loss(bench, base_spec(table, seed, **settings))

    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=seed, multivariate=multivariate)
    )
    study.optimize(objective, n_trials=TRIALS)
    return study.best_value


def run(bench):
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    for table, (_, score) in TABLES.items():
        job = f"{TRIALS} trials on {table}, best {score}"
        if not bench.wants(job):
            continue
        bayes, random = (
            [own_search(bench, table, seed, method) for seed in SEEDS]
            for method in ("bayes", "random")
        )
        rivals = {
            "random search": random,
            "Optuna": [optuna_search(bench, table, seed, multivariate=True) for seed in SEEDS],
        }
        for name, losses in rivals.items():
            gaps = [theirs - ours for ours, theirs in zip(bayes, losses, strict=True)]
            error = statistics.stdev(gaps) / len(gaps) ** 0.5
            notes = f"ahead by {statistics.mean(gaps):.2g} ± {error:.2g} (standard error)"
            peers = {name: statistics.mean(losses)}
            bench.line(
                job, statistics.mean(bayes), peers, goal=1, notes=notes, show="{:.4g}".format
            )
