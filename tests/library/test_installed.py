"""The examples of docs/examples, built against an installation that has been moved."""

import shutil

import pytest
from launch import BUILD, ROOT, mpirun, run

EXAMPLES = ROOT / "docs/examples"
SAID = {"c": "first bin: 32768", "cpp": "at pi/2: -1.000000", "fortran": "bins along axis 1: 4, first: 192"}
HAS_FORTRAN = (BUILD / "libfftbench_fortran.so").exists()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def built(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DWITH_FORTRAN={HAS_FORTRAN}"]
    run("cmake", "-S", EXAMPLES, "-B", folder, *options)
    run("cmake", "--build", folder)
    return folder


@pytest.mark.parametrize("language", SAID)
def test_find_package(built, language):
    if language == "fortran" and not HAS_FORTRAN:
        pytest.skip("this build has no Fortran module")
    assert str(BUILD) not in run("ldd", built / f"first_{language}")
    assert mpirun(2, built / f"first_{language}").strip() == SAID[language]


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="needs pkg-config")
@pytest.mark.parametrize(
    ("language", "package", "command"),
    [
        ("c", "fftbench", ["cc", "-std=c11", "-Wall", "-Werror", "-pedantic", EXAMPLES / "first.c"]),
        ("cpp", "fftbench", ["mpicxx", "-std=c++11", EXAMPLES / "first.cpp"]),
        ("fortran", "fftbench_fortran", ["mpifort", EXAMPLES / "first.f90"]),
    ],
)
def test_pkg_config(prefix, tmp_path, language, package, command):
    if language == "fortran" and not HAS_FORTRAN:
        pytest.skip("this build has no Fortran module")
    flags = run("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"))
    run(*command, *flags.split(), "-o", tmp_path / "first")
    assert mpirun(2, tmp_path / "first").strip() == SAID[language]


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="needs pkg-config")
def test_c11_sees_the_precision_of_arrays(prefix, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "fftbench", PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"))
    source = ROOT / "tests/library/precisions.c"
    run(
        "cc",
        "-std=c11",
        "-Wall",
        "-Werror",
        "-pedantic",
        source,
        *flags.split(),
        "-o",
        tmp_path / "precisions",
    )
    assert mpirun(1, tmp_path / "precisions").split() == ["0", "0", "0", "2", "2", "2", "2"]
