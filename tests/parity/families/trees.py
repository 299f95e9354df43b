"""Trees and forests. Ties between splits are broken at random, so exact cases keep leaves large."""

from sklearn import ensemble
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.parity.cases import Predict, Score
from tests.parity.tables import CATEGORIES, COUNT, GAPPY, NUMBERS

COLUMNS = [*NUMBERS, COUNT, *GAPPY]


def tree(name, target, weighted=False, **settings):
    settings = {"max_depth": 3, "min_samples_leaf": 15, **settings}
    kind = DecisionTreeRegressor if target == "number" else DecisionTreeClassifier
    pipeline = [{"decision_tree": settings}]
    return Predict(
        f"tree_{name}",
        COLUMNS,
        pipeline,
        kind(random_state=0, **settings),
        target=target,
        weighted=weighted,
    )


def one_hot_forest():
    branches = [
        {"name": "num", "select": "number"},
        {"name": "cat", "select": "category", "steps": ["one_hot_encoder"]},
    ]
    encoder = ColumnTransformer([("cat", OneHotEncoder(), CATEGORIES)], remainder="passthrough")
    return Score(
        "forest_one_hot",
        COLUMNS + CATEGORIES,
        [{"column_transformer": branches}, "random_forest"],
        lambda seed: make_pipeline(encoder, ensemble.RandomForestClassifier(random_state=seed)),
    )


def forest(name, target, score, **settings):
    kind = ensemble.RandomForestRegressor if target == "number" else ensemble.RandomForestClassifier
    return Score(
        f"forest_{name}",
        COLUMNS,
        [{"random_forest": settings}],
        lambda seed: kind(random_state=seed, **settings),
        target=target,
        score=score,
    )


def cases():
    yield tree("gini", "binary")
    yield tree("entropy", "binary", criterion="entropy")
    yield tree("balanced", "multiclass", class_weight="balanced")
    yield tree("multiclass_entropy", "multiclass", criterion="log_loss", weighted=True)
    yield tree("regression", "number", weighted=True, max_depth=5)
    yield tree("poisson", "number", criterion="poisson")
    yield tree("shares", "number", max_depth=None, min_samples_split=0.3, min_samples_leaf=0.06)
    yield tree("least_gini", "binary", max_depth=6, min_impurity_decrease=0.02)
    yield tree("least_entropy", "multiclass", criterion="entropy", min_impurity_decrease=0.06)
    yield tree("most_leaves", "number", max_depth=None, max_leaf_nodes=7)
    yield tree("most_leaves_and_depth", "multiclass", max_leaf_nodes=5, weighted=True)
    yield one_hot_forest()
    yield forest("subsample", "binary", "f1", class_weight="balanced_subsample", max_leaf_nodes=8)
    yield forest("multiclass", "multiclass", "accuracy", max_features="log2", min_samples_leaf=3)
    yield forest("regression", "number", "r2", max_features=0.5, max_samples=0.8)
