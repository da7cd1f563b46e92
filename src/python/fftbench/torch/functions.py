"""`torch.fft`'s functions, for a DTensor or a plain tensor. The other keywords are a config's keys."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from torch.distributed.tensor import DTensor, Placement, Replicate, Shard

from ..sharded import Problem, Shape, Split, fourier_problem
from .call import dtype_name
from .shards import End, Transform


def rfftn(
    x: Tensor,
    s: Sequence[int] | None = None,
    dim: Sequence[int] | None = None,
    norm: str | None = None,
    **keys: Any,
) -> Tensor:
    """As `torch.fft.rfftn`. The last of `dim` is halved, so it must not be sharded."""
    return _transformed("rfftn", x, s, dim, norm=norm, **keys)


def irfftn(
    x: Tensor,
    s: Sequence[int] | None = None,
    dim: Sequence[int] | None = None,
    norm: str | None = None,
    **keys: Any,
) -> Tensor:
    """As `torch.fft.irfftn`."""
    return _transformed("irfftn", x, s, dim, norm=norm, **keys)


def fftn(
    x: Tensor,
    s: Sequence[int] | None = None,
    dim: Sequence[int] | None = None,
    norm: str | None = None,
    **keys: Any,
) -> Tensor:
    """As `torch.fft.fftn`."""
    return _transformed("fftn", x, s, dim, norm=norm, **keys)


def ifftn(
    x: Tensor,
    s: Sequence[int] | None = None,
    dim: Sequence[int] | None = None,
    norm: str | None = None,
    **keys: Any,
) -> Tensor:
    """As `torch.fft.ifftn`."""
    return _transformed("ifftn", x, s, dim, norm=norm, **keys)


# Dynamo can't trace a Function that has a jvp. The compiler's next stage can.
@torch.compiler.allow_in_graph
def _transformed(function: str, x: Tensor, s: Any, dim: Any, **keys: Any) -> Tensor:
    is_inexact = x.is_floating_point() or x.is_complex()
    dtype = torch.promote_types(x.dtype, torch.float32) if is_inexact else torch.get_default_dtype()
    shape = tuple(map(int, x.shape))
    problem = fourier_problem(function, shape, dtype_name(dtype), s, dim, "dim", keys)
    operation = "inverse" if function.startswith("i") else "forward"
    return _Linear.apply(x.to(dtype), _Map(problem, operation, shape, x.is_complex()))


@dataclass(frozen=True)
class _Map:
    """Under torch.func a tensor hides that it is a DTensor, so only a call finds out how it is sharded."""

    problem: Problem
    operation: str
    shape: Shape
    """Of the operation's argument, before it is cropped or padded."""
    is_complex: bool
    """Whether that argument is."""
    adjoint: bool = False
    placements: tuple[Placement, ...] | None = None
    """Those that the argument is to take, if they are known."""

    def __call__(self, x: Tensor) -> Tensor:
        if x.device.type not in ("cpu", "cuda"):
            raise ValueError(f"fftbench runs on the CPU or on CUDA, not on {x.device.type}")
        mesh, placements = None, []
        if isinstance(x, DTensor):
            mesh = x.device_mesh
            placements = [Replicate() if p.is_partial() else p for p in self.placements or x.placements]
            if mesh.get_coordinate() is None:
                raise ValueError(
                    "this rank is not in the tensor's mesh. Call the function only on those that are"
                )
            x = x.redistribute(mesh, placements).to_local()
        problem, is_inverse = self.problem, self.operation == "inverse"
        from_spectrum = is_inverse != self.adjoint
        split = _split_of(placements, len(self.shape))
        split = problem.input_split(split) if from_spectrum else split
        field = End(problem.shape if is_inverse else self.shape, split)
        spectrum = End(
            self.shape if is_inverse else problem.end_shapes[1], problem.output_split(split, "dim")
        )
        transform = Transform(problem, mesh, "gpu" if x.is_cuda else "cpu", field, spectrum)
        shard = transform.run(self.operation, self.adjoint, x)
        shard = (shard.real if self.adjoint and not self.is_complex else shard).contiguous()
        if mesh is None:
            return shard
        target = field if from_spectrum else spectrum
        for axis, mesh_dims in enumerate(target.split):
            for dim in mesh_dims:
                placements[dim] = Shard(axis)
        whole = torch.empty(target.shape, device="meta")
        return DTensor.from_local(shard, mesh, placements, shape=whole.shape, stride=whole.stride())


def _split_of(placements: Sequence[Placement], ndim: int) -> Split:
    if any(type(p) not in (Shard, Replicate) for p in placements):
        raise ValueError(
            f"the placements {placements} don't give each rank a box. Redistribute to Shard first"
        )
    return tuple(tuple(dim for dim, p in enumerate(placements) if p.is_shard(axis)) for axis in range(ndim))


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(x: Tensor, linear: _Map) -> Tensor:
        return linear(x)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor, _Map], output: Tensor) -> None:
        x, linear = inputs
        ctx.linear = replace(linear, placements=getattr(x, "placements", None))
        ctx.adjoint = replace(
            linear, adjoint=not linear.adjoint, placements=getattr(output, "placements", None)
        )

    @staticmethod
    def backward(ctx: Any, given: Tensor) -> tuple[Tensor, None]:
        return _Linear.apply(given, ctx.adjoint), None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, _: None) -> Tensor:
        return _Linear.apply(tangent, ctx.linear)

    @staticmethod
    def vmap(info: Any, dims: Any, x: Tensor, linear: _Map) -> tuple[Tensor, int]:
        size = info.batch_size
        batched = replace(
            linear, problem=linear.problem.batched(size), shape=(size, *linear.shape), placements=None
        )
        return _Linear.apply(x.movedim(dims[0], 0), batched), 0
