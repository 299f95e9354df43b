"""A real Prometheus on loopback."""

import json
import socket
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode
from urllib.request import urlopen


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def prometheus(config, folder, wait_for):
    """Gives a function that waits for a PromQL query to return some series."""
    (folder / "prometheus.yaml").write_text(json.dumps(config))
    address, log = free_address(), folder / "log"
    command = [
        "prometheus",
        f"--config.file={folder / 'prometheus.yaml'}",
        f"--storage.tsdb.path={folder / 'data'}",
        f"--web.listen-address={address}",
    ]

    def ask(promql):
        if "Server is ready" not in log.read_text():
            return []
        with urlopen(f"http://{address}/api/v1/query?{urlencode({'query': promql})}") as reply:
            return json.load(reply)["data"]["result"]

    with log.open("w") as sink, subprocess.Popen(command, stderr=sink) as process:
        try:
            yield lambda promql: wait_for(lambda: ask(promql), log)
        finally:
            process.kill()
