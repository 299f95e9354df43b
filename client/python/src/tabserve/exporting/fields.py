"""What passes between two steps, kept in step with the runtime's own fields."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tabserve.exporting.columns import Column, Kind

DOUBLE = np.dtype(np.float64)


@dataclass(frozen=True)
class Field:
    """A number, a category, or a group of indicators that stands for `width` features."""

    # Of the column that it comes from, for messages.
    name: str
    # Set for a category: the column whose values it still holds.
    column: Column | None = None
    # Set for a group of indicators.
    indicators: int | None = None
    # What the original holds the cells in.
    dtype: np.dtype[Any] = DOUBLE
    # Whether the original may still hold it as pandas' category type.
    is_categorical: bool = False
    is_imputed: bool = False
    # Set for a number that an ordinal encoder made: the codes of the known categories.
    codes: tuple[int, ...] | None = None

    @classmethod
    def of(cls, column: Column) -> "Field":
        dtype = column.cells.dtype
        held = getattr(dtype, "numpy_dtype", dtype)
        return cls(
            column.name,
            None if column.kind is Kind.NUMBER else column,
            dtype=held if isinstance(held, np.dtype) and held.kind in "biuf" else DOUBLE,
            is_categorical=isinstance(dtype, pd.CategoricalDtype),
        )

    @property
    def width(self) -> int:
        return 1 if self.indicators is None else self.indicators

    @property
    def kind(self) -> Kind:
        return self.column.kind if self.column else Kind.NUMBER

    @property
    def is_number(self) -> bool:
        return self.column is None and self.indicators is None

    def computed(self) -> "Field":
        """What arithmetic makes of it."""
        return Field(self.name)
