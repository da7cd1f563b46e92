"""Hands arrays to the engine as they lie, and its GPU arrays to other libraries."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _engine

Array: TypeAlias = Any
"""A NumPy array, or anything that has `__dlpack__`."""

_CUDA = 2  # DLPack's numbers for the device,
_DEFAULT_STREAM = 1  # for CUDA's default stream,
_NO_STREAM = -1  # and for a consumer that wants no ordering.


class GpuArray:
    """A plan's array on the GPU, for `from_dlpack`. Its consumer waits for the plan's stream."""

    def __init__(self, array: Array, stream: Callable[[], int | None]) -> None:
        self._array = array
        self._stream = stream

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, number = self._array.__dlpack_device__()
        return kind, number

    def __dlpack__(self, *, stream: int | None = None, **options: Any) -> object:
        ours = self._stream()
        if ours is not None and stream not in (_NO_STREAM, ours):
            _engine.order_streams(self.__dlpack_device__()[1], stream or _DEFAULT_STREAM, ours)
        return self._array.__dlpack__(**options)


def needs_copy(array: Array) -> bool:
    """Whether it is a NumPy array whose numbers the engine can't use where they lie."""
    return isinstance(array, np.ndarray) and not (
        array.dtype.isnative
        and array.flags.aligned
        and all(
            n < 2 or (step > 0 and step % array.itemsize == 0) for n, step in zip(array.shape, array.strides)
        )
    )


def plain_copy(array: Array) -> Array:
    return np.array(array, dtype=array.dtype.newbyteorder("="), order="C", subok=True)


def as_factor(array: Array, shape: Sequence[int], dtype: str, batch_axis: int | None) -> Array:
    """The kernel of multiply, as the engine takes it. It may be real, and lack the batch's axis.

    A NumPy array may also have any precision, and extents of 1 that broadcast.
    """
    if batch_axis is not None and getattr(array, "ndim", None) == len(shape) - 1:
        array = array[None] if batch_axis == 0 else array[..., None]
    if not isinstance(array, np.ndarray):
        is_real = "complex" not in str(getattr(array, "dtype", dtype))
        return array + 0j if is_real and "complex" in dtype else array
    if array.ndim != len(shape) or any(
        extent not in (1, wanted) for extent, wanted in zip(array.shape, shape)
    ):
        return array
    if not np.can_cast(array.dtype, dtype, "same_kind"):
        return array
    with np.errstate(over="raise"):
        return np.broadcast_to(for_engine(array, None), shape).astype(dtype, order="C", copy=False)


def for_engine(array: Array, stream: int | None, *, is_written: bool = False) -> Array:
    """A NumPy array or a capsule. It raises where the values are not those that lie in memory."""
    if isinstance(array, np.ndarray):
        if np.ma.is_masked(array):
            raise ValueError("it has masked values. Give them a number with filled()")
        if is_written and not array.flags.writeable:
            raise ValueError("out is read-only")
        return np.asarray(array)
    if not hasattr(array, "__dlpack__"):
        return array
    if hasattr(array, "is_neg") and array.is_neg():
        raise ValueError("it is a tensor with a lazy negation. Call resolve_neg() first")
    if array.__dlpack_device__()[0] == _CUDA:
        return array.__dlpack__(stream=stream or _DEFAULT_STREAM)
    return array.__dlpack__()
