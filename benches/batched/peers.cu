// Times cuBLAS's and cuSOLVER's batched routines. Those that overwrite their input get a fresh copy, which is not timed.
#include "../gpu/timing.cuh"
#include <cmath>
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <random>

using Numbers = std::vector<float>;

struct Batch {
    Numbers host;
    float *original, *work, **list;
    Batch(const Numbers &numbers, int size) : host(numbers), original(upload(numbers)), work(upload(numbers)) {
        std::vector<float *> pointers(numbers.size() / size);
        for (size_t k = 0; k < pointers.size(); ++k) pointers[k] = work + k * size;
        list = upload(pointers);
    }
    ~Batch() { cudaFree(original), cudaFree(work), cudaFree(list); }
    void restore() { cudaMemcpyAsync(work, original, host.size() * sizeof(float), cudaMemcpyDeviceToDevice); }
    Numbers first(int size) {
        Numbers numbers(size);
        cudaMemcpy(numbers.data(), work, size * sizeof(float), cudaMemcpyDeviceToHost);
        return numbers;
    }
};

// Whether `left * right` is `expected`, all stored by columns.
bool is_product(int n, int columns, const Numbers &left, const Numbers &right, const Numbers &expected) {
    for (int k = 0; k < n * columns; ++k) {
        double sum = 0;
        for (int l = 0; l < n; ++l) sum += double(left[l * n + k % n]) * right[k / n * n + l];
        if (!(std::fabs(sum - expected[k]) < 2e-3)) return false;
    }
    return true;
}

void run(cublasHandle_t blas, cusolverDnHandle_t solver, int n) {
    int size = n * n, count = (1 << 26) / size, status;
    std::mt19937 generator(1);
    auto random = [&](int each) {
        Numbers numbers(size_t(count) * each);
        for (auto &number : numbers) number = std::uniform_real_distribution<float>(-1, 1)(generator);
        return numbers;
    };
    Batch a(random(size), size), b(random(size), size), c(random(size), size), side(random(n), n);
    Numbers symmetric = a.host, identity(size);
    for (size_t k = 0; k < symmetric.size(); ++k) {
        int i = k % n, j = k % size / n;
        symmetric[k] = i == j ? n : a.host[k - k % size + std::min(i, j) * n + std::max(i, j)];
    }
    for (int k = 0; k < n; ++k) identity[k * n + k] = 1;
    Batch s(symmetric, size);
    int *info = upload(std::vector<int>(count)), *pivots = upload(std::vector<int>(size_t(count) * n));
    float one = 1, zero = 0;

    auto row = [&](const char *peer, const char *title, auto prepare, auto work, auto is_right) {
        float alone = milliseconds(prepare), time = milliseconds([&] { prepare(), work(); }) - alone;
        std::printf("| %s | %dx%d %s f32 | %.3f | %s |\n", peer, n, n, title, time, is_right() ? "right" : "WRONG");
    };
    auto nothing = [] {};
    auto factor = [&] { cublasSgetrfBatched(blas, n, a.list, n, pivots, info, count); };
    auto is_inverse = [&] { return is_product(n, n, a.host, c.first(size), identity); };
    row("cuBLAS", "product", nothing, [&] {
        cublasSgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a.work, n, size, b.work, n, size, &zero, c.work, n, size, count);
    }, [&] { return is_product(n, n, a.host, b.host, c.first(size)); });
    row("cuBLAS matinv", "inverse", nothing, [&] { cublasSmatinvBatched(blas, n, a.list, n, c.list, n, info, count); }, is_inverse);
    c.restore();
    row("cuBLAS getrf, getri", "inverse", [&] { a.restore(); }, [&] {
        factor(), cublasSgetriBatched(blas, n, a.list, n, pivots, c.list, n, info, count);
    }, is_inverse);
    row("cuBLAS getrf, getrs", "solve", [&] { a.restore(), side.restore(); }, [&] {
        factor(), cublasSgetrsBatched(blas, CUBLAS_OP_N, n, 1, a.list, n, pivots, side.list, n, &status, count);
    }, [&] { return is_product(n, 1, a.host, side.first(n), side.host); });
    for (bool is_lower : {true, false}) {
        row(is_lower ? "cuSOLVER, lower" : "cuSOLVER, upper", "Cholesky", [&] { s.restore(); }, [&] {
            cusolverDnSpotrfBatched(solver, is_lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER, n, s.list, n, info, count);
        }, [&] {
            Numbers found = s.first(size), lower(size), upper(size);
            for (int i = 0; i < n; ++i)
                for (int j = 0; j <= i; ++j) lower[j * n + i] = upper[i * n + j] = found[is_lower ? j * n + i : i * n + j];
            return is_product(n, n, lower, upper, s.host);
        });
    }
    cudaFree(info), cudaFree(pivots);
}

int main() {
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    require(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS && cusolverDnCreate(&solver) == CUSOLVER_STATUS_SUCCESS, "a handle");
    for (int n : {9, 12, 15, 16, 24, 32}) run(blas, solver, n);
}
