// What the CUDA C++ peers share.
#pragma once
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

void require(bool holds, const char *what) {
    if (!holds) {
        std::fprintf(stderr, "%s failed\n", what);
        std::exit(1);
    }
}

template <class T> T *upload(const std::vector<T> &items) {
    T *buffer;
    require(cudaMalloc(&buffer, items.size() * sizeof(T)) == cudaSuccess, "cudaMalloc");
    cudaMemcpy(buffer, items.data(), items.size() * sizeof(T), cudaMemcpyHostToDevice);
    return buffer;
}

// The median of 21 runs, queued as on the Rust side.
template <class Work> float milliseconds(Work work) {
    std::vector<cudaEvent_t> marks(25);
    for (auto &mark : marks) {
        work();
        cudaEventCreate(&mark);
        cudaEventRecord(mark);
    }
    require(cudaDeviceSynchronize() == cudaSuccess, "the kernel");
    std::vector<float> times(21);
    for (int k = 0; k < 21; ++k) cudaEventElapsedTime(&times[k], marks[k + 3], marks[k + 4]);
    std::sort(times.begin(), times.end());
    return times[10];
}
