"""Values in protobuf's JSON form. The messages are those of proto/tabserve/v1/import.proto."""

import base64
import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

Message = dict[str, Any]


def doubles(values: ArrayLike) -> list[Any]:
    """A flat list, in which NaN and the infinities are the texts that protobuf takes for them."""
    array = np.asarray(values, np.float64).ravel()
    listed: list[Any] = array.tolist()
    for place in np.flatnonzero(~np.isfinite(array)):
        listed[place] = json.dumps(listed[place])
    return listed


def packed(values: ArrayLike, dtype: DTypeLike) -> str:
    return base64.b64encode(np.asarray(values, dtype).tobytes()).decode()


def value_text(value: Any) -> str:
    """A class or a category as tabserve spells it."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return str(int(value)) if value.is_integer() else repr(float(value))
    return str(value)
