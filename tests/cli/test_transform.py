"""The transform command against NumPy, and what it does to existing files."""

import json
import os

import h5py
import numpy as np
import pytest
from test_files import field, load, store


def transform(fftbench, source, target, *flags, ranks=None, expect=0, **keys):
    keys = {"device": "cpu", "planning": "estimate", **keys}
    settings = [word for key, value in keys.items() for word in ("--set", f"{key}={json.dumps(value)}")]
    return fftbench("transform", source, target, *flags, *settings, ranks=ranks, expect=expect)


def noise(*shape):
    random = np.random.default_rng(1)
    return random.normal(size=shape) + 1j * random.normal(size=shape)


def assert_close(found, expected):
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(found, expected, atol=20 * np.finfo(found.dtype).eps * abs(expected).max())


@pytest.mark.parametrize(
    ("shape", "bin_111"), [((4, 6, 5), -4.835879 - 14.147778j), ((4, 6, 4), -38.667296 - 13.026279j)]
)
def test_a_spectrum_returns_to_its_own_shape(fftbench, tmp_path, shape, bin_111):
    store(tmp_path / "f.h5", x=field(shape))
    assert "passed" in transform(fftbench, "f.h5", "s.h5", pdims=[2, 2], ranks=4).stdout
    assert load(tmp_path / "s.h5", "data")[1, 1, 1] == pytest.approx(bin_111, abs=1e-6)
    assert "passed" in transform(fftbench, "s.h5", "b.h5", "--inverse", pdims=[2, 2], ranks=4).stdout
    assert_close(load(tmp_path / "b.h5", "data"), field(shape))


def test_the_attributes_carry_batch_axes_norm_and_precision(fftbench, tmp_path):
    values = noise(3, 5, 6).real.astype("f4")
    store(tmp_path / "f.h5", x=values)
    transform(
        fftbench, "f.h5", "f.h5:/g/s", batch=3, axes=[-1, 0], norm="ortho", layout="transposed", ranks=2
    )
    assert_close(load(tmp_path / "f.h5", "g/s"), np.fft.rfftn(values, axes=(2, 1), norm="ortho").astype("c8"))
    run = transform(fftbench, "f.h5:/g/s", "f.h5:/back", "--inverse", "--output", "-", validate="distributed")
    assert (run.case["status"], run.case["validation"]["method"]) == ("passed", "distributed")
    assert_close(load(tmp_path / "f.h5", "back"), values)
    assert "made with norm" in transform(fftbench, "f.h5:/g/s", "o.h5", "--inverse", norm="forward").stderr
    assert_close(load(tmp_path / "o.h5", "data"), values * np.float32(30**0.5))


def test_a_complex_field_is_c2c_both_ways(fftbench, tmp_path):
    values = noise(6, 7)
    store(tmp_path / "f.h5", x=values)
    transform(fftbench, "f.h5", "s.h5")
    assert_close(load(tmp_path / "s.h5", "data"), np.fft.fftn(values))
    transform(fftbench, "s.h5", "b.h5", "--inverse", in_place=True)
    assert_close(load(tmp_path / "b.h5", "data"), values)


