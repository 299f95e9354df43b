"""Boosted trees on a large batch, in process and on one thread, per row and tree."""

from pathlib import Path

import numpy as np
import onnxmltools
import onnxruntime
from onnxmltools.convert.common.data_types import FloatTensorType

from tests.bench.harness import apply_seconds, seconds
from tests.bench.trees import ours, peers, tables


def onnx_seconds(table):
    def floats(rows):
        return np.ascontiguousarray(table.features(rows, "codes"), dtype=np.float32)

    model = peers.light(table).fit(floats(table.train), table.labels)
    x = floats(table.test)
    graph = onnxmltools.convert_lightgbm(
        model, initial_types=[("x", FloatTensorType([None, x.shape[1]]))], zipmap=False
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
    return seconds(lambda: session.run(None, {"x": x}))


def run(bench):
    jobs = {"adult": tables.adult, "28 numbers": lambda folder: tables.made_up(folder, 50_000, 28)}
    for name, make in jobs.items():
        if not bench.wants(job := f"In process, boosting, {name}"):
            continue
        table = make(bench.scratch)
        model = ours.train(bench, table, [ours.BOOSTING])["path"]
        our_time = apply_seconds(model, table.spec["holdout"]["path"], threads=1)
        work = len(table.test) * peers.ROUNDS
        goal = 22 if "avx512bw" in Path("/proc/cpuinfo").read_text() else 12
        theirs = {"ONNX Runtime": onnx_seconds(table) / work}
        bench.line(job, our_time / work, theirs, goal, "per row and tree")
