"""Real kinds, walls, cutoffs, bricks, gradients and halos that add, against SciPy, NumPy and known values."""

import h5py
import numpy as np
import pytest
from numpy_reference import ENGINES, QUICK, relative_error, run_saved, stored
from scipy_reference import right_spectrum

KINDS = [f"{family}{number}" for family in ("dct", "dst") for number in (1, 2, 3, 4)]
EXACT = {"precision": "float64"}


def assert_right(saved):
    for case, arrays in saved:
        config = case["config"]
        right = right_spectrum(arrays["input"].astype(np.result_type(arrays["input"], float)), config)
        assert relative_error(arrays["output"], right) < (
            2e-6 if config["precision"] == "float32" else 4e-15
        ), config


@pytest.mark.parametrize(
    ("kind", "norm", "right"),
    [
        ("dct1", "backward", [16, -5, 1, -2]),
        ("dct2", "backward", [22, -8.156403, 1.414214, -1.213708]),
        ("dct3", "backward", [12.764993, -10.950702, 4.465421, -2.279712]),
        ("dst1", "backward", [16.563988, -8.784023, 5.534826, -2.800169]),
        ("dst4", "backward", [17.409132, -2.109873, 2.114291, 0.018210]),
        ("dct1", "ortho", [5.336241, -2.717649, 1.422860, -1.055643]),
        ("dst2", "ortho", [4.889996, -2.5, 2.566699, -1.5]),
    ],
)
def test_known_values(fftbench, kind, norm, right):
    config = {**EXACT, "input": stored(fftbench, "x", [1.0, 2, 3, 5]), "kinds": kind, "norm": norm}
    for _, arrays in run_saved(fftbench, config, {"engine": ENGINES}, None):
        assert arrays["output"] == pytest.approx(right, abs=1e-6)


def test_every_ortho_matrix_is_orthogonal(fftbench):
    config = {**EXACT, "input": stored(fftbench, "x", np.eye(7)), "axes": [1], "norm": "ortho"}
    for _, arrays in run_saved(fftbench, config, {"kinds": KINDS}, None):
        assert arrays["output"] @ arrays["output"].T == pytest.approx(np.eye(7), abs=1e-14)


@pytest.mark.parametrize("validate", ["gather", "distributed"])
def test_kinds_and_cutoffs_are_scipys(fftbench, validate):
    mixed = [["dct1", "fft", "fft"], ["fft", "dst1", "fft"], ["fft", "fft", "dct2"], ["fft", "dst3", "dct4"]]
    sweep = {
        "kinds": ["fft", *KINDS, *mixed],
        "cutoff": [None, "2/3", [2, None, 0]],
        "transform": [None, "c2c"],
    }
    assert_right(
        run_saved(fftbench, {"shape": [9, 12, 10], "validate": validate, "norm": "forward"}, sweep, 3)
    )


def test_large_fields_take_the_references_other_ways(fftbench):
    sweep = {
        "kinds": ["fft", ["dst2", "fft", "dct1"]],
        "axes": [[0, 1, 2], [2, 0, 1]],
        "input": ["random", "plane-waves"],
        "validate": ["gather", "distributed"],
    }
    assert_right(run_saved(fftbench, {**EXACT, "shape": [48, 40, 65], "cutoff": "2/3"}, sweep, 2))


def test_one_point_and_the_two_thirds_rule(fftbench):
    ((_, arrays),) = run_saved(fftbench, {"shape": [1], "transform": "r2r"}, {"engine": ["native"]}, None)
    assert arrays["output"] == pytest.approx(2 * arrays["input"])
    ((case, arrays),) = run_saved(fftbench, {"shape": [9, 12, 48]}, {"cutoff": ["2/3"]}, None)
    assert (case["config"]["cutoff"], arrays["output"].shape) == ([2, 3, 15], (5, 7, 16))


def test_a_cutoff_passes_a_field_that_it_drops_whole(fftbench):
    wave = np.cos(2 * np.pi * 14 * np.indices((32, 32, 32)).sum(axis=0) / 32)
    fftbench.run(
        {
            **QUICK,
            "input": stored(fftbench, "x", wave),
            "cutoff": "2/3",
            "sweep": {"validate": ["gather", "distributed"]},
        },
        ranks=2,
    )


