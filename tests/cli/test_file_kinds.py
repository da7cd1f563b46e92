"""Files whose values lie elsewhere, in another order or in a code. None is lost, or read as zeros."""

import h5py
import numpy as np
import pytest


@pytest.fixture
def store(tmp_path):
    def write(name, data, dataset="x", **attributes):
        with h5py.File(tmp_path / name, "a") as file:
            file.create_dataset(dataset, data=data).attrs.update(attributes)
        return name

    return write


@pytest.fixture
def transform(fftbench, tmp_path):
    """Gives the result, and what was said."""

    def run(source, *settings, target="out.h5", inverse=False, ranks=None):
        options = [word for setting in ("device=cpu", *settings) for word in ("--set", setting)]
        done = fftbench(
            "transform", source, target, *options, *["--inverse"] * inverse, ranks=ranks, expect=0
        )
        with h5py.File(tmp_path / target) as file:
            return file["data"][...], done.stderr

    return run


def random(*shape):
    return np.random.default_rng(1).standard_normal(shape)


def view_of(path, name, sources):
    layout = h5py.VirtualLayout((2 * len(sources), 4, 4), "f8")
    for index, source in enumerate(sources):
        layout[2 * index : 2 * index + 2] = h5py.VirtualSource(*source, shape=(2, 4, 4))
    with h5py.File(path, "a") as file:
        file.create_virtual_dataset(name, layout)


def test_a_virtual_dataset_needs_all_its_sources(fftbench, store, transform, tmp_path):
    field = random(4, 4, 4)
    view_of(tmp_path / "whole.h5", "x", [(store("part0.h5", field[:2]), "x"), ("part1.h5", "x")])
    assert "part1.h5" in fftbench("transform", "whole.h5", "out.h5", expect=2).stderr
    store("part1.h5", field[2:], "other")
    assert "part1.h5" in fftbench("transform", "whole.h5", "out.h5", expect=2).stderr
    store("part1.h5", field[2:])
    assert np.allclose(transform("whole.h5", ranks=2)[0], np.fft.rfftn(field))


def test_external_storage_and_links_must_be_whole(fftbench, store, transform, tmp_path):
    field = random(2, 4, 4)
    with h5py.File(tmp_path / "outer.h5", "w") as file:
        file.create_dataset("raw", (2, 4, 4), "f8", external=[("raw.bin", 0, field.nbytes)])
        file["linked"] = h5py.ExternalLink("inner.h5", "x")
    assert "inner.h5" in fftbench("transform", "outer.h5:/linked", "out.h5", expect=2).stderr
    for size in (None, 100):
        if size:
            (tmp_path / "raw.bin").write_bytes(field.tobytes()[:size])
        assert "raw.bin" in fftbench("transform", "outer.h5:/raw", "out.h5", expect=2).stderr
    field.tofile(tmp_path / "raw.bin")
    store("inner.h5", field)
    for dataset in ("raw", "linked"):
        assert np.allclose(transform(f"outer.h5:/{dataset}")[0], np.fft.rfftn(field))


@pytest.mark.parametrize(
    ("source", "target"), [("own.h5:/view", "own.h5"), ("far.h5:/view", "own.h5"), ("far.h5:/link", "own.h5")]
)
def test_the_data_behind_the_input_is_never_overwritten(fftbench, store, tmp_path, source, target):
    store("own.h5", np.ones((2, 4, 4)), "data")
    view_of(tmp_path / "own.h5", "view", [(".", "data")])
    view_of(tmp_path / "far.h5", "view", [("own.h5", "data")])
    with h5py.File(tmp_path / "far.h5", "a") as file:
        file["link"] = h5py.ExternalLink("own.h5", "data")
    before = (tmp_path / "own.h5").read_bytes()
    fftbench("transform", source, target, expect=2)
    fftbench("--set", f"input={source}", "--output", target, expect=2)
    assert (tmp_path / "own.h5").read_bytes() == before


