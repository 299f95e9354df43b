"""Joins the responses to a table's parts into one DataFrame."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tabserve.client.errors import Error
from tabserve.client.messages import as_dict, unpack_doubles


def _typed(classes: list[str]) -> "pd.Index[Any]":
    """The classes as pandas reads them from a file, so that they compare equal to a target."""
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", label) for label in classes):
        return pd.Index([int(label) for label in classes])
    if sorted(label.lower() for label in classes) == ["false", "true"]:
        return pd.Index([label.lower() == "true" for label in classes])
    return pd.Index(classes)


class Answers:
    def __init__(self) -> None:
        self._rows = 0
        self._classes: list[str] = []
        self._attrs: dict[str, Any] = {}
        # By name, the parts of each column. They hold only the rows that were answered.
        self._columns: dict[str, list[NDArray[Any]]] = defaultdict(list)
        self._warnings: dict[tuple[str, str], dict[str, Any]] = {}
        self._refusals: dict[int, str] = {}

    def add(self, response: Any, rows: int) -> None:
        """Takes the response to the next `rows` rows."""
        self._classes = list(response.classes)
        self._attrs = {
            "model": response.model,
            "version": response.version,
            "id": response.id,
            "positive_class": response.positive_class or None,
            "threshold": response.threshold if response.HasField("threshold") else None,
        }
        self._add_predictions(response)
        for warning in response.warnings:
            first = as_dict(warning) | {"count": 0, "first_row": self._rows + warning.first_row}
            total = self._warnings.setdefault((warning.column, warning.reason), first)
            total["count"] += warning.count
        for refusal in response.refused_rows:
            place = f"{refusal.column}: " if refusal.column else ""
            self._refusals[self._rows + refusal.row] = place + refusal.reason
        self._rows += rows
        answered = self._rows - len(self._refusals)
        if any(sum(map(len, parts)) != answered for parts in self._columns.values()):
            raise Error("the server's answer does not match the number of rows.", "INTERNAL")

    def _add_predictions(self, response: Any) -> None:
        if not self._classes:
            self._columns["prediction"].append(unpack_doubles(response.values))
            return
        codes = {label: code for code, label in enumerate(self._classes)}
        labels = np.fromiter(map(codes.__getitem__, response.labels[:]), np.int32)
        self._columns["prediction"].append(labels)
        for answer in ("probabilities", "scores"):
            if runs := getattr(response, answer):
                self.add_numbers(answer, unpack_doubles(runs))

    def lacks_numbers(self) -> bool:
        return bool(self._classes) and len(self._columns) == 1

    def add_numbers(self, answer: str, numbers: NDArray[np.float64]) -> None:
        """Takes a classifier's row-major "probabilities" or "scores"."""
        prefix = "probability" if answer == "probabilities" else "score"
        names = [f"{prefix}_{label}" for label in self._classes]
        if prefix == "score" and len(names) == 2:
            names = ["score"]
        for place, name in enumerate(names):
            self._columns[name].append(numbers[place :: len(names)])

    def frame(self, index: "pd.Index[Any]", partial: bool) -> pd.DataFrame:
        is_answered = np.ones(self._rows, bool)
        is_answered[list(self._refusals)] = False
        columns: dict[str, Any] = {}
        for name, parts in self._columns.items():
            cells = np.concatenate(parts)
            are_labels = cells.dtype.kind == "i"
            if self._refusals:
                spread = np.full(self._rows, -1 if are_labels else np.nan, cells.dtype)
                spread[is_answered] = cells
                cells = spread
            columns[name] = (
                pd.Categorical.from_codes(cells, _typed(self._classes)) if are_labels else cells
            )
        if partial:
            refusals = np.full(self._rows, None)
            refusals[list(self._refusals)] = list(self._refusals.values())
            columns["refusal"] = pd.array(refusals, "string")
        frame = pd.DataFrame(columns, index, copy=False)
        # Plain values only, because to_parquet stores these as JSON.
        frame.attrs = self._attrs | {"warnings": list(self._warnings.values())}
        return frame
