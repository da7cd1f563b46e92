"""The one operator. Graphs can hold only plain values, so it finds its plan by a name."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from .. import plan as engine

Runner = Callable[[str, bool, Sequence[Tensor]], Tensor]
"""Takes the operation, whether its adjoint is meant, and the arrays."""

_runners: dict[str, Runner] = {}
_numbers = itertools.count()


def register(runner: Runner) -> str:
    name = f"plan {next(_numbers)}"
    _runners[name] = runner
    return name


def unregister(name: str) -> None:
    _runners.pop(name, None)


@torch.library.custom_op("fftbench::call", mutates_args=())
def call(
    arrays: Sequence[Tensor],
    name: str,
    operation: str,
    adjoint: bool,
    shape: Sequence[int],
    dtype: torch.dtype,
) -> Tensor:
    """It has no derivative of its own, since torch.func.jvp would take that for zero."""
    if name not in _runners:
        raise ValueError("the plan is closed")
    return _runners[name](operation, adjoint, [x.detach().contiguous() for x in arrays]).view(shape)


@call.register_fake
def _result_like(
    arrays: Sequence[Tensor],
    name: str,
    operation: str,
    adjoint: bool,
    shape: Sequence[int],
    dtype: torch.dtype,
) -> Tensor:
    return arrays[0].new_empty(shape, dtype=dtype)


# Otherwise the compiler may put independent calls in another order on each rank.
call.register_effect(torch.library.EffectType.ORDERED)


def execute(
    plan: engine.Plan,
    operation: str,
    adjoint: bool,
    arrays: Sequence[Tensor],
    shape: Sequence[int],
    dtype: str,
) -> Tensor:
    """The arrays are the source and perhaps a kernel. The shape and dtype are the result's."""
    x, *kernel = arrays
    if x.is_cuda:
        plan.set_stream(torch.cuda.current_stream(x.device).cuda_stream)
    if kernel:
        plan.set_kernel(kernel[0])
    run = getattr(plan, operation)
    if plan.config["device"] == "cpu":
        # The engine's arrays have huge pages. Faults on small ones would cost as much as the transform.
        return torch.from_numpy(run(x, adjoint=adjoint))
    result = x.new_empty(shape, dtype=getattr(torch, dtype))
    run(x, out=result, adjoint=adjoint)
    return result


def dtype_name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


def resized(x: Tensor, shape: Sequence[int]) -> Tensor:
    """Each axis is cropped or padded with zeros at its far end."""
    if tuple(x.shape) == tuple(shape):
        return x
    shared = tuple(map(slice, map(min, x.shape, shape)))
    result = x.new_zeros(shape)
    result[shared] = x[shared]
    return result
