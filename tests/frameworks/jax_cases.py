"""fftbench.jax on 2 or 4 processes. Every process runs every case, and checks its own shards."""

import re
from functools import partial

import fftbench
import fftbench.jax as fj
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import reference
import scipy.fft
import scipy.ndimage
from jax.sharding import AxisType, Mesh, NamedSharding
from jax.sharding import PartitionSpec as P
from mpi4py import MPI
from reference import assert_close, random

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_disable_most_optimizations", True)
fj.initialize()

COUNT = jax.device_count()
SHAPE = (8, 12, 6)
FIELD = random(SHAPE)
# Not in the order of the ranks.
DEVICES = np.roll(jax.devices(), 1) if COUNT == 2 else np.take(jax.devices(), [2, 0, 3, 1])
GRID = (2, COUNT // 2)
both_meshes = pytest.mark.parametrize("kind", [AxisType.Auto, AxisType.Explicit], ids=["auto", "explicit"])


def on(*spec, kind=AxisType.Explicit):
    return NamedSharding(Mesh(DEVICES.reshape(GRID), ("a", "b"), axis_types=(kind, kind)), P(*spec))


def put(array, sharding):
    return jax.make_array_from_callback(array.shape, sharding, lambda index: array[index])


def check(got, wanted, sharding=None, tolerance=1e-12):
    assert got.shape == wanted.shape
    assert sharding is None or got.sharding.is_equivalent_to(sharding, got.ndim), got.sharding
    (shard,) = got.addressable_shards
    assert_close(shard.data, np.asarray(wanted)[shard.index], tolerance)


def compiled(function, *arguments):
    """Its result, and its calls of the engine. XLA itself must move no array."""
    program = jax.jit(function).lower(*arguments).compile()
    text = program.as_text()
    assert not re.findall(r" (all-gather|all-to-all|collective-permute)\b", text)
    return program(*arguments), text.count('custom_call_target="fftbench"')


def energy(y):
    """Not quadratic, and not blind to a phase."""
    return jnp.sum(jnp.sin(y.real / 8) + jnp.cos(y.imag / 8 + 1))


@pytest.mark.parametrize(
    "function, shape, dtype, spec, arguments",
    [
        ("rfftn", SHAPE, "float32", (None, ("a", "b")), {}),
        ("rfftn", (8, 12, 5), "float64", ("b", "a"), {"norm": "ortho"}),
        ("rfftn", (6, 8, 12), "float64", (None, "a", "b"), {"axes": (2, 1, 0), "s": (12, 8, 9)}),
        ("rfftn", (4, 6), "int32", (("b", "a"),), {}),
        ("irfftn", (8, 12, 4), "complex128", ("a", "b"), {"s": (8, 12, 7), "norm": "forward"}),
        ("irfftn", (4, 8, 4, 3), "complex64", ("b", "a"), {"axes": (1, 2, 3)}),
        ("fftn", (4, 2, 8, 3, 5), "complex128", ("a", None, "b"), {"axes": (0, -1)}),
        ("fftn", (16,), "float64", (("a", "b"),), {}),
        ("ifftn", SHAPE, "complex128", (None, "b", "a"), {"norm": "ortho"}),
    ],
)
def test_values_and_gradients_are_those_of_jnp(function, shape, dtype, spec, arguments):
    sharding, whole = on(*spec), random(shape, dtype)
    tolerance = 1e-12 if dtype in ("float64", "complex128") else 1e-5
    ours, theirs = (partial(getattr(module, function), **arguments) for module in (fj, jnp.fft))
    check(ours(put(whole, sharding)), jax.jit(theirs)(whole), sharding, tolerance)
    if dtype != "int32":
        got, calls = compiled(jax.grad(lambda x: energy(ours(x))), put(whole, sharding))
        check(got, jax.jit(jax.grad(lambda x: energy(theirs(x))))(whole), sharding, tolerance)
        assert calls == 2


def filtered(fft, x, **keys):
    return jnp.tanh(fft.irfftn(fft.rfftn(x, **keys) * (0.5 + 1j * np.arange(4)), **keys))


def loss_of(f):
    return lambda x: energy(8 * f(x))


TRANSFORMATIONS = {
    "grad": (lambda f: jax.grad(loss_of(f)), 4),
    "jvp": (lambda f: lambda x: jax.jvp(f, (x,), (x * x,))[1], 4),
    "second": (lambda f: lambda x: jax.jvp(jax.grad(loss_of(f)), (x,), (x * x,))[1], 6),
    "grad of grad": (lambda f: jax.grad(loss_of(jax.grad(loss_of(f)))), 8),
    "vmap": (lambda f: lambda x: jax.vmap(jax.grad(loss_of(f)), 2)(jnp.stack([x, -x, x * x], 2)).sum(0), 4),
    "scan": (lambda f: jax.grad(loss_of(lambda x: jax.lax.scan(lambda y, _: (f(y), 0), x, length=3)[0])), 4),
    "cond": (lambda f: jax.grad(loss_of(lambda x: jax.lax.cond((x * x).sum() > 1, f, jnp.sin, x))), 4),
    "checkpoint": (lambda f: jax.grad(loss_of(jax.checkpoint(f))), 6),
    "unused": (lambda f: lambda x: (f(x), f(2 * x))[0], 2),
}


@both_meshes
@pytest.mark.parametrize("name", TRANSFORMATIONS)
def test_transformations(name, kind):
    transformation, calls = TRANSFORMATIONS[name]
    sharding = on("a", "b", kind=kind)
    keys = {"sharding": sharding} if kind == AxisType.Auto else {}
    got = compiled(transformation(partial(filtered, fj, **keys)), put(FIELD, sharding))
    check(got[0], jax.jit(transformation(partial(filtered, jnp.fft)))(FIELD), sharding, 1e-10)
    assert got[1] == calls


@both_meshes
def test_without_jit_and_within_set_mesh(kind):
    sharding = on(None, ("a", "b"), kind=kind)
    wanted = jax.jit(jax.grad(lambda x: energy(jnp.fft.rfftn(x))))(FIELD)
    x = put(FIELD, sharding)
    with jax.set_mesh(sharding.mesh):
        eager = jax.grad(lambda x: energy(fj.rfftn(x)))(x)
        traced = jax.jit(jax.grad(lambda x: energy(fj.rfftn(x, sharding=sharding.spec))))(x)
    check(eager, wanted, sharding)
    check(traced, wanted, sharding)


@both_meshes
def test_a_spare_axis_of_the_mesh_takes_the_batch(kind):
    fields, sharding = random((4, *SHAPE)), on("a", "b", kind=kind)
    each = partial(fj.rfftn, sharding=on("b", kind=kind))
    mapped = jax.vmap(each, spmd_axis_name="a" if kind == AxisType.Auto else None)
    check(compiled(mapped, put(fields, sharding))[0], np.fft.rfftn(fields, axes=(1, 2, 3)), sharding)


def test_arrays_of_one_process():
    assert_close(fj.rfftn(FIELD * jax.process_index()), np.fft.rfftn(FIELD * jax.process_index()))
    sharding = on(("a", "b"))
    mapped = jax.shard_map(partial(fj.rfftn, axes=(1, 2)), mesh=sharding.mesh, out_specs=sharding.spec)
    check(jax.jit(mapped)(put(FIELD, sharding)), np.fft.rfftn(FIELD, axes=(1, 2)), sharding)


@pytest.mark.parametrize(
    "dtype, spec, spectrum_spec",
    [("float64", (("a", "b"),), (None, ("a", "b"))), ("complex128", ("a", "b"), (None, "a", "b"))],
)
def test_the_transposed_layout(dtype, spec, spectrum_spec):
    whole = random((8, 12, 4), dtype)
    wanted = np.fft.rfftn(whole) if dtype == "float64" else np.fft.fftn(whole)
    with fj.Plan(on(*spec), whole.shape, dtype, layout="transposed") as plan:
        assert plan.spectrum_sharding.is_equivalent_to(on(*spectrum_spec), 3)
        spectrum = plan.forward(put(whole, on(*spec)))
        check(plan.inverse(spectrum), whole, on(*spec))
        check(spectrum, wanted, plan.spectrum_sharding)
    with pytest.raises(ValueError, match="closed"):
        plan.forward(whole)


def test_keys_reach_the_engine():
    got = fj.rfftn(put(FIELD, on("a", "b")), kinds=["fft", "dct2", "fft"], cutoff=[None, None, 1])
    check(got, np.fft.rfftn(scipy.fft.dct(FIELD, axis=1), axes=(0, 2))[..., :2])


def padded_shards(xp, x):
    rows = [np.arange(-1, n // parts + 1) + n // parts * np.c_[:parts] for n, parts in zip(SHAPE, (*GRID, 1))]
    return x[np.ix_(*(row.ravel() % n for row, n in zip(rows, SHAPE)))]


@pytest.mark.parametrize(
    "workload, wanted",
    [("poisson", reference.poisson), ("gradient", reference.gradient), ("halo", padded_shards)],
)
def test_workloads(workload, wanted):
    sharding = on("a", "b", kind=AxisType.Auto)

    def both(f):
        return lambda x: (jax.vmap(f)(jnp.stack([x, x * x])).sum(0), jax.grad(loss_of(f))(x))

    with fj.Plan(sharding, SHAPE, "float64", workload=workload) as plan:
        got = compiled(both(plan.apply), put(FIELD, sharding))[0]
    results = jax.jit(both(partial(wanted, jnp)))(FIELD)
    check(got[0], results[0], plan.spectrum_sharding)
    check(got[1], results[1], sharding)


@pytest.mark.parametrize(
    "shape, kernel_shape, dtype, spec, axes, convolution",
    [
        (SHAPE, (3, 1, 2), "float64", ("a", "b"), (0, 1, 2), "circular"),
        ((4, 4, 16), (4, 16), "float64", ("a", "b"), (2,), "linear"),
        ((8, 16), (16,), "complex128", (("a", "b"),), (1,), "circular"),
        ((2, 4, 8, 6), (2, 1, 5, 3), "float64", (None, "b", "a"), (2, 3), "linear"),
    ],
)
def test_a_convolution_is_differentiable_in_both(shape, kernel_shape, dtype, spec, axes, convolution):
    x, kernel, sharding = random(shape, dtype), random(kernel_shape, dtype, 1), on(*spec)

    def derivatives(f):
        slopes = jax.grad(lambda *both: energy(f(*both)), (0, 1))
        return jax.jit(lambda *both: (f(*both), *jax.jvp(slopes, both, both)))

    with fj.Plan(sharding, shape, dtype, workload="convolve", axes=axes, convolution=convolution) as plan:
        got = derivatives(plan.apply)(put(x, sharding), put(kernel, on()))
    wanted = derivatives(partial(reference.convolve, jnp, axes=axes, convolution=convolution))(x, kernel)
    for ours, theirs in zip(jax.tree.leaves(got), jax.tree.leaves(wanted), strict=True):
        check(ours, theirs, tolerance=1e-11)


@pytest.mark.parametrize(
    "batch, spec, factor_shape, dtype, kind",
    [
        ((), (("a", "b"),), (8, 12, 4), "complex128", AxisType.Explicit),
        ((2,), (None, "a", "b"), (12, 1), "float64", AxisType.Auto),
        ((), (None, ("a", "b")), (8, 12, 4), "float64", AxisType.Auto),
        ((2,), ("b", "a"), (2, 8, 12, 4), "complex128", AxisType.Explicit),
    ],
)
def test_workloads_multiply_is_differentiable_in_both(batch, spec, factor_shape, dtype, kind):
    x, factor, sharding = random(batch + SHAPE), random(factor_shape, dtype, 1), on(*spec, kind=kind)

    def derivatives(f):
        slopes = jax.grad(lambda *both: energy(f(*both)), (0, 1))
        each = jax.vmap(f, (None, 0))
        return jax.jit(lambda x, m: (f(x, m), *jax.jvp(slopes, (x, m), (x, m)), each(x, jnp.stack([m, -m]))))

    with fj.Plan(sharding, x.shape, "float64", workload="multiply", axes=(-3, -2, -1)) as plan:
        got = derivatives(plan.apply)(put(x, sharding), put(factor, on(kind=kind)))
        with pytest.raises(ValueError, match="kernel .* doesn't broadcast"):
            plan.apply(put(x, sharding), np.ones(SHAPE))
    wanted = derivatives(partial(reference.multiply, jnp))(x, factor)
    for ours, theirs in zip(jax.tree.leaves(got), jax.tree.leaves(wanted), strict=True):
        check(ours, theirs, tolerance=1e-11)


@both_meshes
def test_workloads_smooth_with_their_own_wave_numbers_in_one_call(kind):
    sharding = on(("a", "b"), kind=kind)
    with fj.Plan(sharding, SHAPE, "float64", workload="multiply", lengths=SHAPE) as plan:

        def smooth(x):
            return plan.apply(x, jnp.exp(-sum(k**2 for k in plan.wavenumbers()) / 2))

        result, calls = compiled(smooth, plan.scatter(FIELD if jax.process_index() == 0 else None))
        wanted = np.fft.irfftn(scipy.ndimage.fourier_gaussian(np.fft.rfftn(FIELD), 1, SHAPE[-1]))
        check(result, wanted, sharding)
        assert calls == 1
        whole = plan.gather(result, root=1, which="output")
        assert whole is None if jax.process_index() != 1 else np.allclose(whole, wanted)
        check(plan.coordinates()[0], np.arange(8.0).reshape(8, 1, 1), sharding)
        with pytest.raises(ValueError, match="shape"):
            plan.scatter(FIELD[1:])
    with fj.Plan(sharding, SHAPE, "float64") as plan:
        power = jnp.sum(plan.weights() * abs(plan.forward(put(FIELD, sharding))) ** 2)
        assert np.isclose(power, FIELD.size * np.sum(FIELD**2))


def test_workloads_in_an_open_box_have_their_adjoints():
    sharding, keys = on("a", "b"), {"workload": "gradient", "boundary": "open"}
    with fftbench.Plan(MPI.COMM_SELF, shape=SHAPE, precision="float64", **keys) as alone:
        force = alone.apply(FIELD)
        slope = alone.apply(force, adjoint=True)
    with fj.Plan(sharding, SHAPE, "float64", **keys) as plan:
        check(plan.apply(put(FIELD, sharding)), force)
        gradient = jax.jit(jax.grad(lambda x: jnp.sum(plan.apply(x) ** 2) / 2))
        check(gradient(put(FIELD, sharding)), slope, sharding)


def test_independent_transforms_keep_one_order():
    sharding = on(("a", "b"))
    fields = [random(SHAPE, seed=seed) for seed in range(12)]

    @jax.jit
    def errors(fields, spectra):
        # Each field's sum is a collective of XLA's own.
        ours = [fj.rfftn(x - x.sum() * (index % 2)) for index, x in enumerate(fields)]
        return jnp.stack([abs(got - wanted).max() for got, wanted in zip(ours, spectra)]).max()

    spectra = [put(np.fft.rfftn(x - x.sum() * (index % 2)), sharding) for index, x in enumerate(fields)]
    arrays = [put(x, sharding) for x in fields]
    for _ in range(500 if COUNT == 2 else 30):
        assert errors(arrays, spectra) < 1e-9


def test_programs_that_are_not_waited_for_keep_their_order():
    sharding = on("a", "b")
    x = put(FIELD, sharding)
    late = jax.jit(lambda x: fj.rfftn(jax.lax.fori_loop(0, 2000 * jax.process_index(), lambda _, y: -y, x)))
    for spectrum, scale in [(f(y), scale) for f, y, scale in [(late, x, 1), (fj.rfftn, 2 * x, 2)] * 10]:
        check(spectrum, np.fft.rfftn(scale * FIELD))


def test_a_call_that_fails_does_not_spoil_the_next():
    x = put(FIELD, on("a", "b"))
    with pytest.raises((ValueError, jax.errors.JaxRuntimeError), match="nccl"):
        fj.rfftn(x, backend="nccl").block_until_ready()
    check(fj.rfftn(x), np.fft.rfftn(FIELD))


def test_tracing_and_compiling_do_not_communicate():
    sharding = on(None, ("a", "b"))
    if jax.process_index() == 0:
        jax.jit(fj.fftn).lower(jax.ShapeDtypeStruct((4, 4, 4), "complex64", sharding=sharding)).compile()
    fj.close_plans()
    check(fj.rfftn(put(FIELD, sharding)), np.fft.rfftn(FIELD), sharding)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: fj.rfftn(put(FIELD, on(None, None, "a"))), "axis 2 is sharded.* in axes"),
        (lambda: fj.fftn(np.ones((2, 2, 2, 2))), "one to three axes.* in axes"),
        (lambda: fj.rfftn(FIELD + 1j), "Use fftn"),
        (lambda: fj.rfftn(put(FIELD, on("a")), s=(7, 12, 6)), "shards must be equal"),
        (lambda: fj.rfftn(FIELD, bakend="mpi"), "bakend"),
        (lambda: fj.rfftn(FIELD, in_place=True), "Remove in_place"),
        (lambda: jax.jit(fj.rfftn)(put(FIELD, on("a", kind=AxisType.Auto))), "Pass sharding="),
        (lambda: fj.Plan(on("a"), SHAPE, "float32").forward(FIELD), "float64, but the plan takes float32"),
        (lambda: fj.Plan(on("a"), SHAPE, "float64", workload="convolve").apply(FIELD), "take a kernel"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
