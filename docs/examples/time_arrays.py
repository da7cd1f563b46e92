"""Times what ghost cells, an interleaved batch, adjoints and multiply cost, each beside its plain case.

mpirun -np 2 python time_arrays.py
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import fftbench
import numpy as np
from mpi4py import MPI

WORLD = MPI.COMM_WORLD
Call = Callable[[], object]


def seconds(call: Call) -> float:
    WORLD.Barrier()
    start = time.perf_counter()
    call()
    return float(WORLD.allreduce(time.perf_counter() - start, MPI.MAX))


def compare(what: str, call: Call, plain: Call) -> None:
    rounds = [(seconds(call), seconds(plain)) for _ in range(23)][2:]
    first, second = map(statistics.median, zip(*rounds))
    if WORLD.rank == 0:
        print(f"{what:<32}{1000 * first:8.2f} ms over{1000 * second:8.2f} ms:{first / second:6.2f}")


def planned(size: int, **keys: Any) -> tuple[fftbench.Plan, Any, Any]:
    plan = fftbench.Plan(WORLD, shape=[size] * 3, device="cpu", **keys)
    field, result = plan.empty_input(), plan.empty_output()
    field[...] = result[...] = 1
    return plan, field, result


def ghost_cells() -> None:
    plan, field, _ = planned(192, workload="poisson")
    dense = [np.ones_like(field) for _ in range(2)]
    inner = [np.pad(field, 2)[2:-2, 2:-2, 2:-2] for _ in range(2)]
    compare("ghost cells", lambda: plan.apply(*inner), lambda: plan.apply(*dense))
    plan.close()


def components_last() -> None:
    (last, x, bins), (first, y, others) = planned(128, batch=3, batch_axis="last"), planned(128, batch=3)
    compare("components last, forward", lambda: last.forward(x, bins), lambda: first.forward(y, others))
    compare("components last, inverse", lambda: last.inverse(bins, x), lambda: first.inverse(others, y))
    last.close()
    first.close()


def adjoints_of_fft() -> None:
    plan, x, bins = planned(256)
    compare("adjoint of inverse", lambda: plan.inverse(x, bins, adjoint=True), lambda: plan.forward(x, bins))
    compare("adjoint of forward", lambda: plan.forward(bins, x, adjoint=True), lambda: plan.inverse(bins, x))
    plan.close()


def adjoint_of(workload: str) -> None:
    plan, x, y = planned(256, workload=workload)
    compare(f"adjoint of {workload}", lambda: plan.apply(y, x, adjoint=True), lambda: plan.apply(x, y))
    plan.close()


def multiply() -> None:
    (fused, x, y), (plan, field, bins) = planned(256, workload="multiply"), planned(256)
    fused.set_kernel(np.ones((1, 1, 1)))
    factor = np.ones_like(bins)
    compare(
        "multiply",
        lambda: fused.apply(x, y),
        lambda: plan.inverse(np.multiply(plan.forward(field, bins), factor, out=bins), y),
    )
    fused.close()
    plan.close()


ghost_cells()
components_last()
adjoints_of_fft()
adjoint_of("poisson")
adjoint_of("gradient")
multiply()
