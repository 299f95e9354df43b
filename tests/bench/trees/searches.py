"""Grid searches with five folds, and the final fit of the winner."""

from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold

from tests.bench.harness import THREADS, best_of, seconds
from tests.bench.trees import ours, peers, tables


def compare(bench, job, table, pipeline, grid, peer, goal):
    name, estimator, categories = peer
    *steps, model = pipeline
    spec = {
        **table.spec,
        "pipeline": [*steps, {"name": "model", **model}],
        "scoring": ["roc_auc"],
        "search": {"space": {f"model__{key}": values for key, values in grid.items()}},
    }
    runs = []

    def search_ours():
        runs.append(bench.train(spec))
        return runs[-1]["timings"]["search_seconds"] + runs[-1]["timings"]["fit_seconds"]

    our_time = best_of(search_ours, budget=2)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(estimator, grid, scoring="roc_auc", cv=folds, n_jobs=THREADS)
    theirs = seconds(lambda: search.fit(table.features(table.train, categories), table.labels))
    best = runs[-1]["cv"]["roc_auc"]["mean"]
    notes = f"best mean AUC {best:.4f} against {search.best_score_:.4f}, on other folds"
    bench.line(job, our_time, {f"GridSearchCV, {name}": theirs}, goal, notes)


def run(bench):
    if bench.wants(job := "Grid of 36 forests, Titanic"):
        unused = ["PassengerId", "Name", "Ticket", "Cabin"]
        table = tables.real(bench.scratch, "titanic.csv", "Survived", drop=unused)
        grid = {
            "n_estimators": [100, 300, 500],
            "max_depth": [None, 5, 10, 20],
            "min_samples_split": [2, 5, 10],
        }
        peer = ("scikit-learn", RandomForestClassifier(random_state=0), "one-hot")
        compare(bench, job, table, [ours.ONE_HOT, {"random_forest": {}}], grid, peer, 30)
    if bench.wants(job := "Grid of 18 boosted models, adult"):
        table = tables.adult(bench.scratch)
        grid = {
            "n_estimators": [100, 200, 300],
            "max_depth": [3, 5, 7],
            "learning_rate": [0.05, 0.1],
        }
        model = {"gradient_boosting": {"num_leaves": 128, "early_stopping_rounds": 0}}
        peer = ("LightGBM", peers.light(table, num_leaves=128, n_jobs=1), "category")
        compare(bench, job, table, [model], grid, peer, 4)
