"""Generated tables of shapes that the other suites lack."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tests.bench.trees.tables import Table

TEST_ROWS = 5_000


@dataclass(frozen=True)
class Shape:
    name: str
    rows: int
    numbers: int = 11
    # The number of values in each category column.
    categories: tuple[int, ...] = (4, 9, 37)
    classes: int = 2
    # Fewer where a request or its answer would pass the server's default limit of 64 MiB.
    largest_request: int = 100_000


SHAPES = [
    Shape("narrow", 100_000),
    Shape("2,000 columns", 4_000, numbers=2_000, categories=(), largest_request=1_000),
    Shape("100,000 categories", 400_000, categories=(6, 100_000)),
    Shape("100 classes", 20_000, classes=100, largest_request=20_000),
]


def generate(folder, shape, seed):
    """Skewed numbers with a few gaps, and categories. Ten numbers and all categories matter."""
    random = np.random.default_rng([seed, shape.rows, shape.numbers, shape.classes])
    rows = shape.rows + TEST_ROWS
    latent = random.standard_normal((rows, shape.numbers), dtype=np.float32)
    signal = np.hstack([latent[:, :10], np.abs(latent[:, :3]), latent[:, 3:6] * latent[:, 6:9]])
    scores = signal @ random.normal(0, 0.6, (signal.shape[1], shape.classes))
    numbers = np.exp(latent / 2).astype(float).round(3)
    numbers[random.random(numbers.shape, dtype=np.float32) < 0.01] = np.nan
    frame = pd.DataFrame(numbers).add_prefix("x")
    for count in shape.categories:
        codes = random.integers(count, size=rows)
        scores += random.normal(0, 0.5, (count, shape.classes))[codes]
        frame[f"c{count}"] = pd.Categorical.from_codes(codes, [f"v{i:x}z" for i in range(count)])
    frame = frame.assign(y=np.argmax(scores + random.gumbel(size=scores.shape), axis=1))
    return Table(frame[: shape.rows], frame[shape.rows :], "y", False, folder)
