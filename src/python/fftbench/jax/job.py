"""Ties JAX's processes to MPI's ranks."""

from __future__ import annotations

import os
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import jax

from .. import _engine
from ..sharded import LOOPBACK, own_gpu
from . import internals

if TYPE_CHECKING:
    from mpi4py import MPI


@dataclass(frozen=True)
class Job:
    comm: MPI.Comm
    host_comm: MPI.Comm
    """For Python's own messages, since XLA's threads may be using the other."""
    rank_of_process: dict[int, int]
    threads: int


_job: Job | None = None


def initialize(comm: MPI.Comm | None = None) -> None:
    """Starts `jax.distributed` on the ranks of `comm`, unless it runs already. The default is all ranks.

    Every process calls it, before JAX first touches a device.
    """
    from mpi4py import MPI

    global _job
    comm = MPI.COMM_WORLD if comm is None else comm
    if _job is not None:
        if comm.Compare(_job.comm) not in (MPI.IDENT, MPI.CONGRUENT):
            raise ValueError("fftbench.jax was initialized on other ranks. Call initialize() once, and first")
        return
    if min(comm.allgather(MPI.Query_thread())) < MPI.THREAD_MULTIPLE:
        raise RuntimeError(
            "XLA calls MPI from threads of its own, which needs MPI_THREAD_MULTIPLE. Leave "
            'mpi4py.rc.thread_level at "multiple", and use an MPI that was built with thread support'
        )
    if comm.size > 1 and not jax.distributed.is_initialized():
        _start_jax(comm)
    processes = comm.allgather(jax.process_index())
    if sorted(processes) != list(range(jax.process_count())):
        raise RuntimeError(
            f"JAX has {jax.process_count()} processes, but they are not the {comm.size} ranks of MPI's "
            "communicator. Start the program with mpirun, or with srun and your MPI's --mpi plugin"
        )
    own = comm.Dup()
    _engine.connect_xla(own.py2f())
    _job = Job(
        own, comm.Dup(), {process: rank for rank, process in enumerate(processes)}, _threads_per_rank(comm)
    )


def _threads_per_rank(comm: MPI.Comm) -> int:
    """A rank's share of the cores. A plan on some of the ranks can't see the others that use them."""
    own = (socket.gethostname(), frozenset(os.sched_getaffinity(0)))
    masks = comm.allgather(own)
    return min(max(len(mask[1]) // masks.count(mask), 1) for mask in set(masks))


def _start_jax(comm: MPI.Comm) -> None:
    gpu = own_gpu(comm)

    # On one node, nothing needs to be reached from outside.
    is_one_node = len(set(comm.allgather(socket.gethostname()))) == 1
    address = os.environ.get("JAX_COORDINATOR_ADDRESS")
    listens_on = None
    if address is None:
        host = LOOPBACK if is_one_node else socket.gethostname()
        address = comm.bcast(f"{host}:{_free_port()}" if comm.rank == 0 else None)
        listens_on = address if is_one_node else None
    if is_one_node:
        internals.bind_gloo(LOOPBACK)
    jax.distributed.initialize(
        address,
        comm.size,
        comm.rank,
        local_device_ids=None if "JAX_LOCAL_DEVICE_IDS" in os.environ else [gpu],
        cluster_detection_method="deactivate",
        coordinator_bind_address=listens_on,
    )


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def current_job() -> Job:
    """It never communicates, since it is asked while tracing."""
    if _job is None and jax.process_count() == 1:
        from mpi4py import MPI

        initialize(MPI.COMM_SELF)
    if _job is None:
        raise RuntimeError("call fftbench.jax.initialize() on every process first")
    return _job


def ranks_of(devices: Sequence[jax.Device]) -> list[int]:
    processes = [device.process_index for device in devices]
    if len(set(processes)) < len(processes):
        raise ValueError(
            "the mesh has several devices of one process, and fftbench needs one process for each device. "
            "Start as many with mpirun or srun, and call fftbench.jax.initialize() in each"
        )
    return [current_job().rank_of_process[process] for process in processes]


def close_plans() -> None:
    """Frees every plan, once all calls have ended. Every process calls it. Later calls make them anew."""
    close_plans_of(None)


def close_plans_of(owner: str | None) -> None:
    jax.effects_barrier()
    _engine.close_xla_plans(owner)
