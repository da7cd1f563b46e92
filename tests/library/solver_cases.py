"""The spectral solvers, as test_python_package.py runs them on every rank."""

import itertools

import fftbench
import numpy as np
import pytest
import scipy.fft
import scipy.ndimage
import scipy.special
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal

WORLD = MPI.COMM_WORLD
FIELD = np.random.default_rng(1).random((6, 9, 10))
KINDS = [f"{family}{number}" for family in ("dct", "dst") for number in (1, 2, 3, 4)]
MEGAPARSEC = 3.0857e24


def plan_for(**keys):
    return fftbench.Plan(WORLD, **{"shape": FIELD.shape, "precision": "float64", **keys})


def assert_near(values, wanted, tolerance=1e-13):
    """Relative to the largest value on any rank."""
    wanted = np.broadcast_to(wanted, values.shape)
    assert_allclose(values, wanted, 0, tolerance * max(WORLD.allgather(np.abs(wanted).max(initial=0))))


@pytest.mark.parametrize("layout", ["natural", "transposed"])
@pytest.mark.parametrize("transform", ["r2c", "c2c"])
@pytest.mark.parametrize("shape", [(6, 9, 10), (8, 2, 7), (2, 7), (8,), (1, 1, 1)])
def test_wave_numbers_coordinates_and_weights(shape, transform, layout):
    sides = [2, 0.3, 50][: len(shape)]
    x = np.random.default_rng(2).random(shape) + (0j if transform == "c2c" else 0)
    with plan_for(shape=shape, transform=transform, layout=layout, lengths=sides) as plan:
        spectrum = plan.forward(x[plan.input_slices])
        for axis, (n, side, k, places) in enumerate(
            zip(shape, sides, plan.wavenumbers(), plan.coordinates())
        ):
            freq = np.fft.rfftfreq if transform == "r2c" and axis == len(shape) - 1 else np.fft.fftfreq
            assert_allclose(k.ravel(), 2 * np.pi * freq(n, side / n)[plan.output_slices[axis]], 1e-15)
            assert_allclose(places.ravel(), (np.arange(n) * side / n)[plan.input_slices[axis]], 1e-15)
        assert sum(plan.wavenumbers()).shape == spectrum.shape
        assert sum(plan.coordinates()).shape == x[plan.input_slices].shape
        energy = WORLD.allreduce((plan.weights() * abs(spectrum) ** 2).sum())
        assert energy == pytest.approx(x.size * (abs(x) ** 2).sum(), rel=1e-13)


@pytest.mark.parametrize("batch_axis", ["first", "last"])
def test_they_follow_the_axes_the_cutoff_and_the_batch(batch_axis):
    with plan_for(axes=[2, 1], cutoff=[2, 3], batch=2, batch_axis=batch_axis) as plan:
        slices = plan.output_slices[1:] if batch_axis == "first" else plan.output_slices
        for k, wanted, own in zip(plan.wavenumbers(), ([0] * 6, [0, 1, 2, 3], [0, 1, 2, -2, -1]), slices):
            assert_array_equal(k.ravel(), wanted[own])
        bins = plan.empty_output().shape
        assert np.broadcast_shapes(sum(plan.wavenumbers()).shape, bins) == bins
        assert WORLD.allreduce(np.broadcast_to(plan.weights(), bins).sum()) == 2 * 6 * 7 * 5


@pytest.mark.parametrize("kind", KINDS)
def test_a_real_kinds_wave_lands_in_the_bin_of_its_wave_number(kind):
    (k,) = fftbench.query(1, 0, shape=[9], kinds=kind, lengths=3, pdims=[1, 1]).wavenumbers()
    with plan_for(shape=[9], kinds=kind, lengths=3) as plan:
        wave = (np.cos if kind.startswith("dct") else np.sin)(k[4] * plan.coordinates()[0])
        assert_array_equal(abs(plan.forward(wave)) > 1e-12, plan.wavenumbers()[0] == k[4])


