"""One repository of the example models, and a server for each test file."""

import csv
import io
import json
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "build" / "bin"
EXAMPLES = ROOT / "examples"

# Everything here is on loopback, whatever proxy the machine has.
os.environ["no_proxy"] = os.environ["NO_PROXY"] = "127.0.0.1"


def tabserve(*arguments):
    command = [PROGRAMS / "tabserve", *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def read_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@dataclass
class Example:
    """A table's rows as text, with what `tabserve predict` answers for them."""

    rows: list[dict]
    predictions: list[str]
    probabilities: list[list[float]]
    # From each required column to its type.
    types: dict[str, str]

    def cells(self, column):
        """The column's values as numbers or text, with None for a gap."""
        convert = float if self.types[column] == "number" else str
        return [None if row[column] in ("", "NA") else convert(row[column]) for row in self.rows]

    def records(self):
        columns = zip(*map(self.cells, self.types), strict=True)
        return [dict(zip(self.types, cells, strict=True)) for cells in columns]


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="session")
def examples(repository):
    def train(name):
        table = EXAMPLES / f"{name}.csv"
        printed = tabserve("train", table.with_suffix(".yaml"), "--models", repository, "--json")
        answers = read_rows(tabserve("predict", repository / name, table))
        return Example(
            rows=read_rows(table.read_text()),
            predictions=[answer.pop("prediction") for answer in answers],
            probabilities=[list(map(float, answer.values())) for answer in answers],
            types={one["name"]: one["type"] for one in json.loads(printed)["contract"]["columns"]},
        )

    return {name: train(name) for name in ("penguins", "breast_cancer", "diabetes")}


@dataclass
class Server:
    address: str
    metrics_address: str

    def grpcurl(self, *arguments, request=None):
        """Runs grpcurl with no proto files, so that it has only reflection to go on."""
        data = [] if request is None else ["-d", "@"]
        command = ["grpcurl", "-plaintext", *data, self.address, *arguments]
        text = json.dumps(request)
        return subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)

    def call(self, method, **request):
        result = self.grpcurl(f"tabserve.v1.PredictionService/{method}", request=request)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)


@pytest.fixture(scope="module")
def server(repository, examples, tmp_path_factory, wait_for):
    log = tmp_path_factory.mktemp("server") / "log"
    ports = ["--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"]
    command = [PROGRAMS / "tabserve-server", "--models", repository, *ports]
    with log.open("w") as sink, subprocess.Popen(command, stderr=sink) as process:
        try:
            line = wait_for(lambda: re.search(r'.*"event":"ready".*\n', log.read_text()), log)
            ready = json.loads(line[0])
            yield Server(ready["listen"], ready["metrics_listen"])
        finally:
            process.kill()


@pytest.fixture(scope="session")
def wait_for():
    def wait(find, log):
        """What `find` returns once that is true. Fails with the log after half a minute."""
        deadline = time.monotonic() + 30
        while not (found := find()):
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        return found

    return wait
