"""Compiles the API's protos into the descriptors that the package reads when it is imported."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROTOS = HERE.parent.parent / "proto"
DESCRIPTORS = HERE / "src" / "tabserve" / "api.binpb"


def write_descriptors() -> None:
    # A source distribution has the descriptors, and no protos.
    if DESCRIPTORS.exists() and (HERE / "PKG-INFO").exists():
        return
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={PROTOS}"]
    output = ["--include_imports", f"--descriptor_set_out={DESCRIPTORS}"]
    files = ["tabserve/v1/prediction.proto", "google/rpc/status.proto"]
    subprocess.run([*protoc, *output, *files], check=True)


if __name__ == "__main__":
    write_descriptors()
