"""What each method of a client does, apart from waiting, so that both clients share it.

A dialogue yields each RPC that it wants made, and is sent the response's bytes.
"""

import json
import warnings
from collections.abc import Generator
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
import pandas as pd

from tabserve.client import messages
from tabserve.client.answers import Answers
from tabserve.client.channel import SERVICE
from tabserve.client.errors import UnknownCategoryWarning
from tabserve.client.table import Rows, Table

# Under the 4 MiB that gRPC proxies usually allow.
PART_BYTES = 4_000_000


class Rpc(NamedTuple):
    method: str
    request: bytes
    # For reading a refusal: where its rows begin among the caller's, and which form they have.
    first_row: int = 0
    has_rows: bool = False

    @property
    def path(self) -> str:
        return f"/{SERVICE}/{self.method}"


Result = TypeVar("Result")
Dialogue = Generator[Rpc, bytes, Result]


def advance(dialogue: Dialogue[Result], reply: bytes | None) -> Rpc | Result:
    """The next RPC, or the result. The first call has no reply."""
    try:
        return next(dialogue) if reply is None else dialogue.send(reply)
    except StopIteration as end:
        return cast(Result, end.value)


def predict(rows: Rows, part_rows: int, **header: Any) -> Dialogue[pd.DataFrame]:
    """`header` has the fields of PredictRequest other than the rows."""
    table = Table(rows)
    answers = Answers()
    for part in table.parts(part_rows, PART_BYTES):
        request = table.encode(part, messages.PredictRequest(**header))
        reply = yield Rpc("Predict", request, part.start, table.needs_rows)
        response = messages.PredictResponse.FromString(reply)
        # The version that answers the first part answers them all.
        header["version"] = response.version
        answers.add(response, part.stop - part.start)
    if answers.lacks_numbers():
        # An answer of no rows does not show whether the model has probabilities.
        model = yield from describe(header["model"], header["version"])
        answers.add_numbers(model["answer"], np.empty(0))
    return answers.frame(table.index, header["partial"])


def warn_of_unknown_categories(answers: pd.DataFrame) -> pd.DataFrame:
    """The text has no counts or values, so Python shows it once for each column and caller."""
    for warning in answers.attrs["warnings"]:
        if warning["reason"] == "unknown_category":
            text = (
                f"column {warning['column']!r} has categories that model "
                f"{answers.attrs['model']!r} never saw. See attrs['warnings'] of the answers."
            )
            warnings.warn(text, UnknownCategoryWarning, stacklevel=3)
    return answers


def describe(model: str, version: int) -> Dialogue[dict[str, Any]]:
    request = messages.GetModelRequest(model=model, version=version)
    reply = yield Rpc("GetModel", request.SerializeToString())
    described = messages.as_dict(messages.GetModelResponse.FromString(reply))
    return described | {"metadata": json.loads(described["metadata"] or "{}")}


def models() -> Dialogue[dict[str, list[dict[str, Any]]]]:
    reply = yield Rpc("ListModels", b"")
    listed = messages.ListModelsResponse.FromString(reply).models
    return {model.name: list(map(messages.as_dict, model.versions)) for model in listed}
