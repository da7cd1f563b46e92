"""A transform of arrays with one shape, dtype and sharding."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpy.typing as npt
from jax.sharding import (
    AbstractMesh,
    AxisType,
    Mesh,
    NamedSharding,
    PartitionSpec,
    Sharding,
)
from jax.typing import ArrayLike, DTypeLike

from ..sharded import Problem, Shape, Split, require_kernel_as_needed, transformed_axes
from .hosts import gather, scatter
from .job import close_plans_of, ranks_of
from .lowering import ends_of
from .primitive import convolve, execute, fitted, multiply
from .transform import End, Transform, axes_of_type, split_of


def placement(sharding: Sharding | PartitionSpec | None, ndim: int) -> tuple[Mesh | AbstractMesh, Split]:
    """A spec goes with the mesh of `jax.set_mesh`. None stands for one device, or a shard in a shard_map."""
    context = jax.sharding.get_abstract_mesh()
    if isinstance(sharding, PartitionSpec):
        if context.empty:
            raise ValueError("a PartitionSpec needs jax.set_mesh. Pass sharding=NamedSharding(mesh, spec)")
        sharding = NamedSharding(context, sharding)
    if not isinstance(sharding, NamedSharding):
        if sharding is not None and getattr(sharding, "num_devices", None) != 1:
            raise ValueError(f"{sharding!r} names no mesh. Pass sharding=NamedSharding(mesh, spec)")
        return context, ((),) * ndim
    split = split_of(sharding.spec, ndim)
    manual = axes_of_type(context, AxisType.Manual)
    if any(name in manual for names in split for name in names):
        raise ValueError("inside shard_map an array is one shard. Transform the whole array outside it")
    if isinstance(sharding.mesh, Mesh):
        ranks_of(sharding.mesh.devices.flat)
    return context if manual else sharding.mesh, split


@lru_cache(maxsize=256)
def checked_transform(problem: Problem, mesh: AbstractMesh, split: Split) -> Transform:
    if problem.workload == "transpose":
        raise ValueError('the workload "transpose" is for local arrays. Use jax.reshard or jax.device_put')
    transform = Transform(problem, mesh, split)
    ends_of(transform, "forward", False)
    return transform


@partial(jax.jit, static_argnums=(0, 1, 2))
def run(transform: Transform, mesh: Mesh | AbstractMesh, operation: str, *arrays: jax.Array) -> jax.Array:
    source, target = ends_of(transform, operation, False)

    def held(x: jax.Array, end: End) -> jax.Array:
        """Tells XLA the sharding that a type can't, so that what comes before and after takes it too."""
        if not axes_of_type(transform.mesh, AxisType.Auto):
            return x
        return jax.lax.with_sharding_constraint(x, NamedSharding(mesh, end.sharding_over(AxisType.Auto).spec))

    x = held(fitted(arrays[0], source), source)
    if not arrays[1:]:
        return held(execute(transform, operation, x), target)
    return held(
        (multiply if transform.problem.workload == "multiply" else convolve)(transform, x, arrays[1]), target
    )


