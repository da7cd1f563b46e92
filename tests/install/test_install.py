"""An installation, and each package, must work away from the checkout and the build."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FFTBENCH", ROOT / "build/fftbench")).parent


def run(*command, cwd=None, **settings):
    environment = {
        key: value for key, value in os.environ.items() if key not in ("FFTBENCH", "LD_LIBRARY_PATH")
    }
    done = subprocess.run(command, cwd=cwd, env={**environment, **settings}, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def cached(name):
    return re.search(rf"^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[1]


def check_installation(prefix, elsewhere):
    program, data = prefix / "bin/fftbench", prefix / "share/fftbench"
    for folder in ("configs", "slurm"):
        for path in (ROOT / folder).rglob("*.json"):
            assert (data / path.relative_to(ROOT)).read_bytes() == path.read_bytes()
    assert str(BUILD) not in run("ldd", program)
    quick = ["--set", "iterations=2", "--set", "warmup=1", "--set", "baselines=[]", "--set", "sweep=null"]
    run(program, "--config", data / "configs/small.json", *quick, "--output", "result.json", cwd=elsewhere)
    machine = next((data / "configs/machines").glob("*.json")).stem
    run(program, "plan", "--set", "shape=[64,64,64]", "--ranks", "4", "--machine", machine, cwd=elsewhere)
    scripts = run(
        prefix / "bin/fftbench-submit", data / "slurm/studies/smoke.json", "--dry-run", cwd=elsewhere
    )
    assert str(program) in scripts and str(data / "scripts/plot") in scripts and str(ROOT) not in scripts
    assert "report.html" in run(prefix / "bin/fftbench-plot", "--help")
    assert (prefix / "share/man/man1/fftbench.1").read_text() == run(program, "--man-page")
    completion = prefix / "share/bash-completion/completions/fftbench"
    assert completion.read_text() == run(program, "--bash-completion")
    assert os.access(data / "slurm/job.sbatch", os.X_OK)


def test_an_installation_works_after_it_is_moved(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    check_installation(prefix, tmp_path)
    run(prefix / "bin/fftbench-plot", "result.json", cwd=tmp_path)
    assert (tmp_path / "plots/phases.png").exists()


def package(generator, folder):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
    (path,) = folder.glob("fftbench*")
    return path


def test_the_tarball(tmp_path):
    run("tar", "-xf", package("TGZ", tmp_path / "package"), "-C", tmp_path)
    (prefix,) = tmp_path.glob("fftbench-*")
    check_installation(prefix, tmp_path)


@pytest.mark.skipif(
    not (shutil.which("dpkg-shlibdeps") and shutil.which("file")), reason="needs dpkg-dev and file"
)
def test_the_debian_package(tmp_path):
    path = package("DEB", tmp_path / "package")
    assert "libc6" in run("dpkg-deb", "--field", path, "Depends")
    run("dpkg-deb", "--extract", path, tmp_path / "root")
    check_installation(tmp_path / "root/usr", tmp_path)


def test_cmake_configures_without_cuda_googletest_and_pytest_and_says_so(tmp_path):
    options = ["-DFFTBENCH_CUDA=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON"]
    said = run("cmake", "-S", ROOT, "-B", tmp_path, *options, FFTBENCH_PYTHON="/absent")
    for line in ("MPI: ", "FFTW: ", "HDF5: ", "CUDA: ", "unit tests: skipped", "end-to-end tests: skipped"):
        assert f"fftbench: {line}" in said
    tested = run("ctest", "--test-dir", tmp_path)
    assert "Skipped" in tested and "Passed" not in tested


def test_fftw_in_long_double_is_not_needed():
    assert "fftw3l" not in run("ldd", BUILD / "fftbench")


def test_cmake_turns_down_an_fftw_mpi_for_another_mpi(tmp_path):
    library = tmp_path / "libfftw3_mpi.a"
    ours_is_open_mpi = "Open MPI" in run(BUILD / "fftbench", "--version")
    library.write_bytes(b"MPI_Comm_dup\0" + (b"" if ours_is_open_mpi else b"ompi_mpi_comm_null\0"))
    names = ("fftw3f_mpi", "fftw3_mpi", "fftw3f_threads", "fftw3_threads")
    options = [f"-DFFTW_{name}_LIBRARY={library}" for name in names] + [f"-DFFTW_MPI_INCLUDE_DIR={tmp_path}"]
    options += [f"-DMPI_CXX_COMPILER={cached('MPI_CXX_COMPILER')}", "-DFFTBENCH_CUDA=OFF"]
    said = run("cmake", "-S", ROOT, "-B", tmp_path / "build", "-DFFTBENCH_TESTS=OFF", *options)
    assert f"{library} is built for another MPI" in said


def configure(build, *options, **settings):
    options = ["-DFFTBENCH_TESTS=OFF", "-DFFTBENCH_FORTRAN=OFF", *options]
    done = subprocess.run(
        ["cmake", "-S", ROOT, "-B", build, *options],
        env={**os.environ, **settings},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def unbuilt(tmp_path_factory):
    """Configured where another OpenMP has the name of oneMKL's."""
    folder = tmp_path_factory.mktemp("unbuilt")
    (folder / "llvm/lib").mkdir(parents=True)
    (folder / "llvm/lib/libiomp5.so").touch()
    options = [f"-DMPI_CXX_COMPILER={cached('MPI_CXX_COMPILER')}", f"-DCMAKE_PREFIX_PATH={folder / 'llvm'}"]
    configure(folder / "build", "-DFFTBENCH_CUDA=OFF", *options, MKL_ROOT="", MKLROOT="")
    return folder / "build"


