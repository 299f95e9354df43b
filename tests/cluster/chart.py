"""Renders the chart."""

import json
import subprocess

import yaml

from tests.interop.conftest import EXAMPLES, ROOT

CHART = ROOT / "deploy" / "chart"
RULES = CHART / "monitoring" / "rules.yaml"
DASHBOARD = CHART / "monitoring" / "dashboard.json"

TRAINING = {
    "model": "cells",
    "spec": (EXAMPLES / "breast_cancer.yaml").read_text(),
    "dataVolume": {"persistentVolumeClaim": {"claimName": "tables"}},
    "data": "latest.csv",
}
RETRAINING = {
    "enabled": True,
    "gate": {"data": "recent.csv", "require": ["roc_auc >= live - 0.005"]},
}


def helm(*arguments, values):
    command = ["helm", *arguments, CHART, "--values=-"]
    return subprocess.run(command, input=json.dumps(values), capture_output=True, text=True)


def template(values, release="shop"):
    return helm("template", release, "--kube-version=1.29.0", values=values)


class Release:
    """The objects that the chart makes of some values."""

    def __init__(self, **values):
        result = template(values)
        assert result.returncode == 0, result.stderr
        self.objects = [one for one in yaml.safe_load_all(result.stdout) if one]

    def all(self, kind):
        return [one for one in self.objects if one["kind"] == kind]

    def one(self, kind, name=None):
        (found,) = [one for one in self.all(kind) if name in (None, one["metadata"]["name"])]
        return found


def pod_of(workload):
    return workload["spec"].get("jobTemplate", workload)["spec"]["template"]["spec"]
