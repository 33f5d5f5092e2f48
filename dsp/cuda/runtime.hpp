#pragma once

// Owners and error checks for the CUDA runtime.

#include <cuda_runtime_api.h>

#include <memory>

#include "dsp/backend/memory.hpp"

namespace spectrad {

/// Throws "cannot <action>: <CUDA's reason>".
void check_cuda(cudaError_t result, const char* action);

/// Throws unless there is a driver, and a GPU.
void require_driver();
/// Of the current GPU.
int gpu_attribute(cudaDeviceAttr which);
/// 87 for sm_87.
int compute_capability();
/// The most shared memory that a block can be given.
int true_shared_limit_bytes();
/// What kernels cut their work for, which `cut_work_for` may lower.
int multiprocessors();
int shared_limit_bytes();

struct CudaReleaser {
    void operator()(cudaStream_t stream) const noexcept { cudaStreamDestroy(stream); }
    void operator()(cudaEvent_t event) const noexcept { cudaEventDestroy(event); }
};

using CudaStream = std::unique_ptr<CUstream_st, CudaReleaser>;
using CudaEvent = std::unique_ptr<CUevent_st, CudaReleaser>;

CudaStream make_stream();
CudaEvent make_event(unsigned flags);

/// Zero-filled by the time it returns.
DeviceMemory allocate_device(std::size_t bytes);
/// Page-locked, zero-filled host memory.
DeviceMemory allocate_pinned(std::size_t bytes, unsigned flags);
/// The GPU's address for memory pinned with `cudaHostAllocMapped`.
void* device_address(void* mapped);

}  // namespace spectrad
