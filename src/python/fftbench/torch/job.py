"""Ties torch.distributed's ranks to MPI's."""

from __future__ import annotations

import os
import socket
from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
import torch.distributed as dist
from torch.distributed import DeviceMesh

from ..sharded import LOOPBACK, own_gpu

if TYPE_CHECKING:
    from mpi4py import MPI


def initialize(comm: MPI.Comm | None = None) -> None:
    """Starts `torch.distributed` on the ranks of `comm`, unless it runs already. The default is all ranks."""
    from mpi4py import MPI

    comm = MPI.COMM_WORLD if comm is None else comm
    if dist.is_initialized():
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(own_gpu(comm) % torch.cuda.device_count())

    # On one node, nothing needs to be reached from outside.
    hosts = comm.allgather(socket.gethostname())
    is_one_node = len(set(hosts)) == 1
    if is_one_node:
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    listener = socket.create_server((LOOPBACK if is_one_node else "", 0)) if comm.rank == 0 else None
    store = dist.TCPStore(
        LOOPBACK if is_one_node else hosts[0],
        comm.bcast(listener and listener.getsockname()[1]),
        comm.size,
        is_master=listener is not None,
        master_listen_fd=listener and listener.detach(),
    )
    backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
    dist.init_process_group(backend, store=store, rank=comm.rank, world_size=comm.size)


def communicator(mesh: DeviceMesh | None, mesh_dims: Sequence[int]) -> MPI.Comm:
    """A new one, of the ranks along these dimensions of the mesh, in that order. Only they call it."""
    from mpi4py import MPI

    if mesh is None or not mesh_dims:
        return MPI.COMM_SELF.Dup()
    members = [MPI.COMM_WORLD.rank]
    for dim in reversed(mesh_dims):
        rows: list[tuple[int, list[int]]] = [(0, [])] * mesh.size(dim)
        dist.all_gather_object(rows, (mesh.get_coordinate()[dim], members), group=mesh.get_group(dim))
        members = [rank for _, row in sorted(rows) for rank in row]
    if len(set(members)) < len(members):
        raise RuntimeError(
            "the ranks of the device mesh are not those of one MPI job. Start the program with mpirun or "
            "srun instead of torchrun, and call fftbench.torch.initialize()"
        )
    return MPI.COMM_WORLD.Create_group(MPI.COMM_WORLD.group.Incl(members))
