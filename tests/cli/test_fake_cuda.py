"""The program's CUDA code without a GPU, on the stand-in of tests/gpu/fake_cuda."""

import shutil
import subprocess
from collections import Counter

import pytest
from conftest import BINARY
from device_cases import *  # noqa: F403
from device_cases import BRIEF, assert_all_passed, run_calls_on_four_ranks, usable_backends

LIBRARY = BINARY.parent / "tests" / "gpu" / "libfake_cuda.so"
SLAB = {**BRIEF, "shape": [4, 4, 8], "pdims": [2, 1]}
TWO_NODES = {"FAKE_RANKS_PER_NODE": "2", "FAKE_CUDA_GPUS": "2"}
ADVICE = 'engine: "vendor"'
MIB = 1 << 20


@pytest.fixture(scope="module")
def gpu_env():
    if not LIBRARY.exists():
        pytest.skip("this build has no CUDA")
    return {
        "LD_PRELOAD": str(LIBRARY),
        "FFTBENCH_CACHE_DIR": "",
        "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0",
    }


@pytest.fixture(scope="module")
def backends(module_fftbench, gpu_env):
    return usable_backends(module_fftbench, gpu_env)


@pytest.fixture
def nccl_env(gpu_env, backends):
    if "nccl" not in backends:
        pytest.skip("this build has no NCCL")
    return gpu_env


