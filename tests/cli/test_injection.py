"""Planted faults are caught by both methods, and a failure explains itself."""

import h5py
import numpy as np
import pytest
from numpy_reference import QUICK, stored

FAULTS = ["nan", "one-bin", "swap-blocks", "conjugate", "scale"]
METHODS = ["gather", "distributed"]


def assert_all_caught(run):
    for case in run.cases:
        assert case["status"] == "failed", case["requested"]
        assert case["reason"].startswith("the output is wrong")


@pytest.mark.parametrize("ranks", [None, 4])
def test_every_fault_in_every_workload(fftbench, ranks):
    sweep = {
        "inject": FAULTS,
        "validate": METHODS,
        "workload": ["fft", "convolve", "poisson", "transpose", "halo"],
        "shape": [[3, 2, 1], [10, 9, 8]],
    }
    run = fftbench.run({**QUICK, "pdims": ["auto", 1], "sweep": sweep}, ranks=ranks, expect=1)
    assert len(run.cases) == 100
    assert_all_caught(run)


def test_faults_in_a_block_of_zeros_or_behind_a_narrow_wire(fftbench):
    sweep = {
        "inject": FAULTS,
        "validate": METHODS,
        "input": ["random", "plane-waves"],
        "wire": ["exact", 16],
    }
    config = {**QUICK, "shape": [24, 32, 20], "backend": "mpi", "sweep": sweep}
    assert_all_caught(fftbench.run(config, ranks=2, expect=1))


@pytest.mark.parametrize("method", METHODS)
def test_the_wrong_bin_is_named(fftbench, method):
    config = {**QUICK, "shape": [32, 30, 28], "pdims": [1, 2], "inject": "one-bin", "validate": method}
    run = fftbench.run({**config, "save": "wrong.h5"}, ranks=2, expect=1)
    with h5py.File(fftbench.folder / "wrong.h5") as file:
        found, right = file["output"][...], np.fft.rfftn(file["input"][...].astype(np.float64))
    index = np.unravel_index(np.abs(found - right).argmax(), right.shape)
    assert abs(found - right)[index] == pytest.approx(np.sqrt(np.mean(np.abs(right) ** 2)), rel=1e-5)

    worst = run.case["validation"]["forward"]["worst"]
    assert worst["index"] == list(index)
    assert worst["rank"] == 1
    assert complex(*worst["found"]) == found[index]
    assert complex(*worst["expected"]) == pytest.approx(right[index], rel=1e-12)
    assert str(worst["index"]) in run.stdout + run.stderr


def test_a_result_that_overflows_fails_and_says_why(fftbench):
    config = {**QUICK, "input": stored(fftbench, "huge", np.full((8, 8, 8), 1e37, np.float32))}
    for case in fftbench.run({**config, "sweep": {"validate": METHODS}}, expect=1).cases:
        assert "overflow, so use float64" in case["reason"]


def test_zeros_pass_only_with_a_warning(fftbench):
    config = {**QUICK, "input": stored(fftbench, "zeros", np.zeros((4, 6, 8)))}
    run = fftbench.run({**config, "sweep": {"validate": METHODS, "inject": [None, "scale"]}}, expect=1)
    for case in run.cases:
        assert case["status"] == ("failed" if case["config"]["inject"] else "passed")
        assert any("the input is all zeros" in warning for warning in case["warnings"])
