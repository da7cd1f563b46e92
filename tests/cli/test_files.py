"""Users' own HDF5 files as `input` and `kernel`, and the file of `save`."""

import h5py
import numpy as np
import pytest

QUICK = {"device": "cpu", "warmup": 0, "iterations": 1, "planning": "estimate"}
EXACT = {**QUICK, "precision": "float64"}


def field(shape):
    i, j, k = np.indices(shape)
    return ((7 * i + 3 * j**2 + 5 * k + i * j * k) % 11 - 5).astype(float)


def store(path, **datasets):
    with h5py.File(path, "a") as file:
        for name, values in datasets.items():
            file[name] = values
    return path.name


def load(path, dataset):
    with h5py.File(path) as file:
        return file[dataset][...]


def compound(values, names, number):
    stored = np.empty(values.shape, [(name, number) for name in names])
    real, imaginary = sorted(names, key=lambda name: not name.lower().startswith("r"))
    stored[real], stored[imaginary] = values.real, values.imag
    return stored


def test_every_kind_of_dataset_gives_numpys_spectrum(fftbench, tmp_path):
    real = field((5, 6, 7))
    complex_ = real + 1j * real[::-1]
    expected = {}
    with h5py.File(tmp_path / "kinds.h5", "w", userblock_size=512) as file:

        def add(values, stored=None, **options):
            name = f"/d{len(expected)}"
            expected[name] = values
            return file.create_dataset(name, data=values if stored is None else stored, **options)

        for number in ["<f2", ">f2", ">f4", ">f8", np.longdouble, "i1", ">i2", "<i4", ">i8"]:
            add(real, real.astype(number))
        for number in ["u1", ">u2", "u8"]:
            add(real + 5, (real + 5).astype(number))
        add(1.0 * (real > 0), real > 0)
        add(real * 2.0**-22, (real * 2.0**-22).astype("f2"))  # Subnormal.
        for number in ["<c8", ">c8", ">c16", np.clongdouble]:
            add(complex_, complex_.astype(number))
        for names, number in [
            (("real", "imag"), ">f8"),
            (("Real", "Imaginary"), "f4"),
            (("im", "re"), "f8"),
            (("r", "i"), "i2"),
        ]:
            add(complex_, compound(complex_, names, number))
        add(real, chunks=(2, 4, 3), compression="gzip", shuffle=True, fletcher32=True)
        add(complex_, chunks=(5, 6, 1), compression="gzip", maxshape=(None, 6, 7))
        pairs = np.stack([complex_.real, complex_.imag], -1)
        for mark, options in [
            ("1", {}),
            (np.bytes_("1"), {"chunks": (2, 4, 3, 1)}),
            (True, {"dtype": ">f4"}),
        ]:
            add(complex_, pairs, **options).attrs["__complex__"] = mark
        add(pairs[0]).attrs["__complex__"] = False
        add(real[1])
        add(real[1, 2])
        add(complex_[1], chunks=(4, 4))
        add(complex_[1, 2])
    inputs = [{"file": "kinds.h5", "dataset": name} for name in expected]
    config = {**EXACT, "pdims": [2, 2], "save": "{case}.h5", "sweep": {"input": inputs}}
    cases = fftbench.run(config, "--strict", ranks=4).cases
    for number, (case, values) in enumerate(zip(cases, expected.values(), strict=True), 1):
        is_complex = np.iscomplexobj(values)
        assert case["config"]["shape"] == list(values.shape)
        assert case["config"]["transform"] == ("c2c" if is_complex else "r2c")
        np.testing.assert_array_equal(load(tmp_path / f"{number}.h5", "input"), values)
        spectrum = np.fft.fftn(values) if is_complex else np.fft.rfftn(values)
        found = load(tmp_path / f"{number}.h5", "output")
        np.testing.assert_allclose(found, spectrum, atol=1e-12 * abs(spectrum).max())


