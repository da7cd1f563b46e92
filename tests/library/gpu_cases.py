"""Streams, graphs, contexts and NCCL, as a caller meets them. Every rank runs this on the stand-in."""

import ctypes
import os
import threading
from pathlib import Path

import numpy as np
import pytest
from c_library import (
    APPLY,
    FORWARD,
    INVERSE,
    LIBRARY,
    SET_KERNEL,
    Block,
    Call,
    Memory,
    Plan,
    Pointer,
    Size,
    cuda,
    gpu_number,
    wait_for,
)
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal

WORLD = MPI.COMM_WORLD
LAST = WORLD.rank == WORLD.size - 1
OWN_GPU = 1 + WORLD.rank  # GPU 0 is a new thread's default.
SHAPE = [4, 6, 8]
BACKENDS = [
    "mpi",
    "peer",
] + ["nccl"] * (os.environ["HAS_NCCL"] == "True")

on_several_ranks = pytest.mark.skipif(WORLD.size == 1, reason="takes several ranks")


@pytest.fixture(autouse=True)
def traced():
    """Gives the calls that the stand-in has listed since the test began."""
    cuda("SetDevice", OWN_GPU)
    trace = Path(f"{os.environ['FAKE_CUDA_TRACE']}{WORLD.rank}")
    trace.write_text("")
    return lambda: trace.read_text().splitlines()


@pytest.fixture
def plan_for():
    plans = []

    def make(blocks=None, **keys):
        usual = {"shape": SHAPE, "device": "gpu", "transform": "c2c", "precision": "float64"}
        plans.append(Plan(usual | {"engine": "native", "planning": "estimate"} | keys, blocks=blocks))
        return plans[-1]

    yield make
    for plan in plans:
        plan("plan_destroy")


def new_stream():
    stream = Pointer()
    cuda("StreamCreateWithPriority", ctypes.byref(stream), 1, 0)
    return stream


def noise(seed):
    return np.random.default_rng(seed).random([1, *SHAPE, 2]).view(complex)[..., 0]


class Arrays:
    """A field of its own, and room for the result."""

    def __init__(self, plan, seed):
        self.plan = plan
        self.blocks = [plan.ask(f"{end}_block", Block()) for end in ("input", "output")]
        self.source, self.target = (Memory(plan, block.bytes, shared=False) for block in self.blocks)
        self.fill(seed)

    def fill(self, seed):
        self.field = noise(seed)
        self.source.write(self.blocks[0], self.field[self.blocks[0].slices])

    def status_of(self, operation, stream=None, workspace=None):
        pointers = [self.source.pointer, self.target.pointer][:: -1 if operation == INVERSE else 1]
        return LIBRARY.fftbench_execute(
            self.plan.handle, operation, *pointers, ctypes.byref(Call(workspace, stream))
        )

    def run(self, operation, stream=None):
        assert self.status_of(operation, stream) == 0, LIBRARY.fftbench_last_error()

    def check(self, wanted=None):
        wanted = np.fft.fftn(self.field) if wanted is None else wanted
        assert_allclose(self.target.read(self.blocks[1], complex), wanted[self.blocks[1].slices], 0, 1e-11)


def assert_refused(status, words):
    assert status == 2 and words in LIBRARY.fftbench_last_error().decode()


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_call_follows_the_one_before_it_on_another_stream(plan_for, backend):
    plan = plan_for(backend=backend, chunks=2)
    for seed in range(2):  # The first round allocates, which waits.
        first, second, stream = Arrays(plan, seed), Arrays(plan, seed + 2), new_stream()
        first.run(FORWARD, new_stream())
        second.run(FORWARD, stream)
        wait_for(stream)
        first.check()
        second.check()


def test_a_kernel_that_was_set_on_one_stream_serves_a_call_without_any(plan_for):
    plan = plan_for(workload="convolve", kernel_shape=[1, *SHAPE])
    arrays, block = Arrays(plan, 0), plan.ask("kernel_block", Block())
    taps = Memory(plan, block.bytes, shared=False)
    for seed in (1, 2, 3):
        taps.write(block, noise(seed)[block.slices])
        plan("execute", SET_KERNEL, taps.pointer, None, ctypes.byref(Call(stream=new_stream())))
        arrays.run(APPLY)
        arrays.check(np.fft.ifftn(np.fft.fftn(arrays.field) * np.fft.fftn(noise(seed))))


