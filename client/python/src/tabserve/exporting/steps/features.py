"""Steps that bin, multiply, map or select features."""

from typing import Any

import numpy as np

from tabserve.exporting.casts import to_doubles
from tabserve.exporting.fields import DOUBLE, Field
from tabserve.exporting.flow import Flow
from tabserve.exporting.messages import doubles

FUNCTIONS = {np.log: "LOG", np.log1p: "LOG1P", np.exp: "EXP", np.expm1: "EXPM1", np.sqrt: "SQRT"}


def selector(fitted: Any, flow: Flow) -> None:
    flow.select(fitted.get_support())


def k_bins_discretizer(fitted: Any, flow: Flow) -> None:
    flow.allow(fitted, "dtype", None, np.float64)
    to_doubles(flow)
    one_hot = fitted.encode != "ordinal"
    bins = [{"inner_edges": doubles(edges[1:-1])} for edges in fitted.bin_edges_]
    flow.add("discretizer", bins=bins, one_hot=one_hot)
    names = [flow.fields[position].name for position in flow.field_positions()]
    flow.fields = [
        Field(name, indicators=count) if one_hot else Field(name, codes=tuple(range(count)))
        for name, count in zip(names, fitted.n_bins_.tolist(), strict=True)
    ]
    flow.is_sparse = fitted.encode == "onehot"


def polynomial_features(fitted: Any, flow: Flow) -> None:
    to_doubles(flow)
    most = int(np.max(fitted.degree))
    if flow.is_sparse and most > 2:
        flow.refuse("above degree 2 it rounds differently for a sparse matrix. Give it a dense one")
    flow.require_complete()
    flow.expand_indicators()
    settings = {"interaction_only": fitted.interaction_only, "include_bias": fitted.include_bias}
    flow.add("polynomial_features", degree=most, **settings)

    # The runtime makes every degree from 1, so the lower ones are dropped afterwards.
    every = type(fitted)(max(most, 1), **settings).fit(np.zeros((1, flow.width)))
    flow.fields = [Field("a product")] * every.n_output_features_
    unwanted = every.n_output_features_ - fitted.n_output_features_
    if unwanted:
        kept = np.ones(flow.width, bool)
        kept[int(fitted.include_bias) :][:unwanted] = False
        flow.select(kept)


def function_transformer(fitted: Any, flow: Flow) -> None:
    if fitted.func is None:
        return
    if not isinstance(fitted.func, np.ufunc) or fitted.func not in FUNCTIONS:
        names = ", ".join(f"np.{function.__name__}" for function in FUNCTIONS)
        flow.refuse(f"tabserve runs no Python, so func must be one of {names}")
    flow.allow(fitted, "kw_args", None, {})
    to_doubles(flow)
    for one in flow.fields:
        if np.result_type(one.dtype, np.float16) != DOUBLE:
            flow.refuse(f"NumPy rounds its result for the {one.dtype} of {one.name!r}. Use float64")
    flow.add("function_transformer", function=FUNCTIONS[fitted.func], keeps_infinities=True)
    flow.fields = [flow.fields[position].computed() for position in flow.field_positions()]