@pytest.mark.parametrize(
    ("shape", "axes", "engine", "pdims"),
    [
        ((16, 16, 32), (0, 1, 2), "native", [1, 2]),
        ((16, 16, 32), (0, 1, 2), "vendor", [2, 2]),
        ((5, 6, 7), (0, 1, 2), "auto", [3, 1]),
        ((6, 3, 4), (2, 0), "auto", [2, 1]),
        ((16,), (0,), "native", [1, 1]),
    ],
)
def test_a_spectrum_that_is_not_hermitian_follows_numpy(fftbench, tmp_path, shape, axes, engine, pdims):
    spectrum = noise(*(n // 2 + 1 if axis == axes[-1] else n for axis, n in enumerate(shape)))
    store(tmp_path / "s.h5", x=spectrum)
    keys = {"shape": shape, "axes": axes, "engine": engine, "pdims": pdims}
    transform(fftbench, "s.h5", "f.h5", "--inverse", ranks=pdims[0] * pdims[1], **keys)
    assert_close(
        load(tmp_path / "f.h5", "data"), np.fft.irfftn(spectrum, [shape[axis] for axis in axes], axes)
    )


def test_a_foreign_spectrum_needs_its_shape_unless_it_is_c2c(fftbench, tmp_path):
    spectrum = noise(4, 6, 3)
    store(tmp_path / "s.h5", x=spectrum)
    assert "--set shape=" in transform(fftbench, "s.h5", "f.h5", "--inverse", expect=2).stderr
    assert "[4, 6, 5]" in transform(fftbench, "s.h5", "f.h5", "--inverse", shape=[4, 6, 8], expect=2).stderr
    assert not (tmp_path / "f.h5").exists()
    transform(fftbench, "s.h5", "f.h5", "--inverse", transform="c2c")
    assert_close(load(tmp_path / "f.h5", "data"), np.fft.ifftn(spectrum))


def test_zeros_transform_to_zeros(fftbench, tmp_path):
    with h5py.File(tmp_path / "f.h5", "w") as file:
        file["x"] = np.zeros((4, 4), "i2")
    transform(fftbench, "f.h5", "s.h5")
    assert_close(load(tmp_path / "s.h5", "data"), np.zeros((4, 3), complex))


@pytest.mark.parametrize("flags", [(), ("--inverse",)])
def test_a_wrong_result_is_caught_and_not_written(fftbench, tmp_path, flags):
    store(tmp_path / "f.h5", x=noise(4, 6, 8))
    run = transform(
        fftbench,
        "f.h5",
        "s.h5",
        "--output",
        "r.json",
        *flags,
        transform="c2c",
        inject="one-bin",
        ranks=2,
        expect=1,
    )
    assert run.case["status"] == "failed"
    assert run.stderr.count("was not written") == 1
    assert sorted(os.listdir(tmp_path)) == ["f.h5", "r.json"]


def test_strict_refuses_an_unvalidated_transform(fftbench, tmp_path):
    store(tmp_path / "f.h5", x=field((4, 4, 4)))
    assert "unvalidated" in transform(fftbench, "f.h5", "s.h5", "--strict", validate="none", expect=3).stdout


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        (["f.h5"], "it is the input"),
        (["link.h5:/twin"], "it is the input"),
        (["f.h5:/group"], "it is a group"),
        (["f.h5:/data/x"], "not a group"),
        (["f.h5:/outside/x"], "link"),
        (["notes.txt"], "not an HDF5 file"),
        (["gone/s.h5"], "doesn't exist"),
        (["s.h5", "--output", "f.h5"], "overwrite"),
        (["s.h5", "--set", "workload=poisson"], "workload"),
    ],
)
def test_output_never_damages_what_is_there(fftbench, tmp_path, arguments, word):
    store(tmp_path / "other.h5", x=[1.0])
    store(tmp_path / "f.h5", data=field((4, 4, 4)), outside=h5py.ExternalLink("other.h5", "/"))
    with h5py.File(tmp_path / "f.h5", "a") as file:
        file["twin"] = file["data"]
        file["group/x"] = [1.0]
    (tmp_path / "link.h5").symlink_to("f.h5")
    (tmp_path / "notes.txt").write_text("precious")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert word in transform(fftbench, "f.h5:/data", *arguments, expect=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_existing_file_keeps_its_user_block_and_datasets(fftbench, tmp_path):
    values = field((4, 6, 8))
    with h5py.File(tmp_path / "f.mat", "w", userblock_size=512, libver="latest") as file:
        file.create_dataset("x", data=values, compression="gzip").attrs["unit"] = "K"
    with open(tmp_path / "f.mat", "r+b") as file:
        file.write(b"MATLAB 7.3")
    transform(fftbench, "f.mat", "f.mat", ranks=2)
    assert (tmp_path / "f.mat").read_bytes().startswith(b"MATLAB 7.3")
    with h5py.File(tmp_path / "f.mat") as file:
        assert file["x"].attrs["unit"] == "K"
        assert_close(file["x"][...], values)
        assert_close(file["data"][...], np.fft.rfftn(values))


def test_a_kill_while_writing_leaves_the_file_whole(fftbench, tmp_path, shim):
    store(tmp_path / "f.h5", x=noise(48, 48, 48))
    before = (tmp_path / "f.h5").read_bytes()
    run = fftbench("transform", "f.h5", "f.h5", "--set", "device=cpu", prefix=shim("killed_while_writing"))
    assert "killed while writing" in run.stderr and run.code != 0
    assert (tmp_path / "f.h5").read_bytes() == before
