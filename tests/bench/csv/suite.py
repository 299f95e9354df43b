"""Reading a table, typed and dictionary-coded, against pyarrow; and the memory that it takes.

Both sides' times are the best of several reads in one process, and pyarrow's is at the best of
three block sizes. It keeps a dictionary for each block, where tabserve makes one for the file. It
takes no checksum, so tabserve's time with one is in the notes. Peak memory is the rise in resident
memory during a process's first read.
"""

import csv
import gzip
import json
import subprocess
from functools import partial

import numpy as np
import pandas as pd
import pyarrow.csv

from tests.bench.harness import PROGRAMS, duration, run_program, seconds, shared_data


def _words(random, count, length):
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz   "))
    return np.array(["w" + "".join(random.choice(letters, length)) + "s" for _ in range(count)])


def _numbers(random, rows, columns):
    return pd.DataFrame(random.normal(size=(rows, columns)) * 100).add_prefix("x")


def _texts(random, rows):
    table = {"id": [f"user-{value:x}" for value in random.integers(1 << 32, 1 << 36, rows)]}
    for count, length in ((3, 4), (20, 8), (200, 14), (5000, 30), (50000, 60)):
        table[f"text{count}"] = random.choice(_words(random, count, length), rows)
    return pd.DataFrame(table)


def _quoted(random, rows):
    remarks = np.char.add(
        _words(random, 2000, 20), np.resize([", then", ' "x"', "\nmore", ""], 2000)
    )
    return pd.DataFrame(
        {
            "remark": random.choice(remarks, rows),
            "place": random.choice(_words(random, 100, 10), rows),
            "at": pd.to_datetime(random.integers(1e9, 2e9, rows), unit="s"),
            "count": random.integers(0, 5000, rows),
            "price": random.uniform(0, 500, rows).round(2),
        }
    )


def _unpack(name, path):
    path.write_bytes(gzip.decompress(shared_data(name).read_bytes()))


def _copy(name, path):
    path.write_bytes(shared_data(name).read_bytes())


def _writers():
    def generated(make, *shape, **options):
        return lambda path: make(np.random.default_rng(8), *shape).to_csv(
            path, index=False, **options
        )

    return {
        "pedestrians_2018.csv": partial(_unpack, "pedestrians_2018.csv.gz"),
        "text-heavy": generated(_texts, 300_000),
        "numeric, 17 digits": generated(_numbers, 100_000, 20),
        "numeric, 2 decimals": generated(_numbers, 250_000, 20, float_format="%.2f"),
        "numeric, 2,000 columns": generated(_numbers, 2000, 2000, float_format="%.4f"),
        "quoted": generated(_quoted, 500_000, quoting=csv.QUOTE_ALL),
        "adult.csv": partial(_copy, "adult.csv"),
        "titanic.csv": partial(_copy, "titanic.csv"),
    }


def _pyarrow_seconds(path, has_line_breaks):
    read = partial(
        pyarrow.csv.read_csv,
        path,
        parse_options=pyarrow.csv.ParseOptions(newlines_in_values=has_line_breaks),
        convert_options=pyarrow.csv.ConvertOptions(
            auto_dict_encode=True, auto_dict_max_cardinality=2**31 - 1
        ),
    )
    sizes = (pyarrow.csv.ReadOptions(block_size=1 << bits) for bits in (18, 20, 22))
    return min(seconds(partial(read, read_options=size), budget=0.3, most=200) for size in sizes)


def _compare(bench, name, path):
    plain, hashed = (json.loads(run_program("time_read", path, m)) for m in ("plain", "checksum"))
    peer = _pyarrow_seconds(path, has_line_breaks=name == "quoted")
    size, peak = path.stat().st_size / 1e6, plain["peak_bytes"]
    notes = [
        f"{size / plain['seconds']:.0f} MB/s",
        f"with SHA-256 {duration(hashed['seconds'])} ({peer / hashed['seconds']:.2f}x)",
        f"first read {duration(plain['first_seconds'])}",
        f"peak {peak / 1e6:.3g} MB, {peak / plain['table_bytes']:.2f}x the table",
    ]
    job = f"read {name}, {size:.2g} MB"
    bench.line(job, plain["seconds"], {"pyarrow": peer}, goal=1.5, notes="; ".join(notes))


def _predict_peak_megabytes(model, header, body, copies):
    command = [PROGRAMS / "tabserve", "predict", model, "-"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, stdin=subprocess.PIPE, **quiet) as process:
        process.stdin.write(header)
        for _ in range(copies):
            process.stdin.write(body)
        with open(f"/proc/{process.pid}/status") as status:
            peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    if process.returncode != 0:
        raise RuntimeError("tabserve predict failed")
    return peak / 1e3


def _stream(bench):
    data = shared_data("pedestrians_2018.csv.gz")
    branches = [
        {"name": "num", "select": "number", "steps": ["standard_scaler"]},
        {"name": "cat", "select": "category", "steps": ["one_hot_encoder"]},
    ]
    spec = {
        "data": {"path": data},
        "target": "Hourly_Counts",
        "pipeline": [{"column_transformer": branches}, "ridge"],
        "cv": {"kind": "none"},
    }
    model = bench.train(spec)["path"]
    header, _, body = gzip.decompress(data.read_bytes()).partition(b"\n")
    once, often = (_predict_peak_megabytes(model, header + b"\n", body, n) for n in (1, 10))
    print(f"\n`tabserve predict` peaks at {once:.0f} MB on 37 MB, and {often:.0f} MB on 370 MB.")


def run(bench):
    for name, write in _writers().items():
        if bench.wants(name):
            write(bench.scratch / "table.csv")
            _compare(bench, name, bench.scratch / "table.csv")
    if bench.wants("predict"):
        _stream(bench)
