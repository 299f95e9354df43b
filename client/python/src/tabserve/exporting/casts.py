"""Conversions between numbers and categories, which the original makes without saying so."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tabserve.exporting.columns import Kind
from tabserve.exporting.fields import Field
from tabserve.exporting.flow import Flow
from tabserve.exporting.messages import doubles


def categorize(flow: Flow, categories: Mapping[int, Sequence[Any]]) -> None:
    """Gives each of those fields the codes of its list, and makes any other value unknown.

    The flow's fields are left as they were, since the next step consumes them.
    """
    columns = []
    for position, values in categories.items():
        field = flow.fields[position]
        texts = [_spell(flow, field, value) for value in values]
        if field.column:
            field.column.categories.update(zip(texts, values, strict=True))
        kind = Kind.NUMBERS if field.kind is Kind.NUMBER else field.kind
        listed = {"kind": kind.name, "values": texts, "case_sensitive": True}
        columns.append({"field": position, "categories": listed})
    if columns:
        flow.add("categorize", columns=columns)


def _spell(flow: Flow, field: Field, value: Any) -> str:
    if field.kind is Kind.UNSUPPORTED:
        flow.refuse(f"column {field.name!r} holds {field.kind.value}. Convert it, or drop it")
    text = field.kind.spell(value)
    if text is None:
        flow.refuse(
            f"it knows {value!r} as a category of column {field.name!r}, which holds "
            f"{field.kind.value} in X. Fit and export it with that column as texts"
        )
    return text


def look_up(
    flow: Flow, values: Sequence[Any], numbers: Sequence[float], *, refuse_unknown: bool
) -> None:
    """Turns the flow's one field into the numbers of its values. Others become gaps."""
    categorize(flow, {0: values})
    feature = {"numbers": doubles(numbers), "unknown": "NaN"}
    flow.add("category_lookup", columns=[{"features": [feature]}], refuse_unknown=refuse_unknown)
    flow.fields = [replace(flow.fields[0], column=None, is_categorical=False)]


def to_numbers(flow: Flow, positions: Iterable[int] | None = None) -> None:
    """Reads the categories among those fields, or among all, as the numbers that they are."""

    def convert(one: Flow, _: int) -> None:
        name, column = one.fields[0].name, one.fields[0].column
        if column is None or column.kind not in (Kind.BOOLEANS, Kind.NUMBERS):
            flow.refuse(
                f"it needs numbers, and column {name!r} holds {one.fields[0].kind.value}. "
                "Encode that column, or convert it in X"
            )
        is_boolean = column.kind is Kind.BOOLEANS
        values = [False, True] if is_boolean else column.cells.cat.categories.tolist()
        look_up(one, values, values, refuse_unknown=True)

    among = range(len(flow.fields)) if positions is None else positions
    flow.change_each([position for position in among if flow.fields[position].column], convert)


def to_doubles(flow: Flow) -> None:
    """to_numbers, for a step that computes in the precision of what it is given."""
    to_numbers(flow)
    dtype = np.result_type(*{one.dtype for one in flow.fields})
    if dtype.kind == "f" and dtype != np.float64:
        flow.refuse(
            f"it is given {dtype} and so computes in {dtype}, where tabserve uses float64. "
            "Give it float64, as in X.astype(float)"
        )