def test_the_one_suitable_dataset_is_found_among_a_tools_own(fftbench, tmp_path):
    values = field((3, 4, 5))
    with h5py.File(tmp_path / "netcdf.nc", "w") as file:
        file["time"] = np.arange(3.0)
        file["time"].make_scale()
        file["crs"] = 0
        file["title"] = ["a", "b"]
        file["group/t"] = values
        file["alias"] = h5py.SoftLink("/group/t")
    with h5py.File(tmp_path / "matlab.mat", "w", userblock_size=512) as file:
        file["x"] = values
        file["#refs#/a"] = np.arange(4.0)
        file["dt"] = [[0.1]]
        file["label"] = np.array([[104], [105]], "u2")
        file["label"].attrs["MATLAB_class"] = np.bytes_("char")
        file["nothing"] = np.array([0, 0], "u8")
        file["nothing"].attrs["MATLAB_empty"] = 1
    with h5py.File(tmp_path / "octave.h5", "w") as file:
        file["x/type"] = np.bytes_("matrix")
        file["x/value"] = values
        file["x"].attrs["OCTAVE_NEW_FORMAT"] = np.uint8(1)
        file["label/type"] = np.bytes_("sq_string")
        file["label/value"] = np.array([[104], [105]], "i1")
    inputs = ["netcdf.nc", "matlab.mat", "octave.h5", "octave.h5:/x"]
    cases = fftbench.run({**QUICK, "sweep": {"input": inputs}}, "--strict").cases
    assert [case["config"]["input"]["dataset"] for case in cases] == [
        "/group/t",
        "/x",
        "/x/value",
        "/x/value",
    ]


@pytest.fixture(scope="module")
def awkward(module_fftbench):
    folder = module_fftbench.folder
    store(folder / "a.h5", x=field((4, 6, 8)), z=field((4, 6, 8)) * 1j, line=np.ones(9), text=["a"])
    store(folder / "a.h5", deep=np.ones((2,) * 5), none=np.ones((0, 3)), pairs=np.ones(3, "f4,f4"))
    with h5py.File(folder / "a.h5", "a") as file:
        file.create_dataset("packed", data=np.ones((8, 8)), compression="lzf")
        file.create_dataset("vast", (2**31, 2), "f4", chunks=(8, 2))
        file.create_dataset("triples", data=np.ones((4, 3))).attrs["__complex__"] = "1"
        file["broken"] = h5py.ExternalLink("gone.h5", "/x")
    store(folder / "words.h5", text=["a"])
    (folder / "cut.h5").write_bytes((folder / "a.h5").read_bytes()[:3000])
    (folder / "old.nc").write_bytes(b"CDF\x01" + bytes(100))
    np.save(folder / "a.npy", np.ones(3))
    return module_fftbench


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["input=a.h5"], ["several", "/x  [4, 6, 8]", "/z  [4, 6, 8] complex", "/line"]),
        (["input=a.h5:/y"], ["no such dataset", "/x"]),
        (["input=a.h5:/broken"], ["missing"]),
        (["input=a.h5:/text"], ["no integers"]),
        (["input=a.h5:/deep"], ["[2, 2, 2, 2, 2]", "batch_axis"]),
        (["input=a.h5:/none"], ["empty"]),
        (["input=a.h5:/pairs"], ["compound of f0, f1"]),
        (["input=a.h5:/triples"], ["__complex__", "last dimension of 2"]),
        (["input=a.h5:/x", "fill=nan"], ["fill", "keep", "number"]),
        (["input=a.h5:/packed"], ["LZF", "HDF5_PLUGIN_PATH"]),
        (["input=a.h5:/vast"], ["limit"]),
        (["input=words.h5"], ["no suitable dataset", "/text"]),
        (["input=gone.h5"], ["gone.h5", "No such file"]),
        (["input=cut.h5"], ["cut.h5", "truncated"]),
        (["input=old.nc"], ["not an HDF5 file", "nccopy"]),
        (["input=a.npy"], ["NumPy"]),
        (["input=./"], ["folder"]),
        (["input=a.h5:/x", "shape=[4,6,9]"], ["[4, 6, 9]", "[4, 6, 8]"]),
        (["input=a.h5:/x", "batch=3"], ["batch is 3"]),
        (["input=a.h5:/z", "transform=r2c"], ["complex", "c2c"]),
        (["shape=[4,6,8]", "workload=convolve", "kernel=a.h5:/z"], ["complex", "c2c"]),
        (["shape=[4,6,8]", "workload=convolve", "kernel=a.h5:/line"], ["kernel", "axis 2", "linear"]),
        (["shape=[4,6,8]", "workload=convolve", "kernel=a.h5:/line", "axes=[0]"], ["broadcast", "1 or 8"]),
        (["shape=[6,8]", "workload=convolve", "kernel=a.h5:/x", "batch=3"], ["broadcast", "batch"]),
        (["shape=[8]", "workload=convolve", "kernel=a.h5:/x"], ["broadcast", "too many"]),
    ],
)
def test_a_file_that_cannot_be_used_is_explained(awkward, settings, words):
    flags = [word for setting in settings for word in ("--set", setting)]
    message = awkward("plan", "--ranks", 1, *flags, env={"HDF5_PLUGIN_PATH": "/none"}, expect=2).stderr
    assert all(word in message for word in words), message
    assert "HDF5-DIAG" not in message


