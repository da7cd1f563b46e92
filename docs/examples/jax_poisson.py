"""Recovers a density from its potential, by gradient descent through a Poisson solve.

mpirun -n 2 python jax_poisson.py
"""

import fftbench.jax as fj
import jax
import jax.numpy as jnp
import numpy as np

fj.initialize()
shape = (32, 32, 32)
mesh = jax.make_mesh((jax.device_count(),), ("gpus",))
jax.set_mesh(mesh)
sharding = jax.NamedSharding(mesh, jax.P("gpus"))
x, y, z = np.indices(shape) * 2 * np.pi / 32
density = (np.sin(x) * np.cos(y) + np.cos(2 * z) - np.sin(y + z)).astype(np.float32)
truth = jax.make_array_from_callback(shape, sharding, lambda index: density[index])

with fj.Plan(sharding, shape, "float32", workload="poisson") as plan:

    def misfit(guess: jax.Array, potential: jax.Array) -> jax.Array:
        return jnp.sum((plan.apply(guess) - potential) ** 2) / 2

    @jax.jit
    def descend(guess: jax.Array, potential: jax.Array) -> jax.Array:
        return jax.lax.fori_loop(0, 40, lambda _, old: old - jax.grad(misfit)(old, potential), guess)

    observed, estimate = plan.apply(truth), jnp.zeros_like(truth)
    for steps in range(40, 201, 40):
        estimate = descend(estimate, observed)
        error = float(abs(estimate - truth).max())
        if jax.process_index() == 0:
            print(f"after {steps} steps the largest error is {error:.1e}")
