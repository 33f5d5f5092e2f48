#include "dsp/cuda/cuda_processor.hpp"

#include <stdexcept>

#include "dsp/cuda/cufft_fft.hpp"
#include "dsp/cuda/fused_forms.hpp"
#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/runtime.hpp"

namespace spectrad {
namespace {

/// cuFFT needs the thread to have a context, and does not give it one.
void open_on_this_thread() {
    thread_local bool is_open = false;
    if (!is_open) check_cuda(cudaFree(nullptr), "open the GPU");
    is_open = true;
}

class CudaProcessor final : public Processor {
public:
    explicit CudaProcessor(Kernels kernels) : kernels_(kernels) {}

    DeviceMemory allocate(std::size_t bytes) override { return allocate_device(bytes); }

    void copy(void* to, const void* from, std::size_t bytes, GpuStream stream) override {
        if (bytes > 0) {
            check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copy to or from the GPU");
        }
        wait(stream);
    }

    bool can_address(const void* memory) const override {
        cudaPointerAttributes attributes{};
        const cudaError_t result = cudaPointerGetAttributes(&attributes, memory);
        if (result == cudaErrorInvalidValue) {  // How CUDA 10 answers for ordinary host memory.
            cudaGetLastError();
            return false;
        }
        check_cuda(result, "look up an address");
        return attributes.type != cudaMemoryTypeUnregistered;
    }

    std::size_t memory_bytes() const override {
        std::size_t free = 0;
        std::size_t total = 0;
        check_cuda(cudaMemGetInfo(&free, &total), "read the GPU's memory size");
        return total;
    }

    void enter() override {
        open_on_this_thread();
        cudaGetLastError();  // Or our next launch would be blamed for an error of the caller's.
    }

    void run(const Operation& operation, GpuStream stream) override {
        std::visit([&](const auto& op) { launch(stream, op); }, operation);
    }

    void wait(GpuStream stream) override { check_cuda(cudaStreamSynchronize(stream), "finish work on the GPU"); }

    std::unique_ptr<Fft> plan_fft(const FftShape& shape, const std::vector<std::int64_t>& counts) override {
        if (shape.precision == Precision::float16 && compute_capability() < 53) {
            throw std::invalid_argument("half precision needs a GPU of compute capability 5.3 or more; use float");
        }
        return plan_cufft(shape, counts);
    }

    std::size_t fft_workspace_bytes(const FftShape& shape, std::int64_t count) override {
        return cufft_workspace_bytes(shape, count);
    }

    bool fuses(int fft_size) const override {
        return kernels_ == Kernels::fused && large_kernel_bytes(fft_size) <= shared_limit_bytes();
    }
    bool inverts_planes(std::int64_t rows, std::int64_t columns) const override {
        return has_planes_kernel(rows, columns);
    }
    bool sums_directly() const override { return true; }

private:
    Kernels kernels_;
};

}  // namespace

std::string why_no_gpu() {
    try {
        require_driver();
        open_on_this_thread();
        if (kernels_fit_gpu()) return {};
        return "this build has no code for the GPU; rebuild with -DCMAKE_CUDA_ARCHITECTURES=" +
               std::to_string(compute_capability());
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

Processor& cuda_processor(Kernels kernels) {
    static CudaProcessor with_cufft{Kernels::cufft};
    static CudaProcessor fused{Kernels::fused};
    return kernels == Kernels::fused ? fused : with_cufft;
}

}  // namespace spectrad
