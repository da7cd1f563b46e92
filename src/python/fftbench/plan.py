"""A plan on an mpi4py communicator."""

from __future__ import annotations

import json
import operator
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _engine
from ._engine import Block, Operation
from .arrays import Array, GpuArray, as_factor, for_engine, needs_copy, plain_copy
from .blocks import Blocks

if TYPE_CHECKING:
    from mpi4py import MPI


def _plain(value: object) -> object:
    """What JSON lacks: NumPy's numbers, arrays and dtypes."""
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, (np.dtype, type)):
        return np.dtype(value).name
    raise TypeError(f"{value!r} is no value for a config")


def config_text(keys: dict[str, Any]) -> str:
    return json.dumps(keys, default=_plain)


def _ends(box: Sequence[slice] | slice | None) -> _engine.Slices | None:
    if box is None:
        return None
    axes = [box] if isinstance(box, slice) else list(box)
    if any(not isinstance(axis, slice) or axis.step not in (None, 1) for axis in axes):
        raise TypeError("a box takes one slice(start, stop) for each axis")

    def index(end: Any) -> int | None:
        return None if end is None else int(np.int64(operator.index(end)))

    return [(index(axis.start), index(axis.stop)) for axis in axes]


def _slices(layout: _engine.Layout) -> tuple[slice, ...]:
    start, shape, _ = layout
    return tuple(slice(first, first + count) for first, count in zip(start, shape))


class Query(Blocks):
    """What one rank of a plan would get, and a bound on any rank's workspace."""


def query(ranks: int, rank: int, /, **config_keys: Any) -> Query:
    """Needs no MPI and no GPU. `pdims` must be given."""
    config, field, result, kernel, workspace_bytes = _engine.query(config_text(config_keys), ranks, rank)
    return Query(json.loads(config), _slices(field), _slices(result), _slices(kernel), workspace_bytes)


class _Stream:
    """That of a plan, which its arrays know without keeping the plan alive."""

    handle: int | None = None

    def __call__(self) -> int | None:
        return self.handle


