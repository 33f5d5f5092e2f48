#include <stdexcept>

#include "dsp/cuda/buffers.hpp"
#include "dsp/cuda/cuda_lane.hpp"
#include "dsp/cuda/cuda_processor.hpp"
#include "dsp/cuda/gpu.hpp"

namespace spectrad {
namespace {

class CudaBackend final : public Backend {
public:
    CudaBackend(MemoryMode memory, Kernels kernels)
        : kernels_(kernels),
          even_(&odd_, memory != MemoryMode::mapped),
          odd_(&even_, memory != MemoryMode::mapped),
          buffers_(memory, streams()) {}

    Lane& lane(int index) override { return index == 0 ? even_ : odd_; }
    Processor& processor() override { return cuda_processor(kernels_); }
    std::unique_ptr<SharedBuffer> share(std::size_t bytes) override { return buffers_.share(bytes); }

private:
    LaneStreams streams() const { return {even_.stream(), odd_.stream()}; }

    Kernels kernels_;
    CudaLane even_;
    CudaLane odd_;
    CudaBuffers buffers_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(MemoryMode memory, Kernels kernels) {
    const GpuSearch search = find_gpu();
    if (!search.found) throw std::runtime_error(search.why_not);
    return std::make_unique<CudaBackend>(memory, kernels);
}

}  // namespace spectrad
