"""Every workload against NumPy, through the saved input and output."""

import numpy as np
import pytest
from numpy_reference import (
    ENGINES,
    assert_matches_numpy,
    relative_error,
    right_output,
    run_saved,
    stored,
)

KINDS = {"transform": ["r2c", "c2c"], "engine": ENGINES}
METHODS = ["gather", "distributed"]
SOME_AXES = [[0, 1, 2], [2], [0], [-1, 1], [2, 0, 1]]


def random_value(seed, stream, index):
    """The formula of docs/validation.md."""

    def splitmix64(state, counter):
        z = (state + (counter + 1) * 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    key = splitmix64(splitmix64(seed, stream), index >> 20)
    x = (index % 2**20 + key) % 2**32
    x = ((x ^ x >> 17) * 0xED5AD4BB + (key >> 32)) % 2**32
    x = (x ^ x >> 11) * 0xAC4C1B51 % 2**32
    x = (x ^ x >> 15) * 0x31848BAB % 2**32
    return (x >> 8) / 2**24 - 0.5


def test_random_input_follows_its_formula_and_is_white(fftbench):
    config = {"shape": [64, 48, 40], "seed": 7, "transform": "c2c"}
    for _, saved in run_saved(fftbench, config, {"pdims": [[1, 2], [2, 1]]}, 2):
        values = saved["input"].ravel()
        for index in [0, 1, 4321, values.size - 1]:
            assert values[index] == complex(random_value(7, 0, index), random_value(7, 1, index))
        power = np.abs(saved["output"]) ** 2 / (values.size / 6)
        assert power.mean() == pytest.approx(1, abs=0.01)
        assert power.max() < np.log(values.size) + 6


@pytest.mark.parametrize("workload", ["fft", "convolve", "poisson"])
def test_axes_and_batch(fftbench, workload):
    config = {"shape": [6, 9, 10], "workload": workload, "norm": "ortho", "pdims": [2, 2]}
    for case, saved in run_saved(fftbench, config, {"axes": SOME_AXES, "batch": [1, 2], **KINDS}, 4):
        assert_matches_numpy(case, saved)


@pytest.mark.parametrize("workload", ["fft", "convolve", "poisson"])
def test_fewer_dimensions(fftbench, workload):
    config = {"workload": workload, "precision": "float64", "validate": "distributed"}
    for case, saved in run_saved(fftbench, config, {"shape": [[12, 7], [1009], [2]], **KINDS}, 2):
        assert saved["input"].shape == tuple(case["config"]["shape"])
        assert_matches_numpy(case, saved)


@pytest.mark.parametrize(("axes", "kernel_shape"), [([0, 1, 2], (3, 2, 5)), ([2], (4,)), ([1], (7, 3, 1))])
def test_kernel_from_a_file(fftbench, axes, kernel_shape):
    kernel = np.random.default_rng(1).normal(size=kernel_shape)
    config = {"shape": [7, 6, 10], "batch": 2, "workload": "convolve", "axes": axes, "precision": "float64"}
    config["kernel"] = stored(fftbench, "kernel", kernel)
    sweep = {"convolution": ["circular", "linear"], "validate": METHODS, **KINDS}
    for case, saved in run_saved(fftbench, config, sweep, 2):
        assert_matches_numpy(case, saved, kernel)


def test_poisson_solves_the_equation_on_a_box_of_two_pi(fftbench):
    x, y, z = np.meshgrid(*(np.arange(n) * 2 * np.pi / n for n in (12, 10, 16)), indexing="ij")
    solution = np.sin(2 * x) * np.cos(3 * y) + np.cos(z)
    source = -13 * np.sin(2 * x) * np.cos(3 * y) - np.cos(z) + 5
    config = {"input": stored(fftbench, "source", source), "workload": "poisson", "precision": "float64"}
    for _, saved in run_saved(fftbench, config, {"validate": METHODS, "engine": ENGINES}, 2):
        np.testing.assert_allclose(saved["output"], solution, atol=1e-14)


def test_transpose_moves_values_exactly(fftbench):
    config = {"shape": [5, 7, 6], "workload": "transpose"}
    sweep = {"pdims": [[2, 2], [1, 4]], "layout": ["natural", "transposed"], "transform": ["r2c", "c2c"]}
    for case, saved in run_saved(fftbench, config, sweep, 4):
        assert case["validation"]["tolerance"] == 0
        np.testing.assert_array_equal(saved["output"], saved["input"])


def test_the_reported_error_is_the_real_one(fftbench):
    config = {"shape": [24, 20, 18], "pdims": [2, 1], "backend": "mpi"}
    sweep = {"wire": ["exact", 16], "validate": METHODS, "workload": ["fft", "convolve", "poisson"]}
    for case, saved in run_saved(fftbench, config, sweep, 2):
        error = relative_error(
            saved["output"], right_output(case["config"], saved["input"], saved.get("kernel"))
        )
        validation = case["validation"]
        spread = 1e-3 if validation["method"] == "gather" else 0.7
        assert validation["forward"]["rel_l2"] == pytest.approx(error, rel=spread)
        assert (error > 5e-6) == (case["config"]["wire"] == 16)
        assert 2 * error < validation["tolerance"] < 200 * error


def hard_fields():
    noise = np.random.default_rng(2).uniform(-1, 1, (12, 17, 10))
    i, j, k = np.indices(noise.shape)
    return {
        "mean": noise + 1e5,
        "range": np.exp(25 * noise),
        "spike": noise + 1e12 * (i + j + k == 0),
        "tone": np.cos(2 * np.pi * (i / 3 + 8 * j / 17 + k / 2)),
        "constant": np.full(noise.shape, 0.1),
        "chirp": np.cos(np.pi * (i**2 / 12 + j**2 / 17 + k**2 / 10)),
        "huge": noise * 1e30,
        "tiny": noise * 1e-30,
    }


@pytest.mark.parametrize("workload", ["fft", "convolve", "poisson"])
def test_right_results_of_hard_fields_pass(fftbench, workload):
    inputs = [stored(fftbench, name, field) for name, field in hard_fields().items()]
    sweep = {"input": inputs, "validate": METHODS, "engine": ENGINES, "wire": ["exact", 16]}
    for case, _ in run_saved(fftbench, {"workload": workload, "backend": "mpi"}, sweep, 2):
        hiding = [text for text in case.get("warnings", []) if "small errors can hide" in text]
        name = case["config"]["input"]["file"].removesuffix(".h5")
        if name in ("mean", "range", "spike"):
            assert "an error below" in hiding[0]
        if name in ("huge", "tiny"):
            assert not hiding
