"""The power spectrum of a smoothed random field: mpirun -np 4 python -m mpi4py power_spectrum.py"""

import fftbench
import numpy as np
from mpi4py import MPI

world, n, side, radius = MPI.COMM_WORLD, 64, 1000.0, 20.0
smooth = fftbench.Plan(world, shape=[n] * 3, lengths=side, precision="float64", workload="multiply")
fft = fftbench.Plan(world, shape=[n] * 3, lengths=side, precision="float64")
with smooth, fft:
    smooth.set_kernel(np.exp(-sum(k**2 for k in smooth.wavenumbers()) * radius**2 / 2))
    noise = smooth.scatter(np.random.default_rng(1).normal(size=(n, n, n)) if world.rank == 0 else None)
    power = abs(fft.forward(smooth.apply(noise))) ** 2 * (side / n**2) ** 3
    shell = np.rint(np.sqrt(sum(k**2 for k in fft.wavenumbers())) * side / (2 * np.pi)).astype(int).ravel()
    modes = np.broadcast_to(fft.weights(), power.shape)
sums, counts = (world.allreduce(np.bincount(shell, each.ravel(), n)) for each in (modes * power, modes))
for i in range(1, n // 2 if world.rank == 0 else 0):
    print(f"k = {2 * np.pi * i / side:.4f}: P = {sums[i] / counts[i]:.8e}")
