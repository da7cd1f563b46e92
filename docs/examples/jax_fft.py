"""A sharded real FFT in JAX. Start a process for each GPU or core: srun -n 4 python jax_fft.py [SIZE]"""

import sys

import fftbench.jax as fj
import jax
import numpy as np
import scipy.fft

fj.initialize()
size = int(sys.argv[1]) if len(sys.argv) > 1 else 512
sharding = jax.NamedSharding(jax.make_mesh((jax.device_count(),), ("gpus",)), jax.P(None, "gpus"))
field = np.random.default_rng(1).standard_normal((size, size, size), np.float32)  # The same everywhere.
x = jax.make_array_from_callback(field.shape, sharding, lambda index: field[index])

spectrum = jax.jit(fj.rfftn)(x)
back = jax.jit(fj.irfftn)(spectrum)

for name, ours, right in ("rfftn", spectrum, scipy.fft.rfftn(field)), ("irfftn", back, field):
    (shard,) = ours.addressable_shards
    error = abs(np.asarray(shard.data) - right[shard.index]).max() / abs(right).max()
    assert error < 1e-5, error
    print(f"{name} passed on process {jax.process_index()}: {ours.sharding.spec}, error {error:.1e}")
