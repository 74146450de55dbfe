// Times cuSPARSE's product of a vector and a matrix of 3x3 blocks, in the pattern of a cube of 998,250 tetrahedra.
#include "timing.cuh"
#include <cmath>
#include <cusparse.h>

int main() {
    constexpr int SIDE = 56, NODES = SIDE * SIDE * SIDE;
    std::vector<int> starts = {0}, columns;
    for (int node = 0; node < NODES; ++node) {
        for (int step = -7; step <= 7; ++step) {
            int other = 0, is_inside = 1;
            for (int axis = 0, stride = 1; axis < 3; ++axis, stride *= SIDE) {
                const int at = node / stride % SIDE + (std::abs(step) >> axis & 1) * (step < 0 ? -1 : 1);
                other += at * stride, is_inside &= at >= 0 && at < SIDE;
            }
            if (is_inside) columns.push_back(other);
        }
        starts.push_back(columns.size());
    }
    std::vector<float> blocks(9 * columns.size()), x(3 * NODES);
    for (auto *numbers : {&blocks, &x})
        for (float &number : *numbers) number = std::rand() / float(RAND_MAX);
    float *held = upload(blocks), *given = upload(x), *product = upload(x), one = 1, zero = 0, found, expected = 0;
    int *row_starts = upload(starts), *row_columns = upload(columns);
    cusparseHandle_t handle;
    cusparseMatDescr_t kind;
    cusparseCreate(&handle), cusparseCreateMatDescr(&kind);
    for (const auto order : {CUSPARSE_DIRECTION_ROW, CUSPARSE_DIRECTION_COLUMN}) {
        const float time = milliseconds([&] {
            cusparseSbsrmv(handle, order, CUSPARSE_OPERATION_NON_TRANSPOSE, NODES, NODES, columns.size(), &one, kind, held, row_starts, row_columns, 3, given, &zero, product);
        });
        const bool is_by_rows = order == CUSPARSE_DIRECTION_ROW;
        cudaMemcpy(&found, product, sizeof found, cudaMemcpyDeviceToHost), expected = 0;
        for (int k = 0; k < 3 * starts[1]; ++k) expected += blocks[k / 3 * 9 + k % 3 * (is_by_rows ? 1 : 3)] * x[3 * columns[k / 3] + k % 3];
        require(std::abs(found - expected) < 1e-4f, "the check of the product");
        std::printf("| cuSPARSE's block product, by %s | 998250 | %.4f |\n", is_by_rows ? "rows" : "columns", time);
    }
}
