"""Real servers for the tests to call."""

import json
import subprocess
import threading
from contextlib import ExitStack

import pytest

from tests.interop.conftest import PROGRAMS


@pytest.fixture(scope="module")
def serve():
    """`serve(models, *flags)` starts a server that lasts for the file, and returns its address."""

    def start(models, *flags, listen="127.0.0.1:0"):
        ports = ["--listen", listen, "--metrics-listen", "127.0.0.1:0"]
        command = [PROGRAMS / "tabserve-server", "--models", models, *ports, *flags]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        servers.callback(process.wait)
        servers.callback(process.kill)
        log = ""
        for line in process.stderr:
            log += line
            if '"event":"ready"' in line or '"event":"listening"' in line:
                threading.Thread(target=drain, args=[process.stderr], daemon=True).start()
                return json.loads(line)["listen"]
        pytest.fail(f"The server did not start: {log}")

    def drain(log):
        with log:
            log.read()

    with ExitStack() as servers:
        yield start
