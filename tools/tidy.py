"""Runs clang-tidy over C++ files, skipping those that have passed with the same content.

A file's key covers the settings, the tool's version, its compiler flags and every project file
that it includes. Paths enter the key relative to the checkout, so clones share the cache.

Nearly all of clang-tidy's time goes to library headers, so files with the same flags are checked
as one translation unit. A file that such a batch complains of is checked again alone, since the
cause may only be a private name that two files share.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-19"
BATCH_SIZE = 10
GCC_ONLY_FLAGS = {"-fvect-cost-model=dynamic", "-fpch-preprocess"}
# GCC's warnings are errors in the build, so clang's need not be repeated here.
CLANG_FLAGS = ("-w", "-ferror-limit=0")


@dataclass(frozen=True)
class Source:
    path: Path
    flags: tuple[str, ...]
    # Exists once the file has passed.
    stamp: Path


def compiler_flags(command: str) -> tuple[str, ...]:
    words = shlex.split(re.sub(r"-include \S+cmake_pch\.hxx", "", command))
    kept = [word for word in words[1 : words.index("-o")] if word not in GCC_ONLY_FLAGS]
    return (*kept, *CLANG_FLAGS)


def content_key(path: Path, flags: tuple[str, ...], settings: bytes) -> str:
    rule = subprocess.run(["clang++-19", *flags, "-M", path], capture_output=True, text=True).stdout
    words = rule.replace("\\ ", "\0").split()
    included = {
        Path(word.replace("\0", " ")).resolve() for word in words if word.startswith(str(ROOT))
    }
    digest = hashlib.sha256(settings + " ".join(flags).replace(str(ROOT), "").encode())
    for file in sorted(file for file in included | {path} if file.is_relative_to(ROOT)):
        digest.update(str(file.relative_to(ROOT)).encode() + file.read_bytes())
    return digest.hexdigest()


def complaints(batch: list[Source]) -> str:
    """What clang-tidy says of the files together. Empty if they pass."""
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as unit:
        unit.writelines(f'#include "{source.path}"\n' for source in batch)
        unit.flush()
        file = unit.name if len(batch) > 1 else batch[0].path
        config = f"--config-file={ROOT / '.clang-tidy'}"
        command = [TIDY, "--quiet", config, file, "--", *batch[0].flags]
        result = subprocess.run(command, capture_output=True, text=True)
    return result.stdout + result.stderr if result.returncode != 0 else ""


def count_failures(batch: list[Source]) -> int:
    text = complaints(batch)
    if not text:
        for source in batch:
            source.stamp.touch()
        return 0
    if len(batch) == 1:
        print(text, flush=True)
        return 1
    blamed = [s for s in batch if re.search(rf"{re.escape(str(s.path))}:\d+:\d+: error", text)]
    others = [source for source in batch if source not in blamed]
    middle = len(batch) // 2
    parts = (
        [[source] for source in blamed] + [others] if blamed else [batch[:middle], batch[middle:]]
    )
    return sum(count_failures(part) for part in parts if part)


def batches_of(sources: list[Source]) -> list[list[Source]]:
    groups = defaultdict(list)
    for source in sources:
        # These include themselves once for each vector target, or define a program's entry.
        stands_alone = re.search(r"foreach_target\.h|\nint main\(", source.path.read_text())
        groups[source.path if stands_alone else source.flags].append(source)
    batches = [
        group[start : start + BATCH_SIZE]
        for group in groups.values()
        for start in range(0, len(group), BATCH_SIZE)
    ]
    return sorted(batches, key=len, reverse=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    commands = json.loads((arguments.build / "compile_commands.json").read_text())
    flags = {Path(entry["file"]): compiler_flags(entry["command"]) for entry in commands}
    # Headers are checked through the sources that include them.
    paths = sorted(path.resolve() for path in arguments.files if path.suffix == ".cc")
    if unbuilt := [str(path) for path in paths if path not in flags]:
        print("No target builds", *unbuilt)
        return 1

    settings = (ROOT / ".clang-tidy").read_bytes() + subprocess.check_output([TIDY, "--version"])
    arguments.cache.mkdir(parents=True, exist_ok=True)

    def describe(path: Path) -> Source:
        return Source(path, flags[path], arguments.cache / content_key(path, flags[path], settings))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        stale = [source for source in pool.map(describe, paths) if not source.stamp.exists()]
        failures = sum(pool.map(count_failures, batches_of(stale)))
    print(f"clang-tidy: {len(paths) - failures} of {len(paths)} files are clean")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
