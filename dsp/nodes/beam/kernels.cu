#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/runtime.hpp"

namespace spectrad {
namespace {

constexpr int beam_threads = 64;

/// With the channels known, a thread's whole system is in its registers.
template <int channels>
__global__ void small_beam_kernel(const SmallBeamOp op) {
    const int bin = blockIdx.x * beam_threads + threadIdx.x;
    if (bin < op.columns()) op.run(channels, blockIdx.y, bin);
}

}  // namespace

void launch(cudaStream_t stream, const SmallBeamOp& op) {
    const dim3 grid(divide_up(op.columns(), beam_threads), op.rows());
    with_count<SmallBeamOp::most_channels>(op.in.channels, [&](auto channels) {
        small_beam_kernel<decltype(channels)::value><<<grid, beam_threads, 0, stream>>>(op);
    });
    check_cuda(cudaGetLastError(), "launch the beam kernel");
}

}  // namespace spectrad