def test_installing_says_what_is_not_built_yet_before_it_copies_anything(unbuilt, tmp_path):
    done = subprocess.run(
        ["cmake", "--install", unbuilt, "--prefix", tmp_path], capture_output=True, text=True
    )
    assert done.returncode != 0 and "--target libfftbench" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_an_mkl_that_is_named_later_brings_its_own_openmp(unbuilt, tmp_path):
    if "MKL_mkl_core_LIBRARY-NOTFOUND" not in (unbuilt / "CMakeCache.txt").read_text():
        pytest.skip("the system has a oneMKL")
    for folder, name in [("include", "mkl_cdft.h")] + [
        ("lib", f"lib{name}.so") for name in ("mkl_intel_lp64", "mkl_intel_thread", "mkl_core", "iomp5")
    ]:
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / name).touch()
    assert "baseline mkl: found" in configure(unbuilt, f"-DMKL_ROOT={tmp_path}")
    openmp = re.findall(r"=(.*libiomp5\.so)", (unbuilt / "CMakeCache.txt").read_text())
    assert openmp == [str(tmp_path / "lib/libiomp5.so")]


def test_a_cray_gets_its_wrappers_and_a_warning_without_the_library_for_gpus(tmp_path):
    (tmp_path / "empty.c").write_text("int transport;")
    run("cc", "-shared", "-o", tmp_path / "libmpi_gtl_cuda.so", tmp_path / "empty.c")
    wrapper = tmp_path / "CC"
    wrapper.write_text(f'#!/bin/sh\nexec {cached("MPI_CXX_COMPILER")} "$@" $ACCELERATOR\n')
    wrapper.chmod(0o755)
    cray = {"CRAYPE_VERSION": "2.7", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    said = configure(tmp_path / "build", "-DFFTBENCH_COMMAND=OFF", **cray)
    assert f"CXX compiler: {wrapper}" in said
    if "CUDA: not used" in said:
        pytest.skip("there is no CUDA toolkit")
    assert "craype-accel" in said
    said = configure(
        tmp_path / "build", **cray, ACCELERATOR=f"-L{tmp_path} -Wl,--no-as-needed -lmpi_gtl_cuda"
    )
    assert "libmpi_gtl_cuda is linked" in said and "craype-accel" not in said


def test_ctest_gives_the_tests_the_launcher_of_this_build():
    (test,) = json.loads(run("ctest", "--test-dir", BUILD, "--show-only=json-v1", "-R", "^cli.run$"))["tests"]
    (environment,) = (each["value"] for each in test["properties"] if each["name"] == "ENVIRONMENT")
    assert f"FFTBENCH_MPIEXEC={cached('MPIEXEC_EXECUTABLE')}" in environment
