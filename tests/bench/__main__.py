"""Runs the named suites, or all. `SUITE:WORD` runs only the lines whose names hold WORD.

A suite is a folder here whose `suite.py` has `run(bench)`.
"""

import importlib
import sys
import tempfile
from pathlib import Path

from tests.bench.harness import Bench

suites = sorted(path.parent.name for path in Path(__file__).parent.glob("*/suite.py"))
for argument in sys.argv[1:] or suites:
    name, _, word = argument.partition(":")
    if name not in suites:
        sys.exit(f"There is no suite '{name}'. The suites are: {', '.join(suites)}")
    with tempfile.TemporaryDirectory(prefix="tabserve-bench-") as scratch:
        bench = Bench(name, Path(scratch), word)
        importlib.import_module(f"tests.bench.{name}.suite").run(bench)
