#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/runtime.hpp"
#include "dsp/cuda/warp.cuh"

namespace spectrad {
namespace {

constexpr int focus_points = 4;  ///< Of a thread.
constexpr int focus_bins = 4;    ///< Of a block, whose warps share their points' tables through the cache.

template <int count>
__global__ void __launch_bounds__(warp_size* focus_bins, resident_blocks(count < 8 ? 5 : 4))
    focus_kernel(const FocusOp op) {
    const int first = (blockIdx.x * warp_size + threadIdx.x) * focus_points;
    const int bin = blockIdx.y * focus_bins + threadIdx.y;
    if (first < op.focus.stride && bin < op.snapshots.bins) op.run<count, focus_points>(bin, first);
}

}  // namespace

void launch(cudaStream_t stream, const FocusOp& op) {
    const dim3 grid(divide_up(op.focus.stride, warp_size * focus_points), divide_up(op.snapshots.bins, focus_bins));
    with_count<Snapshots::group>(op.count, [&](auto count) {
        focus_kernel<decltype(count)::value><<<grid, dim3(warp_size, focus_bins), 0, stream>>>(op);
    });
    check_cuda(cudaGetLastError(), "launch the focusing kernel");
}

}  // namespace spectrad
