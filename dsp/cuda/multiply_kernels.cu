// Neighbouring threads take neighbouring bins, so every load is coalesced.

#include <algorithm>

#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/runtime.hpp"

namespace spectrad {
namespace {

constexpr int tile = 4;
constexpr int tile_warps = 4;
constexpr int slice_bins = 32;
constexpr int most_slices = 32;

/// Adds one run of terms. The edges are clamped, so a part tile computes some sums twice and stores them once.
template <typename Real>
__device__ void multiply_tile(const MultiplyOp& op, std::int64_t first_item, std::int64_t first_output,
                              std::int64_t bin, std::int64_t first_term) {
    const Pair<Real>* input[tile];
    const Pair<Real>* weight[tile];
#pragma unroll
    for (int at = 0; at < tile; ++at) {
        input[at] = op.input<Real>(first_item + at < op.items ? first_item + at : first_item, first_term) + bin;
        weight[at] =
            op.weight<Real>(first_output + at < op.outputs ? first_output + at : first_output, first_term) + bin;
    }
    const std::int64_t ring = op.input_count * op.stride;
    const Pair<Real>* ring_end = static_cast<const Pair<Real>*>(op.inputs) + ring;
    const auto terms =
        static_cast<int>(op.terms - first_term < terms_in_a_run ? op.terms - first_term : terms_in_a_run);
    Pair<Real> sums[tile][tile] = {};
#pragma unroll 2
    for (int term = 0; term < terms; ++term) {
        Pair<Real> inputs[tile];
        Pair<Real> weights[tile];
#pragma unroll
        for (int at = 0; at < tile; ++at) {
            inputs[at] = *input[at];
            weights[at] = *weight[at];
            input[at] += op.stride;
            weight[at] += op.stride;
            if (input[at] >= ring_end) input[at] -= ring;
        }
#pragma unroll
        for (int at = 0; at < tile * tile; ++at) {
            add_product(sums[at / tile][at % tile], inputs[at / tile], weights[at % tile]);
        }
    }
#pragma unroll
    for (int at = 0; at < tile * tile; ++at) {
        const std::int64_t item = first_item + at / tile;
        const std::int64_t output = first_output + at % tile;
        if (item >= op.items || output >= op.outputs) continue;
        Pair<Real>& total = op.result<Real>(item, output)[bin];
        if (first_term > 0) add(sums[at / tile][at % tile], total);
        total = sums[at / tile][at % tile];
    }
}

/// For many results: a thread sums a tile of items by outputs, and so uses each load several times. A block takes all
/// the tiles of a few bins, or a share of them, so that its loads mostly find the cache.
template <typename Real>
__global__ void __launch_bounds__(slice_bins* tile_warps) tile_kernel(const MultiplyOp op) {
    const std::int64_t bin = std::int64_t{blockIdx.x} * slice_bins + threadIdx.x;
    if (bin >= op.bins) return;
    for (std::int64_t item = std::int64_t{blockIdx.y} * tile; item < op.items; item += gridDim.y * tile) {
        for (std::int64_t output = (std::int64_t{blockIdx.z} * blockDim.y + threadIdx.y) * tile; output < op.outputs;
             output += gridDim.z * blockDim.y * tile) {
            for (std::int64_t term = 0; term < op.terms; term += terms_in_a_run) {
                multiply_tile<Real>(op, item, output, bin, term);
            }
        }
    }
}

/// Does not push out of the cache what will be read again.
__device__ Pair<float> read_once(const Pair<float>* value) {
    const float2 pair = __ldcs(reinterpret_cast<const float2*>(value));
    return {pair.x, pair.y};
}

__device__ Pair<double> read_once(const Pair<double>* value) {
    return *value;
}

/// The bins of every item and pair of outputs, end to end.
__host__ __device__ std::int64_t slice_columns(const MultiplyOp& op) {
    return op.items * divide_up<std::int64_t>(op.outputs, 2) * op.bins;
}

/// For few results of many terms, where reading the weights is nearly all of the work. Each warp of a block sums a
/// slice of the terms, for two outputs.
template <typename Real>
__global__ void __launch_bounds__(slice_bins* most_slices) slice_kernel(const MultiplyOp op) {
    __shared__ Pair<Real> slices[2][most_slices][slice_bins];
    const std::int64_t columns = slice_columns(op);
    for (std::int64_t first = std::int64_t{blockIdx.x} * slice_bins; first < columns;
         first += std::int64_t{gridDim.x} * slice_bins) {
        const std::int64_t column = first + threadIdx.x < columns ? first + threadIdx.x : first;
        const std::int64_t bin = column % op.bins;
        const std::int64_t item = column / op.bins % op.items;
        const std::int64_t output = column / op.bins / op.items * 2;
        const int outputs = output + 1 < op.outputs ? 2 : 1;

        const std::int64_t step = blockDim.y * op.stride;
        const std::int64_t to_second = (outputs - 1) * op.terms * op.stride;
        const Pair<Real>* weight = op.weight<Real>(output, threadIdx.y) + bin;
        const std::int64_t before_wrap = op.input_count - op.first_input - item * op.input_step;
        Pair<Real> sums[2] = {};
        for (std::int64_t term = threadIdx.y; term < op.terms;) {
            const std::int64_t end = term < before_wrap && before_wrap < op.terms ? before_wrap : op.terms;
            const Pair<Real>* input = op.input<Real>(item, term) + bin;
            const int count = divide_up<int>(end - term, blockDim.y);
#pragma unroll 4
            for (int at = 0; at < count; ++at, input += step, weight += step) {
                const Pair<Real> value = *input;
                add_product(sums[0], value, read_once(weight));
                add_product(sums[1], value, read_once(weight + to_second));
            }
            term += count * blockDim.y;
        }
        for (int at = 0; at < 2; ++at) slices[at][threadIdx.y][threadIdx.x] = sums[at];
        __syncthreads();
        for (int at = threadIdx.y; at < outputs && first + threadIdx.x < columns; at += blockDim.y) {
            Pair<Real> sum{0, 0};
            for (unsigned slice = 0; slice < blockDim.y; ++slice) add(sum, slices[at][slice][threadIdx.x]);
            op.result<Real>(item, output + at)[bin] = sum;
        }
        __syncthreads();
    }
}

template <typename Real>
void launch_multiply(cudaStream_t stream, const MultiplyOp& op) {
    const auto grid = [](std::int64_t blocks) {
        return static_cast<unsigned>(std::min<std::int64_t>(blocks, 1 << 30));
    };
    if (op.items >= tile && op.outputs >= tile) {
        // As few shares as fill the GPU.
        static const std::int64_t wanted_blocks = 32 * gpu_attribute(cudaDevAttrMultiProcessorCount);
        const auto output_tiles = divide_up<std::int64_t>(op.outputs, tile);
        const auto warps = std::min<std::int64_t>(output_tiles, tile_warps);
        const auto columns = divide_up<std::int64_t>(op.bins, slice_bins);
        const auto item_shares = std::min(divide_up<std::int64_t>(op.items, tile), divide_up(wanted_blocks, columns));
        const auto output_shares =
            std::min(divide_up(output_tiles, warps), divide_up(wanted_blocks, columns * item_shares));
        tile_kernel<Real>
            <<<dim3(grid(columns), grid(item_shares), grid(output_shares)), dim3(slice_bins, grid(warps)), 0, stream>>>(
                op);
    } else {
        const std::int64_t blocks = divide_up<std::int64_t>(slice_columns(op), slice_bins);
        const auto slices =
            static_cast<unsigned>(std::min<std::int64_t>(divide_up<std::int64_t>(op.terms, 8), most_slices));
        slice_kernel<Real><<<grid(blocks), dim3(slice_bins, slices), 0, stream>>>(op);
    }
    check_cuda(cudaGetLastError(), "launch the multiplying kernel");
}

}  // namespace

void launch(cudaStream_t stream, const MultiplyOp& op) {
    return op.precision == Precision::float64 ? launch_multiply<double>(stream, op)
                                              : launch_multiply<float>(stream, op);
}

}  // namespace spectrad
