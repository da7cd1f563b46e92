"""The CUDA handler on the stand-in for CUDA. XLA stays on the CPU, and calls it through as_on_a_gpu.cpp."""

import ctypes
import os
from functools import partial

import jax
import jax.numpy as jnp
import pytest
import reference
from fftbench import _engine
from fftbench.jax import lowering
from jax_cases import FIELD, SHAPE, check, energy, fj, on, put, random

ADAPTER = ctypes.CDLL(os.environ["FFTBENCH_XLA_ADAPTER"])
SLABS = on(None, ("a", "b"))


@pytest.fixture(scope="module", autouse=True)
def lower_for_a_gpu():
    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = address_of(("PyCapsule_GetPointer", ctypes.pythonapi))(_engine.xla_handlers()["CUDA"], None)
    ADAPTER.set_cuda_handler(ctypes.c_void_p(address))
    jax.ffi.register_ffi_target("as_on_a_gpu", jax.ffi.pycapsule(ADAPTER.as_on_a_gpu), platform="cpu")
    lowering._TARGET, lowering._device_of = "as_on_a_gpu", lambda context: "gpu"
    yield
    fj.close_plans()


@pytest.mark.parametrize("backend", ["peer", "mpi"])
def test_a_transform_and_its_gradient(backend):
    def both(rfftn):
        return jax.jit(lambda x: (rfftn(x), jax.grad(lambda x: energy(rfftn(x)))(x)))

    ours, x = both(partial(fj.rfftn, backend=backend, engine="vendor")), put(FIELD, SLABS)
    assert "xui8>" in ours.lower(x).as_text(), "the workspace is no buffer of XLA's"
    for got, wanted in zip(ours(x), both(jnp.fft.rfftn)(FIELD)):
        check(got, wanted, SLABS)


def test_a_convolution():
    kernel = random((3, 3, 3))
    plan = fj.Plan(SLABS, SHAPE, "float64", workload="convolve", engine="vendor")
    for scale in (1, 2):
        got = plan.apply(put(FIELD, SLABS), put(scale * kernel, on()))
        check(got, reference.convolve(jnp, FIELD, scale * kernel, (0, 1, 2)), SLABS)
