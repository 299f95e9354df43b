"""What the chart makes of values, and which it refuses."""

import json
import re
import subprocess

import pytest

from tests.cluster.chart import CHART, RETRAINING, TRAINING, Release, helm, pod_of, template
from tests.interop.conftest import PROGRAMS

ON = {"enabled": True}


def test_helm_finds_nothing_to_warn_of():
    result = helm("lint", "--strict", "--kube-version=1.29.0", values={})
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"replicas": 3}, "replicas"),
        ({"autoscaling": {"enable": True}}, "enable"),
        ({"server": {"flags": {"max-row": 5}}}, "max-row"),
        ({"server": {"flags": {"listen": "127.0.0.1:1"}}}, "listen"),
        ({"server": {"resources": {"limits": {"memroy": "1Gi"}}}}, "memroy"),
        ({"models": {"source": "configMap"}}, "configMap/name"),
        ({"models": {"source": "initContainer"}}, "image"),
        ({"models": {"source": "image"}, "toolbox": ON}, "models.source must be claim"),
        ({"tls": {"requireClientCertificate": True}}, "secretName"),
        ({"networkPolicy": {"clients": [{"podSelecter": {}}]}}, "podSelecter"),
        ({"prometheusRule": {"disabled": ["TabserveSlo"]}}, "disabled"),
        ({"search": ON}, "training/spec"),
        ({"training": TRAINING, "retraining": ON}, "gate/require"),
        ({"training": TRAINING, "retraining": RETRAINING | {"canaryPercent": 101}}, "Percent"),
        ({"training": TRAINING | {"model": "../other"}}, "training/model"),
    ],
)
def test_a_mistake_is_refused_by_name(values, complaint):
    result = template(values)
    assert result.returncode != 0
    assert complaint in result.stderr


def test_every_flag_of_the_server_is_set_by_the_chart_or_open_to_the_user():
    usage = subprocess.check_output([PROGRAMS / "tabserve-server", "--help"], text=True)
    flags = set(re.findall(r"^ +--([a-z-]+).*?Env:", usage, re.MULTILINE)) - {"probe"}
    schema = json.loads((CHART / "values.schema.json").read_text())
    open_flags = schema["properties"]["server"]["properties"]["flags"]["propertyNames"]["enum"]
    release = Release(tls={"secretName": "s", "requireClientCertificate": True})
    arguments = pod_of(release.one("Deployment"))["containers"][0]["args"]
    assert flags == {*open_flags, *(argument[2:].split("=")[0] for argument in arguments)}


def test_selectors_pick_the_servers_and_no_other_pod():
    others = {"toolbox": ON, "training": TRAINING, "retraining": RETRAINING, "search": ON}
    release = Release(networkPolicy=ON, **others)
    workloads = release.all("Deployment") + release.all("CronJob") + release.all("Job")

    def picked(selector):
        return [
            one["metadata"]["name"]
            for one in workloads
            if selector.items()
            <= one["spec"].get("jobTemplate", one)["spec"]["template"]["metadata"]["labels"].items()
        ]

    for selector in (
        *(service["spec"]["selector"] for service in release.all("Service")),
        release.one("PodDisruptionBudget")["spec"]["selector"]["matchLabels"],
        release.one("NetworkPolicy")["spec"]["podSelector"]["matchLabels"],
    ):
        assert picked(selector) == ["shop-tabserve"]


def test_the_service_monitor_picks_the_one_service_that_has_the_metrics():
    release = Release(serviceMonitor=ON)
    monitor = release.one("ServiceMonitor")["spec"]
    for service in release.all("Service"):
        is_picked = (
            monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
        )
        ports = [port["name"] for port in service["spec"]["ports"]]
        is_headless = service["spec"].get("clusterIP") == "None"
        assert is_picked == (monitor["endpoints"][0]["port"] in ports) == is_headless


def test_an_empty_list_of_peers_admits_nobody():
    policy = Release(networkPolicy=ON | {"clients": []}).one("NetworkPolicy")["spec"]
    assert [rule["ports"] for rule in policy["ingress"]] == [[{"port": "metrics"}]]


def test_an_upgrade_does_not_undo_the_autoscaler():
    release = Release(autoscaling=ON)
    target = release.one("HorizontalPodAutoscaler")["spec"]["scaleTargetRef"]
    assert "replicas" not in release.one(target["kind"], target["name"])["spec"]
