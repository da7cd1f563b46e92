"""Every workload, backend and layout through the shared library, on the caller's memory and boxes."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from launch import BUILD, FFTBENCH, ROOT, mpirun, require_mpi4py, run

HERE = Path(__file__).parent
API = ROOT / "src/fftbench/api"
STAND_IN = BUILD / "tests/gpu/libfake_cuda.so"


def random_plans(ranks, *arguments, prefix=()):
    require_mpi4py()
    said = mpirun(ranks, *prefix, sys.executable, "-B", "-m", "mpi4py", HERE / "random_plans.py", *arguments)
    assert said.count("passed") == ranks


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_random_plans_on_the_cpu(ranks):
    random_plans(ranks, "cpu", 180)


@pytest.mark.skipif(not STAND_IN.exists(), reason="this build has no CUDA")
@pytest.mark.parametrize(("ranks", "settings"), [(1, []), (2, []), (4, ["FAKE_RANKS_PER_NODE=2"])])
def test_random_plans_on_the_cuda_stand_in(ranks, settings):
    prefix = ["env", f"LD_PRELOAD={STAND_IN}", "FFTBENCH_CACHE_DIR=", "FAKE_CUDA_GPUS=2", *settings]
    nccl = ["nccl"] if "nccl" in run(FFTBENCH, "--version") else []
    random_plans(ranks, "gpu", 36, *nccl, prefix=prefix)


@pytest.mark.skipif(not STAND_IN.exists(), reason="this build has no CUDA")
@pytest.mark.parametrize("ranks", [1, 2])
def test_streams_graphs_and_contexts_on_the_cuda_stand_in(ranks, tmp_path):
    require_mpi4py()
    settings = [f"LD_PRELOAD={STAND_IN}", "FFTBENCH_CACHE_DIR=", "FAKE_CUDA_GPUS=3", "FAKE_MPI_CUDA_AWARE=1"]
    settings += [f"FAKE_CUDA_TRACE={tmp_path}/trace", f"HAS_NCCL={'nccl' in run(FFTBENCH, '--version')}"]
    options = ["-x", "-q", "-p", "no:cacheprovider", HERE / "gpu_cases.py"]
    assert " passed" in mpirun(
        ranks, "env", *settings, sys.executable, "-B", "-m", "mpi4py", "-m", "pytest", *options
    )


def test_only_the_c_functions_are_exported_under_a_versioned_soname():
    library = BUILD / "libfftbench.so"
    exported = {line.split()[-1] for line in run("nm", "-D", "--defined-only", library).splitlines()}
    headers = "".join((API / name).read_text() for name in ("include/fftbench/fftbench.h", "fortran.h"))
    assert exported == set(re.findall(r"\b(fftbench_\w+)\(", headers))
    assert "[libfftbench.so.1]" in run("readelf", "-d", library)
    assert "hdf5" not in run("ldd", library)
    used = {line.split()[-1].split("@")[0] for line in run("nm", "-D", "-u", library).splitlines()}
    assert not used & {"setenv", "signal", "sigaction", "exit", "_exit", "MPI_Abort", "stdout", "puts"}


@pytest.mark.skipif(not shutil.which("abidiff"), reason="needs abigail-tools")
def test_the_released_functions_keep_their_binary_interface(tmp_path):
    def library_from(header, name):
        """With an empty body for each function, and the debug information that abidiff reads."""
        declarations = header.read_text().replace("#include <fftbench/typed.h>", "")
        source = re.sub(r"(\bfftbench_\w+\([^;()]*\));", r"\1 { return 0; }", declarations)
        (tmp_path / f"{name}.c").write_text(source)
        run("mpicc", "-g", "-shared", "-fPIC", f"{name}.c", "-o", name, cwd=tmp_path)
        return tmp_path / name

    released = library_from(ROOT / "tests/stored/fftbench.h", "released")
    assert "fftbench_forward" in run("abidw", released)
    run("abidiff", "--no-added-syms", released, library_from(API / "include/fftbench/fftbench.h", "present"))


def test_the_configs_that_the_command_writes_make_the_same_plan(tmp_path):
    require_mpi4py()
    keys = ["shape=12x10x8", "workload=convolve", "kernel_shape=3x3x3", "device=cpu", "iterations=2"]
    settings = [word for key in keys for word in ("--set", key)]
    mpirun(2, FFTBENCH, "tune", *settings, "--budget", 0.5, "--output", "tuned.json", cwd=tmp_path)
    mpirun(2, FFTBENCH, "--config", "tuned.json", "--output", "result.json", cwd=tmp_path)
    (case,) = json.loads((tmp_path / "result.json").read_text())["cases"]
    (tmp_path / "used.json").write_text(json.dumps(case["config"]))
    program = """if True:
        import json, c_library
        used = json.load(open("used.json"))
        for name in ("tuned.json", "used.json"):
            assert c_library.Plan(json.load(open(name))).config.items() <= used.items()"""
    mpirun(2, sys.executable, "-B", "-m", "mpi4py", "-c", program, cwd=tmp_path, PYTHONPATH=str(HERE))
