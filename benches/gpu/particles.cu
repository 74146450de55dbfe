// Times a fluid's pairs, densities and forces on a grid that CUB sorts, and a material point step with atomics.
#include "timing.cuh"
#include <cmath>
#include <cub/cub.cuh>
#include <random>

constexpr int COUNT = 1000000, BLOCK = 128;
constexpr float STIFFNESS = 900, DT = 0.004f;

std::mt19937 generator(1);
float uniform() { return std::uniform_real_distribution<float>(0, 1)(generator); }
int blocks(int threads) { return (threads + BLOCK - 1) / BLOCK; }
#define THREAD(k, count) const int k = blockIdx.x * BLOCK + threadIdx.x; if (k >= (count)) return

template <class T> std::vector<T> download(const T *buffer, int count) {
    std::vector<T> items(count);
    cudaMemcpy(items.data(), buffer, count * sizeof(T), cudaMemcpyDeviceToHost);
    return items;
}

__host__ __device__ inline float square(float4 a, float4 b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

__host__ __device__ inline void add_push(float4 x, float4 other_x, float4 own, float4 other, float3 &total) {
    const float distance = sqrtf(square(x, other_x) + 1e-12f), repulsion = (own.w + other.w) * (1 - distance) / distance;
    total.x += ((x.x - other_x.x) * repulsion + (other.x - own.x) * 0.15f) * (1 - distance);
    total.y += ((x.y - other_x.y) * repulsion + (other.y - own.y) * 0.15f) * (1 - distance);
    total.z += ((x.z - other_x.z) * repulsion + (other.z - own.z) * 0.15f) * (1 - distance);
}

__device__ inline int cell_of(float4 x, int side) { return int(x.x) + 1 + side * (int(x.y) + 1 + side * (int(x.z) + 1)); }

__global__ void hash(const float4 *x, unsigned *keys, int *order, int side) {
    THREAD(k, COUNT);
    keys[k] = cell_of(x[k], side), order[k] = k;
}

__global__ void arrange(const float4 *x, const unsigned *keys, const int *order, float4 *sorted, int *starts, int cells) {
    THREAD(k, max(COUNT, cells + 1));
    if (k < COUNT) sorted[k] = x[order[k]];
    if (k <= cells) starts[k] = cub::LowerBound(keys, COUNT, unsigned(k));
}

template <class Visit> __device__ inline void each_neighbour(int k, const float4 *__restrict__ x, const int *__restrict__ starts, int side, Visit visit) {
    const float4 own = x[k];
    for (int row = 0; row < 9; ++row) {
        const int first = cell_of(own, side) - 1 + side * (row % 3 - 1 + side * (row / 3 - 1)), end = starts[first + 3];
        for (int j = starts[first]; j < end; ++j) {
            const float4 other = x[j];
            if (square(own, other) < 1 && j != k) visit(j, own, other);
        }
    }
}

// With `LISTS`, the first pass keeps up to 96 neighbours of each particle for the second.
template <bool LISTS> __global__ void densities(const float4 *x, const int *starts, int side, const int *order, const float4 *velocities, float4 *states, int *lists) {
    THREAD(k, COUNT);
    float density = 1;
    int count = 0;
    each_neighbour(k, x, starts, side, [&](int j, float4 own, float4 other) {
        const float gap = 1 - square(own, other);
        density += gap * gap * gap;
        if (LISTS && count < 96) lists[++count * COUNT + k] = j;
    });
    if (LISTS) lists[k] = count;
    float4 state = velocities[order[k]];
    density *= 0.125f, state.w = STIFFNESS * fmaxf(density - 1, 0) / (density * density);
    states[k] = state;
}

template <bool LISTS> __global__ void forces(const float4 *__restrict__ x, const int *starts, int side, const int *order, const float4 *__restrict__ states, const int *__restrict__ lists, float4 *pushes) {
    THREAD(k, COUNT);
    const float4 state = states[k], own = x[k];
    float3 total = {};
    if (LISTS) {
        for (int slot = 1, count = lists[k]; slot <= count; ++slot) add_push(own, x[lists[slot * COUNT + k]], state, states[lists[slot * COUNT + k]], total);
    } else {
        each_neighbour(k, x, starts, side, [&](int j, float4, float4 other) { add_push(own, other, state, states[j], total); });
    }
    pushes[order[k]] = {total.x, total.y, total.z, 0};
}

template <bool LISTS> void fluid() {
    const float width = std::cbrt(COUNT * 4.189f / 50);
    const int side = int(width) + 4, cells = side * side * side, bits = std::ceil(std::log2(cells));
    std::vector<float4> points(COUNT), speeds(COUNT);
    for (int k = 0; k < COUNT; ++k) points[k] = {width * uniform(), width * uniform(), width * uniform()}, speeds[k] = {uniform(), uniform(), uniform()};
    float4 *x = upload(points), *velocities = upload(speeds), *sorted = upload(points), *states = upload(points), *pushes = upload(points);
    unsigned *keys = upload(std::vector<unsigned>(2 * COUNT));
    int *order = upload(std::vector<int>(2 * COUNT)), *starts = upload(std::vector<int>(cells + 1)), *lists = upload(std::vector<int>(97 * COUNT));
    size_t bytes = 0;
    cub::DeviceRadixSort::SortPairs(nullptr, bytes, keys + COUNT, keys, order + COUNT, order, COUNT, 0, bits);
    char *room = upload(std::vector<char>(bytes));
    const float time = milliseconds([&] {
        hash<<<blocks(COUNT), BLOCK>>>(x, keys + COUNT, order + COUNT, side);
        cub::DeviceRadixSort::SortPairs(room, bytes, keys + COUNT, keys, order + COUNT, order, COUNT, 0, bits);
        arrange<<<blocks(std::max(COUNT, cells + 1)), BLOCK>>>(x, keys, order, sorted, starts, cells);
        densities<LISTS><<<blocks(COUNT), BLOCK>>>(sorted, starts, side, order, velocities, states, lists);
        forces<LISTS><<<blocks(COUNT), BLOCK>>>(sorted, starts, side, order, states, lists, pushes);
    });
    const auto state = [&](int k) {
        float density = 0;
        for (const float4 &other : points) density += square(points[k], other) < 1 ? 0.125f * std::pow(1 - square(points[k], other), 3) : 0;
        return float4{speeds[k].x, speeds[k].y, speeds[k].z, STIFFNESS * std::max(density - 1, 0.f) / (density * density)};
    };
    float3 expected = {};
    for (int j = 1; j < COUNT; ++j)
        if (square(points[0], points[j]) < 1) add_push(points[0], points[j], state(0), state(j), expected);
    require(square(download(pushes, 1)[0], {expected.x, expected.y, expected.z}) < 1e-2f, "the check of the forces");
    std::printf("| CUDA C++ with CUB%s: pairs, densities and forces | %d | %.3f |\n", LISTS ? " and lists" : "", COUNT, time);
}

// A grain's position, velocity, swirl and strain each have a row for every number, so that a warp's loads are contiguous.
template <class Visit> __device__ inline void each_node(const float *__restrict__ grains, int k, int side, Visit visit) {
    int first[3];
    float from[3], weights[3][3];
    for (int axis = 0; axis < 3; ++axis) {
        const float x = grains[axis * COUNT + k], f = from[axis] = x - (first[axis] = int(x - 0.5f));
        weights[axis][0] = 0.5f * (1.5f - f) * (1.5f - f), weights[axis][1] = 0.75f - (f - 1) * (f - 1), weights[axis][2] = 0.5f * (f - 0.5f) * (f - 0.5f);
    }
#pragma unroll
    for (int n = 0; n < 27; ++n) {
        const float way[3] = {n % 3 - from[0], n / 3 % 3 - from[1], n / 9 - from[2]};
        visit(first[0] + n % 3 + side * (first[1] + n / 3 % 3 + side * (first[2] + n / 9)), weights[0][n % 3] * weights[1][n / 3 % 3] * weights[2][n / 9], way);
    }
}

// Hopper adds four numbers in one atomic instruction.
template <bool IN_FOURS> __global__ void to_grid(const float *__restrict__ grains, float4 *grid, int side) {
    THREAD(k, COUNT);
    float f[3][3], affine[3][3], velocity[3], volume = 0;
    for (int n = 0; n < 9; ++n) f[n / 3][n % 3] = grains[(15 + n) * COUNT + k];
    for (int j = 0; j < 3; ++j) volume += f[0][j] * (f[1][(j + 1) % 3] * f[2][(j + 2) % 3] - f[1][(j + 2) % 3] * f[2][(j + 1) % 3]);
    for (int i = 0; i < 3; ++i) {
        velocity[i] = grains[(3 + i) * COUNT + k];
        for (int j = 0; j < 3; ++j)
            affine[i][j] = grains[(6 + 3 * i + j) * COUNT + k] - 4 * STIFFNESS * DT * (f[i][0] * f[j][0] + f[i][1] * f[j][1] + f[i][2] * f[j][2] + (i == j ? logf(volume) - 1 : 0));
    }
    each_node(grains, k, side, [&](int node, float weight, const float *way) {
        float share[4] = {0, 0, 0, weight};
        for (int i = 0; i < 3; ++i) share[i] = weight * (velocity[i] + affine[i][0] * way[0] + affine[i][1] * way[1] + affine[i][2] * way[2]);
        if (IN_FOURS) atomicAdd(&grid[node], make_float4(share[0], share[1], share[2], share[3]));
        else for (int i = 0; i < 4; ++i) atomicAdd(&grid[node].x + i, share[i]);
    });
}

__global__ void on_grid(float4 *grid, int nodes) {
    THREAD(k, nodes);
    const float4 node = grid[k];
    if (node.w > 0) grid[k] = {node.x / node.w, node.y / node.w, node.z / node.w - DT, node.w};
}

__global__ void to_grain(const float *__restrict__ grains, const float4 *__restrict__ grid, float *moved, int side) {
    THREAD(k, COUNT);
    float velocity[3] = {}, swirl[3][3] = {};
    each_node(grains, k, side, [&](int node, float weight, const float *way) {
        const float4 own = grid[node];
        const float share[3] = {weight * own.x, weight * own.y, weight * own.z};
        for (int n = 0; n < 9; ++n) swirl[n / 3][n % 3] += 4 * share[n / 3] * way[n % 3];
        for (int i = 0; i < 3; ++i) velocity[i] += share[i];
    });
    for (int i = 0; i < 3; ++i) {
        moved[i * COUNT + k] = grains[i * COUNT + k] + DT * velocity[i], moved[(3 + i) * COUNT + k] = velocity[i];
        for (int j = 0; j < 3; ++j) {
            float strain = grains[(15 + 3 * i + j) * COUNT + k];
            for (int c = 0; c < 3; ++c) strain += DT * swirl[i][c] * grains[(15 + 3 * c + j) * COUNT + k];
            moved[(6 + 3 * i + j) * COUNT + k] = swirl[i][j], moved[(15 + 3 * i + j) * COUNT + k] = strain;
        }
    }
}

template <bool IN_FOURS> void material() {
    const int side = 64, nodes = side * side * side;
    std::vector<float> numbers(24 * COUNT);
    for (int k = 0; k < 24 * COUNT; ++k) {
        const int row = k / COUNT;
        numbers[k] = row < 3 ? 7 + 50 * uniform() : row < 15 ? uniform() : ((row - 15) % 4 == 0) + 0.1f * uniform();
    }
    float *grains = upload(numbers), *moved = upload(numbers);
    float4 *grid = upload(std::vector<float4>(nodes));
    const float time = milliseconds([&] {
        cudaMemsetAsync(grid, 0, nodes * sizeof(float4));
        to_grid<IN_FOURS><<<blocks(COUNT), BLOCK>>>(grains, grid, side);
        on_grid<<<blocks(nodes), BLOCK>>>(grid, nodes);
        to_grain<<<blocks(COUNT), BLOCK>>>(grains, grid, moved, side);
    });
    const auto after = download(moved, 24 * COUNT);
    double change = 0;
    for (int k = 5 * COUNT; k < 6 * COUNT; ++k) change += after[k] - numbers[k];
    require(std::abs(change / COUNT + DT) < 1e-5, "the check of the momentum");
    std::printf("| CUDA C++ with %s atomics: a material point step | %d | %.3f |\n", IN_FOURS ? "vector" : "scalar", COUNT, time);
}

int main() { fluid<false>(), fluid<true>(), material<false>(), material<true>(); }
