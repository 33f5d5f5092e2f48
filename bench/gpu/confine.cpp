#include "bench/gpu/confine.hpp"

#include <cuda.h>

#include <stdexcept>
#include <string>

#include "dsp/cuda/gpu.hpp"
#include "dsp/cuda/runtime.hpp"

namespace spectrad::bench {

#if CUDART_VERSION >= 12050
namespace {

/// Looked up, so that the program starts without a driver.
template <typename Function, typename... Arguments>
void call_driver(const std::string& name, Arguments... arguments) {
    void* address = nullptr;
    check_cuda(cudaGetDriverEntryPointByVersion(name.c_str(), &address, 12050, cudaEnableDefault, nullptr),
               "look into the driver");
    if (address == nullptr || reinterpret_cast<Function*>(address)(arguments...) != CUDA_SUCCESS) {
        throw std::runtime_error("cannot confine the work: " + name + " failed");
    }
}

}  // namespace

#define CALL_DRIVER(function, ...) call_driver<decltype(function)>(#function, __VA_ARGS__)

void confine_to(int multiprocessors) {
    if (!find_gpu().found) throw std::runtime_error(find_gpu().why_not);
    CUdevResource whole{};
    CUdevResource part{};
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    CUgreenCtx green = nullptr;
    CUcontext context = nullptr;
    CALL_DRIVER(cuDeviceGetDevResource, 0, &whole, CU_DEV_RESOURCE_TYPE_SM);
    CALL_DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &whole, nullptr, 0, multiprocessors);
    if (static_cast<int>(part.sm.smCount) != multiprocessors) {
        throw std::runtime_error("this GPU cannot be split so; try " + std::to_string(part.sm.smCount));
    }
    CALL_DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
    CALL_DRIVER(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    CALL_DRIVER(cuCtxFromGreenCtx, &context, green);
    CALL_DRIVER(cuCtxSetCurrent, context);
    cut_work_for({multiprocessors, 0});
}
#else
void confine_to(int /*multiprocessors*/) {
    throw std::runtime_error("confining the work takes CUDA 12.5 or later");
}
#endif

}  // namespace spectrad::bench