class Plan(Blocks):
    """A distributed transform. Its keywords are a config's keys, of which `shape` is required.

    `box` and `out_box` are this rank's own parts of the input and of the output, as one slice for each axis.
    Without them the plan splits the arrays. Making a plan is collective, and so is every method but
    `set_stream`, `coordinates`, `wavenumbers` and `weights`. Bad input raises ValueError, and what the
    machine can't do RuntimeError, on every rank.
    """

    def __init__(
        self,
        comm: MPI.Comm,
        /,
        box: Sequence[slice] | None = None,
        out_box: Sequence[slice] | None = None,
        **config_keys: Any,
    ) -> None:
        text, ends, out_ends, refusal = "", None, None, ""
        try:
            text, ends, out_ends = config_text(config_keys), _ends(box), _ends(out_box)
        except (TypeError, OverflowError) as error:
            refusal = f"the plan's arguments are not valid: {error}"
        self._plan = _engine.Plan(comm.py2f(), text, ends, out_ends, refusal)
        self._stream = _Stream()
        self._comm = comm
        field, result, kernel = (_slices(self._plan.layout(block)) for block in Block)
        super().__init__(json.loads(self._plan.config()), field, result, kernel, self._plan.workspace_bytes())
        for warning in self._plan.warnings():
            warnings.warn(warning, stacklevel=2)

    def empty_input(self) -> Array:
        """An array in memory that the node's ranks can reach, which is fastest."""
        return self._exported(self._plan.empty(Block.input, True))

    def empty_output(self, over: Array = None) -> Array:
        """The same. For a plan that is in place, `over` is the input array whose memory it shares."""
        if over is None:
            return self._exported(self._plan.empty(Block.output, True))
        return self._exported(self._plan.view_over(for_engine(over, self._stream()), Block.output))

    def forward(self, x: Array, out: Array = None, *, adjoint: bool = False) -> Array:
        """The argument of an adjoint is shaped like the operation's result."""
        return self._run(Operation.forward, x, out, adjoint)

    def inverse(self, X: Array, out: Array = None, *, adjoint: bool = False) -> Array:
        """It keeps `X`, unless the plan has `overwrite_input` and `out` is given."""
        return self._run(Operation.inverse, X, out, adjoint)

    def apply(self, x: Array, out: Array = None, *, adjoint: bool = False) -> Array:
        """For every workload but fft."""
        return self._run(Operation.apply, x, out, adjoint)

    def set_kernel(self, k: Array) -> None:
        """`k` is this rank's part of the kernel, as `kernel_slices` says. For multiply it may be real."""
        self._call(Operation.set_kernel, k, None, adjoint=False, keeps_source=True)

    def gather(self, x: Array, root: int = 0, which: str = "input") -> Array:
        """The whole "input" or "output" at `root`, from each rank's part. The others get None."""
        own, whole, keys = self._both_splits(root, which)
        result = Plan(self._comm, own, whole, **keys)._apply_once(x)
        return result if self._comm.rank == root else None

    def scatter(self, x: Array, root: int = 0, which: str = "input") -> Array:
        """The reverse. Only `root`'s array is read."""
        own, whole, keys = self._both_splits(root, which)
        mover = Plan(self._comm, whole, own, **keys)
        if self._comm.rank != root:
            x = mover._exported(mover._plan.empty(Block.input, False))
        part = mover._apply_once(x)
        is_empty = isinstance(part, np.ndarray) and part.size == 0
        return part.reshape([axis.stop - axis.start for axis in own]) if is_empty else part

    def set_stream(self, stream: int) -> None:
        """Takes a cudaStream_t. Results are then ready in its order, and calls don't wait for them."""
        self._stream.handle = operator.index(stream)

    def close(self) -> None:
        """Frees the plan. Its arrays stay usable."""
        self._plan.close()

    def __enter__(self) -> Plan:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        # After an exception the other ranks may never come.
        if kind is None:
            self.close()

    def _batch_axis(self) -> int:
        return -1 if self.config["batch_axis"] == "last" else 0

    def _both_splits(self, root: int, which: str) -> tuple[Sequence[slice], Sequence[slice], dict[str, Any]]:
        """The boxes and keys of a transpose between the ranks' parts of an array and the whole of it."""
        config, size = self.config, self._comm.size
        asked = self._comm.allgather((root, which))
        if asked != [(root, which)] * size or root not in range(size) or which not in ("input", "output"):
            raise ValueError(
                f'all ranks must give one root below {size}, and "input" or "output" for which: {asked}'
            )
        if config["halo"] and (which == "input") == (config["halo"].get("mode") == "add"):
            raise ValueError(f"which: the ranks' parts of the {which} overlap, since they have halos")
        block = Block[which]
        layout = self._plan.layout(block)
        shape = _engine.whole_shape(json.dumps(config), block)
        batch = shape.pop(self._batch_axis()) if len(shape) > len(config["shape"]) else 1
        keys = {key: config[key] for key in ("device", "precision", "batch_axis", "gpu_aware_mpi", "threads")}
        keys.update(shape=shape, batch=batch, transform="c2c" if "complex" in layout[2] else "r2c")
        whole = [slice(0, extent if self._comm.rank == root else 0) for extent in shape]
        return _slices(layout), whole, {**keys, "workload": "transpose", "backend": "mpi-p2p"}

    def _apply_once(self, x: Array) -> Array:
        """Closes the plan, even after an error, which all ranks get."""
        try:
            return self.apply(x)
        finally:
            self.close()

    def _exported(self, array: Array) -> Array:
        return array if self.config["device"] == "cpu" else GpuArray(array, self._stream)

    def _call(self, operation: Operation, x: Array, out: Array, *, adjoint: bool, keeps_source: bool) -> None:
        stream, refusal = self._stream(), ""
        try:
            if operation == Operation.set_kernel and self.config["workload"] == "multiply":
                _, shape, dtype = self._plan.layout(Block.kernel)
                x = as_factor(x, shape, dtype, self._batch_axis() if self.config["batch"] > 1 else None)
            x = for_engine(plain_copy(x) if needs_copy(x) else x, stream)
            out = for_engine(out, stream, is_written=True)
        except Exception as error:  # noqa: BLE001  Whatever another library raises, every rank must hear of it.
            x, out, refusal = None, None, f"an array can't be used: {error}"
        self._plan.run(operation, x, out, adjoint, keeps_source, stream, refusal)

    def _run(self, operation: Operation, x: Array, out: Array, adjoint: bool) -> Array:
        adjoint = bool(adjoint)
        keeps_source = out is None or (isinstance(x, np.ndarray) and not x.flags.writeable)
        if out is None:
            block = Block.input if (operation == Operation.inverse) != adjoint else Block.output
            out = self._exported(self._plan.empty(block, False))
        result = plain_copy(out) if needs_copy(out) and out.flags.writeable else out
        self._call(operation, x, result, adjoint=adjoint, keeps_source=keeps_source)
        if result is not out:
            out[...] = result
        return out
