"""One fitted binary classifier, written for tabserve and for each peer that can hold its trees."""

import json

import numpy as np
import onnxmltools
import skl2onnx
import treelite
from lightgbm import LGBMClassifier
from onnxmltools.convert.common.data_types import FloatTensorType
from xgboost import XGBClassifier

import tabserve
from tests.bench.harness import PROGRAMS


def export(model, rows, folder):
    """Returns the new version's metadata."""
    models = folder / "models"
    return tabserve.export(model, rows, name="bench", models=models, program=PROGRAMS / "tabserve")


def write_all(model, folder):
    """Returns a dict from the peer's name in time_peer.cc to its file."""
    columns = model.n_features_in_
    inputs = [("x", FloatTensorType([None, columns]))]
    files = {peer: folder / f"model.{peer}" for peer in ("onnx", "treelite")}
    files["xgboost"] = folder / "model.json"
    if isinstance(model, XGBClassifier):
        booster = model.get_booster().copy()
        booster.feature_names = None
        booster.save_model(files["xgboost"])
        graph = onnxmltools.convert_xgboost(booster, initial_types=inputs)
        trees = treelite.frontend.from_xgboost(booster)
    else:
        if isinstance(model, LGBMClassifier):
            files["lightgbm"] = folder / "model.txt"
            model.booster_.save_model(files["lightgbm"])
            graph = onnxmltools.convert_lightgbm(model, initial_types=inputs, zipmap=False)
            trees = treelite.frontend.from_lightgbm(model.booster_)
        else:
            inputs = [("x", skl2onnx.common.data_types.FloatTensorType([None, columns]))]
            graph = skl2onnx.convert_sklearn(model, initial_types=inputs, options={"zipmap": False})
            trees = treelite.sklearn.import_model(model)
        files["xgboost"].write_text(json.dumps(as_xgboost(trees)))
    files["onnx"].write_bytes(graph.SerializeToString())
    trees.serialize(files["treelite"])
    return files


def as_xgboost(model):
    """XGBoost is quick on batches, so it is given the trees of the other libraries too."""
    dump = json.loads(model.dump_as_json(pretty_print=False))
    count = len(dump["trees"])
    is_forest = dump["average_tree_output"]
    trees = [
        {"id": number, **xgboost_tree(tree, dump["num_feature"], 1 / count if is_forest else 1)}
        for number, tree in enumerate(dump["trees"])
    ]
    booster = {
        "gbtree_model_param": {"num_parallel_tree": "1", "num_trees": str(count)},
        "tree_info": [0] * count,
        "trees": trees,
    }
    learner = {
        "attributes": {},
        "gradient_booster": {"name": "gbtree", "model": booster},
        "learner_model_param": {
            "base_score": "0" if is_forest else "0.5",
            "num_class": "0",
            "num_feature": str(dump["num_feature"]),
        },
        "objective": {
            "name": "reg:squarederror" if is_forest else "binary:logistic",
            "reg_loss_param": {},
        },
    }
    return {"learner": learner, "version": [3, 0, 0]}


def xgboost_tree(tree, columns, scale):
    by_id = {node["node_id"]: node for node in tree["nodes"]}
    # XGBoost keeps two children side by side.
    nodes, parents, lefts, conditions = [by_id[0]], [2**31 - 1], [], []
    for position, node in enumerate(nodes):
        if "leaf_value" in node:
            lefts.append(-1)
            conditions.append(float(np.atleast_1d(node["leaf_value"])[-1] * scale))
            continue
        lefts.append(len(nodes))
        nodes += [by_id[node["left_child"]], by_id[node["right_child"]]]
        parents += [position] * 2
        # Its test is < on float32, where the others' is <= on doubles.
        bound = np.float32(node["threshold"])
        is_above = float(bound) > node["threshold"]
        conditions.append(float(bound if is_above else np.nextafter(bound, np.float32("inf"))))
    sizes = {"num_feature": columns, "num_nodes": len(nodes), "size_leaf_vector": 1}
    return {
        "tree_param": {name: str(size) for name, size in sizes.items()},
        "parents": parents,
        "left_children": lefts,
        "right_children": [-1 if left < 0 else left + 1 for left in lefts],
        "split_conditions": conditions,
        "split_indices": [node.get("split_feature_id", 0) for node in nodes],
        "default_left": [int(node.get("default_left", 0)) for node in nodes],
        **dict.fromkeys(["base_weights", "loss_changes", "sum_hessian"], [0.0] * len(nodes)),
    }