def test_a_cutoff_sends_and_stores_less(fftbench):
    options = [
        "--set",
        "shape=256^3",
        "--set",
        "layout=transposed",
        "--set",
        "backend=mpi",
        "--set",
        'sweep.cutoff=[null,"2/3"]',
    ]
    whole, cut = fftbench("plan", *options, "--ranks", "2", "--output", "-", expect=0).cases
    sent = [sum(peer["message_bytes"] for peer in case["peers"]["forward"]) for case in (whole, cut)]
    held = [
        next(each["bytes"] for each in case["buffers"] if each["name"] == "output") for case in (whole, cut)
    ]
    assert sent[1] <= 0.46 * sent[0] and held[1] <= 0.31 * held[0]


def stencil(u, boundary, lengths):
    result = 0
    for axis, (wall, side) in enumerate(zip(boundary, lengths)):
        u_first = np.moveaxis(u, axis, 0)
        ends = {
            "periodic": (u_first[-1:], u_first[:1]),
            "neumann": (u_first[:1], u_first[-1:]),
            "dirichlet": (-u_first[:1], -u_first[-1:]),
            "dirichlet-neumann": (-u_first[:1], u_first[-1:]),
            "neumann-dirichlet": (u_first[:1], -u_first[-1:]),
        }[wall]
        second = np.diff(np.concatenate([ends[0], u_first, ends[1]]), 2, axis=0) / (side / len(u_first)) ** 2
        result = result + np.moveaxis(second, 0, axis)
    return result


def test_the_second_order_solution_gives_the_source_back(fftbench):
    config = {
        **EXACT,
        "shape": [10, 9, 16],
        "workload": "poisson",
        "laplacian": "second-order",
        "lengths": [1, 2.5, 40],
    }
    walls = [
        "periodic",
        "neumann",
        "dirichlet",
        ["neumann", "periodic", "dirichlet"],
        ["periodic", "periodic", "neumann"],
        ["dirichlet-neumann", "periodic", "neumann-dirichlet"],
    ]
    for case, arrays in run_saved(
        fftbench, config, {"boundary": walls, "validate": ["gather", "distributed"]}, 2
    ):
        boundary = case["config"]["boundary"] or ["periodic"] * 3
        source = arrays["input"] - ("dirichlet" not in str(boundary)) * arrays["input"].mean()
        assert relative_error(stencil(arrays["output"], boundary, config["lengths"]), source) < 1e-10


def test_the_spectral_solution_between_walls(fftbench):
    x, y, z = (np.indices((8, 6, 10)) + 0.5) / np.reshape((8, 6, 10), (3, 1, 1, 1))
    u = np.sin(3 * np.pi * x) * np.cos(2 * np.pi * y) * np.cos(2 * np.pi * z)
    source = -u * np.pi**2 * ((3 / 2) ** 2 + (2 / 3) ** 2 + (2 / 5) ** 2)
    config = {**EXACT, "input": stored(fftbench, "x", source), "workload": "poisson", "lengths": [2, 3, 5]}
    ((_, arrays),) = run_saved(fftbench, config, {"boundary": [["dirichlet", "neumann", "periodic"]]}, 2)
    assert relative_error(arrays["output"], u) < 1e-14


def test_a_gradient_has_its_components_first(fftbench):
    config = {**EXACT, "shape": [8, 9, 10], "workload": "gradient", "lengths": 3}
    sweep = {
        "batch": [1, 2],
        "axes": [[0, 1, 2], [2, 0]],
        "bricks": [None, [1, 1, 3]],
        "validate": ["gather", "distributed"],
    }
    for case, arrays in run_saved(fftbench, config, sweep, 3):
        axes = case["config"]["axes"]
        index = np.meshgrid(
            *(np.fft.fftfreq(n, 1 / n) * (axis in axes) for axis, n in enumerate(config["shape"])),
            indexing="ij",
        )
        k_squared = sum(each**2 for each in index) * (2 * np.pi / 3) ** 2
        spectrum = np.fft.fftn(arrays["input"], axes=np.subtract(axes, 3)) / -np.where(
            k_squared > 0, k_squared, np.inf
        )
        slopes = [
            2j * np.pi / 3 * np.where(2 * abs(each) == n, 0, each) for each, n in zip(index, config["shape"])
        ]
        right = np.array([np.fft.ifftn(spectrum * slope, axes=np.subtract(axes, 3)).real for slope in slopes])
        assert relative_error(arrays["output"], right.reshape(-1, 8, 9, 10)) < 1e-14


