#pragma once

// Needs no CUDA header, and links in a build without CUDA.

#include <string>

#include "dsp/backend/processor.hpp"

namespace spectrad {

/// Why the calling thread's current GPU cannot be used, or nothing. It changes none of CUDA's settings.
std::string why_no_gpu();

/// How frames are transformed. `fused` leaves to cuFFT the sizes that it lacks.
enum class Kernels { cufft, fused };

/// Works on the calling thread's current GPU.
Processor& cuda_processor(Kernels kernels = Kernels::cufft);

/// What kernels cut their work for. 0 for what the GPU has.
struct alignas(8) GpuSize {
    int multiprocessors = 0;
    int shared_bytes = 0;  ///< Of a block.
};

constexpr GpuSize tx2_size{2, 48 * 1024};

/// For tests and benchmarks.
void cut_work_for(const GpuSize& size);

}  // namespace spectrad
