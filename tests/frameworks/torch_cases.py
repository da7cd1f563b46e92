"""fftbench.torch on 2 or 4 ranks. Every rank runs every case."""

from functools import partial

import fftbench.torch as ft
import numpy as np
import pytest
import reference
import torch
from mpi4py import MPI
from reference import assert_close
from torch.autograd import forward_ad
from torch.distributed import DeviceMesh
from torch.distributed.tensor import Replicate, Shard, distribute_tensor

WORLD = MPI.COMM_WORLD
torch.set_num_threads(1)
# torch's ranks are not in the order of MPI's.
ft.initialize(WORLD.Split(key=-WORLD.rank))
MESH = DeviceMesh("cpu", torch.arange(WORLD.size).reshape(2, -1))
PENCILS = [Shard(0), Shard(1)]
SHAPE = (7, 6, 4)


def random(*arguments, **keys):
    return torch.from_numpy(reference.random(*arguments, **keys))


FIELD = random(SHAPE)


def put(whole, placements=PENCILS):
    return distribute_tensor(whole, MESH, placements, src_data_rank=None)


def check(got, wanted, placements=None, tolerance=1e-12):
    if placements is not None:
        assert (got.shape, got.placements) == (wanted.shape, tuple(placements))
        got, wanted = got.to_local(), put(wanted.detach(), placements).to_local()
    assert_close(got.detach().resolve_conj(), wanted.detach().resolve_conj(), tolerance)


def energy(y):
    """Not quadratic, and not blind to a phase."""
    return torch.sin((torch.view_as_real(y) if y.is_complex() else y) / 8 + 1).sum()


def gradient(function, x):
    x = x.detach().requires_grad_()
    return torch.autograd.grad(energy(function(x)), x)[0]


@pytest.mark.parametrize(
    "function, shape, dtype, placements, arguments",
    [
        ("rfftn", SHAPE, "float32", [Shard(1), Shard(1)], {}),
        ("rfftn", (7, 6, 5), "float64", [Shard(1), Shard(0)], {"norm": "ortho", "s": (3, 9, 6)}),
        ("rfftn", (1, 6, 4), "float64", PENCILS, {"dim": (1, 2)}),
        ("irfftn", SHAPE, "complex128", PENCILS, {"s": (9, 6, 5), "norm": "forward"}),
        ("irfftn", (3, 4, 5, 3), "complex64", [Replicate(), Shard(2)], {"dim": (1, 2, 3)}),
        ("fftn", (4, 2, 5, 3, 5), "complex128", [Shard(0), Shard(2)], {"dim": (0, -1)}),
        ("fftn", (9,), "float64", [Shard(0), Shard(0)], {}),
        ("ifftn", SHAPE, "complex128", [Shard(2), Shard(1)], {"norm": "ortho"}),
    ],
)
def test_values_and_gradients_are_those_of_torch(function, shape, dtype, placements, arguments):
    whole = random(shape, dtype)
    tolerance = 1e-12 if dtype in ("float64", "complex128") else 1e-5
    ours, theirs = (partial(getattr(module, function), **arguments) for module in (ft, torch.fft))
    check(ours(put(whole, placements)), theirs(whole), placements, tolerance)
    check(gradient(ours, put(whole, placements)), gradient(theirs, whole), placements, tolerance)


def test_the_transposed_layout_and_closing():
    slabs, columns = [Shard(0), Shard(0)], [Shard(1), Shard(1)]
    spectrum = ft.rfftn(put(FIELD, slabs), layout="transposed")
    check(spectrum, torch.fft.rfftn(FIELD), columns)
    ft.close_plans()
    check(ft.irfftn(spectrum, layout="transposed"), FIELD, slabs)


def test_a_plain_tensor_is_transformed_alone():
    x = random(SHAPE, "complex128", WORLD.rank).conj().mT
    for got, wanted in zip(*(torch.func.jvp(module.fftn, (x,), (x * x,)) for module in (ft, torch.fft))):
        check(got, wanted)


def filtered(forward, inverse):
    return lambda x: torch.tanh(inverse(forward(x) * (0.5 + 1j)))


def dual(f, x):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(f(forward_ad.make_dual(x, x * x))).tangent


def second(f, x):
    x = x.detach().requires_grad_()
    (slope,) = torch.autograd.grad(energy(f(x)), x, create_graph=True)
    return torch.autograd.grad(energy(slope), x)[0]


def slope(f):
    return torch.func.grad(lambda x: energy(f(x)))


def compiled(f):
    return torch.compile(f, fullgraph=True, backend="aot_eager")


TRANSFORMATIONS = {
    "forward mode": dual,
    "second": second,
    "grad": lambda f, x: slope(f)(x),
    "jvp": lambda f, x: torch.func.jvp(f, (x,), (x * x,))[1],
    "jvp of grad": lambda f, x: torch.func.jvp(slope(f), (x,), (x * x,))[1],
    "vmap": lambda f, x: torch.vmap(slope(f), 3)(torch.stack([x, x * x], 3)).sum(0),
    "compile": lambda f, x: gradient(compiled(f), x),
    "compile jvp": lambda f, x: compiled(lambda x: torch.func.jvp(f, (x,), (x * x,))[1])(x),
}


def wanted_of(name):
    eager = {"compile": "grad", "compile jvp": "jvp"}.get(name, name)
    return TRANSFORMATIONS[eager](filtered(torch.fft.rfftn, torch.fft.irfftn), FIELD)


@pytest.mark.parametrize("name", TRANSFORMATIONS)
def test_transformations_of_local_tensors(name):
    with ft.Plan(WORLD, SHAPE, torch.float64) as plan:
        got = TRANSFORMATIONS[name](filtered(plan.forward, plan.inverse), FIELD[plan.input_slices].clone())
    check(got, wanted_of(name)[plan.input_slices])


