// libxsmm's generated products, and BLASFEO's Cholesky on matrices that are already in its own layout.
#include <blasfeo.h>
#include <libxsmm.h>

extern "C" void *xsmm_product(bool is_double, int n) {
    const double zero = 0;
    const float single_zero = 0;
    const int no_prefetch = LIBXSMM_PREFETCH_NONE;
    if (is_double) return (void *)libxsmm_dmmdispatch(n, n, n, 0, 0, 0, 0, &zero, 0, &no_prefetch);
    return (void *)libxsmm_smmdispatch(n, n, n, 0, 0, 0, 0, &single_zero, 0, &no_prefetch);
}

#define PACKED(p, T)                                                          \
    static void *pack_##p(int n, T *a) {                                      \
        auto *packed = new blasfeo_##p##mat;                                  \
        blasfeo_allocate_##p##mat(n, n, packed);                              \
        blasfeo_pack_##p##mat(n, n, a, n, packed, 0, 0);                      \
        return packed;                                                        \
    }                                                                         \
    static void cholesky_##p(int n, void *a, void *factor, T *unpacked) {     \
        auto *lower = (blasfeo_##p##mat *)factor;                             \
        blasfeo_##p##potrf_l(n, (blasfeo_##p##mat *)a, 0, 0, lower, 0, 0);    \
        if (unpacked) blasfeo_unpack_##p##mat(n, n, lower, 0, 0, unpacked, n); \
    }
PACKED(d, double)
PACKED(s, float)

extern "C" void *blasfeo_packed(bool is_double, int n, void *a) {
    return is_double ? pack_d(n, (double *)a) : pack_s(n, (float *)a);
}

extern "C" void blasfeo_cholesky(bool is_double, int n, void *a, void *factor, void *unpacked) {
    is_double ? cholesky_d(n, a, factor, (double *)unpacked) : cholesky_s(n, a, factor, (float *)unpacked);
}
