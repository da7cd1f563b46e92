"""The gradient of a kernel: the correlation of the field with the result's gradient."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from torch import Tensor

from .. import plan as engine
from ..sharded import Shape, complex_dtype, extents, fast_length, field_keys, word
from .call import execute, resized

if TYPE_CHECKING:
    from mpi4py import MPI

Box: TypeAlias = Sequence[slice]

_SHARED_KEYS = ("axes", "batch", "batch_axis", "device", "threads")


class Correlation:
    """Its plans are made at the first gradient."""

    def __init__(self, comm: MPI.Comm, convolution: engine.Plan, dtype: str) -> None:
        self._comm, self._config, self._dtype = comm.Dup(), convolution.config, dtype
        own = convolution.input_slices, convolution.output_slices, convolution.kernel_slices
        self._fields, self._results, self._kernels = zip(*comm.allgather(own))
        self._plans: list[engine.Plan] = []
        config = self._config
        first = int(config.get("batch", 1) > 1 and word(config.get("batch_axis")) != "last")
        self._spatial = slice(first, first + len(config["shape"]))
        self._axes = [first + axis for axis in config["axes"]]
        fields, results = _whole(self._fields), _whole(self._results)
        self._period = tuple(n if n == field else fast_length(n) for field, n in zip(fields, results))

    def kernel_gradient(self, field: Tensor, result: Tensor) -> Tensor:
        if not self._plans:
            self._plans.append(self._fourier(self._fields, None))
            if self._results != self._fields:
                self._plans.append(self._fourier(self._results, self._plans[0].output_slices))
        plan = self._plans[0]
        product = self._spectrum(plan, field).conj_physical_().mul_(self._spectrum(self._plans[-1], result))
        lags = execute(plan, "inverse", False, [product], extents(plan.input_slices), self._dtype)
        box = list(plan.input_slices)
        for axis, extent in enumerate(_whole(self._kernels)):
            if extent == 1 and axis not in self._axes:
                lags, box[axis] = lags.sum(axis, keepdim=True), slice(0, 1)
        return self._summed_over_ranks(lags, box)

    def close(self) -> None:
        while self._plans:
            self._plans.pop().close()
        if self._comm:
            self._comm.Free()

    def _fourier(self, boxes: Sequence[Box], out_box: Box | None) -> engine.Plan:
        """The last boxes along an axis take its padding."""
        triples = zip(boxes[self._comm.rank], _whole(boxes), self._period)
        box = [slice(own.start, period) if own.start < own.stop == n else own for own, n, period in triples]
        keys = field_keys(self._dtype, {key: self._config.get(key) for key in _SHARED_KEYS})
        shape = self._period[self._spatial]
        return engine.Plan(self._comm, box=box, out_box=out_box, shape=shape, layout="transposed", **keys)

    def _spectrum(self, plan: engine.Plan, x: Tensor) -> Tensor:
        padded = resized(x, extents(plan.input_slices))
        return execute(
            plan, "forward", False, [padded], extents(plan.output_slices), complex_dtype(self._dtype)
        )

    def _summed_over_ranks(self, part: Tensor, box: Box) -> Tensor:
        """Each rank gets the sum of what all hold of its part of the kernel."""
        rank = self._comm.rank
        pieces = [part[_within(box, kernel)] for kernel in self._kernels]
        sent = [(box, None if peer == rank else piece.cpu().numpy()) for peer, piece in enumerate(pieces)]
        total = part.new_zeros(extents(self._kernels[rank]))
        for source, piece in self._comm.alltoall(sent):
            total[_within(self._kernels[rank], source)] += (
                pieces[rank] if piece is None else part.new_tensor(piece)
            )
        return total


class SpectralProduct:
    """The same for multiply, whose kernel lies in the spectrum."""

    def __init__(self, comm: MPI.Comm, multiplication: engine.Plan, dtype: str) -> None:
        self._comm, self._config = comm.Dup(), multiplication.config
        self._dtype = dtype if self._config["transform"] == "r2r" else complex_dtype(dtype)
        self._batch_axis = -1 if self._config["batch_axis"] == "last" else 0
        count = len(self._config["shape"])
        spatial = slice(count) if self._batch_axis == -1 else slice(-count, None)
        self._boxes = multiplication.input_slices[spatial], multiplication.kernel_slices[spatial]
        self._plan: engine.Plan | None = None

    def kernel_gradient(self, field: Tensor, result: Tensor) -> Tensor:
        keys = (*_SHARED_KEYS, "shape", "precision", "transform", "kinds", "cutoff", "norm", "pdims")
        plan = self._plan = self._plan or engine.Plan(
            self._comm, *self._boxes, layout="transposed", **{key: self._config[key] for key in keys}
        )
        spectrum = extents(plan.output_slices), self._dtype
        product = execute(plan, "forward", False, [field], *spectrum).conj_physical_()
        product.mul_(execute(plan, "inverse", True, [result], *spectrum))
        return product.sum(self._batch_axis) if self._config["batch"] > 1 else product

    def close(self) -> None:
        if self._plan is not None:
            self._plan.close()
        self._plan = None
        if self._comm:
            self._comm.Free()


def _whole(boxes: Sequence[Box]) -> Shape:
    held = [box for box in boxes if 0 not in extents(box)]
    return tuple(max(own.stop for own in along) for along in zip(*held))


def _within(box: Box, other: Box) -> tuple[slice, ...]:
    """What they share, as an index into an array that holds the first."""
    return tuple(slice(max(b.start - a.start, 0), max(b.stop - a.start, 0)) for a, b in zip(box, other))
