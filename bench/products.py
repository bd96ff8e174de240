"""Matrix products, beside NumPy, OpenBLAS, oneDNN and Eigen.

Each library runs in a process of its own, this module as a program, so that no other's idle threads
spin beside it.
"""

import ctypes
import json
import subprocess
import sys
from collections.abc import Callable
from ctypes import c_double, c_float, c_int64, c_void_p
from functools import partial
from statistics import geometric_mean

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_info

import lesto
from bench import measure
from bench.measure import ROOT, best_seconds, blas_environment, table

Matrix = NDArray[np.floating]
Product = Callable[[Matrix, Matrix, Matrix], object]

EIGEN = ROOT / "build/eigen_peer.so"
LIBRARIES = ["Lesto", "NumPy", "OpenBLAS", "oneDNN", "Eigen"]
TYPES = {"f32": np.float32, "f64": np.float64}
SHAPES = {
    "square": (2000, 2000, 2000),
    "tall": (50000, 300, 100),
    "wide": (100, 300, 50000),
    "7-row": (7, 2000, 2000),
}
ROUNDS = 3


def pointer(x: Matrix) -> c_void_p:
    return c_void_p(x.ctypes.data)


def openblas(library: ctypes.CDLL, a: Matrix, b: Matrix, c: Matrix) -> None:
    (m, k), n = a.shape, b.shape[1]
    gemm, real = (
        (library.cblas_sgemm, c_float) if a.itemsize == 4 else (library.cblas_dgemm, c_double)
    )
    row_major, plain = 101, 111
    gemm(
        row_major,
        plain,
        plain,
        m,
        n,
        k,
        real(1),
        pointer(a),
        k,
        pointer(b),
        n,
        real(0),
        pointer(c),
        n,
    )


def onednn(library: ctypes.CDLL, a: Matrix, b: Matrix, c: Matrix) -> None:
    m, k, n = map(c_int64, (*a.shape, b.shape[1]))
    plain = ord("N")
    library.dnnl_sgemm(
        plain, plain, m, n, k, c_float(1), pointer(a), k, pointer(b), n, c_float(0), pointer(c), n
    )


def eigen(library: ctypes.CDLL, a: Matrix, b: Matrix, c: Matrix) -> None:
    library[f"product_f{8 * a.itemsize}"](
        *map(pointer, (a, b, c)), *map(c_int64, (*a.shape, b.shape[1]))
    )


def load(name: str) -> Product:
    if name in ("Lesto", "NumPy"):
        matmul: Callable[..., object] = lesto.matmul if name == "Lesto" else np.matmul
        return lambda a, b, c: matmul(a, b, out=c)
    call, file = {
        "OpenBLAS": (openblas, "libopenblas.so.0"),
        "oneDNN": (onednn, "libdnnl.so.2"),
        "Eigen": (eigen, str(EIGEN)),
    }[name]
    return partial(call, ctypes.CDLL(file))


def time_library(name: str) -> dict[str, float]:
    """Seconds, by shape and type."""
    product, generator = load(name), lesto.Generator(1)
    shapes = {shape: ((m, k), (k, n), (m, n)) for shape, (m, k, n) in SHAPES.items()}
    if name in ("Lesto", "NumPy"):
        shapes["batch"] = ((10**6, 3, 3), (10**6, 3, 2), (10**6, 3, 2))  # type: ignore[assignment]
    for pool in threadpool_info():
        print(
            f"  {pool['prefix']}: {pool.get('architecture', '')}, {pool['num_threads']} threads",
            file=sys.stderr,
        )
    seconds = {}
    for type_name in ["f32"] if name == "oneDNN" else TYPES:
        for shape, sizes in shapes.items():
            a, b, c = (generator.random(size, TYPES[type_name], threads=1) for size in sizes)
            seconds[f"{shape} {type_name}"] = best_seconds(partial(product, a, b, c))
            np.testing.assert_allclose(
                c[-1], np.einsum("...k,kn", a[-1], b[-1] if b.ndim == 3 else b), 1e-4
            )
    return seconds


def fixed_size() -> str:
    library, rounds, rows = ctypes.CDLL(str(EIGEN)), 320_000, []
    for shape in ("3x3x2", "3x3x3", "4x4x4"):
        row = {"Fixed size, ns": shape}
        for type_name in TYPES:
            for name in ("Lesto", "Eigen"):
                call = partial(
                    library[f"fixed_{shape}_{type_name}"], name == "Eigen", c_int64(rounds)
                )
                row[f"{name}, {type_name}"] = f"{best_seconds(call) / rounds * 1e9:.2f}"
        rows.append(row)
    return table(rows)


def compare() -> str:
    flags = "-std=c++20 -O3 -march=native -DNDEBUG -fopenmp -shared -fPIC -I/usr/include/eigen3"
    subprocess.run(["g++", *flags.split(), "-Iinclude", "bench/eigen.cpp", "-o", EIGEN], check=True)
    kernels = blas_environment()
    best: dict[str, dict[str, float]] = {name: {} for name in LIBRARIES}
    for _ in range(ROUNDS):
        for name in LIBRARIES:
            for case, seconds in measure.run(
                sys.executable, "-m", __name__, name, **kernels
            ).report.items():
                best[name][case] = min(seconds, best[name].get(case, seconds))

    rows = []
    for type_name in TYPES:
        ratios = []
        for shape, (m, k, n) in SHAPES.items():
            case = f"{shape} {type_name}"
            ratios.append(best["NumPy"][case] / best["Lesto"][case])
            rates = {
                name: f"{2e-9 * m * k * n / times[case]:.0f}"
                for name, times in best.items()
                if case in times
            }
            rows.append(
                {
                    "GFLOP/s": f"{m}x{k} by {k}x{n}, {type_name}",
                    **rates,
                    "Over NumPy": f"{ratios[-1]:.2f}x",
                }
            )
        rows.append(
            {
                "GFLOP/s": f"Geometric mean, {type_name}",
                "Over NumPy": f"{geometric_mean(ratios):.2f}x",
            }
        )
    batches = []
    for type_name in TYPES:
        ours, theirs = (1e3 * best[name][f"batch {type_name}"] for name in ("Lesto", "NumPy"))
        batches.append(
            {
                "A million 3x3 by 3x2, ms": type_name,
                "Lesto": f"{ours:.2f}",
                "NumPy": f"{theirs:.1f}",
                "Ratio": f"{theirs / ours:.0f}x",
            }
        )
    return "\n\n".join([table(rows), table(batches), fixed_size()])


def crossover() -> str:
    return measure.own_table("crossover")


if __name__ == "__main__":
    print(json.dumps(time_library(sys.argv[1])))
