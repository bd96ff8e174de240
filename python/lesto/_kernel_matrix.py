"""Kernel matrices, and what can be had of them without storing them."""

from typing import Any

import numpy as np

from lesto import _lesto
from lesto._arguments import one_of, real, text, thread_count, whole, wrong_type
from lesto._arrays import Array, input_array, output_of, writing
from lesto._lesto import Error

# Each kernel's parameters, in the order of lesto::Kernel.
_KERNELS = {
    "linear": (),
    "poly": ("gamma", "degree", "coef0"),
    "rbf": ("gamma",),
    "laplacian": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
    "cosine": (),
    "chi2": ("gamma",),
    "additive_chi2": (),
    "matern12": ("theta",),
    "matern32": ("theta",),
    "matern52": ("theta",),
    "cauchy": ("theta",),
    "wave": ("theta",),
    "power": ("beta",),
    "log": ("beta",),
}
_METRICS = {"euclidean": 0, "l2": 0, "manhattan": 1, "l1": 1, "cityblock": 1, "cosine": 2}


def _reals(name: str, value: object) -> Array:
    array = input_array(name, value)
    if array.dtype.kind not in "biuf":
        raise wrong_type(name, "a dense array of real numbers", value)
    return array


def _rows(x: object, y: object) -> tuple[Array, Array]:
    """As in scikit-learn, they are float32 if both were, and otherwise float64."""
    left = _reals("x", x)
    right = left if y is None or y is x else _reals("y", y)
    if left.ndim != 2 or right.ndim != 2:
        raise Error(f"expected x and y of 2 dimensions, got {left.shape} and {right.shape}")
    dtype = np.float32 if left.dtype == right.dtype == np.float32 else np.float64
    converted = left.astype(dtype, copy=False)
    return converted, converted if right is left else right.astype(dtype, copy=False)


def _settings(
    kernel: str, parameters: dict[str, object], y: Array, threads: int | None, device: str
) -> dict[str, object]:
    kernel = one_of("kernel", "poly" if kernel == "polynomial" else kernel, _KERNELS)
    settings: dict[str, object] = {
        "kernel": list(_KERNELS).index(kernel),
        "threads": thread_count(threads),
        "device": text("device", device),
    }
    for name, value in parameters.items():
        if name not in _KERNELS[kernel]:
            raise TypeError(
                f"{kernel} takes {', '.join(_KERNELS[kernel]) or 'no parameter'}, got {name}"
            )
        if name == "gamma" and isinstance(value, str):
            scale = one_of(name, value, ("scale", "auto")) == "scale"
            settings[name] = _lesto.gamma_scale(y) if scale else 1 / max(y.shape[1], 1)
        elif value is not None:
            settings[name] = real(name, value)
    return settings


def kernel_matrix(
    x: Any,
    y: Any = None,
    kernel: str = "rbf",
    *,
    out: Any = None,
    threads: int | None = None,
    device: str = "auto",
    **parameters: float | str | None,
) -> Any:
    """The kernel of each row of `x` with each row of `y`, or of `x` itself.

    Names and defaults are scikit-learn's, where it has them. gamma="scale" is SVC's, with `y` as
    the training rows.
    """
    x, y = _rows(x, y)
    settings = _settings(kernel, dict(parameters), y, threads, device)
    result = output_of(out, (len(x), len(y)), x.dtype)
    with writing(result) as matrix:
        _lesto.kernel_matrix(x, y, matrix, settings)
    return result if out is None else out


def kernel_matvec(
    x: Any,
    y: Any,
    v: Any,
    kernel: str = "rbf",
    *,
    out: Any = None,
    threads: int | None = None,
    device: str = "auto",
    **parameters: float | str | None,
) -> Any:
    """kernel_matrix(x, y) @ v for a vector or matrix `v`, without storing the kernel matrix."""
    x, y = _rows(x, y)
    v = _reals("v", v).astype(x.dtype, copy=False)
    if v.ndim not in (1, 2) or len(v) != len(y):
        raise Error(f"v: expected a vector or matrix of {len(y)} rows, got {v.shape}")
    settings = _settings(kernel, dict(parameters), y, threads, device)
    result = output_of(out, (len(x), *v.shape[1:]), x.dtype)
    with writing(result) as product:
        if v.ndim == 1:
            v, product = v[:, None], product[:, None]
        _lesto.kernel_matvec(x, y, v, product, settings)
    return result if out is None else out


def nearest(
    x: Any,
    y: Any,
    k: int,
    metric: str = "euclidean",
    *,
    out: tuple[Any, Any] | None = None,
    threads: int | None = None,
    device: str = "auto",
) -> tuple[Any, Any]:
    """For each row of `x`, the distances and indices of the `k` nearest rows of `y`, nearest first.

    Of equally near rows the lower index comes first.
    """
    x, y = _rows(x, y)
    code = _METRICS[one_of("metric", metric, _METRICS)]
    shape = (len(x), whole("k", k, 0, len(y)))
    if out is not None and not (isinstance(out, tuple) and len(out) == 2):
        raise wrong_type("out", "a tuple of distances and indices", out)
    given = out or (None, None)
    result = output_of(given[0], shape, x.dtype), output_of(given[1], shape, np.dtype(np.int64))
    with writing(result[0]) as distances, writing(result[1]) as indices:
        _lesto.nearest(
            x, y, distances, indices, code, thread_count(threads), text("device", device)
        )
    return (
        result[0] if given[0] is None else given[0],
        result[1] if given[1] is None else given[1],
    )
