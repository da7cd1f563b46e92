"""A Fourier transform of whole arrays, as this rank's shards see it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.distributed import DeviceMesh

from .. import plan as engine
from ..sharded import Problem, Shape, Split, extents
from .call import call, execute, register, resized
from .job import communicator


@dataclass(frozen=True)
class End:
    """A whole array of the caller's, which is cropped or padded where the problem's has another shape."""

    shape: Shape
    split: Split


@dataclass(frozen=True)
class Transform:
    problem: Problem
    mesh: DeviceMesh | None
    device: str
    field: End
    spectrum: End

    def run(self, operation: str, adjoint: bool, x: Tensor) -> Tensor:
        """From this rank's shard to its shard of the result."""
        problem = self.problem
        source, target = (1, 0) if (operation == "inverse") != adjoint else (0, 1)
        order = problem.outer + problem.inner
        shapes = [extents(box) for box in self.boxes()]
        dtypes = [getattr(torch, name) for name in (problem.dtype, problem.output_dtype)]
        end = (self.field, self.spectrum)[target]
        wanted = extents(self._slices(end, end.shape))
        if any(shapes[0][axis] == 0 for axis in order if axis not in problem.axes):
            return x.new_empty(wanted, dtype=dtypes[target])
        if self not in _plans:
            _plans[self] = _KeptPlan(self)
        x = resized(x.to(dtypes[source]), shapes[source]).permute(order)
        shape = [shapes[target][axis] for axis in order]
        result = call([x], _plans[self].name, operation, adjoint, shape, dtypes[target])
        return resized(result.permute(np.argsort(order).tolist()), wanted)

    def boxes(self) -> list[list[slice]]:
        """This rank's parts of the problem's field and spectrum."""
        return list(map(self._slices, (self.field, self.spectrum), self.problem.end_shapes))

    def _slices(self, end: End, shape: Shape) -> list[slice]:
        """As torch.chunk cuts the end. The last part takes any padding."""
        slices = []
        for extent, mesh_dims, wanted in zip(end.shape, end.split, shape):
            start, stop, is_last = 0, extent, True
            for dim in mesh_dims:
                assert self.mesh is not None
                parts, index = self.mesh.size(dim), self.mesh.get_coordinate()[dim]
                chunk = -(-(stop - start) // parts)
                start, stop = min(start + index * chunk, stop), min(start + (index + 1) * chunk, stop)
                is_last = is_last and index == parts - 1
            slices.append(slice(min(start, wanted), wanted if is_last else min(stop, wanted)))
        return slices


class _KeptPlan:
    """The first call makes the engine's plan, so that tracing doesn't communicate."""

    def __init__(self, transform: Transform) -> None:
        self.name = register(self._execute)
        self._transform = transform
        self._plan: engine.Plan | None = None

    def close(self) -> None:
        if self._plan is not None:
            self._plan.close()
        self._plan = None

    def _execute(self, operation: str, adjoint: bool, arrays: Sequence[Tensor]) -> Tensor:
        plan = self._plan = self._plan or self._made()
        problem = self._transform.problem
        ends = [
            (extents(plan.input_slices), problem.dtype),
            (extents(plan.output_slices), problem.output_dtype),
        ]
        source, target = ends[::-1] if (operation == "inverse") != adjoint else ends
        return execute(plan, operation, adjoint, [arrays[0].view(source[0])], *target)

    def _made(self) -> engine.Plan:
        from mpi4py import MPI

        transform, problem = self._transform, self._transform.problem
        boxes = [
            [own if axis in problem.axes else slice(0, own.stop - own.start) for axis, own in enumerate(box)]
            for box in transform.boxes()
        ]
        shape = [n if axis in problem.axes else boxes[0][axis].stop for axis, n in enumerate(problem.shape)]
        config = problem.config(tuple(shape)) | {"device": transform.device}
        comm = communicator(
            transform.mesh, [d for axis in sorted(problem.axes) for d in transform.field.split[axis]]
        )
        try:
            # A plan on some of the ranks can't see the others that use the cores.
            if transform.device == "cpu" and comm.size < MPI.COMM_WORLD.size:
                config.setdefault("threads", comm.allreduce(torch.get_num_threads(), MPI.MIN))
            box, out_box = ([own[axis] for axis in problem.inner] for own in boxes)
            return engine.Plan(comm, box=box, out_box=out_box, **config)
        finally:
            comm.Free()


_plans: dict[Transform, _KeptPlan] = {}


def close_plans() -> None:
    """Frees the plans that the functions keep. Every rank calls it. Later calls make them anew."""
    for plan in _plans.values():
        plan.close()
