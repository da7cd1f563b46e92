"""The tests of the whole program on a GPU. Two files run them: on a real GPU, and on the stand-in for CUDA.

Each gives the fixtures `gpu_env`, the environment to run in, and `backends`.
"""

import os
import subprocess

import pytest
from conftest import BINARY, MPI_ENVIRONMENT, MPIEXEC

BRIEF = {"device": "gpu", "warmup": 1, "iterations": 2}


def usable_backends(fftbench, env):
    optional = ("nccl", "peer")
    found = [
        name for name in optional if fftbench("info", "--require", f"gpu,{name}", ranks=2, env=env).code == 0
    ]
    return ["mpi", "mpi-p2p", *found]


def assert_all_passed(run, count):
    assert [(case["requested"], case.get("reason")) for case in run.cases if case["status"] != "passed"] == []
    assert len(run.cases) == count
    assert {case["config"]["device"] for case in run.cases} == {"gpu"}


def run_calls_on_four_ranks(env):
    """Runs tests/gpu/device/calls_test.cpp."""
    program = BINARY.parent / "tests" / "gpu" / "device" / "gpu_device_tests"
    if not program.exists():
        pytest.skip("the GPU's unit tests are not built")
    return subprocess.run(
        [MPIEXEC, "-n", "4", program, "--gtest_filter=*Calls.*", "--gtest_brief=1"],
        env={**os.environ, **MPI_ENVIRONMENT, **env},
        capture_output=True,
        text=True,
        timeout=400,
    )


def test_calls_follow_their_streams(gpu_env):
    done = run_calls_on_four_ranks(gpu_env)
    assert done.returncode == 0, done.stdout + done.stderr


def test_one_rank_against_cufft(fftbench, gpu_env):
    sweep = {
        "workload": ["fft", "convolve", "poisson"],
        "engine": ["native", "vendor"],
        "transform": ["r2c", "c2c"],
        "in_place": [False, True],
    }
    run = fftbench.run({**BRIEF, "shape": [6, 4, 16], "baselines": ["cufft"], "sweep": sweep}, env=gpu_env)
    assert_all_passed(run, 24)
    assert {case["baselines"][0]["status"] for case in run.cases} == {"passed"}


def test_cufft_baseline_on_other_axes(fftbench, gpu_env):
    sweep = {"axes": [[2], [0, 1], [1]], "workload": ["fft", "convolve"]}
    config = {
        "shape": [6, 5, 9],
        "precision": "float64",
        "norm": "ortho",
        "baselines": ["cufft"],
        "sweep": sweep,
    }
    run = fftbench.run({**BRIEF, **config}, env=gpu_env)
    assert_all_passed(run, 6)
    for case in run.cases:
        assert case["baselines"][0]["status"] == ("skipped" if case["requested"]["axes"] == [1] else "passed")


def test_linear_convolution_against_cufft(fftbench, gpu_env):
    config = {"shape": [3, 5, 9], "workload": "convolve", "convolution": "linear", "baselines": ["cufft"]}
    run = fftbench.run({**BRIEF, **config}, env=gpu_env)
    assert_all_passed(run, 1)
    assert run.case["baselines"][0]["status"] == "passed"


def test_every_backend_on_uneven_pencils(fftbench, gpu_env, backends):
    sweep = {"backend": backends, "engine": ["native", "vendor"]}
    run = fftbench.run(
        {**BRIEF, "shape": [5, 7, 6], "pdims": [2, 2], "chunks": 3, "sweep": sweep}, ranks=4, env=gpu_env
    )
    assert_all_passed(run, 2 * len(backends))


def test_workloads_in_place_on_every_backend(fftbench, gpu_env, backends):
    sweep = {"backend": backends, "workload": ["transpose", "convolve", "poisson"]}
    run = fftbench.run(
        {**BRIEF, "shape": [4, 6, 11], "pdims": [1, 2], "in_place": True, "sweep": sweep},
        ranks=2,
        env=gpu_env,
    )
    assert_all_passed(run, 3 * len(backends))


def test_halo_and_narrow_wire_with_an_empty_rank(fftbench, gpu_env, backends):
    base = {**BRIEF, "shape": [2, 6, 8], "pdims": [3, 1], "sweep": {"backend": backends}}
    halo = {"workload": "halo", "halo": {"width": [1, 2, 1], "periodic": [True, False, True]}}
    for extra in (halo, {"wire": 16}):
        assert_all_passed(fftbench.run({**base, **extra}, ranks=3, env=gpu_env), len(backends))


def test_kernels_that_are_timed_while_planning_leave_the_data_alone(fftbench, gpu_env):
    config = {"shape": [8, 4, 16], "backend": "mpi", "engine": "native", "planning": "measure"}
    run = fftbench.run({**BRIEF, **config, "sweep": {"workload": ["fft", "convolve"]}}, ranks=2, env=gpu_env)
    assert_all_passed(run, 2)


def test_a_planted_fault_is_caught(fftbench, gpu_env):
    run = fftbench.run({**BRIEF, "shape": [4, 4, 8], "inject": "one-bin"}, env=gpu_env, expect=1)
    assert run.case["status"] == "failed"
