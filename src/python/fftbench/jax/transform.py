"""A problem on a mesh: the arrays at its two ends, and what the handler needs to make its plan."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from jax.sharding import AbstractMesh, AxisType, NamedSharding, PartitionSpec

from ..plan import query
from ..sharded import Problem, Shape, Split, extents


def split_of(spec: PartitionSpec, ndim: int) -> Split:
    if len(spec) > ndim:
        raise ValueError(f"the sharding {spec} has more axes than the array's {ndim}")
    names = [() if entry is None else entry if isinstance(entry, tuple) else (entry,) for entry in spec]
    return (*names, *[()] * (ndim - len(names)))


def spec_of(split: Split) -> PartitionSpec:
    return PartitionSpec(*(names[0] if len(names) == 1 else names or None for names in split))


def axes_of_type(mesh: AbstractMesh, kind: AxisType) -> frozenset[Any]:
    return frozenset(name for name, own in zip(mesh.axis_names, mesh.axis_types) if own == kind)


@dataclass(frozen=True)
class End:
    """A whole array that a transform takes or gives."""

    shape: Shape
    dtype: str
    mesh: AbstractMesh
    split: Split
    components: int = 0
    """How many leading axes it has that the field lacks."""

    def __post_init__(self) -> None:
        for axis, (extent, parts) in enumerate(zip(self.shape, self.parts)):
            if extent % parts != 0:
                raise ValueError(
                    f"an array of the shape {self.shape} would have axis {axis} cut into {parts} parts, and "
                    "JAX's shards must be equal. Shard another axis, or change the shape, axes or layout"
                )

    @property
    def parts(self) -> Shape:
        return tuple(math.prod(self.mesh.shape[name] for name in names) for names in self.split)

    @property
    def shard_shape(self) -> Shape:
        return tuple(extent // parts for extent, parts in zip(self.shape, self.parts))

    @property
    def spec(self) -> PartitionSpec:
        return spec_of(self.split)

    def broadcastable(self, shape: Shape) -> End:
        """An array that broadcasts against this one, and is cut like it."""
        split = tuple(names if extent > 1 else () for names, extent in zip(self.split, shape))
        return replace(self, shape=shape, split=split)

    def sharding_over(self, kind: AxisType) -> NamedSharding:
        """The part of its sharding that lies on the mesh's axes of this type."""
        kept = axes_of_type(self.mesh, kind)
        return NamedSharding(
            self.mesh, spec_of(tuple(tuple(n for n in names if n in kept) for names in self.split))
        )


