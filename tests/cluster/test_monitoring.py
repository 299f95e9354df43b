"""The rules, the dashboard and the Compose file, against promtool and a real Prometheus."""

import json
import math
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.cluster.chart import DASHBOARD, RULES, Release
from tests.interop.conftest import EXAMPLES, ROOT, tabserve
from tests.interop.prometheus import prometheus

COMPOSE = ROOT / "deploy" / "compose"
CASES = Path(__file__).with_name("rule_cases.yaml")
GROUPS = yaml.safe_load(RULES.read_text())["groups"]
BOARD = json.loads(DASHBOARD.read_text())
PANELS = {panel["title"]: panel for panel in BOARD["panels"] if panel["type"] != "row"}


def rules(kind, groups=GROUPS):
    return {rule[kind]: rule for group in groups for rule in group["rules"] if kind in rule}


def promtool(*arguments):
    result = subprocess.run(["promtool", *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_rules_pass_their_cases():
    promtool("check", "rules", "--lint-fatal", RULES)
    promtool("test", "rules", CASES)


def test_every_alert_has_a_case_in_which_it_fires_and_says_what_to_do():
    for name, rule in rules("alert").items():
        assert f'alertname="{name}"' in CASES.read_text()
        assert rule["annotations"].keys() == {"summary", "description"}


def test_the_chart_ships_these_rules_and_this_dashboard():
    release = Release(prometheusRule={"enabled": True}, dashboard={"enabled": True})
    assert release.one("PrometheusRule")["spec"]["groups"] == GROUPS
    assert json.loads(release.one("ConfigMap")["data"]["tabserve.json"]) == BOARD


def test_the_chart_can_move_thresholds_and_leave_alerts_out(tmp_path):
    fixed = ["TabserveDown", "TabserveNoLiveModel", "TabserveModelGone", "TabserveLoadFailed"]
    thresholds = {name: 0.75 for name in rules("alert") if name not in fixed}
    release = Release(prometheusRule={"enabled": True, "thresholds": thresholds, "disabled": fixed})
    spec = release.one("PrometheusRule")["spec"]
    assert {
        name: rule["expr"].split() for name, rule in rules("alert", spec["groups"]).items()
    } == {name: [*rules("alert")[name]["expr"].split()[:-1], "0.75"] for name in thresholds}
    (tmp_path / "rules.yaml").write_text(json.dumps(spec))
    promtool("check", "rules", tmp_path / "rules.yaml")


def test_compose_publishes_on_loopback_and_mounts_what_is_there():
    command = ["docker-compose", "--file", COMPOSE / "compose.yaml", "config", "--format=json"]
    services = json.loads(subprocess.check_output(command))["services"]
    assert services.keys() == {"server", "prometheus", "grafana"}
    assert {port["host_ip"] for one in services.values() for port in one["ports"]} == {"127.0.0.1"}
    files = {
        mount["target"]: Path(mount["source"])
        for name in ("prometheus", "grafana")
        for mount in services[name]["volumes"]
        if mount["type"] == "bind"
    }
    assert all(file.is_file() for file in files.values())
    config = yaml.safe_load(files["/etc/prometheus/prometheus.yml"].read_text())
    assert [files[f"/etc/prometheus/{name}"] for name in config["rule_files"]] == [RULES]
    (provider,) = yaml.safe_load((COMPOSE / "grafana-dashboards.yaml").read_text())["providers"]
    assert files[f"{provider['options']['path']}/tabserve.json"] == DASHBOARD


@pytest.fixture(scope="module")
def query(server, repository, examples, tmp_path_factory, wait_for):
    """Asks Compose's Prometheus, once it has watched a rollout under good and bad requests."""
    folder = tmp_path_factory.mktemp("prometheus")
    model = repository / "rollout"
    for strength in (1, 0.1, 0.001):
        settings = ["--name=rollout", "--set", f"model__C={strength}"]
        tabserve("train", EXAMPLES / "penguins.yaml", "--models", repository, *settings)
    tabserve("promote", model, "2", "--canary", "50")
    tabserve("promote", model, "3", "--shadow")

    config = yaml.safe_load((COMPOSE / "prometheus.yaml").read_text())
    config["global"] = {"scrape_interval": "200ms", "evaluation_interval": "200ms"}
    config["scrape_configs"][0]["static_configs"] = [{"targets": [server.metrics_address]}]
    shutil.copy(RULES, folder)
    with prometheus(config, folder, wait_for) as ask:
        # A rate needs a sample from before the rows.
        ask('tabserve_shadow_rows_total{model="rollout"} == 0')
        rows = examples["penguins"].records()[:300]
        for row in rows[:60]:
            row.update(island="Atlantis", bill_length_mm=None, body_mass_g=90_000)
        for number in range(20):
            server.call("Predict", model="rollout", id=str(number), rows=rows)
        for version in (1, 2):
            request = {"model": "rollout", "version": version, "rows": [{"island": "Dream"}]}
            server.grpcurl("tabserve.v1.PredictionService/Predict", request=request)
        ask('sum(tabserve_requests_total{model="rollout"}) == 22')
        yield ask


def as_grafana_asks(expression, model):
    variables = {"$job": "tabserve", "$model": model, "$__rate_interval": "5m"}
    for name, value in variables.items():
        expression = expression.replace(name, value)
    return expression


def values(series, label):
    return {one["metric"].get(label): float(one["value"][1]) for one in series}


@pytest.mark.parametrize("title", PANELS)
def test_a_panel_gets_data_with_the_labels_of_its_legend(query, title):
    everything = BOARD["templating"]["list"][-1]["allValue"]
    for target in PANELS[title]["targets"]:
        for model in (everything, "rollout"):
            series = query(as_grafana_asks(target["expr"], model))
            assert all(math.isfinite(float(one["value"][1])) for one in series)
            legend = target["legendFormat"].replace("{{", "{").replace("}}", "}")
            assert len({legend.format(**one["metric"]) for one in series}) == len(series)


def test_the_panel_and_the_rule_give_the_unknown_rate_that_was_sent(query):
    panel = as_grafana_asks(PANELS["Unknown categories"]["targets"][0]["expr"], "rollout")
    assert values(query(panel), "column") == {"island": pytest.approx(0.2)}
    recorded = 'column:tabserve_unknown_categories_per_row:ratio_rate5m{column="island"}'
    assert len(query(f"{recorded} > 0.199 < 0.201")) == 2


@pytest.mark.parametrize("name", rules("record"))
def test_a_recording_rule_gets_data(query, name):
    assert query(f'{name}{{job="tabserve", model="rollout"}}')


def test_the_alerts_notice_what_was_wrong_with_the_real_traffic(query, repository):
    (repository / "broken/1").mkdir(parents=True)
    (repository / "broken/1/model.tabserve").write_text("half")
    for name in ("UnknownCategories", "Drift", "Refusals", "LoadFailed", "NoLiveModel"):
        assert query(f'ALERTS{{alertname="Tabserve{name}"}}')
