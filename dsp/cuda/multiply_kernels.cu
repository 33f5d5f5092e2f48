// Neighbouring threads take neighbouring bins, so every load is coalesced. A thread sums a tile of items by outputs,
// and so uses each load several times.

#include <algorithm>

#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/loads.cuh"
#include "dsp/cuda/runtime.hpp"
#include "dsp/cuda/warp.cuh"

namespace spectrad {
namespace {

constexpr int tile = 4;
constexpr int tile_bins = 32;
constexpr int slice_bins = 16;

/// A TX2 has registers for no more.
template <typename Real>
constexpr int block_threads = 1024 / sizeof(Real);

/// Of `items` by `tile` results of one bin. The edges are clamped, so a part tile computes some sums twice.
template <typename Real, typename Index, int items, int in_flight>
struct Tile {
    Pair<Real> sums[items][tile] = {};

    /// Of `count` terms, `step` apart.
    __device__ __forceinline__ Tile(const MultiplyOp& op, Index item, Index output, Index bin, Index term, int step,
                                    int count) {
        const auto stride = static_cast<Index>(op.stride);
        const auto ring = static_cast<Index>(op.input_count) * stride;
        const Pair<Real>* input = settled(static_cast<const Pair<Real>*>(op.inputs) + bin);
        const Pair<Real>* weight = op.weight<Real>(output, term) + bin;
        // The second underflows, and so loses, until the ring wraps.
        const auto wrapped = [ring](Index place) { return min(place, place - ring); };
        Index input_at[items];
        Index weight_at[tile];
#pragma unroll
        for (int at = 0; at < items; ++at) {
            const Index own = item + at < static_cast<Index>(op.items) ? item + at : item;
            input_at[at] =
                wrapped((static_cast<Index>(op.first_input) + own * static_cast<Index>(op.input_step) + term) * stride);
        }
#pragma unroll
        for (int at = 0; at < tile; ++at) {
            weight_at[at] =
                output + at < static_cast<Index>(op.outputs) ? at * static_cast<Index>(op.weight_step) * stride : 0;
        }
#pragma unroll in_flight
        for (; count > 0; --count, weight += step * stride) {
            Pair<Real> inputs[items];
            Pair<Real> weights[tile];
#pragma unroll
            for (int at = 0; at < items; ++at) {
                inputs[at] = read_only(input + input_at[at]);
                input_at[at] = wrapped(input_at[at] + step * stride);
            }
#pragma unroll
            for (int at = 0; at < tile; ++at) weights[at] = read_only(settled(weight) + weight_at[at]);
#pragma unroll
            for (int at = 0; at < items * tile; ++at) {
                add_product(sums[at / tile][at % tile], inputs[at / tile], weights[at % tile]);
            }
        }
    }
};

/// What a run of terms is added to.
template <typename Real>
__device__ const Pair<Real>* earlier_sums(const MultiplyOp& op, std::int64_t first_term) {
    return static_cast<const Pair<Real>*>(first_term > 0 ? op.out : op.addends);
}

/// For many results. The warps of a block share their loads through the cache, and it keeps to the same weights.
template <typename Real>
__global__ void __launch_bounds__(block_threads<Real>, resident_blocks(2))
    tile_kernel(const MultiplyOp op, unsigned output_blocks) {
    const auto items = static_cast<unsigned>(op.items);
    const auto outputs = static_cast<unsigned>(op.outputs);
    const auto stride = static_cast<unsigned>(op.stride);
    const unsigned output = (blockIdx.x % output_blocks * blockDim.y + threadIdx.y) * tile;
    const unsigned bin = blockIdx.x / output_blocks * tile_bins + threadIdx.x;
    if (bin >= op.bins || output >= outputs) return;
    const unsigned item_step = gridDim.y * blockDim.z * tile;
    for (unsigned item = (blockIdx.y * blockDim.z + threadIdx.z) * tile; item < items; item += item_step) {
        for (unsigned term = 0; term < op.terms; term += terms_in_a_run) {
            const int count = min(static_cast<int>(op.terms - term), int{terms_in_a_run});
            Tile<Real, unsigned, tile, 2> own{op, item, output, bin, term, 1, count};
            const Pair<Real>* earlier = earlier_sums<Real>(op, term);
            const unsigned first = (item * outputs + output) * stride + bin;
            auto* out = static_cast<Pair<Real>*>(op.out);
            const auto offset = [&](int at) { return first + (at / tile * outputs + at % tile) * stride; };
            const auto is_kept = [&](int at) { return item + at / tile < items && output + at % tile < outputs; };
            if (earlier != nullptr) {
#pragma unroll
                for (int at = 0; at < tile * tile; ++at) {
                    if (is_kept(at)) add(own.sums[at / tile][at % tile], earlier[offset(at)]);
                }
            }
#pragma unroll
            for (int at = 0; at < tile * tile; ++at) {
                if (is_kept(at)) out[offset(at)] = own.sums[at / tile][at % tile];
            }
        }
    }
}

/// The bins of every tile, end to end.
__host__ __device__ std::int64_t slice_columns(const MultiplyOp& op, std::int64_t items) {
    return divide_up(op.items, items) * divide_up<std::int64_t>(op.outputs, tile) * op.bins;
}

/// For few results of many terms. Each line of a block sums a slice of the terms.
template <typename Real, typename Index, int items>
__global__ void __launch_bounds__(block_threads<Real>, resident_blocks(2)) slice_kernel(const MultiplyOp op) {
    __shared__ Pair<Real> slices[tile][block_threads<Real> / slice_bins][slice_bins];
    const auto bins = static_cast<Index>(op.bins);
    const auto output_tiles = divide_up<Index>(op.outputs, tile);
    const Index column = static_cast<Index>(blockIdx.x) * slice_bins + threadIdx.x;
    const bool is_kept = column / bins / output_tiles * items < op.items;
    const Index bin = column % bins;
    const Index output = column / bins % output_tiles * tile;
    const Index item = is_kept ? column / bins / output_tiles * items : 0;
    for (Index first = 0; first < op.terms; first += terms_in_a_run * blockDim.y) {
        const Index left = min(static_cast<Index>(op.terms - first), static_cast<Index>(terms_in_a_run * blockDim.y));
        const int count = divide_up<int>(static_cast<int>(left) - threadIdx.y, blockDim.y);
        const Tile<Real, Index, items, 4> own{
            op, item, output, bin, first + threadIdx.y, static_cast<int>(blockDim.y), count};
        const Pair<Real>* earlier = earlier_sums<Real>(op, first);
#pragma unroll
        for (int row = 0; row < items; ++row) {
#pragma unroll
            for (int at = 0; at < tile; ++at) slices[at][threadIdx.y][threadIdx.x] = own.sums[row][at];
            __syncthreads();
            for (unsigned at = threadIdx.y; at < tile && is_kept; at += blockDim.y) {
                if (item + row >= op.items || output + at >= op.outputs) break;
                const std::int64_t place = op.result_at(item + row, output + at) + bin;
                Pair<Real> sum = earlier != nullptr ? earlier[place] : Pair<Real>{0, 0};
#pragma unroll 8
                for (unsigned slice = 0; slice < blockDim.y; ++slice) add(sum, slices[at][slice][threadIdx.x]);
                static_cast<Pair<Real>*>(op.out)[place] = sum;
            }
            __syncthreads();
        }
    }
}

template <typename Real>
void launch_tiles(cudaStream_t stream, const MultiplyOp& op) {
    const auto output_tiles = divide_up<unsigned>(op.outputs, tile);
    const auto item_tiles = divide_up<unsigned>(op.items, tile);
    dim3 threads(tile_bins, std::min(output_tiles, 4U));
    threads.z = std::min(item_tiles, block_threads<Real> / tile_bins / threads.y);
    const unsigned output_blocks = divide_up(output_tiles, threads.y);
    dim3 grid(output_blocks * divide_up<unsigned>(op.bins, tile_bins));
    grid.y = std::min(divide_up(item_tiles, threads.z), divide_up<unsigned>(7 * multiprocessors(), grid.x));
    tile_kernel<Real><<<grid, threads, 0, stream>>>(op, output_blocks);
}

template <typename Real, typename Index, int items>
void launch_slices(cudaStream_t stream, const MultiplyOp& op) {
    const auto blocks = static_cast<unsigned>(divide_up<std::int64_t>(slice_columns(op, items), slice_bins));
    const std::int64_t most = block_threads<Real> / slice_bins;
    const auto slices = static_cast<unsigned>(std::min(divide_up<std::int64_t>(op.terms, 4), most));
    slice_kernel<Real, Index, items><<<blocks, dim3(slice_bins, slices), 0, stream>>>(op);
}

template <typename Real>
void launch_multiply(cudaStream_t stream, const MultiplyOp& op) {
    const std::int64_t spectra = std::max({op.input_count, tile * op.weight_step, op.items * (op.outputs + tile)});
    const bool has_many_results = slice_columns(op, tile) * 8 >= op.terms * multiprocessors();
    if (spectra * op.stride > INT32_MAX / 2) {
        launch_slices<Real, std::size_t, 1>(stream, op);
    } else if (op.items < tile) {
        launch_slices<Real, unsigned, 1>(stream, op);
    } else if (op.items > tile && has_many_results) {
        launch_tiles<Real>(stream, op);
    } else {
        launch_slices<Real, unsigned, tile>(stream, op);
    }
    check_cuda(cudaGetLastError(), "launch the multiplying kernel");
}

}  // namespace

void launch(cudaStream_t stream, const MultiplyOp& op) {
    return op.precision == Precision::float64 ? launch_multiply<double>(stream, op)
                                              : launch_multiply<float>(stream, op);
}

}  // namespace spectrad
