"""The one primitive, on whole arrays. It is linear in its source, and in any kernel."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import ShapedArray
from jax.extend.core import Primitive
from jax.interpreters import ad, batching
from jax.sharding import AxisType

from ..sharded import Problem, Shape, complex_dtype, fast_length
from . import internals
from .lowering import ends_of, lower
from .transform import End, Transform, axes_of_type

_transform = Primitive("fftbench")


def execute(transform: Transform, operation: str, *arrays: jax.Array, adjoint: bool = False) -> jax.Array:
    """The arrays are the source and perhaps a kernel. They are cropped or padded, cast and moved to fit."""
    ends = [ends_of(transform, operation, adjoint)[0], *(transform.kernel for _ in arrays[1:])]
    operands = internals.varying_alike(*map(fitted, arrays, ends))
    return _transform.bind(*operands, transform=transform, operation=operation, adjoint=adjoint)


def fitted(x: jax.Array, end: End) -> jax.Array:
    """Each axis is cropped or padded with zeros at its far end."""
    x = x.astype(end.dtype)
    typed = end.sharding_over(AxisType.Explicit)

    def resized(x: jax.Array) -> jax.Array:
        return jax.lax.pad(
            x, np.zeros((), x.dtype), [(0, new - old, 0) for old, new in zip(x.shape, end.shape)]
        )

    if not _is_explicit(end):
        return x if x.shape == end.shape else resized(x)
    with jax.sharding.use_abstract_mesh(end.mesh):
        if x.shape != end.shape:
            return jax.sharding.auto_axes(resized, out_sharding=typed)(x)
        return x if jax.typeof(x).sharding == typed else jax.reshard(x, typed)


def convolve(transform: Transform, x: jax.Array, kernel: jax.Array) -> jax.Array:
    """The kernel has as many axes as the field."""
    problem, parts = transform.problem, transform.field.parts
    given = replace(transform, problem=replace(problem, kernel_shape=kernel.shape))
    result = given.output
    cut = [axis for axis in problem.axes if parts[axis] > 1]

    # The fused trips want the kernel cut like the field, on the engine's own grid.
    if not cut or (result.shape == problem.shape and problem.inner[-1] not in cut):
        shape = tuple(problem.shape[axis] if axis in cut else n for axis, n in enumerate(kernel.shape))
        return execute(replace(transform, problem=replace(problem, kernel_shape=shape)), "apply", x, kernel)
    fields, kernels = _fourier(given, problem.shape), _fourier(given, kernel.shape)
    product = execute(fields, "forward", x) * execute(kernels, "forward", kernel)
    return _narrowed(execute(fields, "inverse", product), result)


def multiply(transform: Transform, x: jax.Array, factor: jax.Array) -> jax.Array:
    """The factor has as many axes as the field, and broadcasts against the spectrum."""
    problem, spectrum = transform.problem, transform.spectrum
    factor = fitted(factor, spectrum.broadcastable(factor.shape))
    if transform.is_fused and all(factor.shape[axis] == 1 for axis in problem.outer):
        shape = tuple(1 if axis in problem.outer else n for axis, n in enumerate(spectrum.shape))
        fused = replace(transform, problem=replace(problem, kernel_shape=shape))
        sharding = fused.kernel.sharding_over(AxisType.Explicit) if _is_explicit(spectrum) else None
        return execute(fused, "apply", x, jnp.broadcast_to(factor, shape, out_sharding=sharding))
    return _in_three_calls(transform, x, factor, adjoint=False)


def _in_three_calls(transform: Transform, x: jax.Array, factor: jax.Array, *, adjoint: bool) -> jax.Array:
    fourier = transform.fourier("transposed" if transform.is_fused else "natural")
    first, last = ("inverse", "forward") if adjoint else ("forward", "inverse")
    product = execute(fourier, first, x, adjoint=adjoint) * (factor.conj() if adjoint else factor)
    return execute(fourier, last, product, adjoint=adjoint)


def _is_explicit(end: End) -> bool:
    return bool(axes_of_type(end.mesh, AxisType.Explicit))


def _kernel_gradient(transform: Transform, field: jax.Array, result: jax.Array) -> jax.Array:
    """Of the real inner product of `result` with what `field` gives. That is their correlation."""
    kernel = transform.kernel
    if transform.problem.workload == "multiply":
        fourier = transform.fourier("transposed")
        product = (
            execute(fourier, "inverse", result, adjoint=True) * execute(fourier, "forward", field).conj()
        )
        return fitted(product.sum(transform.problem.outer, keepdims=True), kernel)
    fields, kernels = _fourier(transform, field.shape), _fourier(transform, kernel.shape)
    product = execute(fields, "forward", result) * execute(fields, "forward", field).conj()
    shared = [axis for axis, n in enumerate(kernel.shape) if n == 1 and axis not in transform.problem.axes]
    return _narrowed(execute(kernels, "inverse", product.sum(shared, keepdims=True)), kernel)


def _narrowed(x: jax.Array, end: End) -> jax.Array:
    return fitted(x if "complex" in end.dtype else x.real, end)


def _fourier(convolution: Transform, batch_shape: Shape) -> Transform:
    """The transform that turns a convolution into a product, for an array with this shape's batch."""
    problem, parts = convolution.problem, convolution.field.parts
    shape, split = list(batch_shape), list(convolution.split)
    for axis, extent in enumerate(convolution.output.shape):
        if axis not in problem.axes:
            split[axis] = split[axis] if shape[axis] > 1 else ()
        elif extent == problem.shape[axis]:
            shape[axis] = extent
        else:
            shape[axis] = parts[axis] * fast_length(extent // parts[axis])

    # A real transform halves the last axis listed, which must be whole.
    axes = tuple(sorted(problem.axes, key=lambda axis: (not split[axis], axis)))
    dtype = complex_dtype(problem.dtype) if split[axes[-1]] else problem.dtype
    own_keys = ("workload", "convolution", "kernel_shape", "transform", "norm", "layout")
    keys = {key: value for key, value in json.loads(problem.keys).items() if key not in own_keys}
    fourier = replace(Problem.of(shape, dtype, axes, keys), inner=problem.inner)
    return replace(convolution, problem=fourier, split=tuple(split))


def _result_type(x: ShapedArray, *kernel: ShapedArray, transform: Transform, **call: Any) -> Any:
    target = ends_of(transform, **call)[1]
    sharding = target.sharding_over(AxisType.Explicit)
    result = x.update(shape=target.shape, dtype=np.dtype(target.dtype), sharding=sharding, weak_type=False)
    return result, {internals.CALL_ORDER}


@partial(jax.jit, static_argnames=("transform", "operation", "adjoint"))
def _run_now(*arrays: jax.Array, **call: Any) -> jax.Array:
    return _transform.bind(*arrays, **call)


def _evaluate(*arrays: jax.Array, **call: Any) -> jax.Array:
    with jax.disable_jit(False):
        return _run_now(*arrays, **call)


def _jvp(arrays: Any, tangents: Any, **call: Any) -> Any:
    result = _transform.bind(*arrays, **call)
    terms = [
        _transform.bind(*arrays[:index], tangent, *arrays[index + 1 :], **call)
        for index, tangent in enumerate(tangents)
        if not isinstance(tangent, ad.Zero)
    ]
    return result, sum(terms[1:], terms[0])


def _transpose(
    cotangent: Any, x: Any, *kernel: Any, transform: Transform, operation: str, adjoint: bool
) -> Any:
    """JAX's transpose is the adjoint between two conjugations."""
    if isinstance(cotangent, ad.Zero):
        return [None] * (1 + len(kernel))
    given = jnp.conj(cotangent)
    if ad.is_undefined_primal(x):
        return [
            execute(transform, operation, given, *kernel, adjoint=not adjoint).conj(),
            *[None] * len(kernel),
        ]
    field, result = (given, x) if adjoint else (x, given)
    return [None, _kernel_gradient(transform, field, result).conj()]


def _batch(axis: Any, arrays: Any, dims: Any, *, transform: Transform, operation: str, adjoint: bool) -> Any:
    if all(dim is None for dim in dims):
        return _transform.bind(*arrays, transform=transform, operation=operation, adjoint=adjoint), None
    names = tuple(axis.spmd_name or axis.explicit_mesh_axis or ())
    batched = transform.batched(axis.size, names, kernel_too=dims[-1] is not None)
    source, target = ends_of(batched, operation, adjoint)

    def with_batch(x: jax.Array, dim: int | None, place: int) -> jax.Array:
        return jnp.expand_dims(x, place) if dim is None else jnp.moveaxis(x, dim, place)

    x, *kernel = map(with_batch, arrays, dims, (source.components, 0))
    if dims[0] is None:
        x = jnp.repeat(x, axis.size, source.components)
    if kernel and dims[-1] is not None and transform.problem.workload == "multiply":
        # The engine's factor serves its whole batch.
        fields = replace(batched, problem=replace(batched.problem, kernel_shape=None))
        return _in_three_calls(fields, x, *kernel, adjoint=adjoint), 0
    return execute(batched, operation, x, *kernel, adjoint=adjoint), target.components


_transform.def_effectful_abstract_eval(_result_type)
_transform.def_impl(_evaluate)
ad.primitive_jvps[_transform] = _jvp
ad.primitive_transposes[_transform] = _transpose
batching.fancy_primitive_batchers[_transform] = _batch
internals.allow_recomputing(_transform)
internals.lower_with_devices(_transform, lower)