def test_a_query_foretells_the_kernel():
    keys = {"shape": FIELD.shape, "pdims": [WORLD.size, 1], "workload": "multiply", "cutoff": "2/3"}
    found = fftbench.query(WORLD.size, WORLD.rank, **keys)
    with fftbench.Plan(WORLD, **keys) as plan:
        assert found.kernel_slices == plan.kernel_slices
        assert_array_equal(sum(found.wavenumbers()), sum(plan.wavenumbers()))


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"layout": "transposed", "cutoff": 2, "precision": "float32"},
        {"shape": (2, 7), "batch": 2, "batch_axis": "last"},
        {"shape": (8,), "batch": 3, "transform": "c2c"},
        {"workload": "gradient", "bricks": [1, 1, WORLD.size]},
        {"in_place": True, "strides": "any"},
    ],
)
@pytest.mark.parametrize("which", ["input", "output"])
def test_gather_and_scatter(which, keys):
    root = WORLD.size - 1
    with plan_for(**keys) as plan:
        own, slices = getattr(plan, f"empty_{which}")(), getattr(plan, f"{which}_slices")
        shape = np.max(WORLD.allgather([axis.stop for axis in slices]), axis=0)
        whole = np.arange(np.prod(shape)).reshape(shape).astype(own.dtype)
        own[...] = whole[slices]
        gathered = plan.gather(own, root, which)
        assert_array_equal(gathered, whole if WORLD.rank == root else None)
        assert_array_equal(plan.scatter(gathered, root, which), own)


def test_gather_and_scatter_refuse_on_every_rank():
    with plan_for() as plan:
        with pytest.raises(ValueError, match="has the shape"):
            plan.scatter(FIELD[1:] if WORLD.rank == 0 else None)
        with pytest.raises(ValueError, match="which"):
            plan.gather(FIELD[plan.input_slices], which="spectrum" if WORLD.rank == 0 else "input")
        with pytest.raises(ValueError, match="root"):
            plan.gather(FIELD[plan.input_slices], root=WORLD.size)
    with plan_for(workload="halo") as plan, pytest.raises(ValueError, match="halos"):
        plan.gather(plan.empty_output(), which="output")


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-6), ("float64", 1e-14)])
def test_a_gaussian_filter(precision, tolerance):
    wanted = np.fft.irfftn(
        scipy.ndimage.fourier_gaussian(np.fft.rfftn(FIELD), 1.5, 10), FIELD.shape, range(3)
    )
    with plan_for(workload="multiply", lengths=FIELD.shape, precision=precision) as plan:
        plan.set_kernel(np.exp(-sum(k**2 for k in plan.wavenumbers()) * 1.5**2 / 2))
        assert_near(
            plan.apply(FIELD[plan.input_slices].astype(precision)), wanted[plan.output_slices], tolerance
        )


@pytest.mark.parametrize("batch_axis", ["first", "last"])
@pytest.mark.parametrize("n", [9, 10])
def test_any_factor_is_numpys_for_the_whole_batch(n, batch_axis):
    x = np.random.default_rng(3).random((2, 6, 8, n))
    factor = np.exp(np.random.default_rng(4).random((1, 6, 8, n // 2 + 1)) * (1 + 6j))
    axes = (1, 2, 3)
    wanted = np.fft.irfftn(factor * np.fft.rfftn(x, axes=axes), x.shape[1:], axes)
    if batch_axis == "last":
        x, factor, wanted = (np.moveaxis(each, 0, -1) for each in (x, factor, wanted))
    with plan_for(shape=(6, 8, n), workload="multiply", batch=2, batch_axis=batch_axis) as plan:
        own = factor[plan.kernel_slices]
        for kernel in (own, own.squeeze(0 if batch_axis == "first" else -1)):
            plan.set_kernel(kernel)
            assert_near(plan.apply(x[plan.input_slices]), wanted[plan.output_slices])


@pytest.mark.parametrize("norm", ["backward", "ortho"])
@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_a_factor_between_cosine_transforms(number, norm):
    factor = np.random.default_rng(5).random(FIELD.shape)
    wanted = scipy.fft.idctn(factor * scipy.fft.dctn(FIELD, number, norm=norm), number, norm=norm)
    with plan_for(workload="multiply", kinds=f"dct{number}", norm=norm) as plan:
        plan.set_kernel(factor[plan.kernel_slices])
        assert_near(plan.apply(FIELD[plan.input_slices]), wanted[plan.output_slices])
        with pytest.raises(ValueError, match="kernel array must have the dtype float64"):
            plan.set_kernel(1j * factor[plan.kernel_slices])


def test_a_factor_broadcasts_and_a_wrong_one_is_refused():
    with plan_for(workload="multiply", precision="float32") as plan:
        x = sum(plan.coordinates()).astype("f4")
        with pytest.raises(ValueError, match="no kernel"):
            plan.apply(x)
        with pytest.raises(ValueError, match="kernel array has the shape"):
            plan.set_kernel(FIELD)
        with pytest.raises(ValueError, match="overflow"):
            plan.set_kernel(np.full((1, 1, 1), 1e48))
        plan.set_kernel(1j * plan.wavenumbers()[1])
        assert_near(plan.apply(np.sin(x)), np.cos(x), 3e-6)
    with plan_for(workload="poisson") as plan, pytest.raises(ValueError, match="workload"):
        plan.wavenumbers()


def gaussian(offsets, sigma):
    """Of unit mass: its density, its potential, and the potential's gradient."""
    r = np.maximum(np.sqrt(sum(offset**2 for offset in offsets)), 1e-9 * sigma)
    half_square, count = (r / sigma) ** 2 / 2, len(offsets)
    density = np.exp(-half_square) / (np.sqrt(2 * np.pi) * sigma) ** count
    if count == 3:
        potential = -scipy.special.erf(np.sqrt(half_square)) / (4 * np.pi * r)
    else:
        potential = (np.log(r) + scipy.special.exp1(half_square) / 2) / (2 * np.pi)
    slope = scipy.special.gammainc(count / 2, half_square) / (2 * (count - 1) * np.pi * r**count)
    return density, potential, [slope * offset for offset in offsets]


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-6), ("float64", 1e-10)])
@pytest.mark.parametrize(
    ("shape", "sides"),
    [([48] * 3, [1] * 3), ([45, 150, 52], [1, 3, 1.1]), ([48, 48], [1, 1]), ([3001, 50], [60, 1])],
)
def test_a_gaussian_in_free_space(shape, sides, precision, tolerance):
    for unit, workload in itertools.product([1, 1e-9, MEGAPARSEC], ["poisson", "gradient"]):
        if unit != 1 and max(shape) > 48:
            continue
        keys = {"shape": shape, "lengths": np.multiply(sides, unit), "precision": precision}
        with plan_for(workload=workload, boundary="open", **keys) as plan:
            offsets = [x - side * unit / 2 for x, side in zip(plan.coordinates(), sides)]
            density, potential, slopes = gaussian(offsets, 0.06 * unit)
            mass = unit ** (len(shape) - 1)
            result = plan.apply((mass * density).astype(precision))
            if len(slopes) == 2:
                slopes.insert(1, 0 * density)
            assert_near(result, mass * (potential if workload == "poisson" else np.array(slopes)), tolerance)


