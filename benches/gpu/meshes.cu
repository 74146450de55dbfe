// Times Neo-Hookean forces from the stress, derived by hand and added to the nodes with atomics.
#include "timing.cuh"
#include <cmath>
#include <numeric>
#include <random>

constexpr int SIDE = 100, NODES = (SIDE + 1) * (SIDE + 1) * (SIDE + 1), COUNT = 6 * SIDE * SIDE * SIDE;
constexpr float MU = 1, LAMBDA = 4;

__host__ __device__ inline float cofactor(const float (&m)[3][3], int i, int j) {
    return m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] - m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
}

// `rest` has a row for each of an element's ten numbers, so that a warp's loads are contiguous.
__host__ __device__ inline void element(int k, const int4 *corners, const float *x, const float *rest, float *totals) {
    const int4 own = corners[k];
    const int nodes[4] = {own.x, own.y, own.z, own.w};
    float b[3][3], f[3][3] = {}, stress[3][3], volume = rest[9 * COUNT + k], determinant = 0;
    for (int i = 0; i < 9; ++i) b[i / 3][i % 3] = rest[i * COUNT + k];
    for (int i = 0; i < 3; ++i)
        for (int c = 0; c < 3; ++c)
            for (int j = 0; j < 3; ++j) f[i][j] += (x[3 * nodes[c + 1] + i] - x[3 * nodes[0] + i]) * b[c][j];
    for (int j = 0; j < 3; ++j) determinant += f[0][j] * cofactor(f, 0, j);
    for (int i = 0; i < 9; ++i)
        stress[i / 3][i % 3] = volume * (MU * f[i / 3][i % 3] + (LAMBDA * (determinant - 1) - MU) * cofactor(f, i / 3, i % 3));
    for (int i = 0; i < 3; ++i) {
        float parts[4] = {};
        for (int c = 0; c < 3; ++c) {
            for (int j = 0; j < 3; ++j) parts[c + 1] -= stress[i][j] * b[c][j];
            parts[0] -= parts[c + 1];
        }
        for (int c = 0; c < 4; ++c) {
#ifdef __CUDA_ARCH__
            atomicAdd(&totals[3 * nodes[c] + i], parts[c]);
#else
            totals[3 * nodes[c] + i] += parts[c];
#endif
        }
    }
}

__global__ void forces(const int4 *__restrict__ corners, const float *__restrict__ x, const float *__restrict__ rest, float *totals) {
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k < COUNT) element(k, corners, x, rest, totals);
}

int main() {
    std::mt19937 random(1);
    const int steps[3] = {1, SIDE + 1, (SIDE + 1) * (SIDE + 1)}, paths[6][2] = {{0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}};
    for (bool is_shuffled : {false, true}) {
        std::vector<int> places(NODES);
        std::iota(places.begin(), places.end(), 0);
        if (is_shuffled) std::shuffle(places.begin(), places.end(), random);
        std::vector<float> x(3 * NODES), rest(10 * COUNT), expected(3 * NODES), found(3 * NODES);
        for (int k = 0; k < 3 * NODES; ++k)
            x[3 * places[k / 3] + k % 3] = k / 3 / steps[k % 3] % (SIDE + 1) + std::uniform_real_distribution<float>(-0.1f, 0.1f)(random);
        std::vector<int4> corners(COUNT);
        for (int k = 0; k < COUNT; ++k) {
            int cell = k / 6, a = paths[k % 6][0], b = paths[k % 6][1];
            int first = cell % SIDE + cell / SIDE % SIDE * steps[1] + cell / (SIDE * SIDE) * steps[2];
            corners[k] = {places[first], places[first + steps[a]], places[first + steps[a] + steps[b]], places[first + 1 + steps[1] + steps[2]]};
            // The inverse of the edges along axes a, a + b and all three.
            rest[a * COUNT + k] = rest[(3 + b) * COUNT + k] = rest[(9 - a - b) * COUNT + k] = 1;
            rest[b * COUNT + k] = rest[(6 - a - b) * COUNT + k] = -1;
            rest[9 * COUNT + k] = 1.0f / 6;
        }
        auto held_corners = upload(corners);
        float *held_x = upload(x), *held_rest = upload(rest), *totals = upload(expected);
        auto work = [&] { forces<<<(COUNT + 255) / 256, 256>>>(held_corners, held_x, held_rest, totals); };
        work();
        cudaMemcpy(found.data(), totals, found.size() * sizeof(float), cudaMemcpyDeviceToHost);
        for (int k = 0; k < COUNT; ++k) element(k, corners.data(), x.data(), rest.data(), expected.data());
        bool is_right = std::equal(found.begin(), found.end(), expected.begin(), [](float a, float b) { return std::abs(a - b) < 1e-3f; });
        std::printf("| CUDA C++ with atomics | forces on tetrahedra%s | %.3f | %s |\n", is_shuffled ? ", shuffled" : "", milliseconds(work), is_right ? "right" : "WRONG");
    }
}
