"""The Python package, installed by pip from a git URL. It proves the build without FFTW too."""

import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from launch import BUILD, ROOT, mpirun, require_mpi4py, run

CASES = Path(__file__).parent / "python_cases.py"
STAND_IN = BUILD / "tests/gpu/libfake_cuda.so"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    require_mpi4py()
    folder = tmp_path_factory.mktemp("package")
    program, source = folder / "venv/bin/python", folder / "source"
    steps = [[sys.executable, "-m", "venv", "--system-site-packages", folder / "venv"], ["git", "--version"]]
    steps.append([program, "-m", "pip", "download", "--retries=1", "-d", folder, "nanobind"])
    if any(subprocess.run(step, capture_output=True).returncode != 0 for step in steps):
        (pytest.fail if os.environ.get("FFTBENCH_REQUIRE_PIP") else pytest.skip)("needs venv, git and PyPI")
    shutil.copytree(ROOT / "src", source / "src")
    for name in ("CMakeLists.txt", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "The source"]):
        run("git", *words, cwd=source)
    run(program, "-m", "pip", "install", f"git+{source.as_uri()}", CMAKE_ARGS="-DFFTBENCH_FFTW=OFF")
    return program


def cases(python, ranks, selection, prefix=(), file=CASES):
    options = ["-x", "-q", "-p", "no:cacheprovider", "-k", selection]
    assert " passed" in mpirun(ranks, *prefix, python, "-B", "-m", "mpi4py", "-m", "pytest", *options, file)


def test_the_first_program(python):
    assert mpirun(2, python, ROOT / "docs/examples/first.py").count("passed with") == 2


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_the_taylor_green_vortex(python, ranks):
    example = ROOT / "docs/examples/taylor_green.py"
    lines = mpirun(ranks, python, example).splitlines()
    assert [float(lines[at].split()[-1]) for at in (0, -1)] == pytest.approx(
        [0.124953117517, 0.123916885100], abs=2e-12
    )
    assert len(example.read_text().splitlines()) < 100


def test_the_power_spectrum_is_the_same_on_any_ranks(python):
    example = ROOT / "docs/examples/power_spectrum.py"
    spectra = [
        [float(line.split()[-1]) for line in mpirun(n, python, example).splitlines()] for n in (1, 3, 4)
    ]
    assert spectra[1:] == [pytest.approx(spectra[0], rel=1e-7)] * 2
    smoothed = [(1000 / 64) ** 3 * math.exp(-((2 * math.pi * i / 1000 * 20) ** 2)) for i in range(8, 32)]
    assert spectra[0][7:] == pytest.approx(smoothed, rel=0.2)
    assert len(example.read_text().splitlines()) <= 20


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_solvers(python, ranks):
    cases(python, ranks, "", file=CASES.with_name("solver_cases.py"))


@pytest.mark.parametrize("ranks", [1, 3])
def test_on_the_cpu(python, ranks):
    cases(python, ranks, "not gpu" if ranks == 1 else "not gpu and not long")


@pytest.mark.skipif(not STAND_IN.exists(), reason="this build has no CUDA")
def test_on_the_cuda_stand_in(python):
    cases(python, 2, "gpu", ["env", f"LD_PRELOAD={STAND_IN}", "FFTBENCH_CACHE_DIR=", "FAKE_CUDA_GPUS=2"])


def test_it_ships_type_hints_and_links_neither_fftw_nor_hdf5(python):
    (package,) = python.parents[1].glob("lib/*/site-packages/fftbench")
    assert (package / "py.typed").exists() and (package / "_engine.pyi").exists()
    linked = run("ldd", *package.glob("_engine*.so"))
    assert "libmpi" in linked and "fftw" not in linked and "hdf5" not in linked


def test_arrays_become_private_where_shared_memory_is_short_as_in_docker(python):
    small = ["unshare", "--mount", "sh", "-ec", 'mount -t tmpfs -o size=64m shm /dev/shm; exec "$@"', "sh"]
    if subprocess.run([*small, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs a mount namespace")
    program = """if True:
        import fftbench
        from mpi4py import MPI
        with fftbench.Plan(MPI.COMM_WORLD, shape=(128, 128, 128)) as plan:
            fields = [plan.empty_input() for _ in range(9)]
            for value, field in enumerate(fields):
                field[...] = value
            for value, field in enumerate(fields):
                assert abs(plan.inverse(plan.forward(field)) - value).max() < 1e-5
        print("passed")"""
    said = run(*small, os.environ["FFTBENCH_MPIEXEC"], "-n", 2, python, "-m", "mpi4py", "-c", program)
    assert said.count("passed") == 2
