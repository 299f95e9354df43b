"""Starts servers on one core, and sends them load from another."""

import json
import os
import subprocess
import time
from types import SimpleNamespace

import numpy as np

from tests.bench.harness import PROGRAMS, shared_data

CORES = sorted(os.sched_getaffinity(0))
# The unary method that each form of request is sent to.
METHODS = {
    "columns": "/tabserve.v1.PredictionService/Predict",
    "rows": "/tabserve.v1.PredictionService/Predict",
    "tensors": "/inference.GRPCInferenceService/ModelInfer",
}


def start_on(core, program, *arguments, **streams):
    command = ["taskset", "--cpu-list", core, PROGRAMS / program, *arguments]
    return subprocess.Popen(list(map(str, command)), text=True, **streams)


class Server:
    """A server on a free loopback port. It is killed at the end of its `with` block."""

    def __init__(self, program, *arguments):
        start = time.perf_counter()
        self._process = start_on(CORES[0], program, *arguments, stderr=subprocess.PIPE)
        log = ""
        for line in self._process.stderr:
            log += line
            if '"event":"ready"' in line:
                self.seconds_to_ready = time.perf_counter() - start
                self.address = json.loads(line)["listen"]
                self.pid = self._process.pid
                return
        raise RuntimeError(f"{program} did not start: {log}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    def resident_bytes(self):
        with open(f"/proc/{self.pid}/statm") as sizes:
            return int(sizes.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


class Tabserve(Server):
    """tabserve-server with its default checks and metrics, on one artifact."""

    def __init__(self, metadata, *flags, data=None):
        ports = ["--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"]
        super().__init__("tabserve-server", "--models", metadata["path"], *ports, *flags)
        self.model = metadata["name"]
        self.data = data or shared_data("adult.csv")

    def start_load(self, to=None, **flags):
        """Starts sending this model's requests here, or `to` a yardstick. See send_load.cc."""
        to = to or self
        flags |= {"server": to.address, "pid": to.pid, "tabserve": self.address}
        flags |= {"model": self.model, "data": self.data}
        arguments = [f"--{name}={value}" for name, value in flags.items()]
        return start_on(CORES[-1], "send_load", *arguments, stdout=subprocess.PIPE)

    def measure(self, to=None, **flags):
        """The cheapest of three rounds, none of which may have a failure."""
        rounds = rounds_of(self.start_load(to, rounds=3, **flags))
        if any(one.failures for one in rounds):
            raise RuntimeError(f"Requests failed: {rounds}")
        return min(rounds, key=lambda one: one.cpu)

    def measure_onnx(self, onnx, expected, scratch, **flags):
        """The same of the ONNX Runtime server, whose first answer must be `expected`."""
        answer = scratch / "answer"
        result = self.measure(onnx, rows=len(expected), answer_file=answer, **flags)
        served = np.fromfile(answer, np.float32).reshape(expected.shape)
        # A few rows fall on the other side of a split once it is rounded to FP32.
        if np.abs(served - expected).mean() > 2e-3:
            raise RuntimeError("The ONNX model does not answer as scikit-learn does.")
        return result

    def costs_in_turns(self, servers, **flags):
        """The CPU per request of servers that are close, on a machine whose speed drifts."""
        turns = [[self.measure(to, seconds=0.15, **flags).cpu for to in servers] for _ in range(3)]
        return map(min, zip(*turns, strict=True))


def rounds_of(load):
    """Waits for a load to end, and returns its rounds."""
    lines = load.communicate()[0].splitlines()
    if load.returncode != 0:
        raise RuntimeError("send_load failed")
    return [SimpleNamespace(**json.loads(line)) for line in lines]
