"""What JAX and PyTorch share: how a whole array of any rank, cut over a mesh, appears to the engine."""

from __future__ import annotations

import json
import math
import operator
import os
import socket
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from .plan import Query, config_text, query

if TYPE_CHECKING:
    from mpi4py import MPI

Shape: TypeAlias = tuple[int, ...]

Split: TypeAlias = tuple[tuple[Any, ...], ...]
"""For each axis of an array, the axes of the mesh that cut it, the slowest first."""

LOOPBACK = "127.0.0.1"
FIELD_DTYPES = ("float32", "float64", "complex64", "complex128")

# The arrays settle these keys. They may be given only with the value that changes nothing.
_SETTLED = {
    "batch": 1,
    "batch_axis": "first",
    "bricks": None,
    "device": None,
    "in_place": False,
    "overwrite_input": False,
    "pdims": None,
    "strides": "dense",
}


def transformed_axes(ndim: int, axes: int | Sequence[int] | None, name: str) -> Shape:
    """Counted from 0. `name` is what the caller's framework calls them."""
    listed = range(ndim) if axes is None else np.atleast_1d(axes).tolist()
    given = tuple(map(operator.index, listed))
    if not 1 <= len(given) <= 3:
        raise ValueError(
            f"a transform takes one to three axes, not {len(given)}. Name them in {name}; "
            "the others are the batch"
        )
    if any(not -ndim <= axis < ndim for axis in given):
        raise ValueError(f"{name} {given} is out of range for an array of {ndim} dimensions")
    result = tuple(axis % ndim for axis in given)
    if len(set(result)) < len(result):
        raise ValueError(f"{name} {given} repeats an axis. List each axis once")
    return result


def field_keys(dtype: str, keys: dict[str, Any]) -> dict[str, Any]:
    """With those that the field's dtype stands for."""
    if dtype not in FIELD_DTYPES:
        raise ValueError(f"the dtype must be one of {', '.join(FIELD_DTYPES)}, not {dtype}")
    implied = {"precision": np.finfo(dtype).dtype.name}
    if "complex" in dtype:
        implied["transform"] = "c2c"
    elif keys.get("transform") == "c2c":
        raise ValueError(f'transform is "c2c", but the dtype is {dtype}. Give a complex dtype')
    for key, value in implied.items():
        if keys.get(key, value) != value:
            raise ValueError(f"{key} is {keys[key]!r}, but the dtype is {dtype}. Remove {key}")
    return keys | implied


def require_kernel_as_needed(workload: str, kernel: object) -> None:
    if (kernel is not None) != (workload in ("convolve", "multiply")):
        raise ValueError("convolve and multiply take a kernel in each call, and no other workload does")


def complex_dtype(dtype: str) -> str:
    return np.result_type(dtype, np.complex64).name


