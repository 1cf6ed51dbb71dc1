"""Taylor mode and sparse derivatives in JAX: 64-bit and jitted.

JAX has no sparse Jacobian, so its two are given their pattern and colours, and only do the sweeps.
"""

import math

import jax
import jax.numpy as jnp
from harness import WORKLOAD, report, size
from jax import Array
from jax.experimental.jet import jet
from jax_whole_arrays import Workload, noises


def taylor() -> Workload:
    order = size("ORDER")

    def f(x: Array) -> Array:
        return jnp.exp(jnp.sin(x)) / (1 + x * x)

    def series(x: Array) -> Array:
        value, derivatives = jet(f, (x,), ([1.0] + [0.0] * (order - 1),))
        return jnp.array([value, *(d / float(math.factorial(k + 1)) for k, d in enumerate(derivatives))])

    return Workload(f, series, (jnp.float64(0.3),))


def tridiagonal() -> Workload:
    def rod(u: Array) -> Array:
        padded = jnp.pad(u, 1)
        return padded[:-2] - 2 * u * u + padded[2:]

    def entries(u: Array) -> Array:
        i = jnp.arange(len(u))
        sweeps = jnp.stack([jax.jvp(rod, (u,), ((i % 3 == colour) * 1.0,))[1] for colour in range(3)])
        return jnp.stack([sweeps[(i + offset) % 3, i] for offset in (-1, 0, 1)], axis=1).ravel()[1:-1]

    return Workload(lambda u: jnp.sum(rod(u)), entries, (noises((size("N"),), 1, 1.0),))


def arrow() -> Workload:
    def coupled(v: Array) -> Array:
        return v[0] * jnp.sum(jnp.sin(v))

    def entries(v: Array) -> Array:
        first = (jnp.arange(len(v)) == 0) * 1.0
        column, diagonal = (jax.jvp(jax.grad(coupled), (v,), (seed,))[1] for seed in (first, 1 - first))
        return jnp.concatenate([column, jnp.stack([column, diagonal], axis=1)[1:].ravel()])

    return Workload(coupled, entries, (noises((size("N"),), 1, 1.0),))


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    workload: Workload = globals()[WORKLOAD]()
    args = jax.device_put(workload.arguments)
    function, derivative = jax.jit(workload.function), jax.jit(workload.derivative)
    report(lambda: function(*args).block_until_ready(), lambda: (None, [derivative(*args).block_until_ready()]))


if __name__ == "__main__":
    main()
