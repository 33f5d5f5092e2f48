// A thread sums a few places of a group of kernels, and so uses each load several times. Neighbouring threads take
// neighbouring places.

#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/loads.cuh"
#include "dsp/cuda/runtime.hpp"
#include "dsp/cuda/warp.cuh"

namespace spectrad {
namespace {

constexpr int direct_threads = 128;
constexpr int places_each = 4;

using Sums = float[DirectOp::group][places_each];

/// Where the kernels' first terms lie for each of a thread's places.
template <bool is_padded>
struct Corners {
    int rows[places_each];
    int columns[places_each];

    /// Adds row `down` of one channel of a group of kernels, whose input begins at `first_row`.
    __device__ __forceinline__ void add_row(const DirectOp& op, int first_row, int down, const float4* weights,
                                            Sums& sums) const {
        const float* inputs[places_each];
#pragma unroll
        for (int at = 0; at < places_each; ++at) {
            inputs[at] = settled(op.in + ((first_row + down + rows[at]) * op.columns.input + columns[at]));
        }
#pragma unroll 5
        for (int across = 0; across < op.columns.kernel; ++across, weights += 2) {
            const float4 low = __ldg(weights);
            const float4 high = __ldg(weights + 1);
            const float factors[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
            for (int at = 0; at < places_each; ++at) {
                const bool is_inside = static_cast<unsigned>(rows[at] + down) < op.rows.input &&
                                       static_cast<unsigned>(columns[at] + across) < op.columns.input;
                const float value = !is_padded || is_inside ? __ldg(inputs[at] + across) : 0;
#pragma unroll
                for (int member = 0; member < DirectOp::group; ++member) sums[member][at] += factors[member] * value;
            }
        }
    }
};

template <bool is_padded>
__global__ void __launch_bounds__(direct_threads, resident_blocks(5)) direct_kernel(const DirectOp op) {
    const int places = op.rows.output * op.columns.output;
    const int spacing = divide_up(places, places_each);
    const int thread = blockIdx.x * direct_threads + threadIdx.x;
    const int item = thread / spacing;
    if (item >= op.items) return;
    const int first_place = thread - item * spacing;

    Corners<is_padded> corners;
#pragma unroll
    for (int at = 0; at < places_each; ++at) {
        const int place = min(first_place + at * spacing, places - 1);
        corners.rows[at] = place / op.columns.output - op.rows.padding;
        corners.columns[at] = place % op.columns.output - op.columns.padding;
    }
    const int terms = op.channels * op.rows.kernel * op.columns.kernel;
    for (int kernel = blockIdx.y * DirectOp::group; kernel < op.kernels; kernel += gridDim.y * DirectOp::group) {
        Sums sums = {};
        const auto* weights = reinterpret_cast<const float4*>(op.weights + kernel * terms);
        for (int line = 0, down = 0, first_row = item * op.channels * op.rows.input;
             line < op.channels * op.rows.kernel; ++line, weights += 2 * op.columns.kernel) {
            corners.add_row(op, first_row, down, weights, sums);
            if (++down < op.rows.kernel) continue;
            down = 0;
            first_row += op.rows.input;
        }
        float* out = op.out + ((item * op.kernels + kernel) * places + first_place);
#pragma unroll
        for (int member = 0; member < DirectOp::group; ++member, out += places) {
            if (kernel + member >= op.kernels) break;
#pragma unroll
            for (int at = 0; at < places_each; ++at) {
                if (first_place + at * spacing < places) write_once(out + at * spacing, sums[member][at]);
            }
        }
    }
}

}  // namespace

void launch(cudaStream_t stream, const DirectOp& op) {
    const auto is_padded = [](const DirectOp::Side& side) { return side.output + side.kernel - 1 > side.input; };
    const int threads = op.items * divide_up(op.rows.output * op.columns.output, places_each);
    const int groups = divide_up(op.kernels, int{DirectOp::group});
    const dim3 grid(divide_up(threads, direct_threads), groups < 0xFFFF ? groups : 0xFFFF);
    const auto kernel = is_padded(op.rows) || is_padded(op.columns) ? direct_kernel<true> : direct_kernel<false>;
    kernel<<<grid, direct_threads, 0, stream>>>(op);
    check_cuda(cudaGetLastError(), "launch the convolving kernel");
}

}  // namespace spectrad