class Plan:
    """`sharding`, `shape` and `dtype` are those of the whole field. The keywords are a config's keys.

    Of an array with more than three axes, `axes` names those to transform, and the others are the batch.
    Making a plan is local, since the first call does the work. Bad input raises ValueError on every process.
    """

    def __init__(
        self, sharding: Sharding | PartitionSpec | None, shape: Sequence[int], dtype: DTypeLike, **keys: Any
    ) -> None:
        name = jnp.dtype(dtype).name
        if jax.dtypes.canonicalize_dtype(dtype).name != name:
            raise ValueError(f'JAX has no {name} until you call jax.config.update("jax_enable_x64", True)')
        self._kernel_shape = keys.pop("kernel_shape", None)
        problem = Problem.of(shape, name, transformed_axes(len(shape), keys.pop("axes", None), "axes"), keys)
        if problem.workload == "convolve":
            # Until a call brings the kernel.
            problem = replace(problem, kernel_shape=(1,) * len(shape))
        self._mesh, split = placement(sharding, len(shape))
        devices = self._mesh.device_ids.tolist() if isinstance(self._mesh, Mesh) else None
        owner = hashlib.sha256(repr((problem, split, devices)).encode()).hexdigest()[:16]
        self._transform = replace(checked_transform(problem, self._mesh.abstract_mesh, split), owner=owner)
        self._is_closed = False

    @property
    def spectrum_sharding(self) -> NamedSharding:
        """Of what `forward` or `apply` gives."""
        return NamedSharding(self._mesh, self._transform.output.spec)

    def forward(self, x: ArrayLike) -> jax.Array:
        return self._run("forward", x)

    def inverse(self, X: ArrayLike) -> jax.Array:
        return self._run("inverse", X)

    def apply(self, x: ArrayLike, kernel: ArrayLike | None = None) -> jax.Array:
        """For every workload but fft. A kernel is a whole array too, and is broadcast."""
        workload = self._transform.problem.workload
        require_kernel_as_needed(workload, kernel)
        if kernel is None:
            return self._run("apply", x)
        return self._run("apply", x, (self._as_factor if workload == "multiply" else self._as_kernel)(kernel))

    def coordinates(self) -> tuple[jax.Array, ...]:
        """For each axis, an array that broadcasts against the field, and is sharded like it."""
        return self._sharded(self._transform.problem.on_one_rank.coordinates(), self._transform.field)

    def wavenumbers(self) -> tuple[jax.Array, ...]:
        """The same for the spectrum, which for multiply is that of the kernel."""
        return self._sharded(self._transform.problem.on_one_rank.wavenumbers(), self._transform.spectrum)

    def weights(self) -> jax.Array:
        """How many bins of the whole spectrum each of those stands for, 1 or 2."""
        return self._sharded([self._transform.problem.on_one_rank.weights()], self._transform.spectrum)[0]

    def gather(self, x: jax.Array, root: int = 0, which: str = "input") -> npt.NDArray[Any] | None:
        """The whole "input" or "output" on the host of the rank `root`. The others get None."""
        return gather(x, self._end(which), root)

    def scatter(self, x: ArrayLike | None, root: int = 0, which: str = "input") -> jax.Array:
        """The reverse. Only `root`'s array is read."""
        end = self._end(which)
        alone = jax.sharding.make_single_device_sharding(jax.local_devices()[0])
        return scatter(x, end, alone if self._mesh.empty else NamedSharding(self._mesh, end.spec), root)

    def close(self) -> None:
        """Frees the plan, once all calls have ended. Every process calls it."""
        self._is_closed = True
        close_plans_of(self._transform.owner)

    def __enter__(self) -> Plan:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        # After an exception the other processes may never come.
        if kind is None:
            self.close()

    def _end(self, which: str) -> End:
        if which not in ("input", "output"):
            raise ValueError(f'which is "input" or "output", not {which!r}')
        return self._transform.input if which == "input" else self._transform.output

    def _sharded(self, arrays: Sequence[npt.NDArray[np.float64]], like: End) -> tuple[jax.Array, ...]:
        """Under jit they are constants, since a program can't close over another process's shards."""
        problem = self._transform.problem
        values = [np.expand_dims(array, problem.outer).astype(np.finfo(like.dtype).dtype) for array in arrays]
        if self._mesh.empty:
            return tuple(map(jnp.asarray, values))
        shardings = tuple(NamedSharding(self._mesh, like.broadcastable(x.shape).spec) for x in values)
        placed: tuple[jax.Array, ...] = jax.jit(lambda: tuple(values), out_shardings=shardings)()
        return placed

    def _as_factor(self, kernel: ArrayLike) -> jax.Array:
        spectrum = self._transform.spectrum
        array = _of_dtype(kernel, spectrum.dtype, "the kernel")
        shape = (1,) * (len(spectrum.shape) - array.ndim) + array.shape
        if len(shape) > len(spectrum.shape) or any(n not in (1, m) for n, m in zip(shape, spectrum.shape)):
            raise ValueError(f"the kernel {array.shape} doesn't broadcast to the spectrum {spectrum.shape}")
        return jnp.expand_dims(array, range(len(shape) - array.ndim))

    def _as_kernel(self, kernel: ArrayLike) -> jax.Array:
        field = self._transform.field
        array = _of_dtype(kernel, field.dtype, "the kernel")
        if array.ndim > len(field.shape):
            raise ValueError(f"the kernel {array.shape} has more axes than the field {field.shape}")

        def with_all_axes(shape: Sequence[int]) -> Shape:
            return (1,) * (len(field.shape) - len(shape)) + tuple(shape)

        shape = with_all_axes(array.shape)
        if self._kernel_shape is not None and with_all_axes(self._kernel_shape) != shape:
            raise ValueError(
                f"the kernel has the shape {array.shape}, but kernel_shape is {self._kernel_shape}"
            )
        if any(shape[axis] not in (1, field.shape[axis]) for axis in self._transform.problem.outer):
            raise ValueError(f"the kernel {array.shape} doesn't broadcast to the field {field.shape}")
        return jnp.expand_dims(array, range(len(shape) - array.ndim))

    def _run(self, operation: str, x: ArrayLike, *kernel: jax.Array) -> jax.Array:
        if self._is_closed:
            raise ValueError("the plan is closed")
        if (operation == "apply") == (self._transform.problem.workload == "fft"):
            raise ValueError("the workload fft has forward and inverse, and the other workloads have apply")
        source = ends_of(self._transform, operation, False)[0]
        array = _of_dtype(x, source.dtype, "the array")
        if array.shape != source.shape:
            raise ValueError(f"the array has the shape {array.shape}, but the plan takes {source.shape}")
        return run(self._transform, self._mesh, operation, array, *kernel)


def _of_dtype(x: ArrayLike, dtype: str, name: str) -> jax.Array:
    """It may still be of a dtype that widens to this one."""
    array = jnp.asarray(x)
    if jnp.promote_types(array.dtype, dtype) != dtype:
        raise ValueError(f"{name} has the dtype {array.dtype}, but the plan takes {dtype}")
    return array
