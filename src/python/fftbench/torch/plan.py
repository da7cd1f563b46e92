"""A plan on each rank's own tensors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor

from .. import plan as engine
from ..sharded import Shape, complex_dtype, extents, field_keys, require_kernel_as_needed, word
from .call import call, dtype_name, execute, register, unregister
from .correlation import Correlation, SpectralProduct

if TYPE_CHECKING:
    from mpi4py import MPI

_KERNEL_GRADIENTS: dict[str, type[Correlation | SpectralProduct]] = {
    "convolve": Correlation,
    "multiply": SpectralProduct,
}
# The third operation of a plan with a kernel: that one's gradient, from the field and the result's gradient.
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
        self._workload = workload = word(self.config.get("workload", "fft"))
        gradient = _KERNEL_GRADIENTS.get(workload)
        self.kernel_slices = plan.kernel_slices if gradient else ()
        spectrum = field if word(self.config.get("transform")) == "r2r" else complex_dtype(field)
        self._shapes = tuple(map(extents, (self.input_slices, self.output_slices, self.kernel_slices)))
        self._dtypes = (
            field,
            spectrum if workload == "fft" else field,
            spectrum if workload == "multiply" else field,
        )
        self._correlation = gradient(comm, plan, field) if gradient else None
        self._device = "cpu" if self.config["device"] == "cpu" else "cuda"
        self._name = register(self._execute)

    def forward(self, x: Tensor) -> Tensor:
        return _traced(self._name, "forward", self._shapes, self._dtypes, x)

    def inverse(self, X: Tensor) -> Tensor:
        return _traced(self._name, "inverse", self._shapes, self._dtypes, X)

    def apply(self, x: Tensor, kernel: Tensor | None = None) -> Tensor:
        """For every workload but fft. `kernel` is this rank's part, as `kernel_slices` says.

        Ranks that hold the same part of the kernel each get that part's whole gradient.
        """
        require_kernel_as_needed(self._workload, kernel)
        if kernel is not None and self._workload == "multiply":
            kernel = self._as_factor(kernel)
        arrays = (x,) if kernel is None else (x, kernel)
        return _traced(self._name, "apply", self._shapes, self._dtypes, *arrays)

    def coordinates(self) -> tuple[Tensor, ...]:
        """For each axis, a tensor that broadcasts against this rank's part of the field."""
        return tuple(map(self._as_tensor, self._plan.coordinates()))

    def wavenumbers(self) -> tuple[Tensor, ...]:
        """The same for its part of the spectrum, which for multiply is that of the kernel."""
        return tuple(map(self._as_tensor, self._plan.wavenumbers()))

    def weights(self) -> Tensor:
        """How many bins of the whole spectrum each of those stands for, 1 or 2."""
        return self._as_tensor(self._plan.weights())

    def gather(self, x: Tensor, root: int = 0, which: str = "input") -> Tensor | None:
        """The whole "input" or "output" at `root`, without a derivative. The others get None."""
        whole = self._plan.gather(x.detach(), root, which)
        return None if whole is None else torch.from_dlpack(whole)

    def scatter(self, x: Tensor | None, root: int = 0, which: str = "input") -> Tensor:
        """The reverse. Only `root`'s tensor is read."""
        return torch.from_dlpack(self._plan.scatter(x.detach() if isinstance(x, Tensor) else x, root, which))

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

    def _as_tensor(self, values: npt.NDArray[np.float64]) -> Tensor:
        return torch.tensor(values, dtype=getattr(torch, self._dtypes[0]).to_real(), device=self._device)

    def _as_factor(self, kernel: Tensor) -> Tensor:
        """It may be real, and broadcast. Any other is left to the engine, which refuses it on every rank."""
        shape, dtype = self._shapes[2], getattr(torch, self._dtypes[2])
        if kernel.ndim == len(shape) - 1 and word(self.config["batch_axis"]) == "last":
            kernel = kernel[..., None]
        broadcasts = all(n in (1, m) for n, m in zip(kernel.shape[::-1], shape[::-1]))
        if kernel.ndim > len(shape) or not broadcasts or (kernel.is_complex() and not dtype.is_complex):
            return kernel
        return kernel.to(dtype).expand(shape)

    def _execute(self, operation: str, adjoint: bool, arrays: Sequence[Tensor]) -> Tensor:
        if self._correlation is not None and operation == _CORRELATE:
            return self._correlation.kernel_gradient(*arrays)
        step = _Call(self._name, operation, adjoint, self._shapes, self._dtypes)
        return execute(self._plan, operation, adjoint, arrays, *step.result)