@pytest.mark.skipif(WORLD.size > 1, reason="only a plan without exchanges is replayed")
@pytest.mark.parametrize("engine", ["native", "vendor"])
def test_graphs_follow_the_arrays_and_the_stream_of_each_call(plan_for, traced, engine):
    plan = plan_for(workload="convolve", kernel_shape=[1, *SHAPE], engine=engine)
    pairs = [Arrays(plan, seed) for seed in range(3)]
    plan("set_kernel", pairs[0].source.pointer)
    factor = np.fft.fftn(pairs[0].field)
    for seed in range(9):
        arrays, stream = pairs[seed % 3], new_stream()
        arrays.fill(10 + seed)
        arrays.run(APPLY, stream)
        wait_for(stream)
        arrays.check(np.fft.ifftn(np.fft.fftn(arrays.field) * factor))
    assert (traced().count("cudaStreamBeginCapture"), traced().count("cudaGraphLaunch")) == (3, 6)


def test_a_capturing_stream_is_refused_on_every_rank(plan_for):
    arrays, stream = Arrays(plan_for(backend="peer"), 0), new_stream()
    if LAST:
        cuda("StreamBeginCapture", stream, 0)
    assert_refused(arrays.status_of(FORWARD, stream), "capturing")
    arrays.run(FORWARD)
    arrays.check()


def test_memory_of_another_gpu_or_of_the_host_is_refused_on_every_rank(plan_for):
    plan = plan_for(workload="poisson", backend="mpi")
    arrays = Arrays(plan, 0)
    size = max(arrays.blocks[0].bytes, plan.ask("workspace_bytes", Size()).value)
    cuda("SetDevice", 0)
    foreign, host = Memory(plan, size, shared=False).pointer, np.zeros(size // 16 + 1, complex)
    cuda("SetDevice", OWN_GPU)
    own = arrays.source.pointer
    for pointer, place in [(foreign, "on GPU 0"), (Pointer(host.ctypes.data), "on the host")]:
        arrays.source.pointer = pointer if LAST else own
        assert_refused(arrays.status_of(APPLY), place)
        arrays.source.pointer = own
        if WORLD.size > 1:  # One rank needs no workspace.
            assert_refused(arrays.status_of(APPLY, workspace=pointer if LAST else None), place)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_new_thread_works_on_the_gpu_of_the_plan_and_touches_no_other(plan_for, traced, backend):
    plan = plan_for(backend=backend)
    arrays, seen = Arrays(plan, 0), []

    def work():
        memory = Pointer()
        plan("alloc", Size(64), ctypes.byref(memory))
        plan("free", memory)
        arrays.run(FORWARD)
        plan("plan_destroy")
        plan.handle = None
        seen.append(gpu_number("GetDevice"))

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    arrays.check()
    assert seen == [0] and gpu_number("GetDevice") == OWN_GPU
    assert [call for call in traced() if call.startswith(("cudaSetDevice", "a context"))] == []


@on_several_ranks
@pytest.mark.skipif("nccl" not in BACKENDS, reason="this build has no NCCL")
def test_plans_on_one_communicator_share_nccl_whatever_their_streams(plan_for, traced):
    pairs = [Arrays(plan_for(backend="nccl", layout=layout), 0) for layout in ("natural", "transposed")]
    streams = [new_stream() for _ in pairs]
    for _ in range(2):
        for arrays, stream in zip(pairs, streams):
            arrays.run(FORWARD, stream)
    for stream in streams[:: -1 if LAST else 1]:
        wait_for(stream)
    for arrays in pairs:
        arrays.check()
    assert traced().count("ncclCommInitRank") == 1


@on_several_ranks
def test_planning_gives_mpi_no_device_memory_to_keep(plan_for, traced):
    def kept():
        return [call for call in traced() if call.startswith("MPI keeps")]

    arrays = Arrays(plan_for(backend="mpi", engine="auto", planning="auto"), 0)
    assert kept() == []
    arrays.run(FORWARD)
    arrays.check()
    assert kept() != []


@pytest.mark.parametrize("backend", BACKENDS)
def test_ghost_cells_are_filled_where_they_lie(plan_for, backend):
    rows = SHAPE[0] // WORLD.size
    strides = (1, 120, 12, 1)
    inner = Block((0, WORLD.rank * rows, 0, 0), (1, rows, 6, 8), strides)
    outer = Block((0, WORLD.rank * rows - 1, -2, -1), (1, rows + 2, 10, 10), strides)
    halo = {"width": [1, 2, 1], "periodic": True}
    plan = plan_for([inner, outer], workload="halo", halo=halo, backend=backend)
    memory = Memory(plan, plan.ask("output_block", Block()).bytes, shared=backend == "peer")
    wanted = np.pad(noise(0), [(0, 0), (1, 1), (2, 2), (1, 1)], "wrap")[:, WORLD.rank * rows :][:, : rows + 2]
    given = np.full_like(wanted, np.nan)
    given[:, 1:-1, 2:-2, 1:-1] = wanted[:, 1:-1, 2:-2, 1:-1]
    memory.write(outer, given)
    plan("apply", Pointer(memory.pointer.value + 16 * (120 + 2 * 12 + 1)), memory.pointer)
    assert_array_equal(memory.read(outer, complex), wanted)
    assert memory.has_kept_gaps(outer, complex)
