"""Times both particle steps in Warp on one CPU thread, on the problems of `benches/run particles`."""

import statistics
import time
from collections.abc import Callable

import numpy as np
import warp as wp

COUNT = 1 << 17
STIFFNESS = wp.constant(900.0)
DT = wp.constant(0.004)
Vectors = wp.array(dtype=wp.vec3)
Matrices = wp.array(dtype=wp.mat33)
Nodes = wp.array3d(dtype=wp.vec4)
wp.set_module_options({"enable_backward": False})


@wp.kernel
def densities(grid: wp.uint64, x: Vectors, pressures: wp.array(dtype=float)):
    i = wp.hash_grid_point_id(grid, wp.tid())
    own, density = x[i], float(0.0)
    for j in wp.hash_grid_query(grid, own, 1.0):
        gap = wp.max(1.0 - wp.length_sq(x[j] - own), 0.0)
        density += 0.125 * gap * gap * gap
    pressures[i] = STIFFNESS * wp.max(density - 1.0, 0.0) / (density * density)


@wp.kernel
def forces(grid: wp.uint64, x: Vectors, v: Vectors, pressures: wp.array(dtype=float), pushes: Vectors):
    i = wp.hash_grid_point_id(grid, wp.tid())
    own, total = x[i], wp.vec3()
    for j in wp.hash_grid_query(grid, own, 1.0):
        square = wp.length_sq(x[j] - own)
        if square < 1.0 and j != i:
            distance = wp.sqrt(square + 1e-12)
            repulsion = (pressures[i] + pressures[j]) * (1.0 - distance) / distance
            total += ((own - x[j]) * repulsion + (v[j] - v[i]) * 0.15) * (1.0 - distance)
    pushes[i] = total


@wp.func
def stencil(x: wp.vec3):
    first = wp.vec3i(int(x[0] - 0.5), int(x[1] - 0.5), int(x[2] - 0.5))
    f = x - wp.vec3(first)
    a, b, c = wp.vec3(1.5) - f, f - wp.vec3(1.0), f - wp.vec3(0.5)
    return first, f, wp.matrix_from_rows(0.5 * wp.cw_mul(a, a), wp.vec3(0.75) - wp.cw_mul(b, b), 0.5 * wp.cw_mul(c, c))


@wp.kernel
def to_grid(x: Vectors, v: Vectors, swirls: Matrices, strains: Matrices, grid: Nodes):
    p = wp.tid()
    first, f, w = stencil(x[p])
    stress = strains[p] * wp.transpose(strains[p]) + wp.identity(3, float) * (wp.log(wp.determinant(strains[p])) - 1.0)
    affine = swirls[p] - stress * (4.0 * STIFFNESS * DT)
    for i in range(3):
        for j in range(3):
            for k in range(3):
                share = v[p] + affine * (wp.vec3(float(i), float(j), float(k)) - f)
                weighted = wp.vec4(share[0], share[1], share[2], 1.0) * (w[i, 0] * w[j, 1] * w[k, 2])
                wp.atomic_add(grid, first[0] + i, first[1] + j, first[2] + k, weighted)


@wp.kernel
def on_grid(grid: Nodes):
    i, j, k = wp.tid()
    node = grid[i, j, k]
    if node[3] > 0.0:
        grid[i, j, k] = node / node[3] - wp.vec4(0.0, 0.0, DT, 0.0)


@wp.kernel
def to_grain(x: Vectors, strains: Matrices, grid: Nodes, moved: Vectors, v: Vectors, swirls: Matrices, after: Matrices):
    p = wp.tid()
    first, f, w = stencil(x[p])
    velocity, swirl = wp.vec3(), wp.mat33()
    for i in range(3):
        for j in range(3):
            for k in range(3):
                node = grid[first[0] + i, first[1] + j, first[2] + k]
                share = wp.vec3(node[0], node[1], node[2]) * (w[i, 0] * w[j, 1] * w[k, 2])
                velocity += share
                swirl += wp.outer(share, 4.0 * (wp.vec3(float(i), float(j), float(k)) - f))
    moved[p] = x[p] + velocity * DT
    v[p] = velocity
    swirls[p] = swirl
    after[p] = (wp.identity(3, float) + swirl * DT) * strains[p]


def report(title: str, step: Callable[[], None]) -> None:
    times = []
    for _ in range(12):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    print(f"| Warp {wp.__version__}: {title} | {statistics.median(times[1:]) * 1e9 / COUNT:.1f} ns |")


def main() -> None:
    wp.set_device("cpu")
    random = np.random.default_rng(1).random
    width = (COUNT * 4.189 / 50) ** (1 / 3)
    x, v = wp.array(random((COUNT, 3)) * width, dtype=wp.vec3), wp.array(random((COUNT, 3)), dtype=wp.vec3)
    cells, pressures, pushes = wp.HashGrid(*[int(width) + 4] * 3), wp.zeros(COUNT), wp.zeros_like(x)

    def fluid() -> None:
        cells.build(x, 1.0)
        wp.launch(densities, COUNT, [cells.id, x, pressures])
        wp.launch(forces, COUNT, [cells.id, x, v, pressures, pushes])

    report("pairs, densities and forces", fluid)
    assert np.abs(pushes.numpy().mean(axis=0)).max() < 1e-4 * np.abs(pushes.numpy()).mean()

    filled = (COUNT / 8) ** (1 / 3)
    x, grid = wp.array(random((COUNT, 3)) * filled + 7, dtype=wp.vec3), wp.zeros([round(filled) + 14] * 3, wp.vec4)
    swirls, strains = (wp.array(m, dtype=wp.mat33) for m in (random((COUNT, 3, 3)), np.eye(3) + random((COUNT, 3, 3)) / 10))
    results = [wp.zeros_like(array) for array in (x, v, swirls, strains)]

    def material() -> None:
        grid.zero_()
        wp.launch(to_grid, COUNT, [x, v, swirls, strains, grid])
        wp.launch(on_grid, grid.shape, [grid])
        wp.launch(to_grain, COUNT, [x, strains, grid, *results])

    report("a material point step", material)
    assert np.allclose((results[1].numpy() - v.numpy()).mean(axis=0, dtype=float), [0, 0, -DT], atol=1e-5)


if __name__ == "__main__":
    main()
