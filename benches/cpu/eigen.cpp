// Eigen's side of the benchmarks. Matrices are in its default, column-major layout,
// except in `eigen_rows`, which has exactly our storage.
#include <Eigen/Dense>
#include <cstddef>

template <class T, int R, int C> using M = Eigen::Matrix<T, R, C>;

#define PEER(name, A, B, Out, ...)                                                                        \
    extern "C" void name(const void *first, const void *second, void *results, std::size_t count) {      \
        for (std::size_t k = 0; k < count; ++k) {                                                         \
            const auto &a = static_cast<const A *>(first)[k];                                             \
            const auto &b = static_cast<const B *>(second)[k];                                            \
            auto &out = static_cast<Out *>(results)[k];                                                   \
            __VA_ARGS__;                                                                                  \
        }                                                                                                 \
    }

#define SIZE(tag, T, N)                                                                                   \
    using Square_##tag = M<T, N, N>;                                                                      \
    using Column_##tag = M<T, N, 1>;                                                                      \
    PEER(eigen_product_##tag, Square_##tag, Square_##tag, Square_##tag, out.noalias() = a * b)            \
    PEER(eigen_apply_##tag, Square_##tag, Column_##tag, Column_##tag, out.noalias() = a * b)              \
    using Rows_##tag = Eigen::Matrix<T, N, N, Eigen::RowMajor | Eigen::DontAlign>;                        \
    PEER(eigen_rows_##tag, Rows_##tag, Column_##tag, Column_##tag, out.noalias() = a * b)                 \
    PEER(eigen_inverse_##tag, Square_##tag, Square_##tag, Square_##tag, out = a.inverse())

SIZE(f32_2, float, 2)
SIZE(f32_3, float, 3)
SIZE(f32_4, float, 4)
SIZE(f32_6, float, 6)
SIZE(f64_2, double, 2)
SIZE(f64_3, double, 3)
SIZE(f64_4, double, 4)
SIZE(f64_6, double, 6)

// Left vectors, values and right vectors, side by side.
using Factors = M<float, 3, 7>;

PEER(eigen_cholesky, Square_f32_6, Square_f32_6, Square_f32_6, out = a.llt().matrixL())
PEER(eigen_solve_3, Square_f32_3, Column_f32_3, Column_f32_3, out = a.partialPivLu().solve(b))
PEER(eigen_solve_6, Square_f32_6, Column_f32_6, Column_f32_6, out = a.partialPivLu().solve(b))
PEER(eigen_svd, Square_f32_3, Square_f32_3, Factors,
     Eigen::JacobiSVD<Square_f32_3> svd(a, Eigen::ComputeFullU | Eigen::ComputeFullV);
     out << svd.matrixU(), svd.singularValues(), svd.matrixV())
PEER(eigen_symmetric, Square_f32_3, Square_f32_3, Factors,
     Eigen::SelfAdjointEigenSolver<Square_f32_3> solver; solver.computeDirect(a);
     out << solver.eigenvectors(), solver.eigenvalues(), solver.eigenvectors())
