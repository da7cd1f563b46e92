"""Faults that users of other FFT libraries have met, as small inputs whose right values are known."""

import h5py
import numpy as np
import pytest
from numpy_reference import CPU_BACKENDS, ENGINES, assert_matches_numpy, known_field, run_saved, stored

EVERY_WAY = {"backend": CPU_BACKENDS, "engine": ENGINES, "layout": ["natural", "transposed"]}

# Name: the shape, the grids, and bins of the known field's r2c transform.
SPECTRA = {
    "odd last axis": ((4, 6, 5), [[2, 2]], {(1, 1, 1): -4.835879 - 14.147778j}),
    "even last axis": ((4, 6, 4), [[2, 2]], {(1, 1, 1): -38.667296 - 13.026279j}),
    "uneven split": ((10, 7, 6), [[3, 2], [2, 3]], {(0, 0, 0): -35, (1, 1, 1): 75.253164 + 9.278229j}),
    "empty ranks of 8": ((5, 8, 4), [[8, 1]], {(0, 0, 0): 15, (1, 1, 1): -16.448779 - 32.717513j}),
    "empty ranks of 4": ((5, 8, 4), [[1, 4]], {(0, 0, 0): 15, (1, 1, 1): -16.448779 - 32.717513j}),
    "split axis of one": ((1, 8, 6), [[2, 2]], {(0, 1, 1): -1.473721 + 5.5j}),
    "order on any grid": ((4, 6, 8), [[1, 4], [4, 1], [2, 2]], {(1, 1, 1): 31.130067 - 4.294641j}),
    "an empty rank saves": ((3, 4, 4), [[4, 1]], {}),
}


def from_file(fftbench, array, **more):
    return {"input": stored(fftbench, "field", array), "precision": "float64", **more}


@pytest.mark.parametrize("name", SPECTRA)
def test_spectrum(fftbench, name):
    shape, grids, bins = SPECTRA[name]
    field = known_field(shape)
    ranks = grids[0][0] * grids[0][1]
    for case, saved in run_saved(fftbench, from_file(fftbench, field), {"pdims": grids, **EVERY_WAY}, ranks):
        np.testing.assert_array_equal(saved["input"], field)
        assert_matches_numpy(case, saved)
        for index, value in bins.items():
            assert saved["output"][index] == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize("shape", [(4, 6, 5), (4, 6, 4)])
def test_a_stored_spectrum_returns_to_its_own_shape(fftbench, shape):
    stored(fftbench, "field", known_field(shape))
    grid = ("--set", "pdims=[2,2]", "--set", "device=cpu")
    fftbench("transform", "field.h5", "spectrum.h5", *grid, ranks=4, expect=0)
    fftbench("transform", "spectrum.h5", "back.h5", "--inverse", *grid, ranks=4, expect=0)
    with h5py.File(fftbench.folder / "back.h5") as file:
        np.testing.assert_allclose(file["data"][...], known_field(shape), atol=1e-13)


def test_repeated_inverses_spoil_neither_each_other_nor_the_saved_spectrum(fftbench):
    config = from_file(fftbench, known_field((4, 6, 8)), iterations=3)
    for case, saved in run_saved(fftbench, config, {"engine": ENGINES, "in_place": [False, True]}, 2):
        assert len(case["timing"]["inverse"]["samples_s"]) == 3
        assert case["validation"]["roundtrip"]["max_abs"] < 1e-13
        assert saved["output"][1, 1, 1] == pytest.approx(31.130067 - 4.294641j, abs=1e-6)


def test_batch_members_at_odd_offsets(fftbench):
    config = from_file(fftbench, np.stack([known_field((5, 5, 5))] * 2), batch=2, pdims=[3, 1])
    sweep = {"precision": ["float32", "float64"], "engine": ENGINES, "backend": CPU_BACKENDS}
    for _, saved in run_saved(fftbench, config, sweep, 3):
        np.testing.assert_allclose(saved["output"][:, 1, 1, 1], [-13.714782 - 45.458955j] * 2, atol=5e-5)


def test_plans_run_on_unlike_arrays(fftbench):
    fields = np.stack([known_field((13, 17, 19))] * 3)
    config = from_file(fftbench, fields, batch=3, pdims=[2, 1], iterations=20)
    for _, saved in run_saved(fftbench, config, {"engine": ENGINES, "backend": CPU_BACKENDS}, 2):
        np.testing.assert_allclose(saved["output"][:, 1, 1, 1], [-3.991472 - 39.019018j] * 3, atol=1e-6)


def test_measured_planning_keeps_the_data(fftbench):
    config = from_file(fftbench, known_field((4, 6, 18)), planning="measure", engine="vendor")
    for _, saved in run_saved(fftbench, config, {"in_place": [False, True]}, 2):
        assert saved["output"][0, 0, 0] == pytest.approx(-45)


def test_norms_count_the_transformed_axes_alone(fftbench):
    config = from_file(fftbench, np.ones((3, 4, 6, 5)), batch=3)
    bin_zero = {"backward": 120, "ortho": 10.954451, "forward": 1}
    for case, saved in run_saved(fftbench, config, {"norm": list(bin_zero), "engine": ENGINES}, 2):
        np.testing.assert_allclose(saved["output"][:, 0, 0, 0], bin_zero[case["config"]["norm"]], atol=1e-6)


def test_convolution_keeps_the_batch(fftbench):
    field = known_field((6, 5, 4))
    heights = np.array([1.0, 2.0, 3.0]).reshape(3, 1, 1, 1)
    kernel = stored(fftbench, "kernel", heights)
    config = from_file(fftbench, np.stack([field] * 3), batch=3, workload="convolve", kernel=kernel)
    sweep = {"engine": ENGINES, "backend": CPU_BACKENDS, "convolution": ["circular", "linear"]}
    for _, saved in run_saved(fftbench, config, sweep, 2):
        np.testing.assert_allclose(saved["output"], heights * field, atol=1e-13)


def assert_exact_halos(case, saved):
    assert case["validation"]["tolerance"] == 0
    assert case["validation"]["forward"]["max_abs"] == 0
    np.testing.assert_array_equal(saved["output"], saved["input"])


# The padded blocks are not saved. They are checked in the run, by code that the unit tests hold to wrapping.
def test_halo_wider_than_the_block(fftbench):
    planes = np.indices((8, 6, 4))[0].astype(np.float64)
    halo = {"width": [3, 0, 0], "periodic": [True, True, True]}
    config = from_file(fftbench, planes, workload="halo", halo=halo, pdims=[4, 1])
    for case, saved in run_saved(fftbench, config, {"backend": CPU_BACKENDS}, 4):
        assert_exact_halos(case, saved)


@pytest.mark.parametrize("grids", [[[1, 1]], [[1, 2], [2, 1]]])
def test_halo_with_itself_as_neighbour(fftbench, grids):
    config = {"shape": [4, 4, 4], "workload": "halo", "halo": {"width": [2] * 3, "periodic": [True] * 3}}
    sweep = {"pdims": grids, "transform": ["r2c", "c2c"], "backend": CPU_BACKENDS}
    for case, saved in run_saved(fftbench, config, sweep, len(grids)):
        assert_exact_halos(case, saved)