@dataclass(frozen=True)
class Transform:
    problem: Problem
    mesh: AbstractMesh
    split: Split
    owner: str = ""
    """The Plan that closes its plans."""

    def __str__(self) -> str:
        return f"{self.problem.workload} over {self.problem.axes} of {spec_of(self.split)}"

    @cached_property
    def field(self) -> End:
        return End(self.problem.shape, self.problem.dtype, self.mesh, self.split)

    @cached_property
    def input(self) -> End:
        return replace(self.field, shape=self._whole_shape(self.problem.end_shapes[0]))

    @cached_property
    def output(self) -> End:
        shape = self._whole_shape(self.problem.end_shapes[1])
        split = self.problem.output_split(self.split, "axes")
        if self.problem.workload == "gradient":
            return End((3, *shape), self.problem.dtype, self.mesh, ((), *split), components=1)
        return End(shape, self.problem.output_dtype, self.mesh, split)

    @cached_property
    def kernel(self) -> End:
        shape = self.problem.kernel_shape
        assert shape is not None
        like = self.fourier("transposed").output if self.problem.workload == "multiply" else self.field
        return like.broadcastable(shape)

    def fourier(self, layout: str) -> Transform:
        """For multiply: the transform whose spectrum is multiplied."""
        return replace(self, problem=self.problem.fourier(layout))

    @cached_property
    def is_fused(self) -> bool:
        """For multiply: whether JAX can shard the factor as the engine's fused trips want it."""
        try:
            spectrum = self.fourier("transposed").output
        except ValueError:
            return False
        config = self.config("cpu")
        if "pdims" not in config:
            return False
        own = extents(query(self.group_size, self.group_size - 1, **config).kernel_slices)
        return own[-len(self.problem.inner) :] == self.problem.folded(spectrum.shard_shape)[1:]

    @cached_property
    def spectrum(self) -> End:
        """Where the wave numbers lie."""
        if self.problem.workload != "multiply":
            return self.output
        return self.fourier("transposed" if self.is_fused else "natural").output

    @cached_property
    def kernel_over_batch(self) -> End:
        """The engine has one batch, so a kernel is either shared by all of it, or given for all of it."""
        outer, kernel = self.problem.outer, self.kernel
        if all(kernel.shape[axis] == 1 for axis in outer):
            return kernel
        ends = [self.field if axis in outer else kernel for axis in range(len(kernel.shape))]
        shape, split = zip(*((end.shape[axis], end.split[axis]) for axis, end in enumerate(ends)))
        return replace(kernel, shape=shape, split=split)

    def _whole_shape(self, on_one_rank: Shape) -> Shape:
        if self.problem.workload != "halo":
            return on_one_rank
        # Each shard has halos of its own.
        return tuple(n + (m - n) * p for n, m, p in zip(self.field.shape, on_one_rank, self.field.parts))

    def batched(self, size: int, names: tuple[Any, ...], *, kernel_too: bool) -> Transform:
        """With one more axis in front, cut over these axes of the mesh."""
        problem = self.problem.batched(size, size if kernel_too else 1)
        return replace(self, problem=problem, split=(names, *self.split))

    @property
    def group_axes(self) -> tuple[Any, ...]:
        """The axes of the mesh along which processes transform together. The others are spare."""
        return tuple(name for axis in sorted(self.problem.axes) for name in self.split[axis])

    @property
    def group_size(self) -> int:
        return math.prod(self.mesh.shape[name] for name in self.group_axes)

    def groups(self, ranks: list[int]) -> list[list[int]]:
        """From the ranks of the mesh's devices."""
        sources = [self.mesh.axis_names.index(name) for name in self.group_axes]
        grid = np.moveaxis(np.reshape(ranks, self.mesh.axis_sizes), sources, range(-len(sources), 0))
        groups: list[list[int]] = grid.reshape(-1, self.group_size).tolist()
        return groups

    def config(self, device: str) -> dict[str, Any]:
        """Of one group's plan."""
        problem = self.problem

        def in_group(end: End) -> Shape:
            pairs = enumerate(zip(end.shape, end.shard_shape))
            return tuple(whole if axis in problem.axes else part for axis, (whole, part) in pairs)

        config = problem.config(
            in_group(self.field), problem.kernel_shape and in_group(self.kernel_over_batch)
        )
        parts = [self.field.parts[axis] if axis in problem.axes else 1 for axis in problem.inner]
        if parts[-1] == 1:
            config["pdims"] = _three_axes(parts, 1)[:2]
        elif problem.workload == "halo":
            config["bricks"] = parts
        return config | {"device": device}

    def blocks(self) -> list[Any]:
        """Of each member of a group. A halo's come from the plan, since they overlap."""
        if self.problem.workload == "halo":
            return []
        sizes = [self.mesh.shape[name] for name in self.group_axes]
        places = (dict(zip(self.group_axes, place)) for place in np.ndindex(*sizes))
        ends = [self.input, self.output, *([self.kernel_over_batch] if self.problem.kernel_shape else [])]
        return [[self._block(end, place) for end in ends] for place in places]

    def _block(self, end: End, place: dict[Any, int]) -> list[list[int]]:
        batch, *count = self.problem.folded(end.shard_shape[end.components :])
        start = []
        for axis, extent in zip(self.problem.inner, count):
            part = 0
            for name in end.split[end.components + axis]:
                part = part * self.mesh.shape[name] + place.get(name, 0)
            start.append(part * extent)
        count = [batch * math.prod(end.shape[: end.components]), *_three_axes(count, 1)]
        return [[0, *_three_axes(start, 0)], count, [math.prod(count[dim + 1 :]) for dim in range(4)]]


def _three_axes(values: list[int], filler: int) -> list[int]:
    """As a block has them: [a, b] lies as [a, 1, b], and [n] as [1, 1, n]."""
    return [*values[:-1], *[filler] * (3 - len(values)), values[-1]]


@lru_cache(maxsize=256)
def plan_text(transform: Transform, device: str, ranks: tuple[int, ...], threads: int | None) -> str:
    """The name by which the handler knows a plan. src/python/xla/plans.h describes it."""
    config = transform.config(device)
    if threads is not None:
        config.setdefault("threads", threads)
    groups = transform.groups(list(ranks)) if transform.group_size > 1 else []
    plan: dict[str, Any] = {
        "owner": transform.owner,
        "config": config,
        "groups": groups,
        "blocks": transform.blocks(),
    }
    plan["workspace"] = workspace_bytes(transform, device)
    return json.dumps(plan, separators=(",", ":"))


@lru_cache(maxsize=256)
def workspace_bytes(transform: Transform, device: str) -> int:
    """What XLA lends to each call. On the CPU a plan keeps its own, whose pages have been touched."""
    if device == "cpu":
        return 0
    config = {"pdims": [transform.group_size, 1]} | transform.config(device)
    return query(transform.group_size, 0, **config).workspace_bytes
