"""Many columns of floats, encoded together.

A Python object for each column would cost several times what the server spends on a wide table.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabserve.client.messages import Column, PredictRequest, pack_varints


class Floats:
    def __init__(self, names: tuple[str, ...], columns: NDArray[Any]) -> None:
        """`columns` has a row for each name."""
        self.names = names
        self.columns = np.ascontiguousarray(columns, "<f8")

    def encode(self, part: slice) -> list[Any]:
        """Two pieces for each column. Joined, they are a PredictRequest with only those rows."""
        cells = self.columns[:, part]
        pieces: list[Any] = [None] * (2 * len(self.names))
        pieces[0::2] = _heads(self.names, cells.shape[1] * cells.itemsize)
        pieces[1::2] = list(cells)
        return pieces


@lru_cache(maxsize=8)
def _heads(names: tuple[str, ...], cell_bytes: int) -> list[bytes]:
    """What comes before each column's cells."""
    numbers = _field_head(Column.NUMBERS_FIELD_NUMBER, cell_bytes)
    starts = (Column(name=name).SerializeToString() + numbers for name in names)
    field = PredictRequest.COLUMNS_FIELD_NUMBER
    return [_field_head(field, len(start) + cell_bytes) + start for start in starts]


# Names have few different lengths.
@lru_cache
def _field_head(field: int, length: int) -> bytes:
    return pack_varints(np.array([field << 3 | 2])) + pack_varints(np.array([length]))
