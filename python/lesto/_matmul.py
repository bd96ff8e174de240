"""Matrix products."""

from typing import Any

import numpy as np

from lesto import _lesto
from lesto._arguments import real, text, thread_count
from lesto._arrays import Array, input_array, output_of, writing
from lesto._lesto import Error

_KERNELS = {np.dtype(np.float32): _lesto.gemm_f32, np.dtype(np.float64): _lesto.gemm_f64}


def _product_shape(a: Array, b: Array) -> tuple[int, ...]:
    if a.dtype != b.dtype or a.dtype not in _KERNELS:
        raise TypeError(
            f"expected a and b both float32 or both float64, got {a.dtype} and {b.dtype}"
        )
    if not (1 <= a.ndim <= 3 and 1 <= b.ndim <= 3):
        raise Error(f"expected a and b of 1 to 3 dimensions, got {a.shape} and {b.shape}")
    if a.shape[-1] != b.shape[-min(2, b.ndim)]:
        raise Error(f"a is {a.shape}, so expected b to have {a.shape[-1]} rows, got {b.shape}")
    counts = a.shape[:-2] + b.shape[:-2]
    if len(set(counts) - {1}) > 1:
        raise Error(f"expected batches of one length, got {a.shape} and {b.shape}")
    batch = tuple(set(counts) - {1}) or counts[:1]
    return batch + a.shape[-2:-1] + (b.shape[-1:] if b.ndim > 1 else ())


def gemm(
    a: Any,
    b: Any,
    *,
    alpha: float = 1.0,
    beta: float = 0.0,
    out: Any = None,
    threads: int | None = None,
    device: str = "auto",
) -> Any:
    """Puts alpha * a @ b + beta * out into `out`. With a beta of 0, `out` is not read."""
    a, b = input_array("a", a), input_array("b", b)
    shape = _product_shape(a, b)
    if out is None and beta != 0:
        raise Error(f"beta is {beta}, so expected an out to add to, got none")
    result = output_of(out, shape, a.dtype)
    with writing(result) as c:
        if b.ndim == 1:
            b, c = b[:, None], c[..., None]
        if a.ndim == 1:
            a, c = a[None], c[..., None, :]
        _KERNELS[a.dtype](
            a,
            b,
            c,
            real("alpha", alpha),
            real("beta", beta),
            thread_count(threads),
            text("device", device),
        )
    return out if out is not None else result if shape else result[()]


def matmul(
    a: Any, b: Any, *, out: Any = None, threads: int | None = None, device: str = "auto"
) -> Any:
    """a @ b for vectors, matrices or batches of matrices, in float32 or float64, as NumPy's.

    Returns `out`, or else a new NumPy array.
    """
    return gemm(a, b, out=out, threads=threads, device=device)
