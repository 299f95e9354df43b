"""Sorts pandas' and Python's many types of cell into the few that a request can hold."""

import datetime
import decimal
import enum
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Cell = bool | int | float | str | None
INT64 = range(-(2**63), 2**63)


class Kind(enum.Enum):
    # A null is NaN.
    NUMBERS = enum.auto()
    INTEGERS = enum.auto()
    BOOLEANS = enum.auto()
    # The values are positions in the column's dictionary.
    CODED = enum.auto()
    # The values are cells of several types, which only a request's `rows` can hold.
    MIXED = enum.auto()


@dataclass(slots=True)
class Column:
    kind: Kind
    # A null has a slot here too, which holds anything unless the kind is NUMBERS.
    values: NDArray[Any]
    # Among NUMBERS, a NaN is a null whatever this says.
    is_null: NDArray[np.bool_]
    # In UTF-8.
    dictionary: list[bytes] = field(default_factory=list)

    def __getitem__(self, rows: slice) -> "Column":
        return Column(self.kind, self.values[rows], self.is_null[rows], self.dictionary)

    def cells(self) -> list[Cell]:
        is_coded = self.kind is Kind.CODED
        return [
            None if is_null else self.dictionary[value].decode() if is_coded else value
            for value, is_null in zip(self.values.tolist(), self.is_null.tolist(), strict=True)
        ]

    def text_bytes(self) -> NDArray[np.int64] | int:
        """About how much text each cell has."""
        if self.kind is Kind.MIXED:
            return np.fromiter((len(str(cell).encode()) for cell in self.values), np.int64)
        if self.dictionary:
            return np.fromiter(map(len, self.dictionary), np.int64).take(self.values)
        return 0


def column_of_floats(values: NDArray[np.float64]) -> Column:
    return Column(Kind.NUMBERS, values, np.zeros(len(values), bool))


def column_of_array(array: Any) -> Column:
    """Takes the `array` of a Series or Index. Raises TypeError for cells that cannot be sent."""
    dtype = array.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _expand(column_of_array(array.categories.array), array.codes)
    if dtype.kind == "f":
        return column_of_floats(array.to_numpy(np.float64, na_value=np.nan))
    if dtype.kind == "b":
        return Column(Kind.BOOLEANS, array.to_numpy(bool, na_value=False), _is_null(array))
    if dtype.kind in "iu":
        values = array.to_numpy(dtype.kind + "8", na_value=0)
        if int(values.max(initial=0)) in INT64:
            return Column(Kind.INTEGERS, values, _is_null(array))
    elif dtype.kind == "M":
        codes, times = array.factorize()
        return _expand(_column_of_times(times), codes)
    elif isinstance(array, pd.arrays.ArrowExtensionArray) and dtype.type is str:
        codes, texts = array.factorize()
        return _expand(column_of_cells(texts.to_numpy(object).tolist()), codes)
    return column_of_cells(np.asarray(array, object).tolist())


def column_of_cells(cells: list[Any]) -> Column:
    """Raises TypeError for cells that cannot be sent."""
    if (coded := _column_of_texts(cells)) is not None:
        return coded
    types = set(map(type, cells))
    if types == {float}:
        return column_of_floats(np.array(cells))
    if types == {int} and min(cells) in INT64 and max(cells) in INT64:
        return Column(Kind.INTEGERS, np.array(cells, np.int64), np.zeros(len(cells), bool))
    cells = list(map(_plain, cells))
    types = set(map(type, cells)) - {type(None)}
    values = np.array(cells, object)
    is_null = np.array([cell is None for cell in cells], bool)
    if types <= {str} and (coded := _column_of_texts(cells)) is not None:
        return coded
    values[is_null] = 0
    if types == {bool}:
        return Column(Kind.BOOLEANS, values.astype(bool), is_null)
    if types == {int}:
        return Column(Kind.INTEGERS, values.astype(np.int64), is_null)
    if types <= {int, float} and all(float(value) == value for value in values):
        return Column(Kind.NUMBERS, np.where(is_null, np.nan, values.astype(np.float64)), is_null)
    return Column(Kind.MIXED, values, is_null)


def _is_null(array: Any) -> NDArray[np.bool_]:
    return np.asarray(array.isna(), bool)


def _expand(distinct: Column, codes: NDArray[Any]) -> Column:
    """The column whose cells are those of `distinct` at `codes`, where -1 is a null."""
    null = np.nan if distinct.kind is Kind.NUMBERS else 0
    values = np.append(distinct.values, np.full(1, null, distinct.values.dtype))
    is_null = np.append(distinct.is_null, True)
    return replace(distinct, values=values.take(codes), is_null=is_null.take(codes))


def _column_of_texts(cells: list[Any]) -> Column | None:
    """None unless every cell is a text or a null.

    pandas.factorize is no help, since it takes texts for equal that differ only after a NUL.
    """
    if cells and not (isinstance(cells[0], str) or _plain(cells[0]) is None):
        return None
    try:
        positions = dict.fromkeys(cells, -1)
    except TypeError:
        return None
    dictionary: list[bytes] = []
    for cell in positions:
        if isinstance(cell, str):
            positions[cell] = len(dictionary)
            dictionary.append(cell.encode())
        elif _plain(cell) is not None:
            return None
    codes = np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells))
    return Column(Kind.CODED, codes, codes < 0, dictionary)


def _column_of_times(times: Any) -> Column:
    if isinstance(times, pd.arrays.ArrowExtensionArray):
        return column_of_cells(list(times))
    index = pd.DatetimeIndex(times)
    utc = index if index.tz is None else index.tz_convert(None)
    return column_of_cells(np.datetime_as_string(utc.to_numpy(), unit="auto").tolist())


def _plain(cell: object) -> Cell:
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return None
    if isinstance(cell, float):
        return None if cell != cell else float(cell)
    if isinstance(cell, str):
        # This drops any subclass, and raises for a lone surrogate.
        return cell.encode().decode()
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, np.datetime64):
        return _plain(pd.Timestamp(cell))
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    # numpy counts a timedelta as an integer.
    if isinstance(cell, int | np.integer) and not isinstance(cell, np.timedelta64):
        # A text is the only exact form of a longer one.
        return int(cell) if int(cell) in INT64 else str(cell)
    if isinstance(cell, decimal.Decimal) and cell.is_finite() and cell == int(cell):
        return _plain(int(cell))
    if isinstance(cell, np.floating | decimal.Decimal):
        return _plain(float(cell))
    raise TypeError(f"found a value of type {type(cell).__name__}")
