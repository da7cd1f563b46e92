"""Moves a whole array between its shards and one rank's host memory."""

from __future__ import annotations

from typing import Any

import jax
import numpy as np
import numpy.typing as npt
from jax.sharding import Sharding
from jax.typing import ArrayLike

from .job import current_job
from .transform import End


def _comm(root: int, refusal: str) -> Any:
    """One whose messages may exceed 2 GB. If any rank has a refusal, all raise it."""
    from mpi4py.util.pkl5 import Intracomm

    comm = Intracomm(current_job().host_comm)
    roots, refusals = zip(*comm.allgather((root, refusal)))
    if set(roots) != {root} or root not in range(comm.size):
        raise ValueError(f"all ranks must give one root below {comm.size}, not {roots}")
    if any(refusals):
        raise ValueError(max(refusals))
    return comm


def _refusal(x: Any, end: End) -> str:
    if np.shape(x) != end.shape:
        return f"the array has the shape {np.shape(x)}, but the plan's has {end.shape}"
    dtype = x.dtype if hasattr(x, "dtype") else np.asarray(x).dtype
    return "" if np.can_cast(dtype, end.dtype, "same_kind") else f"the array is {dtype}, not {end.dtype}"


def gather(x: jax.Array, end: End, root: int) -> npt.NDArray[Any] | None:
    comm = _comm(root, _refusal(x, end))
    own = [(shard.index, np.asarray(shard.data)) for shard in jax.numpy.asarray(x).addressable_shards]
    pieces = comm.gather(own, root)
    if comm.rank != root:
        return None
    whole = np.empty(end.shape, end.dtype)
    for index, piece in (shard for shards in pieces for shard in shards):
        whole[index] = piece
    return whole


def scatter(x: ArrayLike | None, end: End, sharding: Sharding, root: int) -> jax.Array:
    comm = _comm(root, _refusal(x, end) if current_job().comm.rank == root else "")
    indices = comm.gather(
        next(iter(sharding.addressable_devices_indices_map(end.shape).values()), None), root
    )
    whole = np.asarray(x, end.dtype) if indices else np.empty(0)
    piece = comm.scatter(indices and [None if index is None else whole[index] for index in indices], root)
    return jax.make_array_from_callback(end.shape, sharding, lambda _: piece, dtype=end.dtype)
