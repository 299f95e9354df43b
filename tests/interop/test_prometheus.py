import json
import socket
import subprocess
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

UNKNOWN_RATE = (
    "rate(tabserve_unknown_categories_total[5m])"
    " / ignoring(column) group_left rate(tabserve_rows_total[5m])"
)


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture
def query(server, tmp_path, wait_for):
    """Starts Prometheus. Gives a function that waits for a PromQL query to return some series."""
    job = {"job_name": "tabserve", "static_configs": [{"targets": [server.metrics_address]}]}
    config = tmp_path / "prometheus.yaml"
    config.write_text(json.dumps({"global": {"scrape_interval": "200ms"}, "scrape_configs": [job]}))
    address, log = free_address(), tmp_path / "log"
    command = [
        "prometheus",
        f"--config.file={config}",
        f"--storage.tsdb.path={tmp_path / 'data'}",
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


def test_promql_returns_the_unknown_category_rate_that_was_sent(server, examples, query):
    # A rate needs a sample from before the rows.
    query('tabserve_rows_total{model="penguins"} == 0')
    rows = examples["penguins"].records()[:200]
    for row in rows[:30]:
        row["island"] = "Atlantis"
    server.call("Predict", model="penguins", rows=rows)
    query('tabserve_rows_total{model="penguins"} == 200')
    query('tabserve_unknown_categories_total{model="penguins", column="island"} == 30')

    rates = {
        series["metric"]["column"]: float(series["value"][1])
        for series in query(UNKNOWN_RATE)
        if series["metric"]["model"] == "penguins"
    }
    assert rates["island"] == pytest.approx(0.15, rel=1e-9)
    assert rates["sex"] == 0


def test_promtool_finds_nothing_wrong(server, examples):
    for name in ("breast_cancer", "diabetes"):
        server.call("Predict", model=name, rows=examples[name].records())
    server.grpcurl("tabserve.v1.PredictionService/Predict", request={"model": "puffins"})
    with urlopen(f"http://{server.metrics_address}/metrics") as reply:
        page = reply.read().decode()
    assert 'code="NOT_FOUND"' in page
    command = ["promtool", "check", "metrics"]
    result = subprocess.run(command, input=page, capture_output=True, text=True)
    assert (result.returncode, result.stdout + result.stderr) == (0, "")
