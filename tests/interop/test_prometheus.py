import subprocess
from urllib.request import urlopen

import pytest

from tests.interop.prometheus import prometheus

UNKNOWN_RATE = (
    "rate(tabserve_unknown_categories_total[5m])"
    " / ignoring(column) group_left rate(tabserve_rows_total[5m])"
)


@pytest.fixture
def query(server, tmp_path, wait_for):
    job = {"job_name": "tabserve", "static_configs": [{"targets": [server.metrics_address]}]}
    config = {"global": {"scrape_interval": "200ms"}, "scrape_configs": [job]}
    with prometheus(config, tmp_path, wait_for) as ask:
        yield ask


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
