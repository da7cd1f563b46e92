"""fftbench.jax and fftbench.torch as users start them. .ci/frameworks makes what this needs, and runs it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "docs/examples"
BUILD = Path(os.environ["FFTBENCH_BUILD_DIR"])
STAND_IN = BUILD / "tests/gpu/libfake_cuda.so"
OLDEST_JAX = {"PYTHONPATH": os.environ["FFTBENCH_OLDEST_JAX"] + os.pathsep + os.environ["PYTHONPATH"]}


def python(ranks, *words, prefix=(), **settings):
    command = [os.environ["FFTBENCH_MPIEXEC"], "-n", ranks, *prefix, sys.executable, "-m", "mpi4py", *words]
    environment = os.environ | settings
    done = subprocess.run(
        list(map(str, command)), env=environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, f"{done.stdout[-6000:]}\n{done.stderr[-3000:]}"
    return done.stdout


def cases(ranks, name, selection="", **options):
    words = ["-m", "pytest", "-x", "-q", "-p", "no:cacheprovider", "-k", selection, HERE / f"{name}_cases.py"]
    assert python(ranks, *words, **options).count(" passed") == ranks


# What only a second axis of the mesh can get wrong.
PENCILS = "values or spare or transposed or workloads or one_order"


@pytest.mark.parametrize(
    "ranks, settings, selection",
    [(2, {}, "not values"), (4, {}, PENCILS), (2, OLDEST_JAX, "not values"), (4, OLDEST_JAX, "values")],
    ids=["newest-2", "newest-4", "oldest-2", "oldest-4"],
)
def test_jax(ranks, settings, selection):
    cases(ranks, "jax", selection, **settings)


@pytest.mark.parametrize("ranks, selection", [(2, ""), (4, "values or convolution")], ids=["2", "4"])
def test_torch(ranks, selection):
    cases(ranks, "torch", selection)


@pytest.mark.skipif(not STAND_IN.exists(), reason="this build has no CUDA")
def test_the_cuda_handler_on_the_stand_in():
    adapter = str(BUILD / "tests/frameworks/libas_on_a_gpu.so")
    cases(
        2,
        "cuda",
        prefix=["env", f"LD_PRELOAD={STAND_IN}"],
        FFTBENCH_XLA_ADAPTER=adapter,
        FFTBENCH_CACHE_DIR="",
    )


def test_the_examples():
    assert len((EXAMPLES / "jax_fft.py").read_text().splitlines()) <= 25
    assert python(2, EXAMPLES / "jax_fft.py", 32).count("passed") == 4
    assert float(python(2, EXAMPLES / "jax_poisson.py").split()[-1]) < 1e-4
    assert python(2, EXAMPLES / "torch_fft.py").count("passed") == 2


def test_the_timing_script():
    rows = python(2, EXAMPLES / "time_frameworks.py", 64, "--rounds=1", "--skip", "jaxdecomp").split(
        "inverse"
    )[-1]
    assert [float(row.split()[-1]) > 0 for row in rows.strip().splitlines()] == [True] * 8


def test_the_package_imports_no_framework_and_does_not_hinder_one():
    program = "import sys, fftbench; assert not {'jax', 'torch'} & set(sys.modules); import torch, jax"
    python(1, "-c", program)


REFUSED = """
import mpi4py
{}
import fftbench.jax as fj, jax, numpy as np
try:
    {}
except (ValueError, RuntimeError) as error:
    print(error)
"""


def test_too_low_a_thread_level_is_refused():
    program = REFUSED.format("mpi4py.rc.thread_level = 'funneled'", "fj.initialize()")
    assert python(2, "-c", program).count("needs MPI_THREAD_MULTIPLE") == 2


def test_several_devices_in_one_process_are_refused():
    sharding = "jax.NamedSharding(jax.make_mesh((2,), ('x',)), jax.P('x'))"
    program = REFUSED.format("", f"jax.jit(fj.fftn)(jax.device_put(np.ones((4, 4)), {sharding}))")
    assert "one process for each device" in python(1, "-c", program, JAX_NUM_CPU_DEVICES="2")
