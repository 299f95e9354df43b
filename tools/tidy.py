"""Runs clang-tidy over C++ files, skipping those that have passed with the same content.

A file's key covers the settings, the tool's version, its compiler flags and every project file
that it includes. Paths enter the key relative to the checkout, so clones share the cache.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-19"
GCC_ONLY_FLAGS = {"-fvect-cost-model=dynamic", "-fpch-preprocess"}
# GCC's warnings are errors in the build, so clang's need not be repeated here.
CLANG_FLAGS = ["-w"]


def compiler_flags(command: str) -> list[str]:
    words = shlex.split(re.sub(r"-include \S+cmake_pch\.hxx", "", command))
    return [word for word in words[1 : words.index("-o")] if word not in GCC_ONLY_FLAGS]


def content_key(source: Path, flags: list[str], settings: bytes) -> str:
    rule = subprocess.run(
        ["clang++-19", *flags, *CLANG_FLAGS, "-M", source], capture_output=True, text=True
    ).stdout
    included = {Path(word).resolve() for word in shlex.split(rule.replace("\\\n", " "))[1:]}
    digest = hashlib.sha256(settings + " ".join(flags).replace(str(ROOT), "").encode())
    for path in sorted(path for path in included | {source} if path.is_relative_to(ROOT)):
        digest.update(str(path.relative_to(ROOT)).encode() + path.read_bytes())
    return digest.hexdigest()


def passes(source: Path, flags: list[str], settings: bytes, cache: Path) -> bool:
    stamp = cache / content_key(source, flags, settings)
    if stamp.exists():
        return True
    result = subprocess.run(
        [TIDY, "--quiet", source, "--", *flags, *CLANG_FLAGS], capture_output=True, text=True
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    commands = json.loads((arguments.build / "compile_commands.json").read_text())
    flags = {Path(entry["file"]): compiler_flags(entry["command"]) for entry in commands}
    # Headers are checked through the sources that include them.
    sources = [path.resolve() for path in arguments.files if path.suffix == ".cc"]
    if unbuilt := [str(source) for source in sources if source not in flags]:
        print("No target builds", *unbuilt)
        return 1

    settings = (ROOT / ".clang-tidy").read_bytes() + subprocess.check_output([TIDY, "--version"])
    arguments.cache.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda s: passes(s, flags[s], settings, arguments.cache), sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
