"""A caller's rows, cut into parts and written into requests."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tabserve.client.columns import (
    Cell,
    Column,
    Kind,
    column_of_array,
    column_of_cells,
    column_of_floats,
)
from tabserve.client.errors import ContractError, Violation
from tabserve.client.floats import Floats
from tabserve.client.messages import PredictRequest, pack_doubles, pack_varints

Rows = pd.DataFrame | Iterable[Mapping[str, Any]]

# Covers any number, and what protobuf puts around a text.
CELL_BYTES = 10
ONE_BYTE_CODES = 128
FLOAT_TYPES = (np.dtypes.Float32DType, np.dtypes.Float64DType)
FEWEST_FLOATS_IN_BULK = 20
LARGEST_EXACT_DOUBLE = 2**53
NO_FLOATS = Floats((), np.empty((0, 0)))


class Table:
    def __init__(self, rows: Rows) -> None:
        self._columns: dict[str, Column] = {}
        # Those of a wide frame, which are not among the other columns.
        self._floats = NO_FLOATS
        # How many of them come before each other column.
        self._floats_before: dict[str, int] = {}
        # For each name that only some dicts have, which of them do.
        self._presence: dict[str, list[bool]] = {}
        self.index: pd.Index[Any]
        if isinstance(rows, pd.DataFrame):
            self._add_frame(rows)
        else:
            self._add_records(rows)
        # The slow form lets the server blame the very rows that lack a key or have a stray type.
        self.needs_rows = (
            bool(self._presence)
            or not (self._columns or self._floats.names)
            or any(column.kind is Kind.MIXED for column in self._columns.values())
        )
        if self.needs_rows:
            for name, cells in zip(self._floats.names, self._floats.columns, strict=True):
                self._add(name, column_of_floats, cells)
            self._floats = NO_FLOATS

    def _add_frame(self, rows: pd.DataFrame) -> None:
        self.index = rows.index
        # Taking out a Series costs more than sending its cells, so many floats come out as one.
        are_floats = np.array([type(dtype) in FLOAT_TYPES for dtype in rows.dtypes.tolist()], bool)
        if are_floats.sum() >= FEWEST_FLOATS_IN_BULK:
            names = list(map(str, rows.columns.tolist()))
            # Otherwise `_add` gets to name the culprit.
            if len(set(names)) == len(names):
                floats = rows if are_floats.all() else rows.iloc[:, are_floats]
                self._floats = Floats(tuple(compress(names, are_floats)), floats.to_numpy().T)
                counts = are_floats.cumsum()[~are_floats].tolist()
                rows = rows.iloc[:, ~are_floats]
                self._floats_before = dict(zip(map(str, rows.columns), counts, strict=True))
        for name, series in rows.items():
            self._add(str(name), column_of_array, series.array)

    def _add_records(self, rows: Iterable[Mapping[str, Any]]) -> None:
        records = list(rows)
        if isinstance(rows, Mapping) or not all(isinstance(one, Mapping) for one in records):
            raise TypeError(
                f"rows must be a DataFrame or a list of dicts, and this {type(rows).__name__} is "
                "neither. Put a single row in a list."
            )
        self.index = pd.RangeIndex(len(records))
        for name, count in Counter(chain.from_iterable(records)).items():
            self._add(str(name), column_of_cells, [record.get(name) for record in records])
            if count < len(records):
                self._presence[str(name)] = [name in record for record in records]

    def _add(self, name: str, convert: Callable[[Any], Column], cells: Any) -> None:
        if name in self._columns:
            violation = Violation(name, None, "repeated_column", "it is given more than once.")
            raise ContractError(f"column {name!r}: {violation.description}", [violation])
        try:
            self._columns[name] = convert(cells)
        except TypeError as error:
            raise TypeError(
                f"column {name!r}: {error}. Send numbers, booleans, texts and datetimes, or drop "
                "the column."
            ) from None
        except UnicodeEncodeError:
            raise ValueError(f"column {name!r} holds text that is not valid Unicode.") from None

    def parts(self, most_rows: int, most_bytes: int) -> Iterator[slice]:
        """Consecutive ranges of rows: at least one, and none empty unless the table is."""
        rows = len(self.index)
        if rows <= 1:
            yield slice(0, rows)
            return
        row_bytes = CELL_BYTES * (len(self._columns) + len(self._floats.names))
        row_bytes += sum(map(len, self._columns)) if self.needs_rows else 0
        sizes = np.full(rows, row_bytes, np.int64)
        for column in self._columns.values():
            if column.kind in (Kind.CODED, Kind.MIXED):
                sizes += column.text_bytes()
        bytes_before = np.append(0, sizes.cumsum())
        begin = 0
        while begin < rows:
            fitting = bytes_before.searchsorted(bytes_before[begin] + most_bytes, "right") - 1
            end = min(max(int(fitting), begin + 1), begin + most_rows)
            yield slice(begin, end)
            begin = end

    def encode(self, part: slice, request: Any) -> bytes:
        """The request, with those rows added to it."""
        if self.needs_rows:
            self._write_rows(part, request)
            return bytes(request.SerializeToString())
        # Protobuf reads messages that follow one another as one.
        pieces = self._floats.encode(part)
        for name, column in reversed(self._columns.items()):
            message = PredictRequest()
            _write_column(column, part, message.columns.add(name=name))
            pieces.insert(2 * self._floats_before.get(name, 0), message.SerializeToString())
        return b"".join([request.SerializeToString(), *pieces])

    def _write_rows(self, part: slice, request: Any) -> None:
        rows = {row: request.rows.add().fields for row in range(part.start, part.stop)}
        for name, column in self._columns.items():
            presence = self._presence.get(name)
            for (row, fields), cell in zip(rows.items(), column[part].cells(), strict=True):
                if presence is None or presence[row]:
                    _write_cell(cell, fields[name])


def _write_column(column: Column, part: slice, message: Any) -> None:
    if column.kind is Kind.NUMBERS:
        message.numbers.append(pack_doubles(column.values[part]))
        return
    column = column[part]
    if column.is_null.any():
        message.null_rows.append(pack_varints(np.flatnonzero(column.is_null)))
    if column.kind is Kind.INTEGERS:
        message.integers.append(pack_varints(column.values))
    elif column.kind is Kind.BOOLEANS:
        message.booleans.append(pack_varints(column.values))
    else:
        texts, codes = _used_texts(column)
        message.coded.dictionary.extend(texts)
        message.coded.codes.append(pack_varints(codes))


def _used_texts(column: Column) -> tuple[list[bytes], NDArray[Any]]:
    """A dictionary of only the texts that the rows have, and their codes. Nulls get any code."""
    codes = column.values
    if column.is_null.all():
        return [b""], np.zeros_like(codes)
    if column.is_null.any():
        codes = np.where(column.is_null, codes[column.is_null.argmin()], codes)
    if len(column.dictionary) <= ONE_BYTE_CODES:
        # Blanking the others is quicker than renumbering.
        counts = np.bincount(codes).tolist()
        return [column.dictionary[code] if n else b"" for code, n in enumerate(counts)], codes
    codes, used = pd.factorize(codes)
    return [column.dictionary[code] for code in used.tolist()], codes


def _write_cell(cell: Cell, value: Any) -> None:
    if cell is None:
        value.null_value = 0
    elif isinstance(cell, bool):
        value.bool_value = cell
    elif isinstance(cell, str) or (isinstance(cell, int) and abs(cell) > LARGEST_EXACT_DOUBLE):
        value.string_value = str(cell)
    else:
        value.number_value = cell
