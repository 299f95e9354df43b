"""Stands in for a kubelet: runs a pod's containers as local processes.

A volume is a folder, and a container's port is a free one on loopback. Nothing is confined.
"""

import re
import subprocess
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tests.interop.conftest import PROGRAMS
from tests.interop.prometheus import free_address

# What the Dockerfile gives each image. Its variables are left out, for the chart sets its own.
ENTRYPOINTS = {"tabserve-server": ["tabserve-server"], "tabserve-tools": []}


def expand(text, variables):
    """Kubernetes' rule for arguments: $$ is $, and $(NAME) is that variable if there is one."""

    def replace(match):
        return "$" if match[0] == "$$" else variables.get(match[1], match[0])

    return re.sub(r"\$\$|\$\(([^)]*)\)", replace, text)


@dataclass
class Container:
    process: subprocess.Popen
    log: Path
    # From a container port's number to where it listens here.
    addresses: dict[int, str]

    def wait(self):
        return self.process.wait(timeout=60)


class Node(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self._started = 0

    def volume(self, name):
        """The folder of the claim, ConfigMap or Secret with this name."""
        folder = self._folder / name
        folder.mkdir(exist_ok=True)
        return folder

    def apply(self, release):
        for config_map in release.all("ConfigMap"):
            for key, text in config_map["data"].items():
                (self.volume(config_map["metadata"]["name"]) / key).write_text(text)

    def run(self, pod):
        """Runs a pod's containers in turn. Returns the last one that ran."""
        for container in pod.get("initContainers", []) + pod["containers"]:
            started = self.start(pod, container)
            if started.wait() != 0:
                break
        return started

    def start(self, pod, container=None, **variables):
        container = container or pod["containers"][0]
        for variable in container.get("env", []):
            variables[variable["name"]] = expand(variable["value"], variables)
        volumes = {volume["name"]: self._source(volume) for volume in pod["volumes"] or []}
        mounts = {one["mountPath"]: volumes[one["name"]] for one in container["volumeMounts"] or []}
        addresses = defaultdict(free_address)

        def localize(text):
            text = re.sub(r"0\.0\.0\.0:(\d+)", lambda match: addresses[int(match[1])], text)
            return re.sub(r"(?:^|(?<==))/\w+", lambda match: str(mounts[match[0]]), text)

        words = container.get("command") or ENTRYPOINTS[container["image"].split(":")[0]]
        command = [localize(expand(word, variables)) for word in words + container.get("args", [])]
        environment = {name: localize(value) for name, value in variables.items()}
        environment["PATH"] = f"{PROGRAMS}:/usr/bin:/bin"

        self._started += 1
        log = self._folder / f"{self._started}-{container['name']}.log"
        sink = self.enter_context(log.open("w"))
        process = subprocess.Popen(
            command, env=environment, cwd=self.volume("root"), stdout=sink, stderr=sink
        )
        self.enter_context(process)
        self.callback(process.kill)
        return Container(process, log, dict(addresses))

    def _source(self, volume):
        match volume:
            case (
                {"persistentVolumeClaim": {"claimName": name}}
                | {"configMap": {"name": name}}
                | {"secret": {"secretName": name}}
                | {"emptyDir": _, "name": name}
            ):
                return self.volume(name)
        raise NotImplementedError(volume)
