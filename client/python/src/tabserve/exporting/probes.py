"""Made-up rows that try what the training rows cannot show: nulls, zeros and unseen values."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tabserve.exporting.answers import Answered
from tabserve.exporting.columns import Column, Kind
from tabserve.exporting.models.model import Model

MOST_COLUMNS = 100
MOST_CATEGORIES = 100
ROWS_PER_PROBE = 16
SAMPLE_ROWS = 500


@dataclass
class Probe:
    """Rows of a sample, in which some columns are replaced."""

    rows: list[int]
    cells: dict[Column, list[Any]]


def answer_probes(
    original: Any, model: Model, table: pd.DataFrame, columns: list[Column]
) -> list[Answered]:
    """Leaves out the probes for which the original raises an error."""
    numbers = [column.cells.name for column in columns if column.kind is Kind.NUMBER]
    random = np.random.default_rng(0)
    sample = table.take(random.integers(len(table), size=SAMPLE_ROWS)).reset_index(drop=True)
    for name in numbers:
        sample[name] = sample[name].to_numpy(np.float64, na_value=np.nan)
    # A copy joins the columns into blocks, which makes a wide table far quicker to slice.
    sample = sample.copy()

    def answer(probes: list[Probe]) -> list[Answered]:
        rows = _rows(probes, sample)
        try:
            return [Answered.ask(original, model, rows)]
        except (ValueError, TypeError):
            half = len(probes) // 2
            return answer(probes[:half]) + answer(probes[half:]) if half else []

    shuffled = {
        column: sample[column.cells.name].sample(frac=1, random_state=random).tolist()
        for column in columns
    }
    groups = [[Probe(list(range(SAMPLE_ROWS)), shuffled)]]
    chosen = [columns[place] for place in random.permutation(len(columns))[:MOST_COLUMNS]]
    for odd_values in (_nulls, _usual_values, _unseen_values):
        groups.append(
            [_probe(one, values, random) for one in chosen if (values := odd_values(one))]
        )
    with warnings.catch_warnings(action="ignore"):
        return [part for probes in groups if probes for part in answer(probes)]


def _probe(column: Column, values: list[Any], random: np.random.Generator) -> Probe:
    cells = values * math.ceil(ROWS_PER_PROBE / len(values))
    return Probe(random.integers(SAMPLE_ROWS, size=len(cells)).tolist(), {column: cells})


def _nulls(column: Column) -> list[Any]:
    return [column.null]


def _usual_values(column: Column) -> list[Any]:
    if column.kind is Kind.NUMBER:
        return [0]
    return [*column.missing_markers, *column.categories.values()][:MOST_CATEGORIES]


def _unseen_values(column: Column) -> list[Any]:
    if column.kind is Kind.BOOLEANS:
        return []
    if column.kind is Kind.TEXTS:
        return ["A value that training never saw"]
    seen = column.cells.dropna().to_numpy(np.float64)
    if column.kind is Kind.NUMBERS:
        return [int(seen.max(initial=0)) + 1000]
    low, high = seen.min(initial=0), seen.max(initial=0)
    return [low - 1, high + 1, *(seen[:2] + 0.5)]


def _rows(probes: list[Probe], sample: pd.DataFrame) -> pd.DataFrame:
    rows = sample.take([row for probe in probes for row in probe.rows]).reset_index(drop=True)
    first = 0
    for probe in probes:
        for column, cells in probe.cells.items():
            values = rows[column.cells.name].to_numpy(object, copy=True)
            values[first : first + len(cells)] = cells
            rows[column.cells.name] = _typed(column, values)
        first += len(probe.rows)
    return rows.copy()


def _typed(column: Column, values: Any) -> "pd.Series[Any]":
    """The values in the column's own type, or in the nearest that can hold them."""
    cells, dtype = pd.Series(values, dtype=object), column.cells.dtype
    if column.kind is Kind.NUMBER:
        return pd.Series(cells.to_numpy(np.float64, na_value=np.nan))
    if isinstance(dtype, pd.CategoricalDtype):
        new = [value for value in cells.dropna().unique() if value not in dtype.categories]
        categories = dtype.categories.append(pd.Index(new)) if new else dtype.categories
        return cells.astype(pd.CategoricalDtype(categories, dtype.ordered))
    return cells if dtype == np.bool_ and cells.isna().any() else cells.astype(dtype)
