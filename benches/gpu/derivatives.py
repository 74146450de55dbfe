"""Times the two derivative problems under PyTorch's compiler, and under JAX's where that is installed."""

import importlib.util
import time
from typing import Any, Callable

import numpy as np
import torch

COUNT = 1 << 22
VIEW = [[1.0, 0.0, 0.0], [0.0, 0.877582562, -0.479425539], [0.0, 0.479425539, 0.877582562]]


def project(xp: Any, c: Any, p: Any) -> tuple[Any, Any]:
    """On separate scalars, which both compilers fuse far better than small products."""
    angle = xp.sqrt(c[0] * c[0] + c[1] * c[1] + c[2] * c[2])
    k, sine, cosine = [c[i] / angle for i in range(3)], xp.sin(angle), xp.cos(angle)
    along = sum(k[i] * p[i] for i in range(3)) * (1 - cosine)
    x, y, z = (p[i] * cosine + (k[i - 2] * p[i - 1] - k[i - 1] * p[i - 2]) * sine + k[i] * along + c[3 + i] for i in range(3))
    square = (x * x + y * y) / (z * z)
    scale = -c[6] * (1 + square * (c[7] + c[8] * square)) / z
    return scale * x, scale * y


def splat(v: Any) -> tuple[Any, Any, Any]:
    x, y, z, w, *scales, a, b, depth = v
    n = 2 / (x * x + y * y + z * z + w * w)
    r = [
        [1 - n * (y * y + z * z), n * (x * y - w * z), n * (x * z + w * y)],
        [n * (x * y + w * z), 1 - n * (x * x + z * z), n * (y * z - w * x)],
        [n * (x * z - w * y), n * (y * z + w * x), 1 - n * (x * x + y * y)],
    ]
    t = [[f / depth * (VIEW[i][j] - m / depth * VIEW[2][j]) for j in range(3)] for i, (f, m) in enumerate([(2, a), (3, b)])]
    m = [[sum(t[i][k] * r[k][j] for k in range(3)) * scales[j] for j in range(3)] for i in range(2)]
    return tuple(sum(m[i][k] * m[j][k] for k in range(3)) for i, j in [(0, 0), (0, 1), (1, 1)])


def problems(xp: Any, vjp: Callable) -> dict[str, Callable]:
    """Each takes a row for every input, so that its loads are contiguous, and returns rows."""

    def reprojection(rows: Any) -> list:
        (u, v), back = vjp(lambda *x: project(xp, x[:9], x[9:]), *(rows[i] for i in range(12)))
        one, zero = xp.ones_like(u), xp.zeros_like(u)
        return [u - rows[12], v - rows[13], *back((one, zero)), *back((zero, one))]

    def backward(rows: Any) -> list:
        covariance, back = vjp(lambda *x: splat(x), *(rows[i] for i in range(10)))
        return [*covariance, *back((rows[10], rows[11], rows[12]))]

    return {"reprojection and Jacobian of 2^22": reprojection, "splat backward pass of 2^22": backward}


def report(peer: str, title: str, work: Callable[[], list], wait: Callable[[list], object], expected: list) -> None:
    times = []
    for _ in range(8):
        start = time.perf_counter()
        wait([work() for _ in range(20)][-1])
        times.append((time.perf_counter() - start) * 50)
    errors = (np.abs(np.array(found[:99].tolist()) - right.numpy()).max() for found, right in zip(work(), expected))
    print(f"| {peer} | {title} | {sorted(times[1:])[3]:.3f} | {'right' if max(errors) < 1e-3 else 'WRONG'} |")


torch.manual_seed(1)
for (title, problem), offsets in zip(problems(torch, torch.func.vjp).items(), [{2: 1, 5: -6, 6: 2}, {3: 1, 9: 4}]):
    rows = torch.rand(14, COUNT) - 0.5
    for row, offset in offsets.items():
        rows[row] += offset
    expected, on_gpu, compiled = problem(rows[:, :99].double()), rows.cuda(), torch.compile(problem, fullgraph=True)
    report(f"torch.compile {torch.__version__}", title, lambda: compiled(on_gpu), lambda _: torch.cuda.synchronize(), expected)
    if importlib.util.find_spec("jax") is None:
        print(f"| JAX | {title} | skipped | not installed |")
        continue
    import jax

    jitted, held = jax.jit(problems(jax.numpy, jax.vjp)[title]), jax.numpy.asarray(rows.numpy())
    report(f"JAX {jax.__version__}", title, lambda: jitted(held), jax.block_until_ready, expected)
