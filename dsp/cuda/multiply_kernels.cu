// Neighbouring threads take neighbouring bins, so every load is coalesced.

#include <algorithm>

#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/loads.cuh"
#include "dsp/cuda/runtime.hpp"

namespace spectrad {
namespace {

constexpr int tile = 4;
constexpr int tile_warps = 8;
constexpr int slice_bins = 32;
constexpr int most_slices = 32;

__device__ Pair<float> read_only(const Pair<float>* value) {
    const float2 pair = __ldg(reinterpret_cast<const float2*>(value));
    return {pair.x, pair.y};
}

__device__ Pair<double> read_only(const Pair<double>* value) {
    const double2 pair = __ldg(reinterpret_cast<const double2*>(value));
    return {pair.x, pair.y};
}

/// Adds one run of terms. The edges are clamped, so a part tile computes some sums twice and stores them once.
template <typename Real>
__device__ void multiply_tile(const MultiplyOp& op, std::int64_t first_item, std::int64_t first_output,
                              std::int64_t bin, std::int64_t first_term) {
    const auto stride = static_cast<unsigned>(op.stride);
    const auto ring = static_cast<unsigned>(op.input_count) * stride;
    const auto* all_inputs = static_cast<const Pair<Real>*>(op.inputs);
    const Pair<Real>* input = settled(all_inputs + bin);
    const Pair<Real>* weight = op.weight<Real>(first_output, first_term) + bin;
    unsigned input_at[tile];
    unsigned weight_at[tile];
#pragma unroll
    for (int at = 0; at < tile; ++at) {
        input_at[at] =
            op.input<Real>(first_item + at < op.items ? first_item + at : first_item, first_term) - all_inputs;
        weight_at[at] = first_output + at < op.outputs ? at * static_cast<unsigned>(op.terms) * stride : 0;
    }
    const auto terms =
        static_cast<int>(op.terms - first_term < terms_in_a_run ? op.terms - first_term : terms_in_a_run);
    Pair<Real> sums[tile][tile] = {};
#pragma unroll 2
    for (int term = 0; term < terms; ++term, weight += stride) {
        Pair<Real> inputs[tile];
        Pair<Real> weights[tile];
#pragma unroll
        for (int at = 0; at < tile; ++at) {
            inputs[at] = read_only(input + input_at[at]);
            weights[at] = read_only(settled(weight) + weight_at[at]);
            // The second underflows, and so loses, until the ring wraps.
            input_at[at] = min(input_at[at] + stride, input_at[at] + stride - ring);
        }
#pragma unroll
        for (int at = 0; at < tile * tile; ++at) {
            add_product(sums[at / tile][at % tile], inputs[at / tile], weights[at % tile]);
        }
    }
    const auto items = static_cast<int>(op.items - first_item < tile ? op.items - first_item : tile);
    const auto outputs = static_cast<int>(op.outputs - first_output < tile ? op.outputs - first_output : tile);
    Pair<Real>* result = op.result<Real>(first_item, first_output) + bin;
#pragma unroll
    for (int item = 0; item < tile; ++item, result += op.outputs * op.stride) {
#pragma unroll
        for (int output = 0; output < tile; ++output) {
            if (item >= items || output >= outputs) continue;
            if (first_term > 0) add(sums[item][output], result[output * stride]);
            result[output * stride] = sums[item][output];
        }
    }
}

/// For many results: a thread sums a tile of items by outputs, and so uses each load several times. The warps of a
/// block share theirs through the cache, and blocks that run together have the same bins.
template <typename Real>
__global__ void __launch_bounds__(slice_bins* tile_warps, sizeof(Real) == 4 ? 2 : 1)
    tile_kernel(const MultiplyOp op, unsigned item_blocks, unsigned output_blocks) {
    const unsigned output = (blockIdx.x % output_blocks * blockDim.y + threadIdx.y) * tile;
    const unsigned item = (blockIdx.x / output_blocks % item_blocks * blockDim.z + threadIdx.z) * tile;
    const unsigned bin = blockIdx.x / output_blocks / item_blocks * slice_bins + threadIdx.x;
    if (bin >= op.bins || item >= op.items || output >= op.outputs) return;
    for (int term = 0; term < op.terms; term += terms_in_a_run) multiply_tile<Real>(op, item, output, bin, term);
}

/// It counts in 32 bits.
bool suits_tiles(const MultiplyOp& op) {
    const std::int64_t spectra = std::max({op.input_count, tile * op.terms, op.items * op.outputs});
    return op.items >= tile && op.outputs >= tile && spectra * op.stride <= INT32_MAX;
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
    if (suits_tiles(op)) {
        const auto output_tiles = divide_up<unsigned>(grid(op.outputs), tile);
        const auto item_tiles = divide_up<unsigned>(grid(op.items), tile);
        dim3 threads(slice_bins, std::min(output_tiles, 4U));
        threads.z = std::min(item_tiles, tile_warps / threads.y);
        const unsigned item_blocks = divide_up(item_tiles, threads.z);
        const unsigned output_blocks = divide_up(output_tiles, threads.y);
        const unsigned blocks = item_blocks * output_blocks * grid(divide_up<std::int64_t>(op.bins, slice_bins));
        tile_kernel<Real><<<blocks, threads, 0, stream>>>(op, item_blocks, output_blocks);
    } else {
        const auto blocks = divide_up<std::int64_t>(slice_columns(op), slice_bins);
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
