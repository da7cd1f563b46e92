"""A transform of whole arrays becomes a custom call on each shard."""

from __future__ import annotations

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import ShapedArray
from jax.extend.core import Primitive
from jax.interpreters import mlir
from jax.sharding import AxisType

from .. import _engine
from ..sharded import Shape
from . import internals
from .job import current_job, ranks_of
from .transform import End, Transform, axes_of_type, plan_text, workspace_bytes

_TARGET = "fftbench"

if not hasattr(_engine, "xla_handlers"):
    raise ImportError("fftbench was built without jaxlib. Install it again with pip, on Python 3.11 to 3.15")
for _platform, _handler in _engine.xla_handlers().items():
    jax.ffi.register_ffi_target(_TARGET, _handler, platform=_platform)


def _call_types(*operands: ShapedArray, results: tuple[tuple[Shape, str], ...], **attributes: Any) -> Any:
    like = operands[0].update(shape=(), sharding=operands[0].sharding.update(spec=jax.P()))
    return [like.update(shape=shape, dtype=np.dtype(dtype)) for shape, dtype in results], {
        internals.CALL_ORDER
    }


def _lower_call(context: Any, *operands: Any, results: Any, **attributes: Any) -> Any:
    return internals.lower_in_order(_TARGET, context, operands, **attributes)


_call = Primitive("fftbench_call")
_call.multiple_results = True
_call.def_effectful_abstract_eval(_call_types)
mlir.register_lowering(_call, _lower_call)


def ends_of(transform: Transform, operation: str, adjoint: bool) -> tuple[End, End]:
    """The source and the target."""
    ends = transform.input, transform.output
    return ends[::-1] if (operation == "inverse") != adjoint else ends


def lower(context: Any, *operands: Any, transform: Transform, operation: str, adjoint: bool) -> Any:
    source, target = ends_of(transform, operation, adjoint)
    device = _device_of(context)
    ranks = _ranks_of_mesh(context, transform)
    job = current_job()
    threads = job.threads if device == "cpu" and transform.group_size < job.comm.size else None
    workspace = workspace_bytes(transform, device)
    attributes = {
        "plan": plan_text(transform, device, ranks, threads),
        "operation": np.int64(_engine.Operation[operation].value),
        "adjoint": np.bool_(adjoint),
        "tag": np.int64(internals.next_tag(context)),
    }

    def engine_order(end: End) -> list[int]:
        axes = transform.problem.outer + transform.problem.inner
        return [*range(end.components), *(axis + end.components for axis in axes)]

    def on_shard(x: jax.Array, *kernel: jax.Array) -> jax.Array:
        arrays = [x.transpose(engine_order(source))]
        for shard in kernel:
            end = transform.kernel_over_batch
            arrays.append(jnp.broadcast_to(shard, end.shard_shape).transpose(engine_order(end)))
        order = engine_order(target)
        results = [(tuple(target.shard_shape[axis] for axis in order), target.dtype)]
        results += [((workspace,), "uint8")] if workspace else []
        return _call.bind(*arrays, results=tuple(results), **attributes)[0].transpose(np.argsort(order))

    mesh = transform.mesh
    free_axes = frozenset(mesh.axis_names) - axes_of_type(mesh, AxisType.Manual)
    if not free_axes:
        return mlir.lower_fun(on_shard, multiple_results=False)(context, *operands)
    specs = (source.spec, *(transform.kernel.spec for _ in operands[1:]))
    on_mesh = jax.shard_map(
        on_shard, mesh=mesh, in_specs=specs, out_specs=target.spec, axis_names=free_axes, check_vma=False
    )
    with jax.sharding.use_abstract_mesh(mesh):
        return mlir.lower_fun(on_mesh, multiple_results=False)(context, *operands)


def _device_of(context: Any) -> str:
    platforms = tuple(context.platforms or context.module_context.platforms)
    if platforms not in (("cpu",), ("cuda",)):
        raise ValueError(f"fftbench runs on the CPU or on CUDA, not on {' and '.join(platforms)}")
    return "cpu" if platforms == ("cpu",) else "gpu"


def _ranks_of_mesh(context: Any, transform: Transform) -> tuple[int, ...]:
    """Only now is the order of the devices known: tracing sees just the names and sizes of a mesh's axes."""
    devices = internals.devices_of(context)
    if devices is None:
        if transform.group_size > 1:
            raise ValueError("the devices of the mesh are unknown here. Name them with jax.set_mesh")
        return ()
    if len(devices) != max(transform.mesh.size, 1):
        raise ValueError(
            f"the program runs on {len(devices)} devices, and tracing can't see how the array lies on them. "
            "Pass sharding=NamedSharding(mesh, spec)"
        )
    return tuple(ranks_of(devices))
