import os

import pytest

from tests.cluster.node import Node
from tests.interop.conftest import examples, repository, server, wait_for  # noqa: F401

# No tool may find the cluster or the Docker engine of whoever runs these tests.
os.environ["KUBECONFIG"] = os.devnull
os.environ["DOCKER_HOST"] = f"unix://{os.devnull}"
for name in [name for name in os.environ if name.startswith(("HELM_", "DOCKER_CONTEXT"))]:
    del os.environ[name]


@pytest.fixture
def node(tmp_path):
    with Node(tmp_path) as running:
        yield running
