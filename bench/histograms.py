"""Generalised histograms, beside NumPy and PyTorch."""

from functools import partial
from statistics import geometric_mean

import numpy as np
from numpy.typing import NDArray

import lesto
from bench.measure import best_seconds, own_table, table

VALUES = 10_000_000


def index_cases(count: int) -> dict[str, tuple[NDArray[np.int64], int]]:
    random = np.random.default_rng(1)
    return {
        "100 of 100,000 bins": (random.integers(100, size=count), 100_000),
        "100,000 bins": (random.integers(100_000, size=count), 100_000),
        "10,000,000 bins": (random.integers(10_000_000, size=count), 10_000_000),
        "1,000,000 bins, Zipf 1.2": ((random.zipf(1.2, count) - 1) % 1_000_000, 1_000_000),
    }


def compare() -> str:
    import torch

    values = lesto.Generator(1).random(VALUES, "float32")
    rows, ratios = [], []
    for name, (indices, size) in index_cases(VALUES).items():
        bins = np.ones(size, np.float32)
        tensors = [torch.from_numpy(array) for array in (bins, indices, values)]
        calls = {
            "Lesto": partial(lesto.reduce_by_index, indices, values, out=bins),
            "`np.add.at`": partial(np.add.at, bins, indices, values),
            "`scatter_add_`": partial(tensors[0].scatter_add_, 0, *tensors[1:]),
        }
        rounds = [[best_seconds(call, 0.2) for call in calls.values()] for _ in range(3)]
        ours, *theirs = seconds = np.min(rounds, axis=0)
        ratios.append(min(theirs) / ours)
        exact = np.bincount(indices, values, size)
        error = np.max(
            abs(lesto.reduce_by_index(indices, values, size) - exact) / np.maximum(exact, 1e-30)
        )
        times = {column: f"{1e3 * each:.1f}" for column, each in zip(calls, seconds, strict=True)}
        rows.append(
            {
                "Milliseconds": name,
                **times,
                "Over the faster": f"{ratios[-1]:.1f}x",
                "Lesto's error": f"{error:.0e}",
            }
        )
    rows.append(
        {"Milliseconds": "Geometric mean", "Over the faster": f"{geometric_mean(ratios):.1f}x"}
    )

    counts = []
    squares = np.linspace(0, 1, 1001, dtype="f4") ** 2
    cases: dict[str, int | NDArray[np.floating]] = {
        "1000 equal bins": 1000,
        "1000 unequal bins": squares,
    }
    for name, edges in cases.items():
        ours, numpy = (
            1e3 * best_seconds(partial(count, values, edges))
            for count in (lesto.histogram, np.histogram)
        )
        counts.append(
            {
                "`histogram`, ms": name,
                "Lesto": f"{ours:.1f}",
                "NumPy": f"{numpy:.1f}",
                "Ratio": f"{numpy / ours:.1f}x",
            }
        )
    return "\n\n".join([table(rows), table(counts), own_table("histogram")])
