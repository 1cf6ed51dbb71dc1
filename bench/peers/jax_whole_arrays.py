"""The whole-array workloads in JAX: 64-bit and jitted."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from harness import WORKLOAD, Floats, report, size
from jax import Array, lax

Pair = tuple[Array, Array]
Net = tuple[Array, Array, Array, Array]
Search = tuple[Array, Array, Array, Array, Array]


class Workload(NamedTuple):
    function: Callable[..., Array]
    derivative: Callable[..., Array | Net]
    arguments: tuple[Floats | tuple[Floats, ...], ...]


def noises(shape: tuple[int, ...], seed: int, scale: float) -> Floats:
    k = seed + np.arange(np.prod(shape), dtype=np.int64)
    return scale * ((k * k * 7919 + k * 104729 + 12345) % 1000003 / 500001.5 - 1.0).reshape(shape)


def ode() -> Workload:
    steps, n = size("STEPS"), size("SIZE")
    h = 2 / steps

    def last(x: Array) -> Array:
        def slope(y: Array) -> Array:
            return x * jnp.concatenate([jnp.ones(1), y[:-1]])

        def step(y: Array, _: None) -> tuple[Array, None]:
            k1 = slope(y)
            k2 = slope(y + h / 2 * k1)
            k3 = slope(y + h / 2 * k2)
            k4 = slope(y + h * k3)
            return y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4), None

        return lax.scan(step, jnp.zeros_like(x), length=steps)[0][-1]

    return Workload(last, jax.grad(last), ((1 + noises((n,), 1, 0.1)) * np.arange(1, n + 1) / 2,))


def kmeans() -> Workload:
    def cost(centroids: Array, points: Array) -> Array:
        return jnp.sum(jnp.min(jnp.sum((points[:, None] - centroids) ** 2, 2), 1))

    points, k = noises((size("POINTS"), 16), 1, 1.0), size("CENTROIDS")
    return Workload(cost, jax.grad(cost), (points[:k] + noises((k, 16), 50000, 0.1), points))


def particle() -> Workload:
    """The outer derivative is forward mode, as JAX cannot reverse a while_loop."""

    def miss(w: Array) -> Array:
        charges = jnp.array([[10.0, 10.0 - w], [10.0, 0.0]])
        pull = jax.grad(lambda x: jnp.sum(1 / jnp.linalg.norm(x - charges, axis=1)))
        x, v = lax.while_loop(
            lambda s: s[0][1] + 0.1 * s[1][1] > 0,
            lambda s: (s[0] + 0.1 * s[1], s[1] - 0.1 * pull(s[0])),
            (jnp.array([0.0, 8.0]), jnp.array([0.75, 0.0])),
        )
        return (x[0] - x[1] / v[1] * v[0]) ** 2

    def step(search: Search) -> Search:
        w, height, slope, rate, streak = search
        trial = w - rate * slope
        there = miss(trial)
        faster = jnp.where(streak == 9, 2 * rate, rate)
        return lax.cond(
            there < height,
            lambda: (trial, there, jax.jacfwd(miss)(trial), faster, (streak + 1) % 10),
            lambda: (w, height, slope, rate / 2, 0 * streak),
        )

    def descend(w: Array) -> Array:
        start = w, miss(w), jax.jacfwd(miss)(w), jnp.float64(1e-5), jnp.int64(0)
        return lax.while_loop(lambda s: (abs(s[2]) > 1e-5) & (abs(s[3] * s[2]) > 1e-5), step, start)[0]

    return Workload(miss, descend, (np.zeros(()),))


def train() -> Workload:
    batch, rows = size("BATCH"), 1024
    batches = rows // batch
    turns = size("EPOCHS") * batches

    def loss(net: Net, x: Array, y: Array) -> Array:
        w1, b1, w2, b2 = net
        return -jnp.sum(y * jnp.log(jax.nn.softmax(jax.nn.relu(x @ w1 + b1) @ w2 + b2))) / len(x)

    def pick(turn: Array, x: Array, y: Array) -> Pair:
        return x.reshape(batches, batch, -1)[turn % batches], y.reshape(batches, batch, -1)[turn % batches]

    def losses(net: Net, x: Array, y: Array) -> Array:
        return lax.fori_loop(0, turns, lambda turn, total: total + loss(net, *pick(turn, x, y)), 0.0)

    def descend(start: Net, x: Array, y: Array) -> Net:
        def step(turn: Array, net: Net) -> Net:
            return jax.tree.map(lambda w, g: w - 0.1 * g, net, jax.grad(loss)(net, *pick(turn, x, y)))

        return lax.fori_loop(0, turns, step, start)

    x = noises((rows, 16), 1, 1.0)
    net = noises((16, 32), 20000, 0.25), np.zeros(32), noises((32, 4), 30000, 0.2), np.zeros(4)
    return Workload(losses, descend, (net, x, np.eye(4)[x[:, :4].argmax(1)]))


def hessian() -> Workload:
    def nll(w: Array, x: Array, y: Array) -> Array:
        p = jax.nn.sigmoid(x @ w)
        return -jnp.sum(y * jnp.log(p) + (1 - y) * jnp.log(1 - p)) + 0.5 * w @ w

    rows, n = size("ROWS"), size("WEIGHTS")
    labels = (noises((rows,), 30000, 1.0) > 0) * 1.0
    return Workload(nll, jax.hessian(nll), (noises((n,), 40000, 0.3), noises((rows, n), 1, 1.0), labels))


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    workload: Workload = globals()[WORKLOAD]()
    args = jax.device_put(workload.arguments)
    function, derivative = jax.jit(workload.function), jax.jit(workload.derivative)
    report(
        lambda: function(*args).block_until_ready(),
        lambda: (None, jax.tree.leaves(jax.block_until_ready(derivative(*args)))),
    )


if __name__ == "__main__":
    main()