def test_values_that_deserve_a_word_get_it(fftbench, tmp_path):
    values = field((4, 6, 8))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["scaled"] = values.astype("i2")
        file["scaled"].attrs["scale_factor"] = 0.1
        file["clean"] = values
        file["clean"].attrs["_FillValue"] = -999.0
        file["four"] = np.stack([values, values])
        file["huge"] = values * 1e300
        for name, bad in [("nan", np.nan), ("inf", -np.inf)]:
            file[name] = values
            file[name][3, 5, 6] = bad
        damaged = file.create_dataset("damaged", data=values, chunks=(1, 6, 8), compression="gzip")
        damaged.id.write_direct_chunk((3, 0, 0), b"not gzip")
        names = list(file)
    config = {**QUICK, "pdims": [2, 1], "sweep": {"input": [f"a.h5:/{name}" for name in names]}}
    run = fftbench.run(config, ranks=2, expect=2)
    cases = dict(zip(names, run.cases, strict=True))
    warnings = {name: " ".join(case.get("warnings", [])) for name, case in cases.items()}
    assert "scale_factor" in warnings["scaled"]
    assert "batch of 2" in warnings["four"]
    assert "fill" not in warnings["clean"]
    assert {cases[name]["status"] for name in ["scaled", "clean", "four"]} == {"passed"}
    for name, word in [("nan", "1 NaN"), ("inf", "1 infinity")]:
        assert cases[name]["status"] == "failed"
        assert f"{word}, the first at index [3, 5, 6]" in cases[name]["reason"]
        assert run.stderr.count(word) == 1
    assert cases["huge"]["status"] == cases["damaged"]["status"] == "error"
    assert "float64" in cases["huge"]["reason"]
    assert "is damaged" in cases["damaged"]["reason"]


def test_measured_planning_keeps_the_files_data(fftbench, tmp_path):
    source = store(tmp_path / "f.h5", x=field((4, 6, 18)))
    config = {
        **EXACT,
        "input": source,
        "engine": "vendor",
        "planning": "measure",
        "iterations": 3,
        "save": "s.h5",
    }
    fftbench.run(config, ranks=2)
    assert load(tmp_path / "s.h5", "output")[0, 0, 0] == pytest.approx(-45)


def test_empty_ranks_and_every_layout_save_the_same(fftbench, tmp_path):
    values = field((3, 4, 4))
    sweep = {
        "pdims": [[4, 1], [1, 4], [2, 2]],
        "layout": ["natural", "transposed"],
        "in_place": [False, True],
    }
    config = {**EXACT, "input": store(tmp_path / "f.h5", x=values), "save": "{case}.h5", "sweep": sweep}
    assert len(fftbench.run(config, "--strict", ranks=4).cases) == 12
    for number in range(1, 13):
        with h5py.File(tmp_path / f"{number}.h5") as file:
            np.testing.assert_array_equal(file["input"], values)
            np.testing.assert_allclose(file["output"], np.fft.rfftn(values), atol=1e-12)
            attributes = {name: np.asarray(value).tolist() for name, value in file["output"].attrs.items()}
        assert attributes == {
            "real_shape": [3, 4, 4],
            "axes": [0, 1, 2],
            "norm": "backward",
            "transform": "r2c",
        }


