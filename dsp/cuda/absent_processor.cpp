// Takes the place of the CUDA processor in a build without CUDA.

#include <stdexcept>

#include "dsp/cuda/cuda_processor.hpp"

namespace spectrad {

std::string why_no_gpu() {
    return "this build has no CUDA";
}

Processor& cuda_processor(Kernels /*kernels*/) {
    throw std::runtime_error(why_no_gpu());
}

void cut_work_for(const GpuSize& /*size*/) {}

}  // namespace spectrad