def fast_length(least: int) -> int:
    """The first length from there on that has no prime factor above 5."""
    odd_parts = (3**i * 5**j for i in range(least.bit_length() + 1) for j in range(least.bit_length() + 1))
    return int(min(odd << (-(-least // odd) - 1).bit_length() for odd in odd_parts))


def extents(slices: Sequence[slice]) -> Shape:
    return tuple(axis.stop - axis.start for axis in slices)


def own_gpu(comm: MPI.Comm) -> int:
    """Among those that this rank sees. A launcher may have given each rank one of its own already."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    places = comm.allgather((socket.gethostname(), visible))
    return places[: comm.rank].count(places[comm.rank]) % (len(visible.split(",")) if visible else comm.size)


@dataclass(frozen=True)
class Problem:
    """What is computed on a whole array.

    The engine knows up to three axes, the `inner` ones, behind one batch. All the others fold into that.
    """

    shape: Shape
    dtype: str
    axes: Shape
    inner: Shape
    keys: str
    """As JSON, so that a problem can be hashed."""
    kernel_shape: Shape | None = None

    @staticmethod
    def of(shape: Sequence[int], dtype: str, axes: Shape, keys: dict[str, Any]) -> Problem:
        keys = field_keys(dtype, {key: value for key, value in keys.items() if value is not None})
        for key, harmless in _SETTLED.items():
            if keys.pop(key, harmless) != harmless:
                raise ValueError(f"{key} follows from the array, its axes and its sharding. Remove {key}")
        inner = tuple(range(len(shape))[-3:])
        problem = Problem(tuple(map(operator.index, shape)), dtype, axes, inner, config_text(keys))
        if not set(axes) <= set(inner) or word(keys.get("workload")) == "halo":
            problem = replace(problem, inner=tuple(sorted(axes)))
        return problem

    @property
    def outer(self) -> Shape:
        return tuple(axis for axis in range(len(self.shape)) if axis not in self.inner)

    def config(self, shape: Shape, kernel_shape: Shape | None = None) -> dict[str, Any]:
        """For the part of the batch that has these shapes."""
        config: dict[str, Any] = json.loads(self.keys)
        config["batch"], *config["shape"] = self.folded(shape)
        config["axes"] = [self.inner.index(axis) for axis in self.axes]
        if kernel_shape is not None and self.workload == "convolve":
            is_shared = self.folded(kernel_shape)[0] == 1
            config["kernel_shape"] = [1 if is_shared else config["batch"], *self.folded(kernel_shape)[1:]]
        return config

    def folded(self, shape: Shape) -> Shape:
        return (math.prod(shape[axis] for axis in self.outer), *(shape[axis] for axis in self.inner))

    def batched(self, size: int, kernel_size: int = 1) -> Problem:
        """With one more axis in front."""
        return replace(
            self,
            shape=(size, *self.shape),
            axes=tuple(axis + 1 for axis in self.axes),
            inner=tuple(axis + 1 for axis in self.inner),
            kernel_shape=self.kernel_shape and (kernel_size, *self.kernel_shape),
        )

    def word(self, key: str) -> str:
        return word(json.loads(self.keys).get(key))

    @property
    def workload(self) -> str:
        return self.word("workload") or "fft"

    @property
    def halved_axis(self) -> int | None:
        if self.workload != "fft" or "complex" in self.dtype or self.word("transform") == "r2r":
            return None
        kinds = np.broadcast_to(json.loads(self.keys).get("kinds", "fft"), len(self.axes))
        return next((axis for axis, kind in zip(self.axes[::-1], kinds[::-1]) if word(kind) == "fft"), None)

    @property
    def output_dtype(self) -> str:
        return self.dtype if self.halved_axis is None else complex_dtype(self.dtype)

    @property
    def on_one_rank(self) -> Query:
        """Refuses bad keys."""
        return query(1, 0, pdims=[1, 1], **self.config(self.shape, self.kernel_shape))

    def fourier(self, layout: str) -> Problem:
        """For multiply: the transform whose spectrum is multiplied."""
        keys = json.loads(self.keys) | {"workload": "fft", "layout": layout}
        return replace(self, keys=config_text(keys), kernel_shape=None)

    @property
    @lru_cache(maxsize=256)  # noqa: B019
    def end_shapes(self) -> tuple[Shape, Shape]:
        """Of the input and the output on one rank, without a gradient's components."""
        alone = self.on_one_rank

        def whole(slices: Sequence[slice]) -> Shape:
            inner = dict(zip(self.inner[::-1], extents(slices)[::-1]))
            return tuple(inner.get(axis, extent) for axis, extent in enumerate(self.shape))

        return whole(alone.input_slices), whole(alone.output_slices)

    def output_split(self, split: Split, name: str) -> Split:
        """How the output is cut if the input is cut so."""
        if self.workload == "fft" and self.word("layout") == "transposed":
            return self.transposed(split)
        if self.halved_axis is not None and split[self.halved_axis]:
            raise ValueError(
                f"axis {self.halved_axis} is sharded, and a real transform would halve it. List an axis "
                f"that isn't sharded last in {name}, or transform a complex array"
            )
        return split

    def input_split(self, split: Split) -> Split:
        """The reverse."""
        return self.transposed(split) if self.word("layout") == "transposed" else split

    def transposed(self, split: Split) -> Split:
        """The cuts move on by one transformed axis, or back if the first is whole. Twice gives them back."""
        axes = sorted(self.axes)

        def moved(old: Split) -> Split:
            sources = axes[-1:] + axes[:-1] if old[axes[0]] else axes[1:] + axes[:1]
            source_of = dict(zip(axes, sources))
            return tuple(old[source_of.get(axis, axis)] for axis in range(len(old)))

        if moved(moved(split)) != split:
            raise ValueError('no transposed layout fits this sharding. Set layout to "natural"')
        return moved(split)


def fourier_problem(
    function: str,
    shape: Shape,
    dtype: str,
    s: Sequence[int] | None,
    axes: Sequence[int] | None,
    name: str,
    keys: dict[str, Any],
) -> Problem:
    """What NumPy's function of this name computes, for an argument of this shape and dtype."""
    if function == "rfftn" and "complex" in dtype:
        raise ValueError(f"rfftn takes a real array, not {dtype}. Use fftn")
    if "workload" in keys or "transform" in keys:
        raise ValueError(f"{function} takes neither workload nor transform. Make a Plan")
    s = None if s is None else np.atleast_1d(s).tolist()
    if s is not None and axes is None:
        axes = range(-len(s), 0)
    axes = transformed_axes(len(shape), axes, name)
    if s is not None and len(s) != len(axes):
        raise ValueError(f"s and {name} have different lengths")
    field = list(shape)
    if function == "irfftn":
        field[axes[-1]] = 2 * (shape[axes[-1]] - 1)
    for axis, extent in zip(axes, () if s is None else s):
        field[axis] = field[axis] if extent == -1 else operator.index(extent)
    is_real = function in ("rfftn", "irfftn")
    problem = Problem.of(field, np.finfo(dtype).dtype.name if is_real else complex_dtype(dtype), axes, keys)

    # Such a spectrum can't be cropped or padded at its end, and its shape doesn't tell the field's.
    is_special = keys.get("cutoff") is not None or keys.get("kinds") is not None
    if is_special and function.startswith("i") and (s is None or problem.end_shapes[1] != shape):
        raise ValueError("with cutoff or kinds, give s: the shape of the field whose spectrum this is")
    return problem


def word(value: object) -> str:
    """A config's named value, in its usual spelling."""
    return "" if value is None else str(value).lower()
