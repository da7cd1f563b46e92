"""A plan on each rank's own tensors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from .. import plan as engine
from ..sharded import Shape, complex_dtype, extents, field_keys, word
from .call import call, dtype_name, execute, register, unregister
from .correlation import Correlation

if TYPE_CHECKING:
    from mpi4py import MPI

# A convolution's third operation: the gradient of its kernel, from the field and the result's gradient.
_CORRELATE = "correlate"


@dataclass(frozen=True)
class _Call:
    name: str
    operation: str
    adjoint: bool
    shapes: Sequence[Shape]
    """Of the plan's input, output and kernel. So are the dtypes."""
    dtypes: Sequence[str]

    @property
    def result(self) -> tuple[Shape, str]:
        end = 2 if self.operation == _CORRELATE else int((self.operation == "inverse") == self.adjoint)
        return self.shapes[end], self.dtypes[end]

    def gradient(self, index: int, arrays: Sequence[Tensor], given: Tensor) -> Tensor:
        """Of the array with this index, where `given` is that of the result."""
        if self.operation == _CORRELATE:
            return _run(replace(self, operation="apply", adjoint=index == 0), arrays[1 - index], given)
        if index == 0:
            return _run(replace(self, adjoint=not self.adjoint), given, *arrays[1:])
        field, result = (given, arrays[0]) if self.adjoint else (arrays[0], given)
        return _run(replace(self, operation=_CORRELATE, adjoint=False), field, result)


class _Multilinear(torch.autograd.Function):
    @staticmethod
    def forward(step: _Call, *arrays: Tensor) -> Tensor:
        shape, dtype = step.result
        return call(arrays, step.name, step.operation, step.adjoint, shape, getattr(torch, dtype))

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        ctx.step, *arrays = inputs
        ctx.set_materialize_grads(False)
        if len(arrays) > 1:
            ctx.save_for_backward(*arrays)
            ctx.save_for_forward(*arrays)

    @staticmethod
    def backward(ctx: Any, given: Tensor | None) -> Any:
        arrays = ctx.saved_tensors
        return None, *(
            ctx.step.gradient(index, arrays, given) if is_needed and given is not None else None
            for index, is_needed in enumerate(ctx.needs_input_grad[1:])
        )

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Tensor | None) -> Tensor:
        arrays = ctx.saved_tensors
        terms = [
            _run(ctx.step, *arrays[:index], tangent, *arrays[index + 1 :])
            for index, tangent in enumerate(tangents)
            if tangent is not None
        ]
        return sum(terms[1:], terms[0])

    @staticmethod
    def vmap(info: Any, dims: Any, step: _Call, *arrays: Tensor) -> tuple[Tensor, int]:
        members = (
            [x if dim is None else x.select(dim, index) for x, dim in zip(arrays, dims[1:])]
            for index in range(info.batch_size)
        )
        return torch.stack([_run(step, *member) for member in members]), 0


def _run(step: _Call, *arrays: Tensor) -> Tensor:
    return _Multilinear.apply(step, *arrays)


# Dynamo can't trace a Function that has a jvp. The compiler's next stage can.
@torch.compiler.allow_in_graph
def _traced(
    name: str, operation: str, shapes: Sequence[Shape], dtypes: Sequence[str], *arrays: Tensor
) -> Tensor:
    return _run(_Call(name, operation, False, shapes, dtypes), *arrays)


class Plan:
    """`fftbench.Plan` for tensors, with derivatives. `shape` and `dtype` are those of the whole field.

    Every rank makes the same calls, and asks for the same derivatives.
    """

    def __init__(self, comm: MPI.Comm, shape: Sequence[int], dtype: Any, **keys: Any) -> None:
        field = dtype_name(dtype) if isinstance(dtype, torch.dtype) else np.dtype(dtype).name
        for key, harmless in (("in_place", False), ("overwrite_input", False), ("strides", "dense")):
            if keys.get(key) not in (None, harmless):
                raise ValueError(
                    f"a plan for tensors gives dense results and keeps its arguments. Remove {key}"
                )
        self._plan = plan = engine.Plan(comm, shape=list(shape), **field_keys(field, keys))
        self.config = plan.config
        self.input_slices, self.output_slices = plan.input_slices, plan.output_slices
        workload = word(self.config.get("workload", "fft"))
        self._has_kernel = workload == "convolve"
        self.kernel_slices = plan.kernel_slices if self._has_kernel else ()
        has_spectrum = workload == "fft" and word(self.config.get("transform")) != "r2r"
        self._shapes = tuple(map(extents, (self.input_slices, self.output_slices, self.kernel_slices)))
        self._dtypes = field, complex_dtype(field) if has_spectrum else field, field
        self._correlation = Correlation(comm, plan, field) if self._has_kernel else None
        self._name = register(self._execute)

    def forward(self, x: Tensor) -> Tensor:
        return _traced(self._name, "forward", self._shapes, self._dtypes, x)

    def inverse(self, X: Tensor) -> Tensor:
        return _traced(self._name, "inverse", self._shapes, self._dtypes, X)

    def apply(self, x: Tensor, kernel: Tensor | None = None) -> Tensor:
        """For every workload but fft. `kernel` is this rank's part, as `kernel_slices` says.

        Ranks that hold the same part of the kernel each get that part's whole gradient.
        """
        if (kernel is not None) != self._has_kernel:
            raise ValueError("the workload convolve takes a kernel in each call, and no other workload does")
        arrays = (x,) if kernel is None else (x, kernel)
        return _traced(self._name, "apply", self._shapes, self._dtypes, *arrays)

    def close(self) -> None:
        """Frees the plan. Every rank calls it, after the last backward pass."""
        unregister(self._name)
        if self._correlation is not None:
            self._correlation.close()
        self._plan.close()

    def __enter__(self) -> Plan:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        # After an exception the other ranks may never come.
        if kind is None:
            self.close()

    def _execute(self, operation: str, adjoint: bool, arrays: Sequence[Tensor]) -> Tensor:
        if self._correlation is not None and operation == _CORRELATE:
            return self._correlation.kernel_gradient(*arrays)
        step = _Call(self._name, operation, adjoint, self._shapes, self._dtypes)
        return execute(self._plan, operation, adjoint, arrays, *step.result)