@pytest.mark.parametrize(("boundary", "wave"), [("dirichlet-neumann", np.sin), ("neumann-dirichlet", np.cos)])
def test_mixed_walls(boundary, wave):
    source = wave(np.pi * (np.arange(12) + 0.5) / 12 / 2)
    with plan_for(shape=[12], workload="poisson", boundary=boundary, lengths=1) as plan:
        assert_near(plan.apply(source[plan.input_slices]), -4 / np.pi**2 * source[plan.output_slices])


@pytest.mark.parametrize("shape", [(8,), (8, 6), (8, 6, 4)])
@pytest.mark.parametrize(
    ("precision", "side", "sizes"),
    [
        ("float32", 1e15, [1e-35, 1e9, 1e12, 1e23]),
        ("float32", MEGAPARSEC, [1e-35, 1e-24, 1e-10, 1e14]),
        ("float32", 1e-9, [1e-16, 1, 1e36]),
        ("float32", 1e-30, [1e26, 1e36]),
        ("float64", 1e250, [1e-300, 1e-200, 1e50]),
        ("float64", 1e-250, [1e205, 1e305]),
    ],
)
def test_a_result_that_fits_is_right_in_any_unit(precision, side, sizes, shape):
    limits, radius = np.finfo(precision), side / (2 * np.pi)
    keys = {"shape": shape, "lengths": side, "precision": precision}
    with plan_for(workload="poisson", **keys) as poisson, plan_for(workload="gradient", **keys) as gradient:
        angle = sum(0 * x if axis else x / radius for axis, x in enumerate(poisson.coordinates()))
        for size in sizes:
            source = (size * np.cos(angle)).astype(precision)
            slope = gradient.apply(source)[2 if len(shape) == 1 else 0]
            assert_near(slope, size * radius * np.sin(angle), 8 * float(limits.eps))
            if size * radius * radius < float(limits.max):
                assert_near(
                    poisson.apply(source), -size * radius * radius * np.cos(angle), 8 * float(limits.eps)
                )


def test_a_nanometre_beside_a_megaparsec():
    sides = [MEGAPARSEC, 1e-7]
    with plan_for(shape=(8, 8), workload="poisson", lengths=sides, precision="float32") as plan:
        x, y = plan.coordinates()
        for side, size, place in ((sides[0], 1e-20, x + 0 * y), (sides[1], 1e10, y + 0 * x)):
            source = size * np.rint(np.cos(4 * np.pi * place / side))
            assert_near(plan.apply(source.astype("f4")), -source * (side / (4 * np.pi)) ** 2, 1e-6)
