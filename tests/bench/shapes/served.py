"""One fitted pipeline, exported to tabserve and to ONNX, and called in each way.

A form's figure is the server's CPU per request. ONNX Runtime always gets its best form, in which
all numbers are one tensor. `Client.predict` is the time from DataFrame to DataFrame, beside the
pipeline in process. A form that misses its goal is also sent to a bare gRPC server, whose reply has
the size of the probabilities, to show what ratio the bytes alone allow.
"""

from functools import partial

import numpy as np
from lightgbm import LGBMClassifier
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

import tabserve
from tests.bench.exported.formats import export
from tests.bench.harness import duration, seconds
from tests.bench.serving.models import write_onnx
from tests.bench.serving.servers import METHODS, Server, Tabserve

FORMS = ("columns", "stream", "tensors", "rows")
# ONNX Runtime expands one-hot columns, and a request's features must fit in memory.
MOST_FEATURES = 100_000_000


def logistic(numbers, texts):
    scale = make_pipeline(SimpleImputer(), StandardScaler())
    encode = OneHotEncoder(handle_unknown="ignore")
    prepare = make_column_transformer((scale, numbers), (encode, texts))
    return make_pipeline(prepare, LogisticRegression(max_iter=30))


def boosting(numbers, texts):
    encode = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    prepare = make_column_transformer(("passthrough", numbers), (encode, texts))
    return make_pipeline(prepare, LGBMClassifier(n_estimators=40, reg_lambda=1, verbose=-1))


def compare(bench, job, shape, table, model):
    x = table.features(table.train, "text")
    positions = list(range(x.shape[1]))
    pipeline = model(positions[: shape.numbers], positions[shape.numbers :])
    pipeline.fit(x, table.labels)
    inputs = [("numbers", FloatTensorType([None, shape.numbers]))]
    inputs += [(name, StringTensorType([None, 1])) for name in x.columns[shape.numbers :]]
    write_onnx(bench.scratch / "model.onnx", pipeline, inputs)
    metadata = export(pipeline, x, bench.scratch)
    x[: shape.largest_request].to_csv(data := bench.scratch / "requests.csv", index=False)

    largest = min(shape.largest_request, MOST_FEATURES // pipeline[-1].n_features_in_)
    with (
        Tabserve(metadata, data=data) as ours,
        Server("onnx_server", bench.scratch / "model.onnx") as onnx,
        tabserve.Client(ours.address) as client,
    ):
        for rows in (1, 100, largest):
            name, frame = f"{job}, {rows:,} a call", x[:rows]
            expected = pipeline.predict_proba(frame)
            load = {
                "in_flight": 32 if rows == 1 else 2,
                "most_requests": max(1, 2_000_000 // frame.size),
                "seconds": 0.1,
            }
            peer = ours.measure_onnx(onnx, expected, bench.scratch, form="matrix", **load)
            for form in FORMS:
                cost = ours.measure(form=form, rows=rows, **load).cpu
                notes = ""
                if form in METHODS and peer.cpu < 2 * cost:
                    with Server("bare_server", METHODS[form], expected.nbytes) as bare:
                        floor = ours.measure(bare, form=form, rows=rows, **load).cpu
                    notes = f"bare gRPC {duration(floor)}, {peer.cpu / floor:.2g}x"
                bench.line(f"{name}: {form}", cost, {"ONNX Runtime": peer.cpu}, notes=notes)

            call = partial(client.predict, metadata["name"], frame)
            np.testing.assert_allclose(call().filter(like="probability_"), expected, atol=1e-9)
            timed = partial(seconds, budget=0.3, most=30)
            theirs = {"the pipeline": timed(partial(pipeline.predict_proba, frame))}
            bench.line(f"{name}: `Client.predict`", timed(call), theirs)


def run(bench, shape, make_table):
    for model in (logistic, boosting):
        if bench.wants(job := f"Served {model.__name__}, {shape.name}"):
            compare(bench, job, shape, make_table(), model)