@pytest.mark.parametrize("shape", [(8, 8, 8, 3), (2, 4, 6, 4, 3)])
def test_a_vector_field_keeps_its_components_last(fftbench, store, transform, shape):
    field = random(*shape)
    plain = fftbench("transform", store("in.h5", field), "plain.h5", expect=0 if len(shape) == 4 else 2)
    assert "batch_axis" in plain.stderr
    spectrum, _ = transform("in.h5", "batch_axis=last", ranks=3)
    np.testing.assert_allclose(spectrum, np.fft.rfftn(field, axes=(-4, -3, -2)), atol=1e-10)
    np.testing.assert_allclose(
        transform("out.h5", target="back.h5", inverse=True, ranks=2)[0], field, atol=1e-12
    )


def test_one_snapshot_keeps_its_leading_dimension(store, transform):
    assert transform(store("in.h5", np.ones((1, 4, 4, 4))))[0].shape == (1, 4, 4, 3)
    assert transform("out.h5", target="back.h5", inverse=True)[0].shape == (1, 4, 4, 4)
    assert transform("in.h5", "batch=1")[0].shape == (4, 4, 3)


def test_packed_values_are_unpacked(store, transform):
    store("packed.h5", np.full((2, 3, 4), 1000, "i2"), scale_factor=0.01, add_offset=2800.0)
    spectrum, said = transform("packed.h5")
    assert spectrum[0, 0, 0] == pytest.approx(67440) and "unpacked" in said
    assert transform("packed.h5", "unpack=false")[0][0, 0, 0] == 24000
    store("unsigned.h5", np.full((4, 6, 10), 200, "u1").view("i1"), _Unsigned="true")
    assert transform("unsigned.h5")[0][0, 0, 0] == 48000


def test_a_masked_line_spoils_only_itself(fftbench, store, transform):
    field = random(8, 3, 3)
    field[2, 1, 1] = np.nan
    spectrum, said = transform(store("masked.h5", field), "axes=[0]", ranks=2)
    np.testing.assert_allclose(spectrum, np.fft.rfft(field, axis=0), atol=1e-12)
    assert np.isnan(spectrum).sum() == 5 and "NaN" in said
    assert np.isnan(transform("out.h5", target="back.h5", inverse=True)[0]).sum() == 8
    fftbench("transform", "masked.h5", "all.h5", expect=1)
    fftbench("--set", "input=masked.h5", "--set", "axes=[0]", expect=1)


def test_split_parts_are_one_complex_field(store, transform):
    field = random(2, 3, 4) + 2j
    store("split.h5", field.real, "z.r")
    store("split.h5", field.imag, "z.i")
    assert np.allclose(transform("split.h5:/z")[0], np.fft.fftn(field))
    assert np.allclose(transform("split.h5:/z.r")[0], np.fft.rfftn(field.real))


def test_pairs_marked_as_complex_are_one_complex_field(store, transform):
    field = np.array([[1 + 2j, 3, 0], [0, 1j, 5]])
    store("pairs.h5", np.stack([field.real, field.imag], -1), __complex__="1")
    spectrum, _ = transform("pairs.h5", ranks=2)
    assert spectrum.shape == (2, 3) and spectrum[0, 0] == pytest.approx(9 + 3j)
    np.testing.assert_allclose(
        transform("pairs.h5", "batch_axis=last", "shape=[2]")[0], np.fft.fft(field, axis=0)
    )


def test_a_format_from_the_future_asks_for_a_newer_hdf5(fftbench, store, tmp_path):
    path = tmp_path / store("new.h5", np.ones((2, 3, 4)))
    data = bytearray(path.read_bytes())
    data[data.index(b"\x11\x20\x3f\x00")] = 0x7B  # The datatype's version and class.
    path.write_bytes(data)
    for source in ("new.h5", "new.h5:/x"):
        assert "newer HDF5" in fftbench("transform", source, "out.h5", expect=2).stderr
