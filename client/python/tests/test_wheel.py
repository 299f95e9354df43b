"""The package as a user gets it: built, and installed far from the checkout."""

import importlib.metadata
import os
import re
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.interop.conftest import EXAMPLES, ROOT, tabserve


def link_requirements(distribution, site):
    """Lends `site` what `distribution` declares that it needs, and nothing else."""
    for requirement in map(Requirement, distribution.requires or []):
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            continue
        needed = importlib.metadata.distribution(requirement.name)
        assert needed.version in requirement.specifier
        for top in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(needed.locate_file(top))
        link_requirements(needed, site)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """`build` makes it from the source distribution, so that is tested too."""
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder]
    subprocess.run([*build, ROOT / "client" / "python"], check=True)
    [built] = folder.glob("*-py3-none-any.whl")
    return built


@pytest.fixture(scope="module")
def run_installed(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-index"]
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run([*install, "--no-deps", wheel], env=clean, check=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    link_requirements(*importlib.metadata.distributions(name="tabserve", path=[str(site)]), site)
    (folder / "examples").symlink_to(EXAMPLES)

    def run(code):
        command = [python, "-I", "-c", code]
        return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True)

    return run


def test_it_is_typed_and_has_the_version_of_the_programs(wheel):
    assert "tabserve/py.typed" in zipfile.ZipFile(wheel).namelist()
    assert wheel.name.split("-")[1] in tabserve("--version").split()


def test_the_example_in_the_manual(run_installed, serve, tmp_path):
    tabserve("train", EXAMPLES / "penguins.yaml", "--models", tmp_path)
    manual = (ROOT / "docs" / "python.md").read_text()
    code, printed = re.search(r"```python\n(.*?)```\n```\n(.*?)```", manual, re.DOTALL).groups()
    assert run_installed(code.replace("127.0.0.1:8001", serve(tmp_path))).stdout == printed


def test_a_program_may_have_its_own_google_rpc(run_installed):
    run_installed("""
import tabserve
from google.protobuf import descriptor_pb2, descriptor_pool

own = descriptor_pb2.FileDescriptorProto(name="google/rpc/status.proto", package="google.rpc")
own.message_type.add(name="Status")
descriptor_pool.Default().Add(own)
assert not descriptor_pool.Default().FindMessageTypeByName("google.rpc.Status").fields
""")
