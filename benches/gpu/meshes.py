"""Times the forces on a grid of tetrahedra under JAX's compiler, where that is installed."""

import importlib.util
import sys
import time
from typing import Any

import numpy as np

if importlib.util.find_spec("jax") is None:
    sys.exit(print("| JAX | forces on tetrahedra | skipped | not installed |"))
import jax

SIDE, MU, LAMBDA = 100, 1.0, 4.0


def energy(x: Any, corners: Any, rest: Any) -> Any:
    """On separate scalars, which the compiler fuses far better than small products."""
    nodes = [x[corners[c]] for c in range(4)]
    f = [[sum((nodes[c + 1][:, i] - nodes[0][:, i]) * rest[3 * c + j] for c in range(3)) for j in range(3)] for i in range(3)]
    swell = sum(f[0][j] * (f[1][j - 2] * f[2][j - 1] - f[1][j - 1] * f[2][j - 2]) for j in range(3)) - 1
    return (rest[9] * (MU / 2 * (sum(v * v for row in f for v in row) - 3) - MU * swell + LAMBDA / 2 * swell * swell)).sum()


random, steps = np.random.default_rng(1), (SIDE + 1) ** np.arange(3)
at_rest = np.arange((SIDE + 1) ** 3)[:, None] // steps % (SIDE + 1)
paths = np.array([[0, a, a + b, steps.sum()] for a in steps for b in steps if a != b])
grid = (np.flatnonzero((at_rest < SIDE).all(axis=1))[:, None, None] + paths).reshape(-1, 4)
inverses = np.linalg.inv(at_rest[paths[:, 1:]].transpose(0, 2, 1)).reshape(6, 9)
rest = np.tile(np.c_[inverses, np.full(6, 1 / 6)].T, SIDE**3)
gradient = jax.jit(jax.grad(energy))
for order, places in [("", np.arange(len(at_rest))), (", shuffled", random.permutation(len(at_rest)))]:
    x, corners = np.empty(at_rest.shape), places[grid].T.copy()
    x[places] = at_rest + random.uniform(-0.1, 0.1, x.shape)
    held, times = [jax.numpy.asarray(array) for array in (x, corners, rest)], []
    for _ in range(8):
        start = time.perf_counter()
        found = jax.block_until_ready([gradient(*held) for _ in range(20)][-1])
        times.append((time.perf_counter() - start) * 50)
    # The slope of the energy along the first node's first axis. Only the first cell touches that node.
    nudge = np.zeros(x.shape)
    nudge[places[0], 0] = 1e-5
    slope = (energy(x + nudge, corners[:, :6], rest[:, :6]) - energy(x - nudge, corners[:, :6], rest[:, :6])) / 2e-5
    verdict = "right" if abs(found[places[0], 0] - slope) < 1e-3 else "WRONG"
    print(f"| JAX {jax.__version__} | forces on tetrahedra{order} | {sorted(times[1:])[3]:.3f} | {verdict} |")
