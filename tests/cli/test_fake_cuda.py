"""The program's CUDA code without a GPU, on the stand-in of tests/gpu/fake_cuda."""

import pytest
from conftest import BINARY
from device_cases import *  # noqa: F403
from device_cases import BRIEF, usable_backends

LIBRARY = BINARY.parent / "tests" / "gpu" / "libfake_cuda.so"
SLAB = {**BRIEF, "shape": [4, 4, 8], "pdims": [2, 1]}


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


def test_ranks_that_share_the_gpu_say_so(fftbench, gpu_env):
    case = fftbench.run({**SLAB, "backend": "peer"}, ranks=2, env=gpu_env).case
    assert case["shared_device"]


def test_peer_is_refused_without_ipc(fftbench, gpu_env):
    run = fftbench.run(
        {**SLAB, "backend": "peer"}, ranks=2, env={**gpu_env, "FAKE_CUDA_NO_IPC": "1"}, expect=3
    )
    assert "--gpu-bind=none" in run.stderr


def test_an_asynchronous_nccl_error_ends_the_job(fftbench, nccl_env):
    env = {**nccl_env, "FAKE_NCCL_BROKEN": "1"}
    run = fftbench.run({**SLAB, "backend": "nccl"}, ranks=2, env=env, expect=3, timeout=60)
    assert "NCCL failed to deliver a message" in run.stderr


def test_a_stuck_nccl_exchange_times_out(fftbench, nccl_env):
    env = {**nccl_env, "FAKE_NCCL_STUCK": "1"}
    run = fftbench.run({**SLAB, "backend": "nccl", "timeout_s": 1}, ranks=2, env=env, expect=3, timeout=60)
    assert "the GPU to finish its work" in run.stderr
