"""Category encoders.

What one makes of dropped, infrequent, missing and unknown values depends on many settings and on
its release. So it is not worked out here: the encoder is asked.
"""

import copy
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tabserve.exporting.casts import categorize
from tabserve.exporting.fields import Field
from tabserve.exporting.flow import Flow
from tabserve.exporting.messages import Message, doubles


@dataclass
class Asked:
    """An encoder's output for a table that has every category, and where each stands in it."""

    output: Any
    # For each column, the rows of its known values, in the order of their codes.
    known_rows: list[list[int]]
    # For each column. None where the encoder raises an error.
    missing_rows: list[int | None]
    unknown_row: int | None


def one_hot_encoder(fitted: Any, flow: Flow) -> None:
    encoder = _plain_copy(fitted)
    encoder.sparse_output, encoder.feature_name_combiner = True, "concat"
    asked = _ask(encoder, flow)
    names: list[list[str]] = [[] for _ in flow.fields]
    for name in encoder.get_feature_names_out([str(place) for place in range(len(names))]):
        place, _, indicator = name.partition("_")
        names[int(place)].append(indicator)

    groups, fields, first = [], [], 0
    output = asked.output.tocsc()
    for place, (one, indicators) in enumerate(zip(flow.fields, names, strict=True)):
        ones = output[:, first : first + len(indicators)].tocoo()
        first += len(indicators)
        positions = np.full(output.shape[0], -1)
        positions[ones.row] = ones.col
        group = {"indicators": indicators, "positions": positions[asked.known_rows[place]].tolist()}
        for odd, row in ("missing", asked.missing_rows[place]), ("unknown", asked.unknown_row):
            group[f"{odd}_position"] = None if row is None else int(positions[row])
        groups.append(group)
        if indicators:
            fields.append(Field(one.name, indicators=len(indicators), dtype=output.dtype))
    flow.add("one_hot_encoder", groups=groups)
    flow.fields = fields
    flow.is_sparse = fitted.sparse_output


def ordinal_encoder(fitted: Any, flow: Flow) -> None:
    _look_up(fitted, flow, are_codes=True)


def target_encoder(fitted: Any, flow: Flow) -> None:
    _look_up(fitted, flow, are_codes=False)


def _look_up(fitted: Any, flow: Flow, *, are_codes: bool) -> None:
    asked = _ask(_plain_copy(fitted), flow)
    flow.require_complete(place for place, row in enumerate(asked.missing_rows) if row is None)
    per_column = asked.output.shape[1] // len(flow.fields)
    columns: list[Message] = [{"features": []} for _ in flow.fields]
    fields = []
    for feature, numbers in enumerate(asked.output.T):
        place, part = divmod(feature, per_column)
        known = numbers[asked.known_rows[place]]
        lookup: Message = {"numbers": doubles(known)}
        for odd, row in ("missing", asked.missing_rows[place]), ("unknown", asked.unknown_row):
            lookup[odd] = None if row is None else doubles(numbers[row])[0]
        if per_column > 1:
            lookup["suffix"] = f"_{fitted.classes_[part]}"
        columns[place]["features"].append(lookup)
        codes = tuple(np.unique(known).astype(int).tolist()) if are_codes else None
        fields.append(Field(flow.fields[place].name, dtype=numbers.dtype, codes=codes))
    flow.add("category_lookup", columns=columns, refuse_unknown=asked.unknown_row is None)
    flow.fields = fields


def _plain_copy(fitted: Any) -> Any:
    """One that takes and returns arrays, whatever set_output and set_config say."""
    encoder = copy.copy(fitted)
    vars(encoder).pop("feature_names_in_", None)
    encoder._sklearn_output_config = {"transform": "default"}
    return encoder


def _ask(encoder: Any, flow: Flow) -> Asked:
    """Also gives the flow's fields the encoder's categories."""
    flow.expand_indicators()
    lists = [categories.tolist() for categories in encoder.categories_]
    nulls = [_null_row(flow, one, values) for one, values in zip(flow.fields, lists, strict=True)]
    known_rows = [
        [row for row in range(len(values)) if row != null]
        for values, null in zip(lists, nulls, strict=True)
    ]
    known = [[values[row] for row in rows] for values, rows in zip(lists, known_rows, strict=True)]
    categorize(flow, dict(enumerate(known)))

    longest = max(map(len, lists))
    takes_unknown = getattr(encoder, "handle_unknown", None) != "error"
    table: NDArray[Any] = np.empty((longest + takes_unknown, len(lists)), object)
    for place, values in enumerate(lists):
        table[:, place] = values[0]
        table[: len(values), place] = values
        if takes_unknown:
            table[longest, place] = _unknown_value(known[place])
    with warnings.catch_warnings(action="ignore"):
        output = encoder.transform(table)
    unknown_row = longest if takes_unknown else None
    # To an encoder that never saw one, a null is one more unknown value.
    missing_rows = [unknown_row if null is None else null for null in nulls]
    return Asked(output, known_rows, missing_rows, unknown_row)


def _null_row(flow: Flow, field: Field, values: list[Any]) -> int | None:
    rows = [row for row, value in enumerate(values) if pd.isna(value)]
    if len(rows) > 1 or (rows and values[rows[0]] is None and field.is_imputed):
        flow.refuse(
            f"it tells None from NaN in column {field.name!r}, and tabserve has one null. "
            "Replace None by NaN, and fit it again"
        )
    if rows and field.column and not field.is_imputed:
        field.column.null = values[rows[0]]
    return rows[0] if rows else None


def _unknown_value(known: list[Any]) -> Any:
    if known and isinstance(known[0], str):
        return max(known, key=len) + "?"
    return max(known, default=0) + 1
