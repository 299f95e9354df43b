"""Tables of unusual shapes, from a new seed at each run, through each way of calling tabserve."""

import secrets
import warnings
from functools import cache, partial

from tests.bench.shapes import commands, fitted, large, served
from tests.bench.shapes.tables import SHAPES, generate


def run(bench):
    warnings.simplefilter("ignore")
    seed = secrets.randbelow(10_000)
    for shape in SHAPES:
        make_table = cache(partial(generate, bench.scratch, shape, seed))
        fitted.run(bench, shape, make_table)
        served.run(bench, shape, make_table)
        if bench.wants(f"Command, {shape.name}"):
            pipeline, rivals = fitted.logistic(make_table())
            commands.run(bench, shape, make_table(), pipeline, rivals["scikit-learn"][0])
    large.run(bench, seed)
    print(f"\nThe seed was {seed}.")
