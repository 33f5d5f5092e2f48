#include <memory>

#include "bench/gpu/floors.hpp"
#include "dsp/cuda/runtime.hpp"

namespace spectrad {
namespace bench {
namespace {

constexpr int threads = 256;
constexpr int loads_in_flight = 4;

__global__ void empty_kernel() {}

__global__ void read_kernel(uint4* words, std::size_t count) {
    const std::size_t first = std::size_t{blockIdx.x} * threads * loads_in_flight + threadIdx.x;
    unsigned sum = 0;
#pragma unroll
    for (int load = 0; load < loads_in_flight; ++load) {
        const std::size_t index = first + load * threads;
        const uint4 word = index < count ? words[index] : uint4{};
        sum += word.x + word.y + word.z + word.w;
    }
    if (sum == 1) words->x = 0;  // It never is, but the compiler must keep the loads.
}

constexpr int chains = 8;
constexpr int chain_steps = 4096;

__global__ void arithmetic_kernel(float* out, float factor) {
    float values[chains];
#pragma unroll
    for (int chain = 0; chain < chains; ++chain) values[chain] = factor * (threadIdx.x + chain);
#pragma unroll 64
    for (int step = 0; step < chain_steps; ++step) {
#pragma unroll
        for (float& value : values) value = fmaf(value, factor, 1);
    }
#pragma unroll
    for (const float value : values) {
        if (value < 0) *out = value;  // Likewise.
    }
}

void finish(cudaStream_t stream) {
    check_cuda(cudaGetLastError(), "launch a floor's kernel");
    check_cuda(cudaStreamSynchronize(stream), "measure a floor");
}

/// Not zeros, which can move faster than data.
std::shared_ptr<void> filled(std::size_t bytes) {
    DeviceMemory memory = allocate_device(bytes);
    check_cuda(cudaMemset(memory.get(), 0x5a, bytes), "fill memory");
    finish(nullptr);
    return {std::move(memory)};
}

}  // namespace

Lap copy_floor(std::size_t bytes) {
    constexpr std::size_t size = std::size_t{1} << 29U;  // Ten times the largest cache.
    constexpr int copies = 8;
    const auto run = [from = filled(size), to = filled(size)] {
        for (int copy = 0; copy < copies; ++copy) {
            check_cuda(cudaMemcpyAsync(to.get(), from.get(), size, cudaMemcpyDeviceToDevice), "copy within the GPU");
        }
        finish(nullptr);
    };
    return {run, 2.0 * size * copies / static_cast<double>(bytes)};
}

Lap read_floor(std::size_t bytes, int calls) {
    const std::shared_ptr<void> memory = filled(bytes);
    const std::size_t count = bytes / sizeof(uint4);
    const auto blocks = static_cast<unsigned>((count - 1) / (threads * loads_in_flight) + 1);
    const auto run = [=] {
        for (int call = 0; call < calls; ++call) {
            read_kernel<<<blocks, threads>>>(static_cast<uint4*>(memory.get()), count);
        }
        finish(nullptr);
    };
    return {run, static_cast<double>(calls)};
}

Lap arithmetic_floor(double operations) {
    const int blocks = 64 * multiprocessors();
    const auto run = [blocks] {
        arithmetic_kernel<<<blocks, threads>>>(nullptr, 0.5F);
        finish(nullptr);
    };
    return {run, 1.0 * blocks * threads * chains * chain_steps / operations};
}

Lap launch_floor() {
    const std::shared_ptr<CUstream_st> stream = make_stream();
    return {[stream] {
        empty_kernel<<<1, 1, 0, stream.get()>>>();
        finish(stream.get());
    }};
}

}  // namespace bench
}  // namespace spectrad
