"""Writes the tables and the golden files that the parity tests read.

    python -m tests.parity [FAMILY...]

It needs scikit-learn and imbalanced-learn, which `./run interop` installs. A family is a module in
families/ whose `cases()` yields the cases of cases.py.
"""

import importlib
import json
import sys
from pathlib import Path

from tests.parity import tables

HERE = Path(__file__).parent

tables.write()
train, test = tables.read("train"), tables.read("test")
for family in sys.argv[1:] or sorted(path.stem for path in HERE.glob("families/*.py")):
    cases = importlib.import_module(f"tests.parity.families.{family}").cases()
    lines = [json.dumps(case.golden(train, test), allow_nan=False) + "\n" for case in cases]
    (HERE / "golden" / f"{family}.jsonl").write_text("".join(lines))
    print(f"{family}: {len(lines)} cases")
