"""The Taylor-Green vortex, by a pseudo-spectral method: mpirun -np 4 python -m mpi4py taylor_green.py"""

from typing import Any

import fftbench
import numpy as np
from mpi4py import MPI

POINTS, VISCOSITY, STEP, STEPS = 32, 0.000625, 0.01, 200
world = MPI.COMM_WORLD

# A vector field is a batch of 3. The 2/3 rule is the plan's cutoff, so aliased modes are never stored.
plan = fftbench.Plan(
    world, shape=[POINTS] * 3, batch=3, precision="float64", cutoff="2/3", layout="transposed"
)
k = np.array(np.broadcast_arrays(*plan.wavenumbers()))
k_squared = (k * k).sum(axis=0)


def rate_of_change(spectrum: Any) -> Any:
    """The velocity's cross product with its curl, less the pressure's gradient and the friction."""
    velocity = plan.inverse(spectrum)
    curl = plan.inverse(1j * np.cross(k, spectrum, axis=0))
    force = plan.forward(np.cross(velocity, curl, axis=0))
    return force - k * (k * force).sum(axis=0) / np.maximum(k_squared, 1) - VISCOSITY * k_squared * spectrum


def runge_kutta_step(spectrum: Any) -> Any:
    a = rate_of_change(spectrum)
    b = rate_of_change(spectrum + STEP / 2 * a)
    c = rate_of_change(spectrum + STEP / 2 * b)
    d = rate_of_change(spectrum + STEP * c)
    return spectrum + STEP / 6 * (a + 2 * b + 2 * c + d)


x, y, z = np.broadcast_arrays(*plan.coordinates())
spectrum = plan.forward(
    np.array([np.sin(x) * np.cos(y) * np.cos(z), -np.cos(x) * np.sin(y) * np.cos(z), 0 * x])
)
for step in range(1, STEPS + 1):
    spectrum = runge_kutta_step(spectrum)
    if step % 10 == 0:
        energy = world.allreduce((plan.weights() * abs(spectrum) ** 2).sum()) / POINTS**6 / 2
        if world.rank == 0:
            print(f"t = {step * STEP:.1f}: mean kinetic energy {energy:.12f}")
plan.close()
