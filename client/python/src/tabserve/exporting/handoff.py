"""Builds the message that `tabserve import` reads."""

import json
import sys
from typing import Any

import numpy as np
import pandas as pd

from tabserve.exporting.answers import Answered, answered_message
from tabserve.exporting.columns import Column, Kind
from tabserve.exporting.errors import ExportError
from tabserve.exporting.fields import Field
from tabserve.exporting.flow import Flow
from tabserve.exporting.messages import Message, value_text
from tabserve.exporting.models.model import Model
from tabserve.exporting.probes import answer_probes
from tabserve.exporting.translators import TRANSLATORS

LIBRARIES = ("sklearn", "imblearn", "lightgbm", "xgboost", "numpy", "pandas")


def build_handoff(original: Any, X: pd.DataFrame, target: str, positive_class: Any) -> Message:
    """All of the message but the model's name and the data's version."""
    table = _fitted_columns(original, X)
    _check_predicts(original, table)
    columns = [Column.of(table[name]) for name in table.columns]
    flow = Flow(TRANSLATORS, list(map(Field.of, columns)), estimator_name=type(original).__name__)
    model = flow.translate_model(original)
    columns = _drop_unread(columns, flow.steps)
    for column in columns:
        if column.kind is Kind.UNSUPPORTED:
            flow.refuse(
                f"column {column.name!r} holds {column.kind.value}. Drop it in the first step"
            )
    read = {column.name for column in columns}
    if target in read:
        raise ExportError(f"the pipeline reads {target!r}. Pass the target's name as target=.")

    try:
        training = Answered.ask(original, model, table)
    except (ValueError, TypeError) as error:
        raise ExportError(f"the pipeline cannot predict X: {error}") from error
    ignored = [name for name in dict.fromkeys([*map(str, X.columns), target]) if name not in read]
    contract = {"columns": [column.message() for column in columns], "ignored_columns": ignored}
    versions = {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules}
    return {
        "target": target,
        "pipeline": {
            "contract": contract,
            "steps": flow.steps,
            "model": model.step,
            "output": _output(model, positive_class),
        },
        "training_rows": answered_message([training], columns),
        "probes": answered_message(answer_probes(original, model, table, columns), columns),
        "tolerance": model.tolerance,
        "model": model.name,
        "origin": json.dumps(versions),
    }


def _fitted_columns(original: Any, X: pd.DataFrame) -> pd.DataFrame:
    """Those that the original was fitted on, in that order, if it remembers their names."""
    if not isinstance(X, pd.DataFrame) or X.empty:
        raise ExportError("X must be a DataFrame of training rows, with at least one row.")
    names = X.columns.map(str)
    if names.has_duplicates:
        raise ExportError(f"X has the column {names[names.duplicated()][0]!r} twice. Rename one.")
    # LightGBM remembers a space as an underscore.
    labels = {str(label).replace(" ", "_"): label for label in X.columns}
    labels |= {str(label): label for label in X.columns}
    fitted = list(getattr(original, "feature_names_in_", []))
    if fitted and all(name in labels for name in fitted):
        return X[[labels[name] for name in fitted]]
    return X


def _check_predicts(original: Any, table: pd.DataFrame) -> None:
    """Tries one row, so that no translator meets an estimator that is not fitted."""
    try:
        answer = original.predict(table.head(1).copy())
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ExportError(f"the pipeline cannot predict X: {error}") from error
    if np.size(answer) != 1:
        raise ExportError("the pipeline predicts several targets. Export a model for each.")


def _drop_unread(columns: list[Column], steps: list[Message]) -> list[Column]:
    """Returns the columns that the first step reads, and has it count among those alone."""
    if not steps or "column_transformer" not in steps[0]:
        return columns
    branches = steps[0]["column_transformer"]["branches"]
    read = sorted({position for branch in branches for position in branch["fields"]})
    places = {position: place for place, position in enumerate(read)}
    for branch in branches:
        branch["fields"] = [places[position] for position in branch["fields"]]
    return [columns[position] for position in read]


def _output(model: Model, positive_class: Any) -> Message:
    classes = list(map(value_text, model.classes))
    output = {"classes": classes, "positive_class": int(len(classes) == 2)} | model.output
    if positive_class is None:
        return output
    if len(classes) != 2 or value_text(positive_class) not in classes:
        raise ExportError(
            f"positive_class must be one of two classes, and the model has {model.classes}."
        )
    chosen = classes.index(value_text(positive_class))
    if "threshold" in output and chosen != output["positive_class"]:
        raise ExportError("the pipeline's threshold is for the other class. Omit positive_class.")
    return output | {"positive_class": chosen}
