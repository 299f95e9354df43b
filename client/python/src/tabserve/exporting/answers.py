"""Rows with the original's answers, as `tabserve import` takes them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tabserve.exporting.columns import Column, Kind
from tabserve.exporting.messages import Message, packed, value_text
from tabserve.exporting.models.model import Model


@dataclass
class Answered:
    rows: pd.DataFrame
    outputs: NDArray[np.float64]
    # Positions in the classes. Empty for regression.
    labels: NDArray[np.intp]

    @classmethod
    def ask(cls, original: Any, model: Model, rows: pd.DataFrame) -> "Answered":
        # Each call gets a copy, since a step with copy=False writes into what it is given.
        outputs = np.ravel(getattr(original, model.method)(rows.copy()))
        predicted = np.ravel(original.predict(rows.copy()) if model.classes else [])
        return cls(rows, outputs, pd.Index(model.classes).get_indexer(pd.Index(predicted)))


def answered_message(parts: list[Answered], columns: list[Column]) -> Message:
    if not parts:
        return {}
    return {
        "count": sum(len(part.rows) for part in parts),
        "columns": [
            _column_message(column.kind, [part.rows[column.cells.name] for part in parts])
            for column in columns
        ],
        "outputs": packed(np.concatenate([part.outputs for part in parts]), "<f8"),
        "labels": packed(np.concatenate([part.labels for part in parts]), "<i4"),
    }


def _column_message(kind: Kind, parts: list["pd.Series[Any]"]) -> Message:
    if kind is Kind.NUMBER:
        numbers = [part.to_numpy(np.float64, na_value=np.nan) for part in parts]
        return {"numbers": packed(np.concatenate(numbers), "<f8")}
    codes, values = pd.factorize(np.concatenate([part.to_numpy(object) for part in parts]))
    return {"dictionary": list(map(value_text, values)), "codes": packed(codes, "<i4")}
