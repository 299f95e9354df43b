"""The Deployment's rendered container, run as the real server."""

import json
import shutil
import subprocess
import time
from urllib.request import urlopen

import grpc
import pytest
from google.protobuf.wrappers_pb2 import Int32Value, StringValue

from tests.cluster.chart import Release, pod_of
from tests.interop.conftest import EXAMPLES, PROGRAMS, read_rows

CLAIM = "shop-tabserve-models"
SERVING = 1


class Replica:
    def __init__(self, node, wait_for, **values):
        self.release = Release(**values)
        self.pod = pod_of(self.release.one("Deployment"))
        for container in self.pod.get("initContainers", []):
            assert node.start(self.pod, container).wait() == 0
        self.running = node.start(self.pod)
        self.wait_for = lambda find: wait_for(find, self.running.log)
        self.wait_for(lambda: '"health_listen"' in self.running.log.read_text())
        assert self.passes("startupProbe")

    def address(self, name):
        """Where the headless Service's port of this name leads."""
        service = self.release.one("Service", "shop-tabserve-headless")
        (target,) = [one["targetPort"] for one in service["spec"]["ports"] if one["name"] == name]
        ports = {one["name"]: one["containerPort"] for one in self.pod["containers"][0]["ports"]}
        return self.running.addresses[ports[target]]

    def passes(self, probe):
        settings = self.pod["containers"][0][probe]["grpc"]
        # The health port has no reflection. On the wire, its messages are these two wrappers.
        request = StringValue(value=settings["service"]).SerializeToString()
        with grpc.insecure_channel(self.running.addresses[settings["port"]]) as channel:
            check = channel.unary_unary("/grpc.health.v1.Health/Check")
            reply = check(request, timeout=30)
        return Int32Value.FromString(reply).value == SERVING

    def predict(self, *flags):
        command = [PROGRAMS / "tabserve-client", "--server", self.address("grpc"), "--attempts=1"]
        command += [*flags, "predict", "penguins", EXAMPLES / "penguins.csv"]
        printed = subprocess.run(command, capture_output=True, text=True).stdout
        return [row["prediction"] for row in read_rows(printed)]


@pytest.fixture
def start(node, wait_for):
    return lambda **values: Replica(node, wait_for, **values)


@pytest.fixture
def expected(examples):
    return examples["penguins"].predictions


def test_a_replica_waits_for_a_model_serves_it_and_drains(start, node, repository, expected):
    replica = start(server={"drainDelaySeconds": 6})
    assert replica.passes("livenessProbe")
    assert not replica.passes("readinessProbe")

    shutil.copytree(repository / "penguins", node.volume(CLAIM) / "penguins")
    replica.wait_for(lambda: replica.passes("readinessProbe"))
    assert replica.predict() == expected
    with urlopen(f"http://{replica.address('metrics')}/metrics") as page:
        assert b'tabserve_rows_total{model="penguins",version="1"} 344' in page.read()

    replica.running.process.terminate()
    signalled = time.monotonic()
    replica.wait_for(lambda: not replica.passes("readinessProbe"))
    assert replica.predict() == expected
    assert replica.running.wait() == 0
    assert time.monotonic() - signalled >= 6
    assert replica.pod["terminationGracePeriodSeconds"] > 6 + 20


def test_a_config_map_with_one_artifact_is_served(start, node, repository, expected):
    shutil.copy(repository / "penguins/1/model.tabserve", node.volume("small"))
    replica = start(models={"source": "configMap", "configMap": {"name": "small"}})
    assert replica.predict() == expected


def test_what_an_init_container_fetches_is_served(start, node, repository, expected):
    shutil.copytree(repository / "penguins", node.volume("store") / "penguins")
    fetch = {
        "image": "fetch:1",
        "command": ["cp", "-r", "/store/penguins", "/models"],
        "volumeMounts": [{"name": "store", "mountPath": "/store"}],
    }
    replica = start(
        models={"source": "initContainer", "initContainer": fetch},
        server={"extraVolumes": [{"name": "store", "emptyDir": {}}]},
    )
    assert replica.predict() == expected


def test_flags_of_every_type_reach_the_server(start, node, repository, expected):
    shutil.copytree(repository / "penguins", node.volume(CLAIM) / "penguins")
    flags = {
        "threads": 3,
        "max-rows": 2_000_000,
        "max-request-bytes": "8MiB",
        "poll-interval": 0.5,
        "allow-compression": False,
        "request-log": "/log",
        "request-log-sample": 1,
    }
    volume, mount = {"name": "log", "emptyDir": {}}, {"name": "log", "mountPath": "/log"}
    replica = start(server={"flags": flags, "extraVolumes": [volume], "extraVolumeMounts": [mount]})
    assert replica.predict() == expected
    events = map(json.loads, replica.running.log.read_text().splitlines())
    assert [event["threads"] for event in events if event["event"] == "ready"] == [3]
    replica.wait_for((node.volume("log") / "penguins/requests.jsonl").exists)


def test_probes_pass_under_mutual_tls_and_strangers_do_not(start, node, repository, expected):
    shutil.copytree(repository / "penguins", node.volume(CLAIM) / "penguins")
    secret = node.volume("certificate")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -subj /CN=shop"
    subprocess.run(["openssl", *request.split()], cwd=secret, check=True, capture_output=True)
    shutil.copy(secret / "tls.crt", secret / "ca.crt")

    replica = start(tls={"secretName": "certificate", "requireClientCertificate": True})
    assert replica.passes("readinessProbe")
    trust = [f"--tls-ca={secret}/ca.crt", "--tls-server-name=shop"]
    identity = [f"--tls-cert={secret}/tls.crt", f"--tls-key={secret}/tls.key"]
    assert replica.predict(*trust, *identity) == expected
    assert replica.predict(*trust) == replica.predict() == []
