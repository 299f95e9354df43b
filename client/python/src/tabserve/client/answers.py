"""Joins the responses to a table's parts into one DataFrame."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tabserve.client.errors import Error
from tabserve.client.messages import unpack_doubles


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
        # These have an entry for each part, with only the rows that were answered.
        self._labels: list[NDArray[np.int32]] = []
        self._numbers: list[NDArray[np.float64]] = []
        self._number_names: list[str] = []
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
            column, reason = key = warning.column, warning.reason
            if total := self._warnings.get(key):
                total["count"] += warning.count
            else:
                tally = {"count": warning.count, "first_row": self._rows + warning.first_row}
                self._warnings[key] = {"column": column, "reason": reason, **tally}
        for refusal in response.refused_rows:
            place = f"{refusal.column}: " if refusal.column else ""
            self._refusals[self._rows + refusal.row] = place + refusal.reason
        self._rows += rows
        answered = self._rows - len(self._refusals)
        labels, numbers = sum(map(len, self._labels)), sum(map(len, self._numbers))
        width = len(self._number_names)
        if (self._classes and labels != answered) or numbers != answered * max(width, 1):
            raise Error("the server's answer does not match the number of rows.", "INTERNAL")

    def _add_predictions(self, response: Any) -> None:
        if not self._classes:
            self._number_names = ["prediction"]
            self._numbers.append(unpack_doubles(response.values))
            return
        codes = {label: code for code, label in enumerate(self._classes)}
        labels = np.fromiter(map(codes.__getitem__, response.labels[:]), np.int32)
        self._labels.append(labels)
        for answer in ("probabilities", "scores"):
            if runs := getattr(response, answer):
                self.add_numbers(answer, unpack_doubles(runs))

    def lacks_numbers(self) -> bool:
        return not self._numbers

    def add_numbers(self, answer: str, numbers: NDArray[np.float64]) -> None:
        """Takes a classifier's row-major "probabilities" or "scores"."""
        prefix = "probability" if answer == "probabilities" else "score"
        names = [f"{prefix}_{label}" for label in self._classes]
        self._number_names = ["score"] if prefix == "score" and len(names) == 2 else names
        self._numbers.append(numbers)

    def _spread(self, answered: NDArray[Any], blank: float) -> NDArray[Any]:
        """The answered rows in their places among the refused ones."""
        if not self._refusals:
            return answered
        spread = np.full((self._rows, *answered.shape[1:]), blank, answered.dtype)
        spread[np.delete(np.arange(self._rows), list(self._refusals))] = answered
        return spread

    def frame(self, index: "pd.Index[Any]", partial: bool) -> pd.DataFrame:
        numbers = np.concatenate(self._numbers).reshape(-1, len(self._number_names))
        frame = pd.DataFrame(self._spread(numbers, np.nan), index, self._number_names, copy=False)
        if self._classes:
            codes = self._spread(np.concatenate(self._labels), -1)
            labels: Any = pd.Categorical.from_codes(codes, _typed(self._classes))
            frame.insert(0, "prediction", labels)
        if partial:
            refusals = np.full(self._rows, None)
            refusals[list(self._refusals)] = list(self._refusals.values())
            frame["refusal"] = pd.array(refusals, "string")
        # Plain values only, because to_parquet stores these as JSON.
        frame.attrs = self._attrs | {"warnings": list(self._warnings.values())}
        return frame