def test_kernels_broadcast_as_in_numpy(fftbench, tmp_path):
    values = np.stack([field((6, 5, 4))] * 3)
    random = np.random.default_rng(1)
    kernels = {
        "heights": np.arange(1.0, 4).reshape(3, 1, 1, 1),
        "line": random.random(3),
        "rows": random.random((5, 2)),
    }
    store(tmp_path / "k.h5", **kernels)
    config = {
        **EXACT,
        "workload": "convolve",
        "input": store(tmp_path / "f.h5", x=values),
        "batch": 3,
        "axes": [0, 2],
    }
    sweep = {"kernel": [f"k.h5:/{name}" for name in kernels], "convolution": ["circular", "linear"]}
    fftbench.run({**config, "save": "{case}.h5", "sweep": sweep}, "--strict", ranks=2)
    np.testing.assert_allclose(load(tmp_path / "1.h5", "output"), values * kernels["heights"], atol=1e-12)
    for number in range(1, 7):
        kernel = np.array(list(kernels.values())[(number - 1) // 2], ndmin=4)
        size = (6, 4) if number % 2 else (5 + kernel.shape[1], 3 + kernel.shape[3])
        padded = np.pad(
            kernel, [(0, 0), (0, size[0] - kernel.shape[1]), (0, 0), (0, size[1] - kernel.shape[3])]
        )
        product = np.fft.rfftn(values, size, (1, 3)) * np.fft.rfftn(padded, size, (1, 3))
        np.testing.assert_array_equal(load(tmp_path / f"{number}.h5", "kernel"), padded)
        np.testing.assert_allclose(
            load(tmp_path / f"{number}.h5", "output"), np.fft.irfftn(product, size, (1, 3)), atol=1e-12
        )


def test_a_narrow_wire_takes_files_of_any_scale(fftbench, tmp_path):
    store(tmp_path / "f.h5", large=field((8, 8, 8)) * 1e12, small=field((8, 8, 8)) * 1e-12)
    files = ["f.h5:/large", "f.h5:/small"]
    sweep = {"input": files, "workload": ["fft", "convolve"], "kernel": files}
    cases = fftbench.run(
        {**EXACT, "wire": 16, "backend": "mpi", "pdims": [2, 1], "sweep": sweep}, "--strict", ranks=2
    ).cases
    assert [1e-6 < case["validation"]["forward"]["rel_l2"] < 1e-4 for case in cases] == [True] * 6


def test_save_keeps_the_other_datasets_and_never_the_input(fftbench, tmp_path):
    values = field((4, 6, 8))
    store(tmp_path / "f.h5", x=values, output=[1, 2])
    fftbench.run({**EXACT, "input": "f.h5:/x", "save": "f.h5"}, "--overwrite", ranks=2)
    np.testing.assert_array_equal(load(tmp_path / "f.h5", "x"), values)
    np.testing.assert_allclose(load(tmp_path / "f.h5", "output"), np.fft.rfftn(values), atol=1e-12)
    before = (tmp_path / "f.h5").read_bytes()
    assert (
        "it is the input"
        in fftbench.run({**QUICK, "input": "f.h5:/input", "save": "./f.h5"}, expect=2).stderr
    )
    assert (tmp_path / "f.h5").read_bytes() == before


def test_a_missing_folder_is_found_before_the_work(fftbench):
    config = {**QUICK, "shape": [8, 8, 8], "duration_s": 1000, "save": "gone/s.h5"}
    assert (
        fftbench.run(config, ranks=2, expect=2, timeout=30).stderr.count("the folder gone doesn't exist") == 1
    )
