"""The columns of X, and what the translators learn about each."""

import enum
import numbers
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from tabserve.exporting.messages import Message, value_text

LARGEST_EXACT_INTEGER = 2**53


class Kind(enum.Enum):
    """The values are for messages."""

    NUMBER = "numbers"
    # These three are categories, named as in the contract.
    TEXTS = "texts"
    NUMBERS = "categories that are numbers"
    BOOLEANS = "true or false"
    UNSUPPORTED = "values that are not all numbers, all texts or all booleans"

    def spell(self, value: Any) -> str | None:
        """The text of `value` as a category of this kind, or None if it cannot be one."""
        if self is Kind.TEXTS:
            return str.__str__(value) if isinstance(value, str) else None
        if not isinstance(value, numbers.Real | np.bool_):
            return None
        number = float(value)
        if self is Kind.BOOLEANS:
            return value_text(bool(number)) if number in (0, 1) else None
        return value_text(number) if abs(number) < LARGEST_EXACT_INTEGER else None


KINDS = {
    "integer": Kind.NUMBER,
    "floating": Kind.NUMBER,
    "mixed-integer-float": Kind.NUMBER,
    "boolean": Kind.BOOLEANS,
    "string": Kind.TEXTS,
    "empty": Kind.TEXTS,
}


@dataclass(eq=False)
class Column:
    cells: "pd.Series[Any]"
    kind: Kind
    # What the original is given for a null: to scikit-learn, None and NaN are different values.
    null: Any = np.nan
    # The categories that some step knows, by their texts.
    categories: dict[str, Any] = field(default_factory=dict)
    # Texts that an imputer takes for a null.
    missing_markers: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, cells: "pd.Series[Any]") -> "Column":
        if isinstance(cells.dtype, pd.CategoricalDtype):
            kind = KINDS.get(infer_dtype(cells.dtype.categories), Kind.UNSUPPORTED)
            return cls(cells, Kind.NUMBERS if kind is Kind.NUMBER else kind)
        nulls = cells[cells.isna()]
        null = nulls.iloc[0] if cells.dtype == object and len(nulls) else np.nan
        return cls(cells, KINDS.get(infer_dtype(cells), Kind.UNSUPPORTED), null)

    @property
    def name(self) -> str:
        return str(self.cells.name)

    def message(self) -> Message:
        if self.kind is Kind.NUMBER:
            return {"name": self.name}
        return {
            "name": self.name,
            "type": "CATEGORY",
            "categories": {"kind": self.kind.name, "values": list(self.categories)},
            "missing_markers": [marker.strip() for marker in self.missing_markers],
        }