def test_bricks_lie_in_rank_order_and_peer_loads_them_where_they_are(fftbench):
    options = ["--set", "shape=5x16x33", "--set", "bricks=[2,1,2]", "--set", "backend=peer", "--ranks", "4"]
    plan = fftbench("plan", *options, "--output", "-", expect=0).case
    assert [box["input"]["lo"] for box in plan["boxes"]] == [[0, 0, 0], [0, 0, 17], [3, 0, 0], [3, 0, 17]]
    assert "reshape" not in [step["name"] for step in plan["steps"]["forward"]]
    sweep = {
        "bricks": [[1, 1, 4], [1, 2, 2], [2, 1, 2]],
        "backend": ["peer", "mpi"],
        "in_place": [False, True],
    }
    assert_right(run_saved(fftbench, {"shape": [9, 12, 14]}, sweep, 4))


def test_halos_add_to_the_cells_that_they_mirror(fftbench):
    config = {
        **EXACT,
        "shape": [6, 4, 4],
        "workload": "halo",
        "pdims": [2, 1],
        "halo": {"width": [1, 1, 0], "periodic": [False, True, True], "mode": "add"},
    }
    for _, arrays in run_saved(fftbench, config, {"backend": ["peer", "mpi"], "in_place": [False, True]}, 2):
        assert arrays["output"] == pytest.approx(
            arrays["input"] * np.outer([1, 1, 2, 2, 1, 1], [2, 1, 1, 2])[..., None]
        )


@pytest.mark.parametrize(
    "settings", [["kinds=dst2"], ["kinds=[fft,dct1,fft]", "cutoff=[2,null,3]"], ["cutoff=2/3"]]
)
def test_a_stored_spectrum_knows_its_kinds_and_cutoff(fftbench, tmp_path, settings):
    stored(fftbench, "x", np.random.default_rng(1).random((8, 7, 10)))
    options = [word for setting in ["device=cpu", *settings] for word in ("--set", setting)]
    fftbench("transform", "x.h5", "a.h5", *options, ranks=2, expect=0)
    fftbench("transform", "a.h5", "back.h5", "--inverse", "--set", "device=cpu", ranks=3, expect=0)
    fftbench("transform", "back.h5", "b.h5", *options, expect=0)
    with h5py.File(tmp_path / "a.h5") as a, h5py.File(tmp_path / "b.h5") as b:
        assert relative_error(b["data"][...], a["data"][...]) < 1e-14


def test_fftw_is_a_baseline_for_real_kinds(fftbench):
    config = {**QUICK, "shape": [12, 10, 9], "baselines": ["fftw-mpi"]}
    sweep = {"kinds": [["dct2", "dst1", "dct3"], ["dct2", "fft", "fft"]], "layout": ["natural", "transposed"]}
    found = [case["baselines"][0] for case in fftbench.run({**config, "sweep": sweep}, ranks=2).cases]
    if "this build has no" in found[0].get("reason", "") or "another MPI" in found[0].get("reason", ""):
        pytest.skip("there is no FFTW-MPI")
    assert [each["status"] for each in found] == ["passed"] * 2 + ["skipped"] * 2


def test_a_small_line_keeps_its_accuracy_in_a_real_kind(fftbench):
    field = np.random.default_rng(1).random((12, 6, 10)) * 1e6 ** (np.indices((12, 6, 10))[2] % 2 * 2.0 - 1)
    config = {"input": stored(fftbench, "x", field.astype("f4")), "kinds": "dct2"}
    for case, arrays in run_saved(fftbench, config, {"axes": [[0], [0, 1]]}, None):
        assert relative_error(arrays["output"][..., 0], right_spectrum(field, case["config"])[..., 0]) < 1e-6


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"kinds": "dct5"}, "kinds"),
        ({"kinds": "dct1", "shape": [4, 1, 4]}, "kinds"),
        ({"kinds": ["dct2", "fft"]}, "kinds"),
        ({"kinds": "dct2", "transform": "r2c"}, "kinds"),
        ({"kinds": "fft", "transform": "r2r"}, "kinds"),
        ({"kinds": "dct2", "workload": "convolve"}, "kinds"),
        ({"cutoff": 5}, "cutoff"),
        ({"cutoff": "1/2"}, "cutoff"),
        ({"cutoff": 8, "kinds": "dst2"}, "cutoff"),
        ({"bricks": [1, 1, 2]}, "bricks"),
        ({"boundary": "neumann", "workload": "gradient"}, "boundary"),
        ({"lengths": 0, "workload": "poisson"}, "lengths"),
        ({"in_place": True, "workload": "gradient"}, "in_place"),
        ({"halo": {"mode": "sum"}, "workload": "halo"}, "mode"),
        ({"dealias": True}, '"cutoff"'),
    ],
)
def test_bad_input_names_its_key(fftbench, keys, named):
    assert named in fftbench.run({"shape": [8, 8, 8], **keys}, expect=2).stderr
