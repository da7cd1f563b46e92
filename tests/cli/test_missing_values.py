"""The key `fill`: however a file says that it lacks a value, that value is not taken for data."""

import h5py
import numpy as np
import pytest
from test_files import EXACT, field, load

SHAPE = (4, 6, 8)
VALUES = field(SHAPE) + 10
NETCDF_FILL = 9.969209968386869e36


def region(where):
    mask = np.zeros(SHAPE, bool)
    mask[where] = True
    return mask


@pytest.fixture(scope="module")
def gaps(module_fftbench):
    """For each dataset of a.h5, its sound values and where they are missing."""
    kinds = {}
    one, tail, corner = region((1, 2, 3)), region(np.s_[2:]), region(np.s_[3:, 4:, 5:])
    with h5py.File(module_fftbench.folder / "a.h5", "w") as file:

        def filled(name, fill, number, values=VALUES, **attributes):
            file.create_dataset(name, data=np.where(one, fill, values).astype(number)).attrs.update(
                attributes
            )
            kinds[name] = values, one

        filled("netcdf", NETCDF_FILL, "f4")
        filled("rounded", 9.97e36, "f4", _FillValue=9.97e36)
        filled("narrow", 1e20, "f8", missing_value=np.float32(1e20))
        filled("listed", -2, "i4", missing_value=[-1, -2])
        filled("text", -999.9, "f4", MissingValue="-999.9")
        filled("whole", -9 - 8j, "c8", VALUES - 8j, FillValue=-9 - 8j)
        filled("nan", np.nan, "f8", _FillValue=np.nan)
        filled("imaginary", 1 - 999j, "c16", VALUES * 1j, _FillValue=-999.0)
        filled("packed", -999, "i2", _FillValue=np.int16(-999), scale_factor=0.5)
        kinds["packed"] = VALUES / 2, one
        filled("split.i", -999, "f8", _FillValue=-999.0)
        file["split.r"] = VALUES
        kinds["split"] = VALUES * (1 + 1j), one

        file.create_dataset("half", SHAPE, "f8", chunks=(2, 6, 8))[:2] = VALUES[:2]
        file.create_dataset("own", SHAPE, "f8", fillvalue=-1)[:2] = VALUES[:2]
        file.create_dataset("compound", SHAPE, "c16", fillvalue=np.complex128(-1 - 2j))[:2] = VALUES[:2] + 0j
        paired = file.create_dataset("paired", (*SHAPE, 2), "f8", chunks=(2, 6, 8, 1))
        paired[..., 0], paired[:2, ..., 1], paired.attrs["__complex__"] = VALUES, VALUES[:2], "1"
        ragged = file.create_dataset("ragged", SHAPE, "f4", chunks=(3, 4, 5), compression="gzip")
        ragged[:3], ragged[:, :4], ragged[..., :5] = VALUES[:3], VALUES[:, :4], VALUES[..., :5]
        file.create_dataset("never", SHAPE, "i2")
        for name, source, rows in [("unmapped", "half", np.s_[:2]), ("viewed", "listed", np.s_[:])]:
            layout = h5py.VirtualLayout(SHAPE, "f8")
            layout[rows] = h5py.VirtualSource(file[source])[rows]
            file.create_virtual_dataset(name, layout)
        kinds |= dict.fromkeys(("half", "own", "compound", "unmapped"), (VALUES, tail))
        kinds |= {"paired": (VALUES * (1 + 1j), tail), "ragged": (VALUES, corner), "viewed": (VALUES, one)}
        kinds["never"] = VALUES, region(...)
    return kinds


def sweep(launcher, gaps, fill, expect):
    inputs = {"input": [f"a.h5:/{name}" for name in gaps]}
    config = {**EXACT, "fill": fill, "pdims": [1, 2], "save": f"{fill}-{{case}}.h5", "sweep": inputs}
    return launcher.run(config, ranks=2, expect=expect).cases


def test_by_default_a_missing_value_fails_the_case(module_fftbench, gaps):
    for case, (_, missing) in zip(sweep(module_fftbench, gaps, None, 1), gaps.values(), strict=True):
        assert case["status"] == "failed" and "set fill" in case["reason"], case["requested"]["input"]
        assert f"holds {missing.sum()} " in case["reason"] and "NaN" not in case["reason"]
        assert f"index {np.argwhere(missing)[0].tolist()}" in case["reason"]


def test_a_number_stands_in(module_fftbench, gaps):
    cases = sweep(module_fftbench, gaps, 2.5, 0)
    for number, (name, (values, missing)) in enumerate(gaps.items(), 1):
        found = load(module_fftbench.folder / f"2.5-{number}.h5", "input")
        np.testing.assert_array_equal(found, np.where(missing, 2.5, values), name)
        assert "2.5 stands in" in " ".join(cases[number - 1]["warnings"])


def test_keep_reads_as_h5py_does(module_fftbench, gaps):
    plain = [name for name in gaps if name not in ("nan", "packed", "split", "paired")]
    cases = sweep(module_fftbench, plain, "keep", 0)
    for number, name in enumerate(plain, 1):
        found = load(module_fftbench.folder / f"keep-{number}.h5", "input")
        np.testing.assert_array_equal(found, load(module_fftbench.folder / "a.h5", name), name)
        assert "may swamp" in " ".join(cases[number - 1]["warnings"])


def test_a_kernel_and_a_spectrum_are_looked_at_too(module_fftbench, gaps):
    config = {**EXACT, "shape": SHAPE, "workload": "convolve", "kernel": "a.h5:/netcdf"}
    assert "set fill" in module_fftbench.run(config, expect=1).stderr
    inverse = ["transform", "a.h5:/compound", "back.h5", "--inverse", "--set", "transform=c2c"]
    assert "set fill" in module_fftbench(*inverse, expect=1).stderr


@pytest.mark.parametrize("name", ["half", "ragged"])
def test_a_dataset_that_is_read_twice_has_its_holes_both_times(module_fftbench, gaps, name):
    both = {"input": f"a.h5:/{name}", "kernel": f"a.h5:/{name}"}
    module_fftbench.run({**EXACT, **both, "workload": "convolve", "fill": 7, "save": "twice.h5"})
    found = load(module_fftbench.folder / "twice.h5", "kernel")
    np.testing.assert_array_equal(found, np.where(gaps[name][1], 7, VALUES))


def test_a_missing_value_spoils_only_its_line(module_fftbench, gaps):
    run = module_fftbench("transform", "a.h5:/netcdf", "lines.h5", "--set", "axes=[0]", expect=0)
    expected = np.fft.rfft(np.where(gaps["netcdf"][1], np.nan, VALUES), axis=0)
    np.testing.assert_allclose(load(module_fftbench.folder / "lines.h5", "data"), expected, atol=1e-4)
    assert "set fill" in run.stderr


def test_a_virtual_datasets_source_must_be_written(module_fftbench, gaps):
    layout = h5py.VirtualLayout(SHAPE, "f8")
    layout[:] = h5py.VirtualSource("a.h5", "half", SHAPE)
    with h5py.File(module_fftbench.folder / "view.h5", "w") as file:
        file.create_virtual_dataset("x", layout)
    assert "never written" in module_fftbench.run({**EXACT, "input": "view.h5"}, expect=2).stderr
    module_fftbench.run({**EXACT, "input": "view.h5", "fill": "keep"})
