"""Times fftbench beside the other ways to transform a sharded float32 cube in JAX and PyTorch.

    mpirun -n 2 python time_frameworks.py 16 256 512

The contenders take turns, and a call's time is that of the slowest process. Each round trip is checked first.
A contender whose package is missing is listed as skipped.
"""

from __future__ import annotations

import argparse
import importlib.util
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from mpi4py import MPI

WORLD = MPI.COMM_WORLD
Function = Callable[[Any], Any]


@dataclass
class Contender:
    name: str
    field: Any
    forward: Function
    inverse: Function
    local: Function
    """Gives this process's part of an array, for NumPy."""


def jax_contenders(slab: Any, left_out: list[str]) -> Iterator[Contender]:
    import fftbench.jax as fj
    import jax
    import jax.numpy as jnp

    fj.initialize()
    mesh = jax.sharding.Mesh(np.reshape(jax.devices(), (-1, 1)), ("x", "y"))
    slabs, columns = jax.NamedSharding(mesh, jax.P("x", "y")), jax.NamedSharding(mesh, jax.P(None, "x"))
    field = jax.make_array_from_process_local_data(slabs, slab)

    def timed(name: str, forward: Function, inverse: Function, **options: Any) -> Contender:
        def waited(function: Function) -> Function:
            compiled = jax.jit(function, **options)
            return lambda x: compiled(x).block_until_ready()

        return Contender(
            name, field, waited(forward), waited(inverse), lambda x: np.asarray(x.addressable_data(0))
        )

    forward, inverse = partial(fj.rfftn, sharding=slabs), partial(fj.irfftn, sharding=slabs)
    yield timed("fftbench.jax", forward, inverse)
    yield timed(
        "fftbench.jax, transposed",
        partial(fj.rfftn, sharding=jax.NamedSharding(mesh, jax.P("x")), layout="transposed"),
        partial(fj.irfftn, sharding=columns, layout="transposed"),
    )
    # Its "inverse" is the gradient of half the sum of squares, which is the field again.
    yield timed(
        "fftbench.jax: round trip; its gradient",
        lambda x: inverse(forward(x)),
        jax.grad(lambda x: jnp.sum(inverse(forward(x)) ** 2) / 2),
    )
    if "jnp.fft" not in left_out:
        yield timed("jnp.fft", jnp.fft.rfftn, jnp.fft.irfftn, out_shardings=slabs)

    def there(x: Any) -> Any:
        return jnp.fft.fft(jax.lax.all_to_all(jnp.fft.rfft2(x), "x", 1, 0, tiled=True), axis=0)

    def back(x: Any) -> Any:
        return jnp.fft.irfft2(jax.lax.all_to_all(jnp.fft.ifft(x, axis=0), "x", 0, 1, tiled=True))

    yield timed(
        "shard_map with one all_to_all",
        jax.shard_map(there, mesh=mesh, in_specs=jax.P("x"), out_specs=columns.spec),
        jax.shard_map(back, mesh=mesh, in_specs=columns.spec, out_specs=jax.P("x")),
    )
    if "jaxdecomp" not in left_out:
        import jaxdecomp

        yield timed("jaxDecomp", jaxdecomp.pfft3d, lambda x: jaxdecomp.pifft3d(x).real)


def torch_contenders(slab: Any) -> Iterator[Contender]:
    import fftbench.torch as ft
    import torch
    import torch.distributed as dist
    from torch.distributed.tensor import DTensor, Shard, init_device_mesh

    ft.initialize()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    own, size = torch.from_numpy(slab).to(device), slab.shape[-1]
    field = DTensor.from_local(own, init_device_mesh(device, (WORLD.size,)), [Shard(0)])

    def waited(function: Function) -> Function:
        return lambda x: (function(x), getattr(torch, device).synchronize())[0]

    def exchanged(x: Any) -> Any:
        result = torch.empty_like(x := x.contiguous())
        dist.all_to_all_single(torch.view_as_real(result), torch.view_as_real(x))
        return result

    def there(x: Any) -> Any:
        parts = torch.fft.rfft2(x).unflatten(1, (WORLD.size, -1)).transpose(0, 1)
        return torch.fft.fft(exchanged(parts).flatten(0, 1), dim=0)

    def back(x: Any) -> Any:
        parts = torch.fft.ifft(x, dim=0).unflatten(0, (WORLD.size, -1))
        return torch.fft.irfft2(exchanged(parts).transpose(0, 1).flatten(1, 2), (size, size))

    def local(x: Any) -> Any:
        return (x.to_local() if isinstance(x, DTensor) else x).cpu().numpy()

    yield Contender("fftbench.torch", field, waited(ft.rfftn), waited(ft.irfftn), local)
    transposed = (waited(partial(function, layout="transposed")) for function in (ft.rfftn, ft.irfftn))
    yield Contender("fftbench.torch, transposed", field, next(transposed), next(transposed), local)
    yield Contender("torch.fft with one all_to_all", own, waited(there), waited(back), local)


def seconds(function: Function, argument: Any, calls: int) -> float:
    WORLD.Barrier()
    start = time.perf_counter()
    for _ in range(calls):
        function(argument)
    return float(WORLD.allreduce(time.perf_counter() - start, MPI.MAX)) / calls


def compare(size: int, rounds: int, left_out: list[str]) -> None:
    slab = np.random.default_rng(WORLD.rank).standard_normal((size // WORLD.size, size, size), np.float32)
    contenders = [
        *(() if "jax" in left_out else jax_contenders(slab, left_out)),
        *(() if "torch" in left_out else torch_contenders(slab)),
    ]
    spectra = [contender.forward(contender.field) for contender in contenders]
    for contender, spectrum in zip(contenders, spectra):
        error = abs(contender.local(contender.inverse(spectrum)) - slab).max()
        if not error < 1e-4:
            raise SystemExit(f"{contender.name}: the round trip is off by {error}")
    calls = max(2**19 // size**3, 1)
    times = [
        [
            (seconds(c.forward, c.field, calls), seconds(c.inverse, x, calls))
            for c, x in zip(contenders, spectra)
        ]
        for _ in range(rounds)
    ]
    if WORLD.rank == 0:
        print(f"\n{f'{size}^3 on {WORLD.size} processes, median in ms':<42}{'forward':>10}{'inverse':>10}")
        for contender, pairs in zip(contenders, zip(*times)):
            forward, inverse = (1000 * statistics.median(each) for each in zip(*pairs))
            print(f"{contender.name:<42}{forward:>10.3f}{inverse:>10.3f}", flush=True)


def main() -> None:
    packages = ["jax", "jaxdecomp", "torch"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "sizes", type=int, nargs="*", default=[256], help="each a multiple of 2 and of the processes"
    )
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--skip", nargs="+", default=[], choices=[*packages, "jnp.fft"])
    options = parser.parse_args()
    if options.rounds < 1 or any(size < 2 or size % 2 or size % WORLD.size for size in options.sizes):
        parser.error(f"rounds must be positive, and each size a multiple of 2 and of {WORLD.size}")
    missing = [name for name in packages if importlib.util.find_spec(name) is None]
    if missing and WORLD.rank == 0:
        print("skipped, since not installed:", ", ".join(missing))
    for size in options.sizes:
        compare(size, options.rounds, options.skip + missing)


if __name__ == "__main__":
    main()
