"""A real API server takes the chart, in a namespace that asks for `restricted` pods."""

import json
import re
import secrets
import subprocess
from contextlib import ExitStack

import pytest
import yaml

from tests.cluster.chart import RETRAINING, TRAINING, helm, template
from tests.interop.conftest import ROOT
from tests.interop.prometheus import free_address

ON = {"enabled": True}
EVERYTHING = {
    "imagePullSecrets": [{"name": "registry"}],
    "serviceAccountName": "reader",
    "models": {"claim": {"storageClassName": "shared"}},
    "server": {
        "flags": {"request-log": "/log", "max-rows": 1_000_000},
        "extraVolumes": [{"name": "log", "emptyDir": {}}],
        "extraVolumeMounts": [{"name": "log", "mountPath": "/log"}],
        "podLabels": {"team": "risk"},
        "podAnnotations": {"example.org/owner": "risk"},
        "scheduling": {"nodeSelector": {"pool": "serving"}, "topologySpreadConstraints": []},
    },
    "service": {"type": "LoadBalancer", "port": 443, "annotations": {"example.org/inside": "true"}},
    "autoscaling": ON,
    "podDisruptionBudget": {"maxUnavailable": "25%"},
    "networkPolicy": ON,
    "tls": {"secretName": "certificate", "requireClientCertificate": True},
    "serviceMonitor": ON | {"labels": {"release": "monitoring"}},
    "prometheusRule": ON | {"labels": {"release": "monitoring"}},
    "dashboard": ON,
    "toolbox": ON,
    "training": TRAINING | {"scheduling": {"tolerations": [{"operator": "Exists"}]}},
    "retraining": RETRAINING,
    "search": ON,
}
FETCH = {"image": "fetch:1", "args": ["/models"], "envFrom": [{"secretRef": {"name": "bucket"}}]}
ITEMS = [{"key": "churn", "path": "churn/3/model.tabserve"}]
VALUES = {
    "defaults": {},
    "everything": EVERYTHING,
    "existing-claim": {"models": {"claim": {"existing": "ours"}}, "toolbox": ON},
    "config-map": {"models": {"source": "configMap", "configMap": {"name": "m", "items": ITEMS}}},
    "init-container": {"models": {"source": "initContainer", "initContainer": FETCH}},
    "image": {"models": {"source": "image"}, "podDisruptionBudget": {"enabled": False}},
    "nobody-admitted": {"networkPolicy": ON | {"clients": [], "scrapers": []}},
}


def operator_kind(kind):
    """Stands in for a definition of the Prometheus Operator's. It checks only the metadata."""
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    group, plural = "monitoring.coreos.com", f"{kind.lower()}s"
    names = {"kind": kind, "plural": plural}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": [version]},
    }


def kubectl(*arguments, text=""):
    command = ["kubectl", *arguments]
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)


@pytest.fixture(scope="module", autouse=True)
def api_server(tmp_path_factory, wait_for):
    folder = tmp_path_factory.mktemp("kubernetes")
    key, log, token = folder / "accounts.key", folder / "log", secrets.token_hex()
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    store, peer, address = f"http://{free_address()}", f"http://{free_address()}", free_address()
    etcd = [
        "etcd",
        f"--data-dir={folder / 'etcd'}",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
    ]
    kube_apiserver = [
        "kube-apiserver",
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={address.split(':')[1]}",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
        f"--cert-dir={folder}",
        f"--token-auth-file={folder / 'tokens.csv'}",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://127.0.0.1",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
    ]
    cluster = {"server": f"https://{address}", "certificate-authority": "apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "config").write_text(json.dumps(config))

    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("KUBECONFIG", str(folder / "config"))
        patch.setenv("KUBECACHEDIR", str(folder / "cache"))
        sink = stack.enter_context(log.open("w"))
        for command in (etcd, kube_apiserver):
            process = stack.enter_context(subprocess.Popen(command, stdout=sink, stderr=sink))
            stack.callback(process.kill)
        wait_for(lambda: kubectl("get", "--raw=/readyz").returncode == 0, log)
        for kind in ("ServiceMonitor", "PrometheusRule"):
            kubectl("create", "-f-", text=json.dumps(operator_kind(kind))).check_returncode()
        kubectl("wait", "--for=condition=Established", "crd", "--all").check_returncode()
        levels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        kubectl("label", "namespace", "default", *levels).check_returncode()
        yield


def admit(manifests):
    flags = ["--dry-run=server", "--validate=strict", "--warnings-as-errors"]
    return kubectl("create", *flags, "-f-", text=manifests)


def rendered(values, release="shop"):
    result = template(values, release)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("name", VALUES)
def test_it_is_admitted_with_no_warning(name):
    result = admit(rendered(VALUES[name]))
    assert (result.returncode, result.stderr) == (0, "")
    assert "deployment.apps/shop-tabserve created" in result.stdout


def test_the_values_in_the_manual_are_admitted():
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/deploy.md").read_text(), re.DOTALL)
    values = yaml.safe_load("".join(blocks))
    values["training"]["spec"] = TRAINING["spec"]
    result = admit(rendered(values))
    assert (result.returncode, result.stderr) == (0, "")
    assert "cronjob.batch/shop-tabserve-retraining created" in result.stdout


@pytest.mark.parametrize("release", ["tabserve", "2027.march", "r" * 53])
def test_any_release_name_will_do(release):
    result = admit(rendered(EVERYTHING, release))
    assert (result.returncode, result.stderr) == (0, "")


def test_every_workload_would_draw_a_warning_if_it_could_run_as_root():
    result = admit(rendered(EVERYTHING).replace("runAsNonRoot: true", ""))
    assert result.returncode != 0
    assert result.stderr.count('would violate PodSecurity "restricted:latest"') == 5
    for container in ("server", "toolbox", "promote", "train", "merge"):
        assert f'"{container}" must set securityContext.runAsNonRoot' in result.stderr


def test_a_misspelt_field_would_be_refused():
    result = admit(rendered({}).replace("readinessProbe", "readynessProbe"))
    assert result.returncode != 0
    assert "readynessProbe" in result.stderr


def test_an_upgrade_repeats_a_search_only_if_it_changed_and_the_models_outlast_the_release():
    def upgrade(**changes):
        result = helm("upgrade", "--install", "kept", values=EVERYTHING | changes)
        assert (result.returncode, result.stderr) == (0, "")
        jobs = kubectl("get", "jobs", "--output=jsonpath={.items[*].metadata.uid}").stdout.split()
        assert len(jobs) == 2
        return set(jobs)

    first = upgrade()
    assert upgrade(service={"port": 9000}) == first
    assert not upgrade(toolsImage={"tag": "newer"}) & first

    subprocess.run(["helm", "uninstall", "kept"], check=True, capture_output=True)
    left = kubectl("get", "deployments,jobs,persistentvolumeclaims", "--output=name").stdout
    assert left.split() == ["persistentvolumeclaim/kept-tabserve-models"]
