"""One rank's parts of a plan's arrays, and what their indices stand for. Nothing here communicates."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _engine
from ._engine import Quantity


@dataclass(eq=False)
class Blocks:
    config: dict[str, Any] = field(repr=False)
    """With every default spelled out."""
    input_slices: tuple[slice, ...]
    """This rank's part of the whole input, with the batch if it is above 1."""
    output_slices: tuple[slice, ...]
    kernel_slices: tuple[slice, ...]
    workspace_bytes: int

    def coordinates(self) -> tuple[npt.NDArray[np.float64], ...]:
        """For each axis, an array that broadcasts against this rank's part of the field."""
        return self._along_axes(Quantity.coordinate, self.input_slices)

    def wavenumbers(self) -> tuple[npt.NDArray[np.float64], ...]:
        """The same for its part of the spectrum, which for multiply is that of the kernel."""
        return self._along_axes(Quantity.wave_number, self._spectrum_slices())

    def weights(self) -> npt.NDArray[np.float64]:
        """How many bins of the whole spectrum each of those stands for, 1 or 2. It broadcasts likewise."""
        along_axes = self._along_axes(Quantity.weight, self._spectrum_slices())
        halved = (weights for weights in along_axes if (weights > 1).any())
        return next(halved, np.ones((1,) * along_axes[0].ndim))

    def _spectrum_slices(self) -> tuple[slice, ...]:
        return self.kernel_slices if self.config["workload"] == "multiply" else self.output_slices

    def _along_axes(
        self, quantity: Quantity, slices: tuple[slice, ...]
    ) -> tuple[npt.NDArray[np.float64], ...]:
        count = len(self.config["shape"])
        is_batch_last = self.config["batch_axis"] == "last"
        arrays = []
        for axis, own in enumerate(slices[:count] if is_batch_last else slices[-count:]):
            shape = [1] * (len(slices) if is_batch_last else count)
            shape[axis] = own.stop - own.start
            arrays.append(np.empty(shape))
            _engine.fill_axis(json.dumps(self.config), quantity, axis, own.start, arrays[-1])
        return tuple(arrays)
