"""Other libraries' arrays, seen as NumPy's without a copy."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lesto._arguments import wrong_type
from lesto._lesto import Error

Array = NDArray[Any]


def view_of(name: str, value: Any) -> Array | None:
    """The memory of `value`, if it offers it through DLPack or the buffer protocol."""
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"{name}: expected a plain array, got a masked one; use its filled()")
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    if hasattr(value, "is_neg") and value.is_neg():  # PyTorch would hand its memory over unnegated
        raise TypeError(f"{name}: expected a plain tensor, got a negated view; use resolve_neg()")
    if hasattr(value, "__dlpack__"):
        try:
            return np.from_dlpack(value)
        except (BufferError, RuntimeError) as error:
            kind = f"{type(value).__name__} of {getattr(value, 'dtype', 'unknown type')}"
            raise TypeError(f"{name}: expected a CPU array, got a {kind}: {error}") from None
    try:
        return np.asarray(memoryview(value))
    except TypeError:
        return None


def is_native(array: Array) -> bool:
    """Whether the kernels can address its elements as they lie."""
    whole_strides = all(stride % array.itemsize == 0 for stride in array.strides)
    return array.dtype.isnative and array.flags.aligned and whole_strides


def input_array(name: str, value: object) -> Array:
    array = view_of(name, value)
    if array is None:
        return np.asarray(value)
    return array if is_native(array) else array.astype(array.dtype.newbyteorder("="))


def output_array(value: object) -> Array:
    array = view_of("out", value)
    if array is None:
        raise wrong_type("out", "an array", value)
    if not array.flags.writeable:
        raise Error("out: expected an array that can be written, got a read-only one")
    repeats = any(n > 1 and step == 0 for n, step in zip(array.shape, array.strides, strict=True))
    if repeats and array.size > 0:
        raise Error(f"out: expected elements that lie apart, got the strides {array.strides}")
    return array


def output_of(out: object, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """The memory of `out`, or a new array if that is None."""
    result = np.empty(shape, dtype) if out is None else output_array(out)
    check_output(result, shape, dtype)
    return result


def check_output(out: Array, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if out.dtype.newbyteorder("=") != dtype.newbyteorder("="):
        raise TypeError(f"out: expected {dtype.name}, got {out.dtype.name}")
    if out.shape != shape:
        raise Error(f"out: expected the shape {shape}, got {out.shape}")


@contextmanager
def writing(out: Array, *, contiguous: bool = False) -> Iterator[Array]:
    """`out` if the kernels can write it as it lies, and otherwise a copy that then goes back."""
    if is_native(out) and (out.flags.c_contiguous or not contiguous):
        yield out
    else:
        copy = out.astype(out.dtype.newbyteorder("="), order="C")
        yield copy
        out[...] = copy
