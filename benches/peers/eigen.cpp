// Eigen with fixed sizes. The works are numbered as in `Work`, and matrices are column-major.
#include <Eigen/Dense>

template <class X> static void keep(const X &value) { asm volatile("" : : "r"(&value) : "memory"); }

template <class T, int N> static void run(int work, const T *first, const T *second, T *result, bool checks) {
    using Square = Eigen::Matrix<T, N, N>;
    using Column = Eigen::Matrix<T, N, 1>;
    const auto &a = *reinterpret_cast<const Square *>(first), &b = *reinterpret_cast<const Square *>(second);
    const auto &side = *reinterpret_cast<const Column *>(second);
    auto &square = *reinterpret_cast<Square *>(result);
    auto &column = *reinterpret_cast<Column *>(result);
    switch (work) {
    case 0: square.noalias() = a * b; break;
    case 1: { Eigen::LLT<Square> factor(a); keep(factor); if (checks) square = factor.matrixL(); break; }
    case 2: column = a.partialPivLu().solve(side); break;
    case 3: square = a.inverse(); break;
    case 4: *result = a.determinant(); break;
    case 5: { Eigen::PartialPivLU<Square> factor(a); keep(factor); if (checks) column = factor.solve(side); break; }
    case 6: { Eigen::HouseholderQR<Square> factor(a); keep(factor); if (checks) column = factor.matrixQR().diagonal().cwiseAbs(); break; }
    case 7: { Eigen::SelfAdjointEigenSolver<Square> solver(a); keep(solver); column = solver.eigenvalues(); break; }
    case 8: { Eigen::JacobiSVD<Square> svd(a, Eigen::ComputeFullU | Eigen::ComputeFullV); keep(svd); column = svd.singularValues(); break; }
    case 9: square = a.template triangularView<Eigen::Lower>().solve(b); break;
    }
}

// From 16 up, Eigen's manual recommends divide and conquer, which needs dynamic sizes.
template <class T> static void divide_and_conquer(int n, const T *first, T *result) {
    using Dynamic = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
    static Dynamic a;
    static Eigen::BDCSVD<Dynamic> svd;
    a = Eigen::Map<const Dynamic>(first, n, n);
    svd.compute(a, Eigen::ComputeThinU | Eigen::ComputeThinV);
    Eigen::Map<Dynamic>(result, n, 1) = svd.singularValues();
}

template <class T> static void dispatch(int n, int work, const void *a, const void *b, void *result, bool checks) {
    if (work == 8 && n > 16) return divide_and_conquer(n, (const T *)a, (T *)result);
#define SIZE(N) case N: return run<T, N>(work, (const T *)a, (const T *)b, (T *)result, checks);
    switch (n) { SIZE(8) SIZE(9) SIZE(12) SIZE(15) SIZE(16) SIZE(18) SIZE(24) SIZE(32) }
}

extern "C" void eigen_sized(bool is_double, int n, int work, const void *a, const void *b, void *result, bool checks) {
    (is_double ? dispatch<double> : dispatch<float>)(n, work, a, b, result, checks);
}
