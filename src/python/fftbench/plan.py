"""A plan on an mpi4py communicator."""

from __future__ import annotations

import json
import operator
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _engine
from ._engine import Block, Operation
from .arrays import Array, GpuArray, for_engine, needs_copy, plain_copy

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


@dataclass(frozen=True)
class Query:
    """What one rank of a plan would get, and a bound on any rank's workspace."""

    input_slices: tuple[slice, ...]
    output_slices: tuple[slice, ...]
    workspace_bytes: int


def query(ranks: int, rank: int, /, **config_keys: Any) -> Query:
    """Needs no MPI and no GPU. `pdims` must be given."""
    input_layout, output_layout, workspace_bytes = _engine.query(config_text(config_keys), ranks, rank)
    return Query(_slices(input_layout), _slices(output_layout), workspace_bytes)


class _Stream:
    """That of a plan, which its arrays know without keeping the plan alive."""

    handle: int | None = None

    def __call__(self) -> int | None:
        return self.handle


class Plan:
    """A distributed transform. Its keywords are a config's keys, of which `shape` is required.

    `box` and `out_box` are this rank's own parts of the input and of the output, as one slice for each axis.
    Without them the plan splits the arrays. Making a plan is collective, and so is every method but
    `set_stream`. Bad input raises ValueError, and what the machine can't do RuntimeError, on every rank.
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
        self.config: dict[str, Any] = json.loads(self._plan.config())
        """With every auto resolved."""
        self.input_slices = _slices(self._plan.layout(Block.input))
        """This rank's part of the whole input, with the batch if it is above 1."""
        self.output_slices = _slices(self._plan.layout(Block.output))
        self.kernel_slices = _slices(self._plan.layout(Block.kernel))
        self.workspace_bytes = self._plan.workspace_bytes()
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
        """`k` is this rank's part of the kernel, as `kernel_slices` says."""
        self._call(Operation.set_kernel, k, None, adjoint=False, keeps_source=True)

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

    def _exported(self, array: Array) -> Array:
        return array if self.config["device"] == "cpu" else GpuArray(array, self._stream)

    def _call(self, operation: Operation, x: Array, out: Array, *, adjoint: bool, keeps_source: bool) -> None:
        stream, refusal = self._stream(), ""
        try:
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
