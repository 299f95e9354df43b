"""The public entry: translates a pipeline, and hands it to `tabserve import`."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from tabserve.exporting.errors import ExportError
from tabserve.exporting.handoff import build_handoff


def export(
    pipeline: Any,
    X: pd.DataFrame,
    *,
    name: str,
    models: str | os.PathLike[str] = "models",
    target: str = "target",
    positive_class: Any = None,
    data_version: str = "",
    program: str | os.PathLike[str] = "tabserve",
) -> dict[str, Any]:
    """Writes a fitted pipeline as a new version of the model `name`, and returns its metadata.

    Raises ExportError, and writes nothing, unless tabserve gives the pipeline's own answers.

    Args:
        pipeline: A fitted Pipeline, search or bare model.
        X: Training rows, in the types that the pipeline was fitted on. They give the contract's
            ranges and the drift profile, and are not stored.
        name: The model's name in the repository.
        models: The repository's folder.
        target: The column in which `tabserve evaluate` finds the true answers.
        positive_class: Which of two classes scores such as recall are about. By default the second.
        data_version: A label for the training data, which `tabserve versions` shows.
        program: The `tabserve` program, if it is not on the PATH.
    """
    found = shutil.which(program)
    if found is None:
        raise ExportError(
            f"cannot find the program {os.fspath(program)!r}, which seals the model. "
            "Put it on the PATH, or pass its path as program=."
        )
    handoff = build_handoff(pipeline, X, target, positive_class)
    handoff |= {"name": name, "data_version": data_version}
    # The file holds X, and only its owner can enter such a folder.
    with tempfile.TemporaryDirectory(prefix="tabserve-") as folder:
        file = Path(folder, "pipeline.json")
        file.write_text(json.dumps(handoff, separators=(",", ":"), allow_nan=False))
        command = [os.fspath(found), "import", str(file), "--json", f"--models={os.fspath(models)}"]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode != 0:
        reason = result.stderr.strip().removeprefix("tabserve: error: ")
        raise ExportError(reason or f"tabserve import ended with status {result.returncode}.")
    metadata: dict[str, Any] = json.loads(result.stdout)
    return metadata
