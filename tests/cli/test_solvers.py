"""Multiply and open boundaries from the command. tests/library/solver_cases.py has the known solutions."""

import numpy as np
import pytest
from numpy_reference import ENGINES, QUICK, relative_error, run_saved, stored

METHODS = ["gather", "distributed"]
PRECISIONS = ["float32", "float64"]


def test_multiply_is_numpys_with_the_saved_factor(fftbench):
    config = {"shape": [6, 9, 10], "workload": "multiply", "precision": "float64", "batch": 2}
    sweep = {"transform": ["r2c", "c2c"], "axes": [[0, 1, 2], [2, 0]], "validate": METHODS, "engine": ENGINES}
    for case, arrays in run_saved(fftbench, config, sweep, 3):
        x, axes = arrays["input"], np.add(case["config"]["axes"], 1)
        there, back = (np.fft.fftn, np.fft.ifftn) if np.iscomplexobj(x) else (np.fft.rfftn, np.fft.irfftn)
        right = back(arrays["kernel"] * there(x, axes=axes), np.take(x.shape, axes), axes)
        assert relative_error(arrays["output"], right) < 1e-14


def test_a_factor_from_a_file(fftbench):
    factor = np.random.default_rng(1).random((6, 9, 6))
    config = {"shape": [6, 9, 10], "workload": "multiply", "kernel": stored(fftbench, "m", factor)}
    for _, arrays in run_saved(fftbench, config, {"validate": METHODS}, 2):
        right = np.fft.irfftn(factor * np.fft.rfftn(arrays["input"]), (6, 9, 10), range(3))
        assert relative_error(arrays["output"], right) < 1e-6
    assert "kernel: " in fftbench.run({**config, "cutoff": 2}, expect=2).stderr


@pytest.mark.parametrize(
    ("shape", "keys"),
    [
        ([12, 70, 9], {"lengths": [1, 9, 0.7]}),
        ([5, 1, 33], {"lengths": [1e-3, 40, 1], "transform": "c2c"}),
        ([700, 6], {"lengths": 1e-9, "batch": 2}),
        ([7, 20, 18], {"axes": [1, 0]}),
        ([3, 4, 2], {"axes": [2, 1]}),
    ],
)
def test_open_boundaries_agree_with_the_reference(fftbench, shape, keys):
    sweep = {"workload": ["poisson", "gradient"], "precision": PRECISIONS, "validate": METHODS}
    run = fftbench.run({**QUICK, "shape": shape, "boundary": "open", **keys, "sweep": sweep}, ranks=2)
    assert [(case["status"], case["config"]["boundary"][0]) for case in run.cases] == [("passed", "open")] * 8


def test_fftw_is_a_baseline_for_both(fftbench):
    config = {**QUICK, "baselines": ["fftw-mpi"], "boundary": "open", "lengths": 1e-9, "batch": 2}
    sweep = {"workload": ["poisson", "multiply"], "shape": [[12, 10, 11], [9, 14]]}
    found = [case["baselines"][0] for case in fftbench.run({**config, "sweep": sweep}, ranks=2).cases]
    if "this build has no" in found[0].get("reason", "") or "another MPI" in found[0].get("reason", ""):
        pytest.skip("there is no FFTW-MPI")
    assert [each["status"] for each in found] == ["passed"] * 4


def test_an_open_solve_takes_less_than_eight_fields(fftbench):
    keys = ["shape=192^3", "workload=poisson", "boundary=open", "backend=peer", "device=cpu"]
    options = [word for key in keys for word in ("--set", key)]
    plan = fftbench("plan", *options, "--ranks", "2", "--output", "-", expect=0).case
    assert sum(buffer["bytes"] for buffer in plan["buffers"]) < 7.5 * 192**3 * 4 / 2


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"boundary": ["open", "periodic", "open"]}, "boundary"),
        ({"boundary": ["open", "open", "dirichlet"]}, "boundary"),
        ({"boundary": "open", "axes": [1]}, "boundary"),
        ({"boundary": "open", "laplacian": "second-order"}, "laplacian"),
        ({"boundary": "open", "workload": "multiply"}, "boundary"),
        ({"boundary": "dirichlet-neumann", "workload": "gradient"}, "boundary"),
        ({"lengths": [1e-30, 1, 1e30]}, "lengths"),
        ({"lengths": -1}, "lengths"),
        ({"lengths": "1e999"}, "lengths"),
        ({"workload": "multiply", "kernel_shape": [3, 3, 3]}, "kernel_shape"),
    ],
)
def test_bad_input_names_its_key(fftbench, keys, named):
    assert named in fftbench.run({"shape": [8, 8, 8], "workload": "poisson", **keys}, expect=2).stderr
