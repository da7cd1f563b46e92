"""`jnp.fft`'s functions. `sharding` is the argument's, and the other keywords are a config's keys."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.sharding import AxisType, PartitionSpec, Sharding
from jax.typing import ArrayLike

from ..sharded import fourier_problem
from .plan import checked_transform, placement, run
from .transform import axes_of_type


def rfftn(
    x: ArrayLike,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str | None = None,
    *,
    sharding: Sharding | PartitionSpec | None = None,
    **keys: Any,
) -> jax.Array:
    """As `jnp.fft.rfftn`. The last of `axes` is halved, so it must not be sharded."""
    return _transformed("rfftn", x, s, axes, norm, sharding, keys)


def irfftn(
    x: ArrayLike,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str | None = None,
    *,
    sharding: Sharding | PartitionSpec | None = None,
    **keys: Any,
) -> jax.Array:
    """As `jnp.fft.irfftn`."""
    return _transformed("irfftn", x, s, axes, norm, sharding, keys)


def fftn(
    x: ArrayLike,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str | None = None,
    *,
    sharding: Sharding | PartitionSpec | None = None,
    **keys: Any,
) -> jax.Array:
    """As `jnp.fft.fftn`."""
    return _transformed("fftn", x, s, axes, norm, sharding, keys)


def ifftn(
    x: ArrayLike,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str | None = None,
    *,
    sharding: Sharding | PartitionSpec | None = None,
    **keys: Any,
) -> jax.Array:
    """As `jnp.fft.ifftn`."""
    return _transformed("ifftn", x, s, axes, norm, sharding, keys)


def _transformed(
    function: str,
    x: ArrayLike,
    s: Sequence[int] | None,
    axes: Sequence[int] | None,
    norm: str | None,
    sharding: Sharding | PartitionSpec | None,
    keys: dict[str, Any],
) -> jax.Array:
    array = jnp.asarray(x)
    problem = fourier_problem(
        function, array.shape, _inexact(array.dtype), s, axes, "axes", keys | {"norm": norm}
    )
    mesh, split = placement(_sharding_of(array) if sharding is None else sharding, array.ndim)
    if function.startswith("i"):
        return run(
            checked_transform(problem, mesh.abstract_mesh, problem.input_split(split)), mesh, "inverse", array
        )
    return run(checked_transform(problem, mesh.abstract_mesh, split), mesh, "forward", array)


def _inexact(dtype: Any) -> str:
    is_long = jnp.issubdtype(dtype, jnp.integer) and dtype.itemsize == 8
    return "float64" if is_long else str(jnp.promote_types(dtype, jnp.float32))


def _sharding_of(x: jax.Array) -> Sharding:
    # Outside jit, a derivative's tracer holds the array itself.
    value = x.to_concrete_value() if isinstance(x, jax.core.Tracer) else x
    if value is not None:
        return getattr(value, "sharding", None)
    typed = jax.typeof(x).sharding
    if any(typed.mesh.shape[name] > 1 for name in axes_of_type(typed.mesh, AxisType.Auto)):
        raise ValueError(
            "tracing can't see how an array lies on the Auto axes of a mesh. "
            "Pass sharding=NamedSharding(mesh, spec), or use an Explicit mesh"
        )
    return None if typed.mesh.empty else typed
