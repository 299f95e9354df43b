"""Made-up rows that try what the training rows cannot show: nulls, zeros and unseen values."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tabserve.exporting.answers import Answered
from tabserve.exporting.columns import Column, Kind
from tabserve.exporting.models.model import Model

MOST_COLUMNS = 200
MOST_CATEGORIES = 100
ROWS_PER_PROBE = 16
SHUFFLED_ROWS = 500


@dataclass
class Probe:
    """Training rows in which some columns are replaced."""

    rows: list[int]
    cells: dict[Column, list[Any]]


def answer_probes(
    original: Any, model: Model, table: pd.DataFrame, columns: list[Column]
) -> list[Answered]:
    """Leaves out the probes for which the original raises an error."""

    def answer(probes: list[Probe]) -> list[Answered]:
        rows = _rows(probes, table, columns)
        try:
            return [Answered.ask(original, model, rows)]
        except (ValueError, TypeError):
            half = len(probes) // 2
            return answer(probes[:half]) + answer(probes[half:]) if half else []

    with warnings.catch_warnings(action="ignore"):
        return answer(list(_probes(columns, len(table))))


def _probes(columns: list[Column], count: int) -> Iterator[Probe]:
    random = np.random.default_rng(0)

    def draw(size: int) -> list[int]:
        return list(random.integers(count, size=size).tolist())

    shuffled = {column: column.cells.take(draw(SHUFFLED_ROWS)).tolist() for column in columns}
    yield Probe(draw(SHUFFLED_ROWS), shuffled)
    chosen = [columns[place] for place in random.permutation(len(columns))[:MOST_COLUMNS]]
    # Probes of one sort stand together, since they tend to fail together.
    for odd_values in (_nulls, _usual_values, _unseen_values):
        for column in chosen:
            if values := odd_values(column):
                cells = values * -(-ROWS_PER_PROBE // len(values))
                yield Probe(draw(len(cells)), {column: cells})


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


def _rows(probes: list[Probe], table: pd.DataFrame, columns: list[Column]) -> pd.DataFrame:
    rows = table.iloc[[row for probe in probes for row in probe.rows]].reset_index(drop=True)
    changed = {column: rows[column.cells.name].to_numpy(object, copy=True) for column in columns}
    first = 0
    for probe in probes:
        for column, cells in probe.cells.items():
            changed[column][first : first + len(cells)] = cells
        first += len(probe.rows)
    typed = {column.cells.name: _typed(column, cells) for column, cells in changed.items()}
    return pd.DataFrame({name: typed.get(name, rows[name]) for name in rows.columns})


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
