// Times cutlass::Matrix with one item per thread, and cuBLAS's batched routines.
#include "timing.cuh"
#include <cmath>
#include <cublas_v2.h>
#include <cutlass/matrix.h>
#include <random>

constexpr size_t COUNT = 1 << 24, CHAINS = 1 << 21;

template <class M, int FACTORS> __global__ void product(const M *a, const M *b, M *out) {
    size_t k = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    M result = a[k], factor = b[k];
    for (int step = 0; step < FACTORS; ++step) result = result * factor;
    out[k] = result;
}

template <class M> __global__ void inverse(const M *a, M *out) {
    size_t k = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    out[k] = a[k].inverse();
}

template <int N> void run(cublasHandle_t blas) {
    using M = cutlass::Matrix<float, N, N>;
    std::minstd_rand generator(1);
    std::uniform_real_distribution<float> noise(-0.002f, 0.002f);
    std::vector<M> host(COUNT, M::identity());
    for (auto &m : host) for (auto &entry : m.data) entry += noise(generator);
    M *a = upload(host), *b = upload(host), *out = upload(host);
    std::vector<float *> inputs(COUNT), outputs(COUNT);
    for (size_t k = 0; k < COUNT; ++k) inputs[k] = reinterpret_cast<float *>(a + k), outputs[k] = reinterpret_cast<float *>(out + k);
    float **input_list = upload(inputs), **output_list = upload(outputs), one = 1, zero = 0;
    int *info = upload(std::vector<int>(COUNT));

    // `power` is that of the input which the result should be.
    auto row = [&](const char *peer, const char *work, size_t count, int power, auto launch) {
        cudaMemset(out, 0, COUNT * sizeof(M));
        float time = milliseconds(launch), error = 0;
        M found, expected = M::identity();
        cudaMemcpy(&found, out + count - 1, sizeof(M), cudaMemcpyDeviceToHost);
        for (int k = 0; k < power; ++k) expected = expected * host[count - 1];
        if (power < 0) found = found * host[count - 1];
        for (int k = 0; k < N * N; ++k) error += std::fabs(found.data[k] - expected.data[k]);
        std::printf("| %s | %dx%d %s | %.3f | %s |\n", peer, N, N, work, time, error < 1e-3f ? "right" : "WRONG");
    };
    row("cutlass::Matrix", "product", COUNT, 2, [&] { product<M, 1><<<COUNT / 128, 128>>>(a, b, out); });
    row("cutlass::Matrix", "inverse", COUNT, -1, [&] { inverse<<<COUNT / 128, 128>>>(a, out); });
    if (N == 4) row("cutlass::Matrix", "256 chained products", CHAINS, 257, [&] { product<M, 256><<<CHAINS / 128, 128>>>(a, b, out); });
    row("cuBLAS", "product", COUNT, 2, [&] {
        cublasSgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, reinterpret_cast<float *>(b), N, N * N,
                                  inputs[0], N, N * N, &zero, outputs[0], N, N * N, COUNT);
    });
    row("cuBLAS", "inverse", COUNT, -1, [&] { cublasSmatinvBatched(blas, N, input_list, N, output_list, N, info, COUNT); });
    for (void *buffer : std::vector<void *>{a, b, out, input_list, output_list, info}) cudaFree(buffer);
}

int main() {
    cublasHandle_t blas;
    require(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS, "cublasCreate");
    std::printf("| Peer | Work, f32 | ms | Result |\n|---|---|---|---|\n");
    run<3>(blas);
    run<4>(blas);
}