class Trace:
    """The calls that the stand-in lists, as lists of words."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {"FAKE_CUDA_TRACE": str(folder / "trace")}

    def calls(self, rank):
        return [line.split() for line in (self.folder / f"trace{rank}").read_text().splitlines()]

    def nccl_sends(self, rank):
        """For each group, its sends as (peer, bytes)."""
        groups = [
            [word.split(":") for word in call[1:]] for call in self.calls(rank) if call[0] == "ncclGroup"
        ]
        return [[(int(peer), int(size)) for way, peer, size in group if way == "send"] for group in groups]


@pytest.fixture
def trace(tmp_path):
    return Trace(tmp_path)


def test_ranks_that_share_the_gpu_say_so(fftbench, gpu_env):
    case = fftbench.run({**SLAB, "backend": "peer"}, ranks=2, env=gpu_env).case
    assert case["shared_device"]


def test_peer_is_refused_without_ipc(fftbench, gpu_env):
    run = fftbench.run(
        {**SLAB, "backend": "peer"}, ranks=2, env={**gpu_env, "FAKE_CUDA_NO_IPC": "1"}, expect=3
    )
    assert "--gpu-bind=none" in run.stderr


def test_peer_is_refused_where_stores_to_another_gpu_are_lost(fftbench, gpu_env):
    env = {**gpu_env, "FAKE_CUDA_GPUS": "2", "FAKE_CUDA_LOST_STORES": "1"}
    run = fftbench.run({**SLAB, "backend": "peer", "timeout_s": 20}, ranks=2, env=env, expect=3)
    assert "ACS" in run.stderr and "timed out" not in run.stderr


def test_auto_takes_the_cpu_where_there_is_no_gpu_but_not_where_a_driver_is_broken(fftbench, gpu_env):
    config = {**SLAB, "device": "auto"}
    none = {**gpu_env, "FAKE_CUDA_GPUS": "0"}
    assert fftbench.run(config, ranks=2, env=none).case["config"]["device"] == "cpu"
    for env in (gpu_env, none):
        said = fftbench.run(config, ranks=2, env={**env, "FAKE_CUDA_DRIVER_FAULT": "1"}, expect=3).stderr
        assert "rank 1" in said and "NVIDIA driver fails" in said and 'device: "cpu"' in said


def test_an_open_mpi_whose_cuda_support_is_off_gets_no_device_pointers(fftbench, gpu_env):
    if "Open MPI" not in subprocess.run([BINARY, "--version"], capture_output=True, text=True).stdout:
        pytest.skip("this is not Open MPI")
    env = {**gpu_env, "FAKE_MPI_CLAIMS_CUDA": "1", "OMPI_MCA_opal_cuda_support": "0"}
    assert fftbench.run({**SLAB, "backend": "mpi"}, ranks=2, env=env).case["staged"]


def test_the_key_says_whether_mpi_gets_device_pointers_in_chunks_too(fftbench, gpu_env):
    config = {**SLAB, "backend": "mpi", "chunks": 2, "sweep": {"gpu_aware_mpi": ["auto", True, False]}}
    run = fftbench.run(config, ranks=2, env={**gpu_env, "FAKE_MPI_CUDA_AWARE": "1", "FAKE_MPI_SILENT": "1"})
    assert_all_passed(run, 3)
    assert [case["staged"] for case in run.cases] == [True, False, True]


def test_nccl_on_sockets_is_avoided_by_auto_and_named_where_it_is_asked_for(fftbench, nccl_env):
    config = {**SLAB, "engine": "native", "sweep": {"backend": ["auto", "nccl"]}}
    run = fftbench.run(
        config, ranks=2, env={**nccl_env, "FAKE_RANKS_PER_NODE": "1", "FAKE_NCCL_SOCKETS": "1"}
    )
    assert [case["config"]["backend"] for case in run.cases] == ["mpi", "nccl"]
    assert all("aws-ofi-nccl" in " ".join(case["warnings"]) for case in run.cases)


def test_cufftmp_needs_a_bootstrap_on_another_mpi(fftbench, gpu_env, tmp_path):
    program = shutil.copy(BINARY, tmp_path)
    (tmp_path / "baselines").mkdir()
    (tmp_path / "baselines/cufftmp.so").write_text("damaged")
    config = {**BRIEF, "shape": [4, 4, 8], "engine": "native", "baselines": ["cufftmp"]}
    env = {**gpu_env, "FAKE_MPI_VERSION": "CRAY MPICH version 8"}
    for named, reason in [
        ({}, "NVSHMEM_BOOTSTRAP_PLUGIN"),
        ({"NVSHMEM_BOOTSTRAP_PLUGIN": "x.so"}, "be loaded"),
    ]:
        (baseline,) = fftbench.run(config, env={**env, **named}, program=program).case["baselines"]
        assert baseline["status"] == "skipped" and reason in baseline["reason"]


def test_an_asynchronous_nccl_error_ends_the_job(fftbench, nccl_env):
    env = {**nccl_env, "FAKE_NCCL_BROKEN": "1"}
    run = fftbench.run({**SLAB, "backend": "nccl"}, ranks=2, env=env, expect=3, timeout=60)
    assert "NCCL failed to deliver a message" in run.stderr


def test_a_stuck_nccl_exchange_times_out(fftbench, nccl_env):
    env = {**nccl_env, "FAKE_NCCL_STUCK": "1"}
    run = fftbench.run({**SLAB, "backend": "nccl", "timeout_s": 1}, ranks=2, env=env, expect=3, timeout=60)
    assert "the GPU to finish its work" in run.stderr


def test_nccl_sends_one_message_for_each_peer_and_chunk_as_planned(fftbench, nccl_env, trace):
    chunks = 2
    config = {**BRIEF, "shape": [16, 16, 16], "pdims": [2, 4], "layout": "transposed", "backend": "nccl"}
    config |= {"chunks": chunks, "engine": "native", "warmup": 0, "iterations": 1}
    fftbench.run(config, ranks=8, env={**nccl_env, **trace.env, "FAKE_CUDA_GPUS": "8"})
    for rank in range(8):
        plan = fftbench.run(config, "--rank", rank, command="plan").case
        # The first group only connects the ranks.
        groups = iter(trace.nccl_sends(rank)[1:])
        for direction in ("forward", "inverse"):
            exchanges = [step for step in plan["steps"][direction] if step["kind"] == "exchange"]
            sends = [send for step in exchanges for _ in range(step["count"]) for send in next(groups)]
            assert len(sends) == sum(step["calls"] for step in exchanges)
            peers = plan["peers"][direction]
            assert len(peers) == 3 + 1
            assert Counter(peer for peer, _ in sends) == {peer["rank"]: chunks for peer in peers}
            for peer in peers:
                assert sum(size for to, size in sends if to == peer["rank"]) == peer["message_bytes"]


def test_the_limit_on_mpi_messages_cuts_none_of_nccl(fftbench, nccl_env):
    config = {**SLAB, "shape": [8, 8, 8], "workload": "transpose", "backend": "nccl"}
    run = fftbench.run(config, ranks=2, env={**nccl_env, "FFTBENCH_MAX_MESSAGE_BYTES": "64"})
    assert run.case["exchange"]["raw_all_to_all"]["backend"] == "nccl"


@pytest.mark.parametrize("mpi", [{}, {"FAKE_MPI_CUDA_AWARE": "1"}], ids=["staged", "cuda-aware"])
def test_peer_between_nodes(fftbench, gpu_env, backends, mpi):
    carriers = ["mpi", "nccl"] if "nccl" in backends and not mpi else ["mpi"]
    sweep = {"between_nodes": carriers, "combine": [False, True]}
    config = {
        **BRIEF,
        "shape": [5, 7, 6],
        "pdims": [4, 1],
        "backend": "peer",
        "chunks": 2,
        "engine": "native",
    }
    run = fftbench.run({**config, "sweep": sweep}, ranks=4, env={**gpu_env, **TWO_NODES, **mpi})
    assert_all_passed(run, 2 * len(carriers))
    for case in run.cases:
        assert case["nodes"] == 2
        assert case["staged"] == (case["config"]["between_nodes"] == "mpi" and not mpi)


def test_calls_follow_their_streams_between_nodes(nccl_env):
    done = run_calls_on_four_ranks({**nccl_env, **TWO_NODES})
    assert done.returncode == 0, done.stdout + done.stderr
    assert "lacks CUDA IPC or NCCL" not in done.stdout


def test_the_memory_check_counts_the_buffers_of_nccl(fftbench, nccl_env):
    config = {**SLAB, "shape": [64, 64, 64], "backend": "nccl", "engine": "native"}
    sizes = {"FAKE_CUDA_GPUS": "2", "FAKE_CUDA_BYTES": str(16 * MIB), "FAKE_NCCL_PEER_BYTES": str(15 * MIB)}
    run = fftbench.run(config, ranks=2, env={**nccl_env, **sizes}, expect=3)
    assert "doesn't fit in memory" in run.stderr
    assert f"({MIB} bytes) are available" in run.stderr


def test_a_sweep_keeps_to_the_memory_that_a_cuda_aware_mpi_holds_on_to(fftbench, gpu_env):
    # Each case sends from 1 MiB or more, so ten of them would leave no room.
    config = {**SLAB, "shape": [32, 64, 128], "precision": "float64", "workload": "transpose"}
    config |= {"warmup": 0, "iterations": 1, "sweep": {"backend": ["mpi", "mpi-p2p"], "seed": [1, 2, 3]}}
    sizes = {"FAKE_CUDA_GPUS": "2", "FAKE_CUDA_BYTES": str(8 * MIB), "FAKE_MPI_CUDA_AWARE": "1"}
    run = fftbench.run(config, ranks=2, env={**gpu_env, **sizes})
    assert_all_passed(run, 6)
    assert not any(case["staged"] for case in run.cases)


def test_a_rank_takes_its_gpu_before_mpi_starts(fftbench, gpu_env, trace):
    fftbench.run({**SLAB, "backend": "mpi"}, ranks=2, env={**gpu_env, **trace.env, "FAKE_CUDA_GPUS": "2"})
    for rank in range(2):
        assert trace.calls(rank)[:2] == [["cudaSetDevice", str(rank)], ["MPI_Init_thread"]]


def test_a_run_on_the_cpu_takes_no_gpu(fftbench, gpu_env, trace):
    fftbench.run({**SLAB, "device": "cpu"}, ranks=2, env={**gpu_env, **trace.env})
    assert trace.calls(0) == [["MPI_Init_thread"]]


def test_cufft_tells_why_it_can_make_no_plan(fftbench, gpu_env):
    config = {**BRIEF, "shape": [4, 4, 8], "engine": "vendor"}
    run = fftbench.run(config, env={**gpu_env, "FAKE_CUFFT_NO_MEMORY": "1"}, expect=3)
    assert "cuFFT failed to plan a transform: it ran out of memory" in run.stderr


def test_an_old_nvrtc_is_given_no_option_that_it_lacks(fftbench, gpu_env):
    config = {**BRIEF, "shape": [4, 4, 8], "engine": "native"}
    assert_all_passed(fftbench.run(config, env={**gpu_env, "FAKE_NVRTC_OLD": "1"}), 1)


@pytest.mark.parametrize(
    ("fault", "code", "cause"),
    [
        ("compile", 3, "a native GPU kernel failed: NVRTC can't compile"),
        ("load", 3, "a native GPU kernel failed: the NVIDIA driver failed to load"),
        ("launch", 3, "a native GPU kernel failed: the NVIDIA driver failed to launch"),
        ("crash", 3, "a native GPU kernel failed: CUDA failed to finish its work: an illegal memory access"),
        ("result", 1, "A native GPU kernel may be at fault"),
    ],
)
def test_a_faulty_native_kernel_points_to_the_vendor_engine(fftbench, gpu_env, fault, code, cause):
    config = {**BRIEF, "shape": [4, 4, 8], "engine": "native"}
    env = {**gpu_env, "FAKE_CUDA_NATIVE_FAULT": fault}
    run = fftbench.run(config, env=env, expect=code)
    assert cause in run.stdout + run.stderr
    assert ADVICE in run.stdout + run.stderr
    assert_all_passed(fftbench.run({**config, "engine": "vendor"}, env=env), 1)


@pytest.mark.parametrize("backend", ["nccl", "peer"])
def test_a_crash_is_blamed_on_the_kernel_whichever_call_meets_it(fftbench, gpu_env, backends, backend):
    if backend not in backends:
        pytest.skip(f"this build has no {backend}")
    config = {**SLAB, "backend": backend, "engine": "native", "chunks": 1}
    run = fftbench.run(config, ranks=2, env={**gpu_env, "FAKE_CUDA_NATIVE_FAULT": "crash"}, expect=3)
    assert "a native GPU kernel failed" in run.stderr
    assert ADVICE in run.stderr


def test_a_stuck_native_kernel_points_to_the_vendor_engine(fftbench, gpu_env):
    config = {**BRIEF, "shape": [4, 4, 8], "engine": "native", "timeout_s": 1}
    run = fftbench.run(config, env={**gpu_env, "FAKE_CUDA_NATIVE_FAULT": "hang"}, expect=3, timeout=60)
    assert "timed out" in run.stderr
    assert ADVICE in run.stderr


def test_auto_says_why_it_took_the_vendor_engine(fftbench, gpu_env):
    run = fftbench.run({**BRIEF, "shape": [4, 4, 8]}, env={**gpu_env, "FAKE_CUDA_NATIVE_FAULT": "compile"})
    assert run.case["config"]["engine"] == "vendor"
    assert "a native GPU kernel failed: NVRTC can't compile" in " ".join(run.case["warnings"])