# PyTorch itself can't give a DTensor a tangent.
@pytest.mark.parametrize("name", ["second", "grad", "vmap", "compile"])
def test_transformations_of_dtensors(name):
    check(TRANSFORMATIONS[name](filtered(ft.rfftn, ft.irfftn), put(FIELD)), wanted_of(name), PENCILS)


def test_the_default_compiler():
    with ft.Plan(WORLD, SHAPE, torch.float64, workload="poisson") as plan:
        twice = torch.compile(lambda x: plan.apply(plan.apply(x)), fullgraph=True)
        got = gradient(twice, FIELD[plan.input_slices].clone())
    poisson = partial(reference.poisson, torch)
    check(got, gradient(lambda x: poisson(poisson(x)), FIELD)[plan.input_slices])


def test_the_gradient_workload():
    wanted = partial(reference.gradient, torch)
    with ft.Plan(WORLD, SHAPE, "float64", workload="gradient") as plan:
        check(plan.apply(FIELD[plan.input_slices]), wanted(FIELD)[plan.output_slices])
        check(gradient(plan.apply, FIELD[plan.input_slices]), gradient(wanted, FIELD)[plan.input_slices])


@pytest.mark.parametrize(
    "shape, kernel_shape, dtype, axes, keys",
    [
        (SHAPE, (5, 1, 2), "float64", (0, 1, 2), {}),
        ((4, 4, 16), (1, 4, 16), "float64", (2,), {"convolution": "linear"}),
        ((8, 16), (1, 16), "complex128", (1,), {}),
        ((6, 5), (1, 8, 3), "float64", (0, 1), {"convolution": "linear", "batch": 2}),
    ],
)
def test_a_convolution_is_differentiable_in_both(shape, kernel_shape, dtype, axes, keys):
    batch = (keys["batch"],) if "batch" in keys else ()
    x, kernel = random(batch + shape, dtype), random(kernel_shape, dtype, 1)

    def derivatives(f, *both):
        slopes = torch.func.grad(lambda *both: energy(f(*both)), (0, 1))
        first, second = torch.func.jvp(slopes, both, both)
        return *first, *second, *torch.func.vjp(slopes, *both)[1](both)

    whole_axes, convolution = np.add(axes, len(batch)).tolist(), keys.get("convolution")
    wanted = partial(reference.convolve, torch, axes=whole_axes, convolution=convolution)
    with ft.Plan(
        WORLD, shape, dtype, workload="convolve", axes=axes, kernel_shape=kernel_shape, **keys
    ) as plan:
        own = x[plan.input_slices].clone(), kernel[plan.kernel_slices].clone()
        check(plan.apply(*own), wanted(x, kernel)[plan.output_slices])
        got = derivatives(plan.apply, *own)
    for ours, theirs, slices in zip(
        got, derivatives(wanted, x, kernel), [plan.input_slices, plan.kernel_slices] * 3
    ):
        check(ours, theirs[slices], tolerance=1e-11)


@pytest.mark.parametrize("batch, dtype", [((), "complex128"), ((2,), "float64")])
def test_values_of_multiply_are_differentiable_in_both(batch, dtype):
    x, factor = random(batch + SHAPE), random((7, 6, 3), dtype, 1)

    def derivatives(f, *both):
        first, second = torch.func.jvp(torch.func.grad(lambda *both: energy(f(*both)), (0, 1)), both, both)
        return f(*both), *first, *second

    with ft.Plan(WORLD, SHAPE, torch.float64, workload="multiply", batch=max((1, *batch))) as plan:
        own = plan.input_slices, plan.kernel_slices[-3:]
        got = derivatives(plan.apply, x[own[0]].clone(), factor[own[1]].clone())
    wanted = derivatives(partial(reference.multiply, torch), x, factor)
    for ours, theirs, slices in zip(got, wanted, [own[0], *own, *own], strict=True):
        check(ours, theirs[slices], tolerance=1e-11)


def test_values_of_the_axes_and_of_a_gathered_array():
    with ft.Plan(WORLD, SHAPE, torch.float64, lengths=SHAPE, layout="transposed") as plan:
        spectrum = plan.forward(plan.scatter(FIELD if WORLD.rank == 0 else None))
        power = WORLD.allreduce(float((plan.weights() * spectrum.abs() ** 2).sum()))
        assert np.isclose(power, FIELD.numel() * FIELD.square().sum())
        k = 2 * torch.pi * torch.fft.fftfreq(6, dtype=torch.float64)
        check(plan.wavenumbers()[1].ravel(), k[plan.output_slices[1]])
        check(plan.coordinates()[0].ravel(), torch.arange(7.0, dtype=torch.float64)[plan.input_slices[0]])
        whole = plan.gather(spectrum, root=1, which="output")
        assert whole is None if WORLD.rank != 1 else torch.allclose(whole, torch.fft.rfftn(FIELD))


def test_refusals():
    with pytest.raises(ValueError, match="axis 2 is sharded.* in dim"):
        ft.rfftn(put(FIELD, [Shard(2), Replicate()]))
    with pytest.raises(ValueError, match="one to three axes.* in dim"):
        ft.fftn(torch.ones(2, 2, 2, 2))
    with pytest.raises(ValueError, match="Remove overwrite_input"):
        ft.Plan(WORLD, SHAPE, torch.float64, overwrite_input=True)
    with ft.Plan(WORLD, SHAPE, torch.float64) as plan, pytest.raises(ValueError, match="shape"):
        plan.forward(FIELD if WORLD.rank == 1 else FIELD[plan.input_slices])
    with pytest.raises(ValueError, match="closed"):
        plan.forward(FIELD[plan.input_slices])
