"""Kernel matrices, beside scikit-learn, which runs in a process of its own: this module's."""

import json
import sys
import time
from collections.abc import Callable
from functools import partial

import lesto
from bench.measure import best_seconds, blas_environment, own_table, run, table

CASES = [("linear", 10_000), ("rbf", 10_000), ("laplacian", 3000)]
TYPES = {"f32": "float32", "f64": "float64"}


def time_matrices(name: str) -> dict[str, float]:
    """Seconds by case. Both libraries make a new array each time."""
    from sklearn.metrics import pairwise_kernels

    seconds = {}
    for kernel, rows in CASES:
        for type_name, dtype in TYPES.items():
            x = lesto.Generator(1).random((rows, 512), dtype)
            ways: list[Callable[[], object]] = [partial(lesto.kernel_matrix, x, kernel=kernel)]
            if name != "Lesto":  # its own threads help where BLAS's do not
                ways = [
                    partial(pairwise_kernels, x, metric=kernel, n_jobs=jobs) for jobs in (None, -1)
                ]
            seconds[f"{kernel}, {rows} x 512, {type_name}"] = min(map(best_seconds, ways))
    return seconds


def time_unstored(name: str, rows: int) -> dict[str, float]:
    x = lesto.Generator(1).random((rows, 16), "float32")
    start = time.perf_counter()
    if name == "nearest":
        lesto.nearest(x, x, 10)
    else:
        lesto.kernel_matvec(x, x, x[:, 0])
    return {"seconds": time.perf_counter() - start}


def compare() -> str:
    ours, theirs = (
        run(sys.executable, "-m", __name__, name, **blas_environment()).report
        for name in ("Lesto", "scikit-learn")
    )
    matrices = [
        {
            "Milliseconds": case,
            "Lesto": f"{1e3 * ours[case]:.0f}",
            "scikit-learn": f"{1e3 * theirs[case]:.0f}",
            "Ratio": f"{theirs[case] / ours[case]:.1f}x",
        }
        for case in ours
    ]
    unstored = []
    for name in ("kernel_matvec", "nearest"):
        for rows in (20_000, 200_000):
            done = run(sys.executable, "-m", __name__, name, rows)
            seconds = done.report["seconds"]
            unstored.append(
                {
                    "Never stored, f32": f"`{name}`, {rows} x 16",
                    "Seconds": f"{seconds:.2f}",
                    "Nanoseconds a pair": f"{1e9 * seconds / rows**2:.2f}",
                    "Process, MiB": f"{done.peak_mib:.0f}",
                }
            )
    return "\n\n".join([table(matrices), table(unstored), own_table("kernel-matrix")])


if __name__ == "__main__":
    task, *size = sys.argv[1:]
    print(json.dumps(time_unstored(task, int(size[0])) if size else time_matrices(task)))
