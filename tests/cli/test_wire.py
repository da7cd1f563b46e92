"""The narrow wire, from the config to the result."""

import numpy as np
import pytest
from numpy_reference import run_saved, stored

MESSAGES = {"backend": "mpi", "pdims": [2, 1]}


def fields(n):
    random = np.random.default_rng(0)
    white = random.standard_normal((n, n, n))
    waves = np.meshgrid(*[np.fft.fftfreq(n, 1 / n)] * 3, sparse=True)
    k = np.maximum(np.sqrt(sum(wave**2 for wave in waves)), 1)
    return {
        "normal": white,
        "uniform": random.random((n, n, n)),
        "turbulent": np.fft.ifftn(np.fft.fftn(white) * k ** (-11 / 6)).real,
        "lognormal": np.exp(3 * white),
    }


def test_one_exchange_keeps_the_promised_accuracy(fftbench):
    inputs = [stored(fftbench, name, field.astype(np.float32)) for name, field in fields(64).items()]
    config = {**MESSAGES, "layout": "transposed", "precision": "float32"}
    for case, saved in run_saved(fftbench, config, {"input": inputs, "wire": [16, 24]}, 2):
        right = np.fft.rfftn(saved["input"].astype(np.float64))
        error = np.linalg.norm(saved["output"] - right) / np.linalg.norm(right)
        low, high = {16: (5e-6, 6e-5), 24: (5e-8, 3e-7)}[case["config"]["wire"]]
        assert low < error < high


@pytest.mark.parametrize("axes", [[0], [0, 1], [0, 2]])
def test_each_independent_transform_keeps_its_own_accuracy(fftbench, axes):
    shape = [2, 96, 6, 8]
    random = np.random.default_rng(1)
    sizes = [1 if axis - 1 in axes else extent for axis, extent in enumerate(shape)]
    field = random.standard_normal(shape) * 10.0 ** random.integers(-30, 30, sizes)
    config = {**MESSAGES, "input": stored(fftbench, "x", field), "batch": 2, "axes": axes, "transform": "c2c"}
    along = tuple(axis + 1 for axis in axes)
    right = np.fft.fftn(field, axes=along)
    for case, saved in run_saved(fftbench, {**config, "wire": 24}, {"chunks": [1, 2]}, 2):
        assert case["exchange"]["saved_bytes"] > 0
        errors = np.sum(np.abs(saved["output"] - right) ** 2, along) / np.sum(np.abs(right) ** 2, along)
        assert np.sqrt(errors.max()) < 3e-7


def test_what_needs_no_message_or_would_not_shrink_stays_exact(fftbench):
    config = {"shape": [8, 6, 10], "pdims": [2, 1], "precision": "float64", "wire": 16}
    for keys in ({"backend": "peer"}, {"backend": "mpi", "axes": [0]}, {"backend": "mpi", "wire": 64}):
        for case, _ in run_saved(fftbench, {**config, **keys}, {"chunks": [1]}, 2):
            assert case["exchange"]["saved_bytes"] == 0
            assert case["validation"]["forward"]["rel_l2"] < 1e-15
