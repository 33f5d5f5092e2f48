#include "dsp/cuda/runtime.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <stdexcept>
#include <string>

#include "dsp/cuda/cuda_processor.hpp"

namespace spectrad {
namespace {

std::atomic<GpuSize> assumed_size{GpuSize{}};

}  // namespace

void check_cuda(cudaError_t result, const char* action) {
    if (result == cudaSuccess) return;
    cudaGetLastError();  // Or the next launch would be blamed for it.
    throw std::runtime_error(std::string{"cannot "} + action + ": " + cudaGetErrorString(result) + " (CUDA error " +
                             std::to_string(result) + ")");
}

void require_driver() {
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaErrorInsufficientDriver) {
        throw std::runtime_error("no NVIDIA driver, or one too old for this build");
    }
    check_cuda(error, "find a GPU");
}

int gpu_attribute(cudaDeviceAttr which) {
    int device = 0;
    int value = 0;
    check_cuda(cudaGetDevice(&device), "find the current GPU");
    check_cuda(cudaDeviceGetAttribute(&value, which, device), "read a GPU attribute");
    return value;
}

void cut_work_for(const GpuSize& size) {
    assumed_size = size;
}

int multiprocessors() {
    // The first GPU's, to keep a hop quick. It decides only speed.
    static const int count = gpu_attribute(cudaDevAttrMultiProcessorCount);
    const int assumed = assumed_size.load().multiprocessors;
    return assumed > 0 ? assumed : count;
}

int true_shared_limit_bytes() {
    return std::max(gpu_attribute(cudaDevAttrMaxSharedMemoryPerBlock),
                    gpu_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
}

int shared_limit_bytes() {
    const int assumed = assumed_size.load().shared_bytes;
    return assumed > 0 ? assumed : true_shared_limit_bytes();
}

int compute_capability() {
    return 10 * gpu_attribute(cudaDevAttrComputeCapabilityMajor) + gpu_attribute(cudaDevAttrComputeCapabilityMinor);
}

CudaStream make_stream() {
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a CUDA stream");
    return CudaStream{stream};
}

CudaEvent make_event(unsigned flags) {
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreateWithFlags(&event, flags | cudaEventDisableTiming), "create a CUDA event");
    return CudaEvent{event};
}

DeviceMemory allocate_device(std::size_t bytes) {
    void* block = nullptr;
    check_cuda(cudaMalloc(&block, bytes), "allocate GPU memory");
    DeviceMemory memory{block, [](void* owned) { cudaFree(owned); }};
    if (bytes > 0) check_cuda(cudaMemset(block, 0, bytes), "clear GPU memory");
    // That went to the default stream, which others may not wait for.
    check_cuda(cudaStreamSynchronize(nullptr), "clear GPU memory");
    return memory;
}

DeviceMemory allocate_pinned(std::size_t bytes, unsigned flags) {
    void* block = nullptr;
    check_cuda(cudaHostAlloc(&block, bytes, flags), "allocate pinned memory");
    std::memset(block, 0, bytes);
    return {block, [](void* owned) { cudaFreeHost(owned); }};
}

void* device_address(void* mapped) {
    void* address = nullptr;
    check_cuda(cudaHostGetDevicePointer(&address, mapped, 0), "map host memory into the GPU");
    return address;
}

}  // namespace spectrad
